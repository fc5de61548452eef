package history

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/umpire/umpire/server/internal/history/store"
)

const (
	// linger lets records gather, so that a decision seldom has to wake the writer.
	linger       = 50 * time.Millisecond
	batchRecords = 1000
	batchBytes   = 4 << 20
	writeTimeout = 10 * time.Second
	longestPause = 2 * time.Second
)

// sink is somewhere that records are written. See store.Store's Write.
type sink interface {
	Write(ctx context.Context, records []*store.Record) error
}

// Queue holds records for one sink, and retries while that is slow or down. Past its bound it drops and counts them.
type Queue struct {
	// Name is "store" or "log".
	Name             string
	Written, Dropped atomic.Int64

	sink sink
	most int
	log  *zap.Logger

	mu      sync.Mutex
	records []*store.Record
	bytes   int
	// added and settled count the records taken in, and those since written or given up.
	added, settled int64
	failing        bool
	// progress is closed, and replaced, after each attempt to write.
	progress chan struct{}

	wake, hurry chan struct{}
	stop        context.CancelFunc
	stopped     chan struct{}
}

func newQueue(name string, to sink, bytes int, log *zap.Logger) *Queue {
	ctx, stop := context.WithCancel(context.Background())
	q := &Queue{
		Name: name, sink: to, most: bytes, log: log.With(zap.String("sink", name)), progress: make(chan struct{}),
		wake: make(chan struct{}, 1), hurry: make(chan struct{}, 1), stop: stop, stopped: make(chan struct{}),
	}
	go q.run(ctx)
	return q
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (q *Queue) add(r *store.Record, size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes+size > q.most {
		q.Dropped.Add(1)
		return
	}
	q.records, q.bytes, q.added = append(q.records, r), q.bytes+size, q.added+1
	if len(q.records) == 1 {
		signal(q.wake)
	} else if q.bytes > q.most/4 {
		signal(q.hurry)
	}
}

// Bytes is how much the queue holds.
func (q *Queue) Bytes() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bytes
}

func (q *Queue) run(ctx context.Context) {
	defer close(q.stopped)
	for pause := linger; ctx.Err() == nil; {
		hurry := q.hurry
		if pause > linger {
			hurry = nil // a sink that is down is not hurried
		} else if q.Bytes() == 0 {
			select {
			case <-q.wake:
			case <-ctx.Done():
			}
		}
		select {
		case <-time.After(pause):
		case <-hurry:
		case <-ctx.Done():
			return
		}
		if pause = min(2*pause, longestPause); q.drain(ctx) {
			pause = linger
		}
	}
}

// drain writes what is waiting, and reports whether the sink took it.
func (q *Queue) drain(ctx context.Context) bool {
	q.mu.Lock()
	waiting := slices.Clip(q.records)
	q.mu.Unlock()
	for len(waiting) > 0 {
		n, bytes := 0, 0
		for ; n < min(len(waiting), batchRecords) && bytes < batchBytes; n++ {
			bytes += waiting[n].Size()
		}
		bounded, cancel := context.WithTimeout(ctx, writeTimeout)
		err := q.sink.Write(bounded, waiting[:n])
		cancel()
		if !q.settle(n, bytes, err) {
			return false
		}
		waiting = waiting[n:]
	}
	return true
}

// settle accounts for one write, and reports whether its records are done with.
func (q *Queue) settle(n, bytes int, err error) bool {
	rejected := errors.Is(err, store.ErrRejected)
	q.mu.Lock()
	wasFailing := q.failing
	if q.failing = err != nil && !rejected; !q.failing {
		clear(q.records[:n])
		q.records, q.bytes, q.settled = q.records[n:], q.bytes-bytes, q.settled+int64(n)
	}
	if rejected {
		q.Dropped.Add(int64(n))
	} else if err == nil {
		q.Written.Add(int64(n))
	}
	close(q.progress)
	q.progress = make(chan struct{})
	q.mu.Unlock()

	switch {
	case rejected:
		q.log.Error("history records were rejected, and are dropped", zap.Int("records", n), zap.Error(err))
	case err != nil && !wasFailing:
		q.log.Warn("history cannot be written; queueing and retrying", zap.Error(err))
	case err == nil && wasFailing:
		q.log.Info("history is being written again", zap.Int64("droppedSoFar", q.Dropped.Load()))
	}
	return err == nil || rejected
}

// flush waits until what has been added so far is settled, or ctx ends. Unless it
// is patient, it does not wait for a sink that is down.
func (q *Queue) flush(ctx context.Context, patient bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for goal := q.added; q.settled < goal && ctx.Err() == nil && (patient || !q.failing); {
		progress := q.progress
		signal(q.hurry)
		q.mu.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
		}
		q.mu.Lock()
	}
}

// close flushes until ctx ends, and returns how many records were left.
func (q *Queue) close(ctx context.Context) int64 {
	q.flush(ctx, true)
	q.stop()
	select {
	case <-q.stopped:
	case <-time.After(time.Second): // a write to a full pipe cannot be interrupted
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.Dropped.Add(q.added - q.settled)
	return q.added - q.settled
}
