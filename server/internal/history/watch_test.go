package history_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// freezingStore lets a watch start, and then does not answer.
type freezingStore struct{ *store.Memory }

func (s freezingStore) Tail(ctx context.Context, f store.Filter, cursor string, p store.Page) (store.TailPage, error) {
	if cursor == "" {
		return s.Memory.Tail(ctx, f, cursor, p)
	}
	<-ctx.Done()
	return store.TailPage{}, ctx.Err()
}

func TestAWatchOfAFrozenStoreSendsNoHeartbeatAndEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &history.Service{Recorder: history.NewRecorder(history.Options{
			Store: freezingStore{store.NewMemory(1)}, Logger: zap.NewNop(),
		})}
		defer s.Recorder.Close(t.Context())
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var messages int
		err := s.Watch(ctx, &umpirev1.WatchDecisionsRequest{}, func(proto.Message) error {
			messages++
			return nil
		})
		storetest.Same(t, 1, messages)
		storetest.Same(t, "HISTORY_UNAVAILABLE", string(refusal.From(err).Reason))
	})
}

func TestRecordsThatCannotBeWrittenAreReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, history.Options{})
		f.db.failWith(errors.New("the disk is full"))
		f.recordSplits(3)
		counts, err := f.Count(t.Context(), &umpirev1.CountDecisionsRequest{})
		testkit.Must(t, err)
		storetest.Same(t, int64(3), counts.GetUnwritten())

		time.AfterFunc(5*time.Second, func() { f.db.failWith(nil) })
		ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
		defer cancel()
		var unwritten []int64
		err = f.Watch(ctx, &umpirev1.WatchDecisionsRequest{}, func(m proto.Message) error {
			next, _ := m.(*umpirev1.WatchDecisionsResponse)
			unwritten = append(unwritten, next.GetUnwritten())
			return nil
		})
		storetest.Same(t, true, errors.Is(err, context.DeadlineExceeded))
		storetest.Same(t, []int64{3, 0}, slices.Compact(unwritten))
	})
}
