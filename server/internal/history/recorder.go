// Package history records decisions without making them wait, and answers the calls that read them.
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

	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Options configures a Recorder.
type Options struct {
	// Store and DecisionLog are where records go. Either may be nil. The Recorder closes the Store.
	Store       store.Store
	DecisionLog io.Writer
	// State is the current state. It must be set if Store is, and must not outlive it.
	State state.Store
	// ChangesOnly keeps only changes, warnings and refusals.
	ChangesOnly bool
	// QueueBytes limits each queue.
	QueueBytes int
	Logger     *zap.Logger
}

// Recorder passes records to a store, a decision log, or both.
type Recorder struct {
	// Queues has a queue for the store and one for the log, if they are on.
	Queues []*Queue
	// StateQueue is nil if there is no current state.
	StateQueue *StateQueue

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
	if o.State != nil {
		r.StateQueue = newStateQueue(o.State, o.QueueBytes, o.Logger)
	}
	if o.DecisionLog != nil {
		r.Queues = append(r.Queues, newQueue("log", &logSink{out: o.DecisionLog}, o.QueueBytes, o.Logger))
	}
	return r
}

// Record queues the record of a call and returns its id, or "" if the call is not recorded.
// An answer reaches the current state even then, unless it is a dry run.
// Record never waits for a store, and never fails.
func (r *Recorder) Record(call *Call) (id string) {
	if len(r.Queues) == 0 || call.isDryRun() {
		return ""
	}
	defer r.countPanic()
	var record *store.Record
	var size int
	if !r.options.ChangesOnly || !call.isRoutine() {
		record = call.toRecord()
		size = record.Size()
	}
	var answer *state.Call
	var key queueKey
	if r.StateQueue != nil {
		answer, key = call.toAnswer(record)
	}

	// One lock covers the id and the queues, so that the ids in each queue rise, even if the clock goes back.
	r.mu.Lock()
	defer r.mu.Unlock()
	stamp := r.nextID(call.End)
	if answer != nil {
		answer.Stamp = stamp
		r.StateQueue.add(key, answer)
	}
	if record == nil {
		return ""
	}
	record.ID = stamp
	for _, q := range r.Queues {
		q.add(record, size)
	}
	return record.ID.String()
}

// countPanic must be deferred.
func (r *Recorder) countPanic() {
	cause := recover()
	if cause == nil {
		return
	}
	r.options.Logger.Error("panic while recording", zap.Any("cause", cause), zap.Stack("stack"))
	for _, q := range r.Queues {
		q.Dropped.Add(1)
	}
	if r.StateQueue != nil {
		r.StateQueue.mu.Lock()
		defer r.StateQueue.mu.Unlock()
		r.StateQueue.countDropped(1)
	}
}

// nextID needs mu.
func (r *Recorder) nextID(now time.Time) store.ID {
	r.lastNanos = max(r.lastNanos+1, now.UnixNano())
	return store.NewID(time.Unix(0, r.lastNanos), r.serverID)
}

// newStamp returns an id that is greater than that of each answer so far, and smaller than that of any later one.
func (r *Recorder) newStamp() store.ID {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.nextID(time.Now())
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
	var stateErr error
	if r.StateQueue != nil {
		if lost := r.StateQueue.close(ctx); lost > 0 {
			stateErr = fmt.Errorf("%d answers could not be written to the current state in time, and are lost", lost)
		}
	}
	closing.Wait()
	if r.options.Store != nil {
		r.options.Store.Close()
	}
	return errors.Join(append(errs, stateErr)...)
}
