package history

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

const (
	pollInterval = 200 * time.Millisecond
	// heartbeatInterval lets a caller tell a quiet watch from a frozen one. The dashboard relies on its length.
	// A heartbeat follows a successful read, so there is none while the store is down or frozen.
	heartbeatInterval = 2 * time.Second
	// pollTimeout ends a watch whose store is frozen.
	pollTimeout = 30 * time.Second
)

// Watch answers WatchDecisions until ctx ends. It polls the store, so it sees the records of
// every replica that shares the store, and a slow reader delays nobody else.
func (s *Service) Watch(
	ctx context.Context, req *umpirev1.WatchDecisionsRequest, send func(proto.Message) error,
) error {
	var bad refusal.Fields
	filter := historyfilter.FromRequest(req, &bad)
	db, err := s.storeFor(ctx, req, &bad)
	if err != nil {
		return err
	}
	w := watcher{send: send}
	queue := s.Recorder.storeQueue
	droppedBefore := queue.Dropped.Load()
	var cursor string
	var evicted int64
	for ctx.Err() == nil {
		pollCtx, cancel := context.WithTimeout(ctx, pollTimeout)
		page, err := db.Tail(pollCtx, filter, cursor, store.Page{Records: maxPageSize, Bytes: pageBytes})
		cancel()
		if errors.Is(err, store.ErrTooFarBehind) {
			return &refusal.Error{
				Code:    codes.DataLoss,
				Reason:  watchTooSlow,
				Message: "the watch is further behind than --history-retention, so records may have expired unsent",
			}
		} else if err != nil {
			return s.storeError(ctx, err)
		}
		cursor = page.Next
		evicted += page.Missed
		if err := w.sendPage(page.Records, evicted+queue.Dropped.Load()-droppedBefore, queue.unwritten()); err != nil {
			return err
		}
		if !page.More {
			sleep(ctx, pollInterval, nil)
		}
	}
	return ctx.Err()
}

// watcher sends the messages of one watch.
type watcher struct {
	send     func(proto.Message) error
	lastSent time.Time
	// missed is the count in the last message.
	missed int64
}

// sendPage sends the records, or a heartbeat if there are none and one is due.
// The first page is always empty, and its heartbeat tells the caller that the watch has started.
func (w *watcher) sendPage(records []*store.Record, missed, unwritten int64) error {
	if len(records) == 0 {
		if missed == w.missed && time.Since(w.lastSent) <= heartbeatInterval {
			return nil
		}
		if err := w.send(&umpirev1.WatchDecisionsResponse{Missed: missed, Unwritten: unwritten}); err != nil {
			return err
		}
	}
	for _, r := range records {
		next := &umpirev1.WatchDecisionsResponse{Decision: toJSONSafeDecision(r), Missed: missed, Unwritten: unwritten}
		if err := w.send(next); err != nil {
			return err
		}
	}
	w.lastSent, w.missed = time.Now(), missed
	return nil
}
