package dial

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// fakeServer answers each split with what its function returns.
type fakeServer struct {
	umpirev1.UnimplementedDecisionServiceServer
	net.Listener
	health *health.Server
	answer func(ctx context.Context, call int32) error
	calls  atomic.Int32
	// frozen is locked while the server sends nothing.
	frozen sync.RWMutex
}

func startFake(t *testing.T, answer func(context.Context, int32) error, options ...grpc.ServerOption) *fakeServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	f := &fakeServer{Listener: listener, health: health.NewServer(), answer: answer}
	server := grpc.NewServer(options...)
	healthpb.RegisterHealthServer(server, f.health)
	umpirev1.RegisterDecisionServiceServer(server, f)
	go func() { _ = server.Serve(f) }()
	t.Cleanup(server.Stop)
	return f
}

func succeed(context.Context, int32) error { return nil }

func (f *fakeServer) SplitReplicas(
	ctx context.Context, _ *umpirev1.SplitReplicasRequest,
) (*umpirev1.SplitReplicasResponse, error) {
	return &umpirev1.SplitReplicasResponse{}, f.answer(ctx, f.calls.Add(1))
}

func (f *fakeServer) StreamDecide(stream umpirev1.DecisionService_StreamDecideServer) error {
	f.calls.Add(1)
	<-stream.Context().Done()
	return nil
}

func (f *fakeServer) Accept() (net.Conn, error) {
	conn, err := f.Listener.Accept()
	return freezableConn{conn, &f.frozen}, err
}

func (f *fakeServer) freeze(t *testing.T) (thaw func()) {
	f.frozen.Lock()
	thaw = sync.OnceFunc(f.frozen.Unlock)
	t.Cleanup(thaw)
	return thaw
}

type freezableConn struct {
	net.Conn
	frozen *sync.RWMutex
}

func (c freezableConn) Write(data []byte) (int, error) {
	c.frozen.RLock()
	defer c.frozen.RUnlock()
	return c.Conn.Write(data)
}

// connect turns keepalive off, so that it cannot be what finds a frozen server.
func connect(t *testing.T, first *fakeServer, others ...*fakeServer) *Conn {
	target := first.Addr().String()
	for _, f := range others {
		target += "," + f.Addr().String()
	}
	noKeepalive := grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: time.Hour})
	conn, err := New(target, Config{Extra: []grpc.DialOption{noKeepalive}})
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

const hangTimeout = 30 * time.Second

func split(ctx context.Context, conn *Conn) error {
	ctx, cancel := context.WithTimeout(ctx, hangTimeout)
	defer cancel()
	_, err := umpirev1.NewDecisionServiceClient(conn).SplitReplicas(ctx, &umpirev1.SplitReplicasRequest{})
	return err
}

// callUntil makes calls, which must all succeed, until the condition holds.
func callUntil(t *testing.T, conn *Conn, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(hangTimeout); !condition(); {
		must(t, split(t.Context(), conn))
		if time.Now().After(deadline) {
			t.Fatalf("timed out before %s", what)
		}
	}
}

func callUntilUsed(t *testing.T, conn *Conn, servers ...*fakeServer) {
	t.Helper()
	for _, f := range servers {
		before := f.calls.Load()
		callUntil(t, conn, "every server has calls", func() bool { return f.calls.Load() > before+10 })
	}
}

func callUntilAvoided(t *testing.T, conn *Conn, avoided, other *fakeServer) {
	t.Helper()
	var avoidedCalls, otherCalls int32
	callUntil(t, conn, "a server is avoided", func() bool {
		if calls := avoided.calls.Load(); calls != avoidedCalls {
			avoidedCalls, otherCalls = calls, other.calls.Load()
		}
		return other.calls.Load() > otherCalls+100
	})
}

// overloaded is a shed call. Without a delay, it is what the first release sends.
func overloaded(delay time.Duration) error {
	return &refusal.Error{Code: codes.ResourceExhausted, Reason: refusal.ReasonOverloaded, RetryAfter: delay}
}

func TestWhatIsRetried(t *testing.T) {
	for name, c := range map[string]struct {
		refused error
		calls   int32
	}{
		"a shed call":                   {overloaded(0), 7},
		"a shed call with a pushback":   {overloaded(time.Millisecond), 7},
		"a pushback after the deadline": {overloaded(time.Hour), 1},
		"a limit":                       {refusal.Limit("max-items", 1, "too many"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := startFake(t, func(_ context.Context, call int32) error {
				if call < 7 {
					return c.refused
				}
				return nil
			})
			err := split(t.Context(), connect(t, f))
			if f.calls.Load() != c.calls || (err == nil) != (c.calls == 7) {
				t.Errorf("got %v after %d calls", err, f.calls.Load())
			}
			if err != nil && refusal.From(err).Reason != refusal.From(c.refused).Reason {
				t.Errorf("got %v, want %v", err, c.refused)
			}
		})
	}
}

