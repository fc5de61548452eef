package cli

import (
	"context"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

// startIntercepted starts a server that has only the decisions, and lets a function refuse each call.
func startIntercepted(t *testing.T, check func(decision.Request) error, options ...grpc.ServerOption) string {
	s := grpc.NewServer(append(options, grpc.UnaryInterceptor(
		func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			if asked, ok := req.(decision.Request); ok {
				if err := check(asked); err != nil {
					return nil, err
				}
			}
			return handle(ctx, req)
		}))...)
	umpirev1.RegisterDecisionServiceServer(s, service.New())
	return startServing(t, s)
}

func TestAServerFromBeforeTheCurrentState(t *testing.T) {
	var answeredWithSubject atomic.Int32
	address := startIntercepted(t, func(req decision.Request) error {
		if req.GetDryRun() {
			// This is how release 11472f7 refuses the field. It gives the field no code.
			field := refusal.Field{Path: fieldpath.New("#15"), Cause: "unknown field number 15"}
			return &refusal.Error{Code: codes.InvalidArgument, Fields: []refusal.Field{field}}
		}
		if req.GetSubject() != "" {
			answeredWithSubject.Add(1)
		}
		return nil
	})
	const request = "{subject: web, replicas: 2, targets: [{name: a}]}"
	for says, commands := range map[string][][]string{
		"too old to keep the current state": {{"history", "placements"}, {"history", "clusters"}, {"history", "forget", "a"}},
		"too old for a dry run":             {{"split", "-f-", "--dry-run"}, {"split", "-f-", "--dry-run", "--compare"}},
	} {
		for _, args := range commands {
			got := run(t, request, append(args, "--server", address)...)
			testkit.Contains(t, got.Err, says, address)
			if got.Status != exitUsage {
				t.Errorf("%v: %+v", args, got)
			}
		}
	}

	local := run(t, request, "split", "-f-", "--compare")
	if got := run(t, request, "split", "-f-", "--compare", "--server", address); got != local || got.Status != 0 {
		t.Errorf("a comparison gives %+v, but locally %+v", got, local)
	}
	if n := answeredWithSubject.Load(); n != 0 {
		t.Errorf("%d experiments were answered under the real subject", n)
	}
	if got := run(t, request, "split", "-f-", "--server", address); got.Status != 0 || answeredWithSubject.Load() != 1 {
		t.Errorf("a plain split gives %+v", got)
	}
}

func TestALostReplyIsNotReportedAsAnAbsentSubject(t *testing.T) {
	var calls atomic.Int32
	address := startIntercepted(t, nil, grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error {
		if calls.Add(1) == 1 {
			return status.Error(codes.Unavailable, "the connection broke")
		}
		return status.Error(codes.NotFound, "no such subject")
	}))
	got := run(t, "", "history", "forget", "web", "--server", address)
	testkit.Contains(t, got.Err, "may or may not be forgotten")
	if got.Status != exitUsage {
		t.Errorf("got %+v", got)
	}
}
