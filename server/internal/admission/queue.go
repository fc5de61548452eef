package admission

import (
	"container/list"
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/refusal"
)

// Queue is a number of calls or bytes that may be in use at once. Further calls wait in the order of their arrival.
// It sheds a call if too many are waiting, or as soon as it expects that the call would finish too late.
type Queue struct {
	// Name is its label in metrics.
	Name string
	// Shed counts the calls that it has refused. Only this package changes it.
	Shed atomic.Int64
	// OnWait, if set, learns how long each call that could not run at once has waited. Set it before the first call.
	OnWait func(time.Duration)

	limit, maxWaiting int
	overloaded        refusal.Error
	// peers, if set, counts by peer. The calls of the peers that are full in gate wait, and others pass them.
	peers, gate *peerLimit
	// gated is the other queues whose gate is peers.
	gated []*Queue

	mu   sync.Mutex
	used int
	// waiters holds *waiter values, and wanted is the sum of their amounts.
	waiters  list.List
	wanted   int
	wantedBy amounts
	hold     holdTime
}

type waiter struct {
	peer     string
	amount   int
	finishBy time.Time
	// element is nil when it has left the queue. It then has its answer: nil if it may run.
	element *list.Element
	answer  chan error
}

// Used is the amount in use.
func (q *Queue) Used() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.used
}

// Waiting is the number of calls that wait.
func (q *Queue) Waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiters.Len()
}

// tryAcquire takes an amount if that needs no wait.
func (q *Queue) tryAcquire(peer string, amount int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.takeIfFree(peer, amount)
}

func (q *Queue) takeIfFree(peer string, amount int) bool {
	if !q.fits(amount) || q.mustWait(peer) || q.wantedBefore(peer) > 0 {
		return false
	}
	if q.used == 0 {
		q.hold.forgetIfOld()
	}
	q.count(peer, amount)
	return true
}

// fits lets a call that is alone go over the limit. Otherwise a request that is larger than the limit could never run.
func (q *Queue) fits(amount int) bool {
	used := q.used
	if len(q.gated) > 0 {
		used -= q.peers.excess
	}
	return used == 0 || used+amount <= q.limit
}

func (q *Queue) count(peer string, change int) {
	q.used += change
	q.peers.count(peer, change)
}

// await takes an amount when it is the call's turn, or sheds the call.
func (q *Queue) await(ctx context.Context, peer string, amount int, finishBy time.Time) error {
	w := &waiter{peer: peer, amount: amount, finishBy: finishBy, answer: make(chan error, 1)}
	if isQueued, err := q.enqueue(w); !isQueued {
		return err
	}
	if q.OnWait != nil {
		defer func(start time.Time) { q.OnWait(time.Since(start)) }(time.Now())
	}
	timer := time.NewTimer(time.Until(finishBy))
	defer timer.Stop()
	select {
	case err := <-w.answer:
		return err
	case <-timer.C:
		q.giveUp(w, nil)
	case <-ctx.Done():
		q.giveUp(w, ctx.Err())
	}
	return <-w.answer
}

// enqueue reports false if the call need not wait, or is shed.
func (q *Queue) enqueue(w *waiter) (bool, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.takeIfFree(w.peer, w.amount) {
		return false, nil
	}
	if q.waiters.Len() >= q.maxWaiting || q.isTooLate(w, q.expectedWait(q.wantedBefore(w.peer)+w.amount)) {
		return false, q.shed()
	}
	w.element = q.waiters.PushBack(w)
	q.wanted += w.amount
	q.wantedBy.add(w.peer, w.amount)
	return true, nil
}

// giveUp ends a wait with the cause, or sheds the call if the cause is nil. An earlier answer stands.
func (q *Queue) giveUp(w *waiter, cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if w.element == nil {
		return
	}
	if cause == nil {
		cause = q.shed()
	}
	q.dequeue(w, cause)
	q.dispatch()
}

// adjust changes the amount in use without a wait, even beyond the limit.
func (q *Queue) adjust(peer string, change int) {
	q.update(func() { q.count(peer, change) })
}

// release gives back an amount that was taken at the given time.
func (q *Queue) release(peer string, amount int, since time.Time) {
	now := time.Now()
	q.update(func() {
		q.hold.add(since, now)
		q.count(peer, -amount)
	})
}

// update makes a change, and answers the calls that may run after it.
func (q *Queue) update(change func()) {
	q.mu.Lock()
	change()
	q.dispatch()
	q.mu.Unlock()
	for _, other := range q.gated {
		other.update(func() {})
	}
}

// dispatch answers the first waiters, until one must wait longer for room.
func (q *Queue) dispatch() {
	for e := q.waiters.Front(); e != nil && q.wantedBefore("") > 0; {
		w, _ := e.Value.(*waiter)
		e = e.Next()
		switch {
		case q.mustWait(w.peer):
			continue
		case q.isTooLate(w, 0):
			q.dequeue(w, q.shed())
		case q.fits(w.amount):
			q.count(w.peer, w.amount)
			q.dequeue(w, nil)
		default:
			return
		}
	}
}

func (q *Queue) dequeue(w *waiter, answer error) {
	q.waiters.Remove(w.element)
	q.wanted -= w.amount
	q.wantedBy.add(w.peer, -w.amount)
	w.element = nil
	w.answer <- answer
}

// isTooLate allows a call half as much time again as the recent calls took, because calls differ.
func (q *Queue) isTooLate(w *waiter, wait time.Duration) bool {
	return wait+q.hold.recent*3/2 >= time.Until(w.finishBy)
}

// expectedWait is how long the queue takes to admit this amount.
// It uses the lower estimate, because a call that is shed by mistake fails, and one that waits by mistake costs little.
func (q *Queue) expectedWait(amount int) time.Duration {
	turns := float64(amount) / float64(q.limit)
	return time.Duration(turns * float64(min(q.hold.recent, q.hold.mean)))
}

// shed tells the caller to come back when about half of the queue has run, so that the queue does not go empty.
// The time is random, so that callers who are shed together do not come back together.
func (q *Queue) shed() error {
	const minDelay, maxDelay = 100 * time.Millisecond, 2 * time.Second
	q.Shed.Add(1)
	delay := min(max(q.expectedWait(q.wanted)/2, minDelay), maxDelay)
	overloaded := q.overloaded
	overloaded.RetryAfter = (delay/2 + rand.N(delay)).Round(time.Millisecond) //nolint:gosec // jitter is no secret
	return &overloaded
}
