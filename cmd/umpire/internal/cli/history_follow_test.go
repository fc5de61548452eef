package cli

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// failingStore is a server whose store cannot write, then can, and then is down. Its second watch is refused.
type failingStore struct {
	umpirev1.UnimplementedHistoryServiceServer
	watches atomic.Int32
}

func (*failingStore) ListDecisions(
	context.Context, *umpirev1.ListDecisionsRequest,
) (*umpirev1.ListDecisionsResponse, error) {
	return &umpirev1.ListDecisionsResponse{}, nil
}

func (s *failingStore) WatchDecisions(
	_ *umpirev1.WatchDecisionsRequest, stream umpirev1.HistoryService_WatchDecisionsServer,
) error {
	if s.watches.Add(1) > 1 {
		return status.Error(codes.PermissionDenied, "the end")
	}
	for _, unwritten := range []int64{0, 0, 2, 3, 0, 0} {
		if err := stream.Send(&umpirev1.WatchDecisionsResponse{Unwritten: unwritten}); err != nil {
			return err
		}
	}
	return &refusal.Error{Code: codes.Unavailable, Reason: "HISTORY_UNAVAILABLE", Message: "the store is down"}
}

func TestFollowReportsEachChangeOfTheStoreOnce(t *testing.T) {
	s := grpc.NewServer()
	umpirev1.RegisterHistoryServiceServer(s, &failingStore{})

	got := run(t, "", "history", "--follow", "--cluster", "east ", "--server", startServing(t, s))
	want := []string{
		`The cluster "east " has a space`,
		"cannot write to its history store, so new decisions are not shown yet; it has 2 records",
		"no more records that it cannot write",
		"answered: the store is down; reconnecting",
		"the end",
	}
	lines := strings.Split(strings.TrimSpace(got.Err), "\n")
	if len(lines) != len(want) {
		t.Fatalf("got %q", lines)
	}
	for i, line := range lines {
		testkit.Contains(t, line, want[i])
	}
}
