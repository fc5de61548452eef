package history

import (
	"cmp"
	"context"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Service answers the calls of HistoryService.
type Service struct {
	Recorder *Recorder
	// Decider decides a recorded request again, to explain it.
	Decider umpirev1.DecisionServiceServer
}

// storeFor returns the store, unless the request must be refused. It first waits briefly
// for queued records, so that a caller finds the decision that it has just asked for.
func (s *Service) storeFor(ctx context.Context, req proto.Message, bad *refusal.Fields) (store.Store, error) {
	if s.Recorder.storeQueue == nil {
		return nil, &refusal.Error{
			Code:    codes.FailedPrecondition,
			Reason:  historyOff,
			Message: "this server keeps no history; it was started with --history off",
		}
	}
	bounds := wire.Bounds{Items: 1, TextBytes: historyfilter.MaxTextBytes}
	if err := cmp.Or(wire.Inspect(req, bounds), bad.Err()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	s.Recorder.storeQueue.flush(ctx, false)
	return s.Recorder.options.Store, nil
}

// storeError logs an error of the store and hides it from the caller, because it names the database's host and user.
func (s *Service) storeError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.Recorder.options.Logger.Warn("history cannot be read", zap.Error(err))
	return &refusal.Error{
		Code:    codes.Unavailable,
		Reason:  historyUnavailable,
		Message: "the history store does not answer; decisions are not affected",
	}
}
