package history

import (
	"context"
	"time"
)

// This file has what the writers of both kinds of queue share.

const (
	// batchDelay lets records collect, so that a decision seldom has to wake the writer.
	batchDelay      = 50 * time.Millisecond
	maxBatchRecords = 1000
	maxBatchBytes   = 4 << 20
	maxRetryDelay   = 2 * time.Second
)

// firstBatch counts the first items that are written together, and their bytes.
func firstBatch[T any](waiting []T, size func(T) int) (count, bytes int) {
	for ; count < min(len(waiting), maxBatchRecords) && bytes < maxBatchBytes; count++ {
		bytes += size(waiting[count])
	}
	return count, bytes
}

// retry waits longer before each call of write, until that succeeds. It returns false if ctx ends first.
func retry(ctx context.Context, write func(context.Context) bool) bool {
	for delay := 2 * batchDelay; sleep(ctx, delay, nil); delay = min(2*delay, maxRetryDelay) {
		if write(ctx) {
			return true
		}
	}
	return false
}

// sleep waits for the delay, or less if interrupt gets a signal. It returns false if ctx has ended.
func sleep(ctx context.Context, delay time.Duration, interrupt chan struct{}) bool {
	select {
	case <-time.After(delay):
	case <-interrupt:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// signal sends on a channel, unless an earlier signal is still there.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
