package server_test

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

// countingConn counts the bytes that are read from it.
type countingConn struct {
	net.Conn
	read *atomic.Int64
}

func (c countingConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	c.read.Add(int64(n))
	return n, err
}

// stallWatch opens a watch that reads nothing, and makes more records than its window holds.
func stallWatch(t *testing.T, s *testkit.Server) {
	const window = 1 << 16
	var read atomic.Int64
	dial := func(ctx context.Context, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		return countingConn{conn, &read}, err
	}
	conn := s.Dial(t, grpc.WithContextDialer(dial), grpc.WithStaticStreamWindowSize(window))
	watch, err := umpirev1.NewHistoryServiceClient(conn).WatchDecisions(t.Context(), &umpirev1.WatchDecisionsRequest{})
	testkit.Must(t, err)
	_, err = watch.Recv()
	testkit.Must(t, err)
	req := splitRequest()
	req.Subject = strings.Repeat("x", 1000)
	decisions := umpirev1.NewDecisionServiceClient(s.Dial(t))
	for range 500 {
		_, err := decisions.SplitReplicas(t.Context(), req)
		testkit.Must(t, err)
	}
	testkit.Eventually(t, "the watch's window is full", func() bool { return read.Load() >= window })
}

func TestAStopDoesNotWaitForAWatchThatIsNotRead(t *testing.T) {
	s := testkit.Start(t, server.Config{ShutdownTimeout: time.Hour})
	stallWatch(t, s)
	testkit.Must(t, s.Stop())
}

func TestAWatchThatIsNotReadHidesNoCallThatHangs(t *testing.T) {
	s := testkit.Start(t, server.Config{ShutdownTimeout: 2 * time.Second, Limits: server.Limits{CallTimeout: time.Hour}})
	arrived := hold(t, s, decision.Ownership.Method)
	stallWatch(t, s)
	client := umpirev1.NewDecisionServiceClient(s.Dial(t))
	go func() { _, _ = client.ResolveOwnership(t.Context(), &umpirev1.ResolveOwnershipRequest{}) }()
	<-arrived
	if err := s.Stop(); err == nil {
		t.Error("the stop does not report the call")
	}
}
