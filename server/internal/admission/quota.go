package admission

import (
	"sync/atomic"

	"github.com/umpire/umpire/internal/refusal"
)

// Quota is a number of calls or bytes that may be in use at once.
type Quota struct {
	// Name is its label in metrics.
	Name string
	// Used is the amount in use, and Shed counts the calls that it has refused. Only this package changes them.
	Used, Shed atomic.Int64

	limit      int64
	overloaded error
}

// newQuota makes a quota whose error names this flag and limit.
func newQuota(name, flag string, limit int) *Quota {
	overloaded := refusal.Limit(flag, int64(limit), "the server is busy, so try again shortly")
	overloaded.Reason = refusal.ReasonOverloaded
	return &Quota{Name: name, limit: int64(limit), overloaded: overloaded}
}

// tryAcquire takes an amount for a call that already holds some. A call that is alone may
// go over the limit. Otherwise a request that is larger than the quota could never run.
func (q *Quota) tryAcquire(amount, held int) bool {
	if used := q.Used.Add(int64(amount)); used > q.limit && used > int64(amount+held) {
		q.release(amount)
		return false
	}
	return true
}

// acquireOne takes 1, or sheds the call.
func (q *Quota) acquireOne() error {
	if q.tryAcquire(1, 0) {
		return nil
	}
	return q.shed()
}

func (q *Quota) release(amount int) { q.Used.Add(-int64(amount)) }

func (q *Quota) shed() error {
	q.Shed.Add(1)
	return q.overloaded
}

// IsShed reports whether a call was refused because the server is busy.
func IsShed(err error) bool {
	return err != nil && refusal.From(err).Reason == refusal.ReasonOverloaded
}