func TestHowARetriedCallEnds(t *testing.T) {
	shed := overloaded(0)
	timesOut := startFake(t, func(_ context.Context, call int32) error {
		if call == 1 {
			return shed
		}
		return status.Error(codes.DeadlineExceeded, "too late")
	})
	if err := split(t.Context(), connect(t, timesOut)); refusal.From(err).Reason != refusal.ReasonOverloaded {
		t.Errorf("a deadline after a shed attempt gives %v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	shedForLong := overloaded(hangTimeout / 2)
	cancels := startFake(t, func(context.Context, int32) error {
		time.AfterFunc(50*time.Millisecond, cancel)
		return shedForLong
	})
	if err := split(ctx, connect(t, cancels)); status.Code(err) != codes.Canceled {
		t.Errorf("a canceled wait gives %v", err)
	}
}

func TestWhichServerIsPicked(t *testing.T) {
	idle, busy, stopping, frozen := &backend{}, &backend{}, &backend{}, &backend{}
	for _, b := range []*backend{idle, busy, frozen} {
		b.serving.Store(true)
	}
	busy.waiting.Store(100)
	frozen.frozen.Store(true)
	for name, c := range map[string]struct {
		backends       []*backend
		previous, want *backend
	}{
		"the one with the fewest calls":      {[]*backend{idle, busy, stopping, frozen}, nil, idle},
		"another one for a retry":            {[]*backend{idle, busy, stopping, frozen}, idle, busy},
		"the same one if the others are bad": {[]*backend{busy, stopping, frozen}, busy, busy},
		"a stopping one before a frozen one": {[]*backend{stopping, frozen}, nil, stopping},
		"a frozen one if there is no other":  {[]*backend{frozen}, nil, frozen},
	} {
		p := &picker{backends: c.backends}
		for range c.backends {
			if p.best(c.previous) != c.want {
				t.Errorf("want %s", name)
			}
		}
	}
}

func TestCallsLeaveAFrozenServerAndComeBack(t *testing.T) {
	t.Parallel()
	frozen, other := startFake(t, succeed), startFake(t, succeed)
	conn := connect(t, frozen, other)
	callUntilUsed(t, conn, frozen, other)
	thaw := frozen.freeze(t)
	callUntilAvoided(t, conn, frozen, other)
	thaw()
	callUntilUsed(t, conn, frozen)
}

func TestAStreamOnAFrozenServerEnds(t *testing.T) {
	t.Parallel()
	frozen, other := startFake(t, succeed), startFake(t, succeed)
	conn := connect(t, frozen, other)
	callUntilUsed(t, conn, frozen, other)
	other.health.Shutdown()
	callUntilAvoided(t, conn, other, frozen)
	frozen.freeze(t)
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	stream, err := umpirev1.NewDecisionServiceClient(conn).StreamDecide(ctx)
	must(t, err)
	if _, err := stream.Recv(); status.Code(err) != codes.Canceled {
		t.Errorf("got %v", err)
	}
}

func TestASlowServerKeepsItsCalls(t *testing.T) {
	for name, streams := range map[string]uint32{"with room for a health check": 100, "with a full connection": 2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var isSlow atomic.Bool
			answer := func(context.Context, int32) error {
				if isSlow.Load() {
					time.Sleep(3 * frozenTicks * tick)
				}
				return nil
			}
			limit := grpc.MaxConcurrentStreams(streams) // the health watch takes one
			a, b := startFake(t, answer, limit), startFake(t, answer, limit)
			conn := connect(t, a, b)
			callUntilUsed(t, conn, a, b)
			isSlow.Store(true)
			before := a.calls.Load() + b.calls.Load()
			must(t, split(t.Context(), conn))
			if sent := a.calls.Load() + b.calls.Load() - before; sent != 1 {
				t.Errorf("the call was sent %d times", sent)
			}
		})
	}
}

func TestAStoppingServerIsUsedOnlyIfThereIsNoOther(t *testing.T) {
	stopping, other := startFake(t, succeed), startFake(t, succeed)
	both, alone := connect(t, stopping, other), connect(t, stopping)
	callUntilUsed(t, both, stopping, other)
	callUntilUsed(t, alone, stopping)
	stopping.health.Shutdown()
	callUntilAvoided(t, both, stopping, other)
	callUntilUsed(t, alone, stopping)
	callUntilUsed(t, connect(t, stopping), stopping)
}

func TestBackoffGrowsWithJitterAndFollowsThePushback(t *testing.T) {
	now := time.Now()
	firstWaits := map[time.Time]bool{}
	for range 20 {
		backoff := new(Conn).NewBackoff()
		for limit := firstBackoff; limit < 4*maxBackoff; limit *= 2 {
			start, _ := backoff.schedule(now, time.Time{}, 0)
			if wait, most := start.Sub(now), min(limit, maxBackoff); wait < most/2 || wait > most {
				t.Fatalf("waits %s, want %s to %s", wait, most/2, most)
			}
			if limit == firstBackoff {
				firstWaits[start] = true
			}
		}
		if start, _ := backoff.schedule(now, time.Time{}, time.Minute); start.Sub(now) != time.Minute {
			t.Fatalf("waits %s for a pushback of a minute", start.Sub(now))
		}
	}
	if len(firstWaits) < 2 {
		t.Error("there is no jitter")
	}
}

func TestAnEmptyBudgetDelaysRetries(t *testing.T) {
	var b budget
	now := time.Now()
	expect := func(want time.Duration) {
		t.Helper()
		if start, ok := b.reserve(now, now, time.Time{}); !ok || start.Sub(now) != want {
			t.Fatalf("waits %s, want %s", start.Sub(now), want)
		}
	}
	for range 2 * retryBurst {
		b.earn() // a full budget gains nothing
	}
	for range retryBurst {
		expect(0)
	}
	expect(retryInterval)
	if _, ok := b.reserve(now, now, now.Add(retryInterval)); ok {
		t.Error("a retry starts after its deadline")
	}
	expect(2 * retryInterval)
	b.earn()
	expect(2 * retryInterval)
	now = now.Add(time.Second)
	expect(0)
}
