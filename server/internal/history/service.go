package history

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Service answers the calls of HistoryService and StateService.
type Service struct {
	Recorder *Recorder
	// Decider decides a recorded request again, to explain it.
	Decider umpirev1.DecisionServiceServer
	// StateRetention is how long the current state keeps an answer.
	StateRetention time.Duration
}

// flushTimeout is how long a read waits for what is queued.
const flushTimeout = time.Second

// check refuses a bad request, and any request if history is off.
func (s *Service) check(req proto.Message, maxTextBytes int, bad *refusal.Fields) error {
	if s.Recorder.storeQueue == nil {
		return &refusal.Error{
			Code:    codes.FailedPrecondition,
			Reason:  historyOff,
			Message: "this server keeps no history; it was started with --history off",
		}
	}
	return cmp.Or(wire.Inspect(req, wire.Bounds{Items: 1, TextBytes: maxTextBytes}), bad.Err())
}

// storeFor returns the store, unless the request must be refused. It first waits briefly
// for queued records, so that a caller finds the decision that it has just asked for.
func (s *Service) storeFor(ctx context.Context, req proto.Message, bad *refusal.Fields) (store.Store, error) {
	if err := s.check(req, historyfilter.MaxTextBytes, bad); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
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
	if errors.Is(err, state.ErrNotSetUp) {
		return &refusal.Error{
			Code:    codes.FailedPrecondition,
			Reason:  stateNotSetUp,
			Message: "this server's database role lacks privileges for the current state; the server's log says what to grant",
		}
	}
	return &refusal.Error{
		Code:    codes.Unavailable,
		Reason:  historyUnavailable,
		Message: "the history store does not answer; decisions are not affected",
	}
}
