package cli

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
)

// startServing adds health to a server, starts it, and returns its address.
func startServing(t *testing.T, s *grpc.Server) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	healthpb.RegisterHealthServer(s, health.NewServer())
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(s.Stop)
	return listener.Addr().String()
}

// startRefusing starts a server that gives every call this error.
func startRefusing(t *testing.T, refused error) string {
	return startServing(t, grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error {
		return refused
	})))
}

func TestAStoreThatIsDownIsNotAServerThatIsDown(t *testing.T) {
	storeDown := &refusal.Error{Code: codes.Unavailable, Reason: "HISTORY_UNAVAILABLE", Message: "the cause"}
	for refused, says := range map[error]string{
		storeDown: "the server at %s answered",
		status.Error(codes.Unavailable, "the cause"): "no answer from a gRPC server at %s",
	} {
		address := startRefusing(t, refused)
		for _, args := range []string{
			"history", "history some-id", "history --follow", "history placements", "history clusters", "history forget a",
			"replay",
		} {
			got := run(t, "", append(strings.Fields(args), "--server", address)...)
			want := "umpire: " + fmt.Sprintf(says, address) + ": the cause"
			if !strings.HasPrefix(got.Err, want) || got.Status != exitUsage {
				t.Errorf("%s: got %+v, want %q", args, got, want)
			}
		}
	}
}

func TestABusyServerIsNotBadInput(t *testing.T) {
	type command struct {
		stdin string
		args  []string
	}
	commands := []command{
		{"{apiVersion: v1, kind: Namespace, metadata: {name: a}}", []string{"plan", "-f", "-"}},
		{decisionHelp[decision.Split].example, []string{"split", "--compare", "-f", "-"}},
		{"", []string{"history"}},
		{"", []string{"history", "some-id"}},
		{"", []string{"history", "--follow"}},
		{"", []string{"replay"}},
	}
	for _, kind := range decision.All {
		commands = append(commands, command{decisionHelp[kind].example, []string{kind.Name, "-f", "-"}})
	}
	shed := &refusal.Error{
		Code: codes.ResourceExhausted, Reason: refusal.ReasonOverloaded, Message: "the cause", RetryAfter: time.Hour,
	}
	for refused, want := range map[error]int{
		shed: exitBusy,
		status.Error(codes.DeadlineExceeded, "the cause"): exitBusy,
		refusal.Limit("max-items", 1, "the cause"):        exitUsage,
	} {
		address := startRefusing(t, refused)
		for _, c := range commands {
			got := run(t, c.stdin, append(c.args, "--server", address)...)
			if got.Status != want {
				t.Errorf("%v exits with %d after %#v, want %d", c.args, got.Status, refused, want)
			}
			testkit.Contains(t, got.Err, "the cause")
		}
	}
}
