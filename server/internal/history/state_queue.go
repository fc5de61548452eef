package history

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// stateWriteTimeout leaves a slow database time for an answer of state.MaxPlaces, which would be retried for ever.
const stateWriteTimeout = time.Minute

// Refusals may take one part in refusalShare of the queue, so that no number of them keeps answers out.
const refusalShare = 8

// StateQueue holds answers for the current state, and retries while its store is slow or down.
// It keeps only the latest answer of each subject, so a long outage seldom fills it.
type StateQueue struct {
	// Written counts the answers that the store has taken.
	Written atomic.Int64
	// Dropped counts the answers that did not fit in the queue, or that the store rejected.
	Dropped atomic.Int64

	store    state.Store
	maxBytes int
	log      *zap.Logger
	notEmpty chan struct{}
	stop     context.CancelFunc
	stopped  chan struct{}
	// writing is a lock. A caller stops waiting for it when its context ends.
	writing *semaphore.Weighted

	mu      sync.Mutex
	waiting map[queueKey]*state.Call
	bytes   int
	// refusalBytes is the part of bytes that refusals take.
	refusalBytes int
	lastDrop     time.Time
}

// queueKey is the same for two calls if the later one makes the earlier one useless.
type queueKey struct {
	subject, kind string
	// clusters is a hash of the clusters that the answer is limited to.
	clusters uint64
	// isChange keeps a change when a controller repeats the call at once. It may be a cluster's departure.
	isChange bool
	// isRecorded keeps a recorded call, because a later one that is not recorded may need its id.
	isRecorded bool
	isRefusal  bool
}

func queueKeyOf(call *state.Call, reply proto.Message) queueKey {
	key := queueKey{
		subject: call.Subject, kind: call.Kind.Name, isChange: call.Kind.Changed(reply), isRecorded: call.IsRecorded,
	}
	if call.Kind.Scope == decision.NamedClusters {
		for _, cluster := range call.Kind.Effect(reply).Remedies {
			key.clusters += xxhash.Sum64String(cluster.GetName())
		}
	}
	return key
}

func queuedBytes(call *state.Call) int {
	const fixedBytes = 256
	if call == nil {
		return 0
	}
	return fixedBytes + len(call.Subject) + cap(call.Reply)
}

func newStateQueue(to state.Store, maxBytes int, log *zap.Logger) *StateQueue {
	ctx, stop := context.WithCancel(context.Background())
	q := &StateQueue{
		store:    to,
		maxBytes: maxBytes,
		log:      log,
		notEmpty: make(chan struct{}, 1),
		stop:     stop,
		stopped:  make(chan struct{}),
		writing:  semaphore.NewWeighted(1),
		waiting:  map[queueKey]*state.Call{},
	}
	go q.run(ctx)
	return q
}

// add takes calls in rising order of stamp.
func (q *StateQueue) add(key queueKey, call *state.Call) {
	q.mu.Lock()
	defer q.mu.Unlock()
	added := queuedBytes(call) - queuedBytes(q.waiting[key])
	if q.bytes+added > q.maxBytes || key.isRefusal && q.refusalBytes+added > q.maxBytes/refusalShare {
		q.countDropped(1)
		return
	}
	q.waiting[key] = call
	q.countBytes(key, added)
	signal(q.notEmpty)
}

// countBytes needs mu.
func (q *StateQueue) countBytes(key queueKey, added int) {
	q.bytes += added
	if key.isRefusal {
		q.refusalBytes += added
	}
}

// countDropped needs mu.
func (q *StateQueue) countDropped(calls int) {
	q.Dropped.Add(int64(calls))
	q.lastDrop = time.Now()
}

// LastDrop is when an answer was last dropped. It is zero if none was.
func (q *StateQueue) LastDrop() time.Time {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.lastDrop
}

// Bytes is the size of the answers that are waiting.
func (q *StateQueue) Bytes() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bytes
}

// run is the writer. It returns when ctx ends.
func (q *StateQueue) run(ctx context.Context) {
	defer close(q.stopped)
	for {
		select {
		case <-q.notEmpty:
		case <-ctx.Done():
		}
		if !sleep(ctx, batchDelay, nil) {
			return
		}
		if err := q.flush(ctx); err != nil && ctx.Err() == nil {
			q.log.Warn("the current state cannot be written; queueing and retrying", zap.Error(err))
			if retry(ctx, q.tryFlush) {
				q.log.Info("the current state is being written again", zap.Int64("droppedSoFar", q.Dropped.Load()))
			}
		}
	}
}

func (q *StateQueue) tryFlush(ctx context.Context) bool { return q.flush(ctx) == nil }

type queuedCall struct {
	key  queueKey
	call *state.Call
}

// flush writes the answers that are waiting now, oldest first. It stops at the first batch that fails.
func (q *StateQueue) flush(ctx context.Context) error {
	if err := q.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer q.writing.Release(1)
	waiting := q.snapshot()
	for len(waiting) > 0 {
		count, _ := firstBatch(waiting, func(queued queuedCall) int { return queuedBytes(queued.call) })
		if err := q.write(ctx, waiting[:count]); err != nil {
			return err
		}
		waiting = waiting[count:]
	}
	return nil
}

func (q *StateQueue) snapshot() []queuedCall {
	q.mu.Lock()
	waiting := make([]queuedCall, 0, len(q.waiting))
	for key, call := range q.waiting {
		waiting = append(waiting, queuedCall{key, call})
	}
	q.mu.Unlock()
	slices.SortFunc(waiting, func(a, b queuedCall) int { return a.call.Stamp.Compare(b.call.Stamp) })
	return waiting
}

// write removes a batch from the queue, unless it needs a retry.
func (q *StateQueue) write(ctx context.Context, batch []queuedCall) error {
	calls := make([]*state.Call, len(batch))
	for i, queued := range batch {
		calls[i] = queued.call
	}
	ctx, cancel := context.WithTimeout(ctx, stateWriteTimeout)
	defer cancel()
	err := q.store.Put(ctx, state.LatestAnswers(calls))
	isRejected := errors.Is(err, store.ErrRejected)
	if isRejected {
		q.log.Error("answers were rejected by the current state, and are dropped", zap.Error(err))
	} else if err != nil {
		return err
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	if isRejected {
		q.countDropped(len(batch))
	} else {
		q.Written.Add(int64(len(batch)))
	}
	for _, queued := range batch {
		if q.waiting[queued.key] == queued.call { // a newer one must stay
			delete(q.waiting, queued.key)
			q.countBytes(queued.key, -queuedBytes(queued.call))
		}
	}
	return nil
}

// close writes until ctx ends, and stops the writer. It returns the number of answers that are lost.
func (q *StateQueue) close(ctx context.Context) int {
	q.stop()
	<-q.stopped
	if err := q.flush(ctx); errors.Is(err, state.ErrNotSetUp) {
		return 0 // waiting would not help, and the store will read the records once it is set up
	} else if err != nil && q.Bytes() > 0 {
		retry(ctx, q.tryFlush)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}
