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

// fallback remembers that the servers are down. It checks their health in the background, so that no call waits.
type fallback struct {
	health healthpb.HealthClient
	report func(Fallback)
	count  atomic.Uint64
	// outage holds the cause while the servers count as down. Otherwise it is nil.
	outage atomic.Pointer[error]
	// wake tells the prober that an outage has started.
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

// startOutage makes calls skip the servers until a health check succeeds.
func (f *fallback) startOutage(ctx context.Context, cause error) {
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

// record counts and reports a call that is decided in process.
func (f *fallback) record(ctx context.Context, method string, cause error) {
	f.count.Add(1)
	trace.SpanFromContext(ctx).AddEvent("umpire.fallback")
	if f.report != nil {
		f.report(Fallback{Method: path.Base(method), Cause: cause})
	}
}

// probe checks the health of the servers during each outage, until ctx ends.
func (f *fallback) probe(ctx context.Context) {
	for {
		var due <-chan time.Time // nil, and never ready, while there is no outage
		if f.outage.Load() != nil {
			due = time.After(probeInterval)
		}
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		case <-due:
			checkCtx, cancel := context.WithTimeout(ctx, probeTimeout)
			reply, _ := f.health.Check(checkCtx, &healthpb.HealthCheckRequest{}) // an error is not SERVING
			cancel()
			if reply.GetStatus() == healthpb.HealthCheckResponse_SERVING {
				f.outage.Store(nil)
			}
		}
	}
}
