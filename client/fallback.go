package client

import (
	"context"
	"log/slog"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

// Fallback describes a decision that was made in process because no server answered.
type Fallback struct {
	// Method is the RPC, such as "SplitReplicas".
	Method string
	// Cause is the last failure to reach a server.
	Cause error
}

// Fallbacks counts the calls that have been decided in process because no server answered.
func (c *Client) Fallbacks() uint64 {
	if c.fallback == nil {
		return 0
	}
	return c.fallback.count.Load()
}

const (
	probeInterval = 250 * time.Millisecond
	probeTimeout  = 2 * time.Second
)

// fallback remembers that the servers are down, and probes them so that no call has to.
type fallback struct {
	health healthpb.HealthClient
	report func(Fallback)
	count  atomic.Uint64
	// outage holds the failure while the servers count as down.
	outage atomic.Pointer[error]
	wake   chan struct{}
	stop   context.CancelFunc
	prober sync.WaitGroup
}

func newFallback(conn *grpc.ClientConn, report func(Fallback)) *fallback {
	ctx, stop := context.WithCancel(context.Background())
	f := &fallback{health: healthpb.NewHealthClient(conn), report: report, wake: make(chan struct{}, 1), stop: stop}
	f.prober.Go(func() { f.probe(ctx) })
	return f
}

func (f *fallback) close() {
	f.stop()
	f.prober.Wait()
	f.outage.Store(nil)
}

// skips reports whether a call is to be decided in process without trying a server.
func (f *fallback) skips(ctx context.Context, method string) bool {
	cause := f.outage.Load()
	if cause != nil {
		f.note(ctx, method, *cause)
	}
	return cause != nil
}

func (f *fallback) failed(ctx context.Context, method string, cause error) {
	f.note(ctx, method, cause)
	if !f.outage.CompareAndSwap(nil, &cause) {
		return
	}
	if f.report == nil {
		slog.WarnContext(ctx, "umpire: no server answers; deciding in process until one does", "cause", cause)
	}
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *fallback) note(ctx context.Context, method string, cause error) {
	f.count.Add(1)
	trace.SpanFromContext(ctx).AddEvent("umpire.fallback")
	if f.report != nil {
		f.report(Fallback{Method: path.Base(method), Cause: cause})
	}
}

func (f *fallback) probe(ctx context.Context) {
	for {
		var due <-chan time.Time
		if f.outage.Load() != nil {
			due = time.After(probeInterval)
		}
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		case <-due:
			bounded, cancel := context.WithTimeout(ctx, probeTimeout)
			reply, _ := f.health.Check(bounded, &healthpb.HealthCheckRequest{}) // an error is not SERVING
			if cancel(); reply.GetStatus() == healthpb.HealthCheckResponse_SERVING {
				f.outage.Store(nil)
			}
		}
	}
}
