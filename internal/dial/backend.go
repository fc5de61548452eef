package dial

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/balancer"
	"google.golang.org/grpc/connectivity"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

// A server that leaves calls unanswered for one tick gets a health check. If it answers nothing for frozenTicks
// more, it is frozen. A server that is only busy still answers the check. gRPC's keepalive does the same, but
// cannot start sooner than after 10 s.
//
// Ticks are counted, and not time, so that a pause of this process does not make every server look frozen.
const (
	tick        = 200 * time.Millisecond
	frozenTicks = 5
)

// backend is one connection to a server. A new connection gets a new backend.
type backend struct {
	pool    *pool
	subConn balancer.SubConn
	// serving is what the server's health service last said.
	serving atomic.Bool
	frozen  atomic.Bool
	// waiting counts the calls that wait for an answer.
	waiting atomic.Int32
	// answered and abandoned say that, since the last tick, a call got an answer or ended without one.
	answered, abandoned atomic.Bool
	// checking says that a health check has started, and checkSent that it waits for the server.
	checking, checkSent atomic.Bool

	mu    sync.Mutex
	calls map[*call]struct{}
}

// newBackend watches a connection that has become ready. gRPC ends both watches when its state changes.
func newBackend(p *pool, subConn balancer.SubConn) *backend {
	b := &backend{pool: p, subConn: subConn, calls: map[*call]struct{}{}}
	subConn.RegisterHealthListener(func(health balancer.SubConnState) {
		b.serving.Store(health.ConnectivityState == connectivity.Ready)
	})
	subConn.GetOrBuildProducer(b)
	return b
}

// Build implements balancer.ProducerBuilder, which is gRPC's way to make calls on one connection.
func (b *backend) Build(conn any) (_ balancer.Producer, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	oneServer, _ := conn.(grpc.ClientConnInterface) // gRPC promises this type
	go b.watch(ctx, oneServer)
	return b, cancel
}

// watch checks a server that has stopped answering, until ctx ends. It checks only if calls could go elsewhere.
func (b *backend) watch(ctx context.Context, conn grpc.ClientConnInterface) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	silentTicks := 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		owesAnswer := b.abandoned.Swap(false) || b.waiting.Load() > 0
		switch {
		case b.answered.Swap(false):
			silentTicks = 0
		case b.checkSent.Load():
			silentTicks++
		case owesAnswer && b.pool.hasAlternative(b) && !b.checking.Swap(true):
			go b.check(ctx, conn)
		}
		b.frozen.Store(silentTicks >= frozenTicks)
		if b.frozen.Load() && b.pool.hasAlternative(b) {
			b.moveCalls()
		}
	}
}

// check makes one health check. Any answer will do, even an error. The check has no deadline,
// so it also shows when a frozen server runs again.
func (b *backend) check(ctx context.Context, conn grpc.ClientConnInterface) {
	defer b.checking.Store(false)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// This waits while the connection has as many calls as the server allows. That wait is not the server's silence.
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{}, healthpb.Health_Check_FullMethodName)
	if err != nil {
		return
	}
	b.checkSent.Store(true)
	defer b.checkSent.Store(false)
	_ = stream.SendMsg(&healthpb.HealthCheckRequest{}) // RecvMsg reports a failure
	_ = stream.RecvMsg(&healthpb.HealthCheckResponse{})
	b.answered.Store(true)
}

// start records that a call was sent to this server. gRPC calls the result when that attempt ends.
func (b *backend) start(c *call) func(balancer.DoneInfo) {
	c.backend.Store(b)
	if !c.isStream {
		b.waiting.Add(1)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls[c] = struct{}{}
	return func(info balancer.DoneInfo) {
		if !c.isStream {
			b.endWait(info.BytesReceived)
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.calls, c)
	}
}

func (b *backend) endWait(answered bool) {
	b.waiting.Add(-1)
	if answered {
		b.answered.Store(true)
	} else {
		b.abandoned.Store(true)
	}
}

// moveCalls ends the calls on this server, so that they are sent again.
func (b *backend) moveCalls() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for c := range b.calls {
		c.cancel(errFrozen)
	}
}
