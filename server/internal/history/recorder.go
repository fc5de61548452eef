// Package history records decisions without making them wait, and answers the calls of HistoryService.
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

// Options configures a Recorder.
type Options struct {
	// Store and DecisionLog are where records go. Either may be nil. The Recorder closes the Store.
	Store       store.Store
	DecisionLog io.Writer
	// ChangesOnly keeps only changes, warnings and refusals.
	ChangesOnly bool
	// QueueBytes limits the queue of the store, and that of the log.
	QueueBytes int
	Logger     *zap.Logger
}

// Recorder passes records to a store, a decision log, or both.
type Recorder struct {
	// Queues has a queue for the store and one for the log, if they are on.
	Queues []*Queue

	options Options
	// storeQueue is one of Queues. It is nil if there is no store.
	storeQueue *Queue
	// serverID keeps the ids of two replicas apart.
	serverID uint32

	mu sync.Mutex
	// lastNanos is the time of the last id.
	lastNanos int64
}

// NewRecorder starts a Recorder. Call Close to stop it.
func NewRecorder(o Options) *Recorder {
	r := &Recorder{options: o, serverID: rand.Uint32()}
	if o.Store != nil {
		r.storeQueue = newQueue("store", o.Store, o.QueueBytes, o.Logger)
		r.Queues = append(r.Queues, r.storeQueue)
	}
	if o.DecisionLog != nil {
		r.Queues = append(r.Queues, newQueue("log", &logSink{out: o.DecisionLog}, o.QueueBytes, o.Logger))
	}
	return r
}

// Record queues the record of a call and returns its id, or "" if the call is not recorded.
// It never waits for a store, and never fails.
func (r *Recorder) Record(call *Call) (id string) {
	if len(r.Queues) == 0 || r.options.ChangesOnly && call.isRoutine() {
		return ""
	}
	defer func() {
		if cause := recover(); cause != nil {
			r.options.Logger.Error("panic while recording", zap.Any("cause", cause), zap.Stack("stack"))
			for _, q := range r.Queues {
				q.Dropped.Add(1)
			}
		}
	}()
	record := call.toRecord()
	size := record.Size()

	// One lock covers the id and the queues, so that the ids in each queue rise, even if the clock goes back.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastNanos = max(r.lastNanos+1, call.End.UnixNano())
	record.ID = store.NewID(time.Unix(0, r.lastNanos), r.serverID)
	for _, q := range r.Queues {
		q.add(record, size)
	}
	return record.ID.String()
}

// Close writes what is queued, until ctx ends.
func (r *Recorder) Close(ctx context.Context) error {
	errs := make([]error, len(r.Queues))
	var closing sync.WaitGroup
	for i, q := range r.Queues {
		closing.Go(func() {
			if lost := q.close(ctx); lost > 0 {
				errs[i] = fmt.Errorf("%d records could not be written to the history %s in time, and are lost", lost, q.Name)
			}
		})
	}
	closing.Wait()
	if r.options.Store != nil {
		r.options.Store.Close()
	}
	return errors.Join(errs...)
}
