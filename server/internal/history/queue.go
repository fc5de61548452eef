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
	writeTimeout = 10 * time.Second
	// dropLogInterval is the shortest time between two log lines about a full queue.
	dropLogInterval = 10 * time.Second
)

// sink is a place that records are written to. Write follows the rules of store.Store.
type sink interface {
	Write(ctx context.Context, records []*store.Record) error
}

// Queue holds records for one sink, and retries while the sink is slow or down.
// When it is full, it drops new records, and counts and logs them. Large records may take only half of it.
type Queue struct {
	// Name is "store" or "log".
	Name             string
	Written, Dropped atomic.Int64

	sink     sink
	maxBytes int
	log      *zap.Logger

	// notEmpty wakes the writer, and writeNow makes it skip batchDelay.
	notEmpty, writeNow chan struct{}
	// overflowed says that unlogged is no longer 0. That counts the drops since the last log line.
	overflowed chan struct{}
	unlogged   atomic.Int64
	stop       context.CancelFunc
	stopped    chan struct{}

	mu      sync.Mutex
	records []*store.Record
	bytes   int
	// largeBytes is the part of bytes that large records take.
	largeBytes int
	// removed counts the records that have left the queue, whether written or rejected.
	removed int
	// failing says that the last write failed, and will be retried.
	failing bool
	// writeDone is closed and replaced after each write, even a failed one.
	writeDone chan struct{}
}

func newQueue(name string, to sink, maxBytes int, log *zap.Logger) *Queue {
	ctx, stop := context.WithCancel(context.Background())
	q := &Queue{
		Name:       name,
		sink:       to,
		maxBytes:   maxBytes,
		log:        log.With(zap.String("sink", name)),
		notEmpty:   make(chan struct{}, 1),
		writeNow:   make(chan struct{}, 1),
		overflowed: make(chan struct{}, 1),
		stop:       stop,
		stopped:    make(chan struct{}),
		writeDone:  make(chan struct{}),
	}
	go q.run(ctx)
	go q.runDropLog(ctx)
	return q
}

func (q *Queue) add(r *store.Record, size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	isLarge := size > store.MaxSmallBytes
	if q.bytes+size > q.maxBytes || isLarge && q.largeBytes+size > q.maxBytes/2 {
		q.Dropped.Add(1)
		q.unlogged.Add(1)
		signal(q.overflowed)
		return
	}
	if isLarge {
		q.largeBytes += size
	}
	q.records = append(q.records, r)
	q.bytes += size
	if len(q.records) == 1 {
		signal(q.notEmpty)
	} else if q.bytes > q.maxBytes/4 {
		signal(q.writeNow)
	}
}

// runDropLog logs dropped records until ctx ends. Neither a decision nor the writer can: one must not wait
// for the logger, and the other may be blocked by its sink.
func (q *Queue) runDropLog(ctx context.Context) {
	for {
		select {
		case <-q.overflowed:
			q.logDrops()
			sleep(ctx, dropLogInterval, nil)
		case <-ctx.Done():
			return
		}
	}
}

func (q *Queue) logDrops() {
	if count := q.unlogged.Swap(0); count > 0 {
		q.log.Error("the history queue is full, so records were dropped",
			zap.Int64("records", count), zap.Int64("droppedSoFar", q.Dropped.Load()))
	}
}

// Bytes is the size of the records that are waiting.
func (q *Queue) Bytes() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bytes
}

// unwritten is the number of records that wait for a retry. It is 0 while writes succeed.
func (q *Queue) unwritten() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.failing {
		return 0
	}
	return int64(len(q.records))
}

// run is the writer. It returns when ctx ends.
func (q *Queue) run(ctx context.Context) {
	defer close(q.stopped)
	for {
		if q.Bytes() == 0 {
			select {
			case <-q.notEmpty:
			case <-ctx.Done():
			}
		}
		if !sleep(ctx, batchDelay, q.writeNow) {
			return
		}
		if !q.writeAll(ctx) && !retry(ctx, q.writeAll) {
			return
		}
	}
}

// writeAll writes the waiting records in batches. It returns false if a batch must be retried.
func (q *Queue) writeAll(ctx context.Context) bool {
	q.mu.Lock()
	waiting := slices.Clip(q.records)
	q.mu.Unlock()
	for len(waiting) > 0 {
		count, bytes := firstBatch(waiting, (*store.Record).Size)
		writeCtx, cancel := context.WithTimeout(ctx, writeTimeout)
		err := q.sink.Write(writeCtx, waiting[:count])
		cancel()
		if q.finishWrite(count, bytes, err) {
			return false
		}
		waiting = waiting[count:]
	}
	return true
}

// finishWrite counts and logs the result of writing the oldest records. It removes them, unless they need a retry.
func (q *Queue) finishWrite(count, bytes int, err error) (needsRetry bool) {
	// Only the writer changes failing, so it reads that without the lock. A slow log must not block add.
	switch {
	case err == nil:
		q.Written.Add(int64(count))
		if q.failing {
			q.log.Info("history is being written again", zap.Int64("droppedSoFar", q.Dropped.Load()))
		}
	case errors.Is(err, store.ErrRejected):
		q.Dropped.Add(int64(count))
		q.log.Error("history records were rejected, and are dropped", zap.Int("records", count), zap.Error(err))
	default:
		needsRetry = true
		if !q.failing {
			q.log.Warn("history cannot be written; queueing and retrying", zap.Error(err))
		}
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	q.failing = needsRetry
	if !needsRetry {
		for _, r := range q.records[:count] {
			if size := r.Size(); size > store.MaxSmallBytes {
				q.largeBytes -= size
			}
		}
		clear(q.records[:count])
		q.records = q.records[count:]
		q.bytes -= bytes
		q.removed += count
	}
	close(q.writeDone)
	q.writeDone = make(chan struct{})
	return needsRetry
}

// flush waits until the records that are waiting now have left the queue, or until ctx ends.
func (q *Queue) flush(ctx context.Context, waitWhileFailing bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	goal := q.removed + len(q.records)
	for q.removed < goal && ctx.Err() == nil && (waitWhileFailing || !q.failing) {
		writeDone := q.writeDone
		signal(q.writeNow)
		q.mu.Unlock()
		select {
		case <-writeDone:
		case <-ctx.Done():
		}
		q.mu.Lock()
	}
}

// close flushes until ctx ends, and stops the writer. It returns the number of records that are lost.
func (q *Queue) close(ctx context.Context) int {
	q.flush(ctx, true)
	q.stop()
	q.logDrops()
	select {
	case <-q.stopped:
	case <-time.After(time.Second): // a write to a full pipe cannot be interrupted
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.Dropped.Add(int64(len(q.records)))
	return len(q.records)
}
