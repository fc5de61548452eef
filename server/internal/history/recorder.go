// Package history records decisions without making them wait, and serves the record.
package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/umpire/umpire/server/internal/history/store"
)

// Recorder passes records to a store, a decision log, or both.
type Recorder struct {
	store       store.Store // nil if history is off
	stored      *Queue      // the store's
	queues      []*Queue
	changesOnly bool
	log         *zap.Logger
	server      uint32

	mu   sync.Mutex
	last int64 // the time of the last id
}

// Options sets up a Recorder.
type Options struct {
	// Store and Log are where records go. Either may be nil. The Recorder closes the Store.
	Store store.Store
	Log   io.Writer
	// ChangesOnly keeps only changes, warnings and refusals.
	ChangesOnly bool
	// QueueBytes bounds the queue of each.
	QueueBytes int
	Logger     *zap.Logger
}

// NewRecorder starts a Recorder. Call Close to stop it.
func NewRecorder(o Options) *Recorder {
	r := &Recorder{store: o.Store, changesOnly: o.ChangesOnly, log: o.Logger, server: rand.Uint32()}
	if o.Store != nil {
		r.stored = newQueue("store", o.Store, o.QueueBytes, o.Logger)
		r.queues = append(r.queues, r.stored)
	}
	if o.Log != nil {
		r.queues = append(r.queues, newQueue("log", &decisionLog{out: o.Log}, o.QueueBytes, o.Logger))
	}
	return r
}

// Queues returns the queues, for their metrics.
func (r *Recorder) Queues() []*Queue { return r.queues }

// Record queues a call's record and returns its id, or "" if it keeps none. It never waits, and never fails.
func (r *Recorder) Record(call *Call) (id string) {
	if len(r.queues) == 0 || r.changesOnly && call.routine() {
		return ""
	}
	defer func() {
		if cause := recover(); cause != nil {
			r.log.Error("panic while recording", zap.Any("cause", cause), zap.Stack("stack"))
			r.queues[0].Dropped.Add(1)
		}
	}()
	record := call.record()
	size := record.Size()
	// Ids are given under the lock that orders the queues, so that they rise even if the clock steps back.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last = max(r.last+1, call.End.UnixNano())
	record.ID = store.NewID(time.Unix(0, r.last), r.server)
	for _, q := range r.queues {
		q.add(record, size)
	}
	return record.ID.String()
}

// Close writes what is queued, until ctx ends.
func (r *Recorder) Close(ctx context.Context) error {
	errs := make([]error, len(r.queues))
	var closing sync.WaitGroup
	for i, q := range r.queues {
		closing.Go(func() {
			if left := q.close(ctx); left > 0 {
				errs[i] = fmt.Errorf("%d records could not be written to the history %s in time, and are lost", left, q.Name)
			}
		})
	}
	if closing.Wait(); r.store != nil {
		r.store.Close()
	}
	return errors.Join(errs...)
}
