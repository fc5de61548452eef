package client_test

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

// traces counts a server's records, and the rows of its current state.
func traces(t *testing.T, s *testkit.Server) (records, rows int) {
	t.Helper()
	history := umpirev1.NewHistoryServiceClient(s.Dial(t))
	list, err := history.ListDecisions(t.Context(), &umpirev1.ListDecisionsRequest{})
	testkit.Must(t, err)
	state, err := history.ListPlacements(t.Context(), &umpirev1.ListPlacementsRequest{})
	testkit.Must(t, err)
	return len(list.GetDecisions()), len(state.GetPlacements())
}

// askInEveryWay gives the replies of a single call, a batch and a stream.
func askInEveryWay(
	t *testing.T, c *client.Client, req *umpirev1.SplitReplicasRequest,
) []*umpirev1.SplitReplicasResponse {
	t.Helper()
	single, err := c.SplitReplicas(t.Context(), req)
	testkit.Must(t, err)
	batch := &umpirev1.BatchDecideRequest{
		Requests: []*umpirev1.DecisionRequest{{Request: &umpirev1.DecisionRequest_Split{Split: req}}},
	}
	answer, err := c.BatchDecide(t.Context(), batch)
	testkit.Must(t, err)
	replies := []*umpirev1.SplitReplicasResponse{single, answer.GetResults()[0].GetSplit()}
	batches := make(chan *umpirev1.StreamDecideRequest, 1)
	batches <- &umpirev1.StreamDecideRequest{Requests: batch.GetRequests()}
	close(batches)
	for answer, err := range c.StreamDecide(t.Context(), batches) {
		testkit.Must(t, err)
		replies = append(replies, answer.GetResults()[0].GetSplit())
	}
	return replies
}

func TestADryRunGivesTheSameAnswerAndLeavesNoTrace(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	remote := connect(t, s.GRPCAddr())
	req := split("east")
	req.Subject = "web"
	want, err := client.InProcess().SplitReplicas(t.Context(), req)
	testkit.Must(t, err)

	req.DryRun = true
	for mode, c := range map[string]*client.Client{
		"server": remote, "in process": client.InProcess(), "fallback": connect(t, testkit.ReserveAddr(t), quietFallback),
	} {
		for i, got := range askInEveryWay(t, c, req) {
			if !proto.Equal(got, want) {
				t.Errorf("%s, way %d: got %v, want %v", mode, i, got, want)
			}
		}
	}
	if records, rows := traces(t, s); records != 0 || rows != 0 {
		t.Errorf("dry runs left %d records and %d rows", records, rows)
	}
	req.DryRun = false
	askInEveryWay(t, remote, req)
	if records, rows := traces(t, s); records != 3 || rows != 1 {
		t.Errorf("real calls left %d records and %d rows", records, rows)
	}
}

func TestForgetSubject(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	remote := connect(t, s.GRPCAddr())
	req := split("east")
	req.Subject = "web"
	_, err := remote.SplitReplicas(t.Context(), req)
	testkit.Must(t, err)
	off := testkit.Start(t, server.Config{History: server.History{Store: "off"}})
	for mode, c := range map[string]*client.Client{
		"server": remote, "in process": client.InProcess(), "history off": connect(t, off.GRPCAddr()),
	} {
		if err := errors.Join(c.ForgetSubject(t.Context(), "web"), c.ForgetSubject(t.Context(), "web")); err != nil {
			t.Errorf("%s: %v", mode, err)
		}
		if err := c.ForgetSubject(t.Context(), ""); !errors.Is(err, client.ErrInvalid) {
			t.Errorf("%s: no subject gives %v", mode, err)
		}
	}
	if records, rows := traces(t, s); records != 1 || rows != 0 {
		t.Errorf("%d records and %d rows are left", records, rows)
	}
}

func TestForgetSubjectHasNoFallback(t *testing.T) {
	var calls int
	c := connect(t, testkit.ReserveAddr(t), quietFallback, beforeEachCall(func(_ context.Context, method string) {
		if method == umpirev1.StateService_ForgetSubject_FullMethodName {
			calls++
		}
	}))
	for range 2 {
		if err := c.ForgetSubject(t.Context(), "web"); !errors.Is(err, client.ErrUnavailable) {
			t.Errorf("got %v", err)
		}
		_, err := c.SplitReplicas(t.Context(), split("east")) // this starts the outage
		testkit.Must(t, err)
	}
	if calls != 1 {
		t.Errorf("it asked %d times, but must not ask during an outage", calls)
	}
}

func TestForgetSubjectSurvivesALostReply(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	s := grpc.NewServer()
	lossy := &losesFirstReply{}
	umpirev1.RegisterStateServiceServer(s, lossy)
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(s.Stop)
	c := connect(t, listener.Addr().String(), client.WithTimeout(time.Minute))
	testkit.Must(t, c.ForgetSubject(t.Context(), "web"))
	if got := lossy.calls.Load(); got != 2 {
		t.Errorf("the server got %d calls", got)
	}
}

type losesFirstReply struct {
	umpirev1.UnimplementedStateServiceServer
	calls atomic.Int32
}

func (l *losesFirstReply) ForgetSubject(
	context.Context, *umpirev1.ForgetSubjectRequest,
) (*umpirev1.ForgetSubjectResponse, error) {
	if l.calls.Add(1) == 1 {
		return nil, status.Error(codes.Unavailable, "the connection broke")
	}
	return nil, status.Error(codes.NotFound, "no such subject")
}
