//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// load calls from several goroutines until it is stopped. Any failure or wrong answer fails the test.
type load struct {
	calls atomic.Int64
	stop  func()
}

func startLoad(t *testing.T, c *client.Client) *load {
	ctx, cancel := context.WithCancel(context.Background())
	var callers sync.WaitGroup
	l := &load{stop: func() {
		cancel()
		callers.Wait()
	}}
	for range 8 {
		callers.Go(func() {
			for ctx.Err() == nil {
				n := l.calls.Add(1)
				req := &umpirev1.SplitReplicasRequest{
					Subject: fmt.Sprint("call/", n), Key: fmt.Sprint(n), Replicas: proto.Int32(int32(n % 100)),
					Targets: []*umpirev1.Target{{Name: "a"}, {Name: "b"}, {Name: "c"}},
				}
				got, err := c.SplitReplicas(context.Background(), req)
				want, _ := client.InProcess().SplitReplicas(context.Background(), req)
				if err != nil || !proto.Equal(got, want) {
					t.Errorf("call %d gave %v, %v", n, got, err)
					cancel()
				}
			}
		})
	}
	t.Cleanup(l.stop)
	return l
}

// waitForMore waits until another thousand calls are made.
func (l *load) waitForMore(t *testing.T) {
	until := l.calls.Load() + 1000
	testkit.Eventually(t, "more calls are made", func() bool { return l.calls.Load() > until || t.Failed() })
}

func restart(t *testing.T, p *testkit.Process) *testkit.Process {
	return testkit.Serve(t, "--grpc-addr", p.GRPCAddr)
}

func waitForCalls(t *testing.T, p *testkit.Process) {
	testkit.Eventually(t, "calls reach "+p.GRPCAddr, func() bool {
		const noCalls = `umpire_request_duration_seconds_count{method="SplitReplicas"} 0`
		return !strings.Contains(testkit.HTTP(t, "GET", p.URL+"/metrics", "").Body, noCalls) || t.Failed()
	})
}

func connect(t *testing.T, servers []*testkit.Process, options ...client.Option) *client.Client {
	c, err := client.New(servers[0].GRPCAddr+","+servers[1].GRPCAddr, options...)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestRestartingServersInTurnFailsNoCall(t *testing.T) {
	servers := []*testkit.Process{testkit.Serve(t), testkit.Serve(t)}
	l := startLoad(t, connect(t, servers))
	defer l.stop()
	for round := range 4 {
		waitForCalls(t, servers[0])
		waitForCalls(t, servers[1])
		p := servers[round%2]
		if round < 2 {
			testkit.Must(t, p.Stop())
		} else {
			testkit.Must(t, p.Cmd.Process.Kill()) // a crash is covered by retries
			_ = p.Stop()
		}
		l.waitForMore(t)
		servers[round%2] = restart(t, p)
	}
	t.Logf("%d calls", l.calls.Load())
}

func TestTheFallbackCoversAnOutageAndEnds(t *testing.T) {
	servers := []*testkit.Process{testkit.Serve(t), testkit.Serve(t)}
	c := connect(t, servers, client.WithFallback())
	l := startLoad(t, c)
	defer l.stop()
	l.waitForMore(t)
	if c.Fallbacks() != 0 {
		t.Errorf("%d calls fell back with both servers up", c.Fallbacks())
	}
	testkit.Must(t, servers[0].Stop())
	testkit.Must(t, servers[1].Stop())
	l.waitForMore(t)
	if c.Fallbacks() == 0 {
		t.Error("no call fell back")
	}
	waitForCalls(t, restart(t, servers[1]))
	l.waitForMore(t)
	before := c.Fallbacks()
	l.waitForMore(t)
	if c.Fallbacks() != before {
		t.Error("calls still fall back")
	}
}
