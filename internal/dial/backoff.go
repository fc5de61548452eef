package dial

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	firstBackoff = 20 * time.Millisecond
	maxBackoff   = time.Second
)

// Backoff spaces out the retries of one call that a server was too busy for.
type Backoff struct {
	budget *budget
	next   time.Duration
}

// NewBackoff returns a Backoff that shares the connection's retry budget.
func (c *Conn) NewBackoff() Backoff { return Backoff{budget: &c.budget, next: firstBackoff} }

// Wait sleeps until the next attempt may start, and at least for the server's pushback. It returns false if ctx
// ends. It does so at once if the deadline comes before the attempt, so that the caller can use the time.
func (b *Backoff) Wait(ctx context.Context, pushback time.Duration) bool {
	now := time.Now()
	deadline, _ := ctx.Deadline()
	start, ok := b.schedule(now, deadline, pushback)
	if !ok {
		return false
	}
	select {
	case <-time.After(start.Sub(now)):
		return true
	case <-ctx.Done():
		return false
	}
}

// schedule returns when the next attempt starts, or false if that is too late. A zero deadline is none.
func (b *Backoff) schedule(now, deadline time.Time, pushback time.Duration) (time.Time, bool) {
	jittered := b.next/2 + rand.N(b.next/2)
	b.next = min(2*b.next, maxBackoff)
	return b.budget.reserve(now, now.Add(max(jittered, pushback)), deadline)
}

const (
	// retryInterval is the time in which the budget gains one retry. It also gains one for each call that succeeds.
	retryInterval = 10 * time.Millisecond
	// retryBurst is the most retries that the budget holds.
	retryBurst = 500
)

// budget bounds the retries of all calls together. It is a token bucket. When it is empty, a retry waits.
// gRPC's throttle would fail the call instead, and the caller would then send its next one at once.
type budget struct {
	mu sync.Mutex
	// fullAt is when the bucket is full again.
	fullAt time.Time
}

// reserve takes one retry, and returns when it may start, which is not before earliest.
// It takes nothing if that is not before the deadline.
func (b *budget) reserve(now, earliest, deadline time.Time) (start time.Time, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	fullAt := later(b.fullAt, now).Add(retryInterval)
	start = later(earliest, fullAt.Add(-retryBurst*retryInterval))
	if !deadline.IsZero() && !start.Before(deadline) {
		return start, false
	}
	b.fullAt = fullAt
	return start, true
}

func (b *budget) earn() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fullAt = b.fullAt.Add(-retryInterval)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
