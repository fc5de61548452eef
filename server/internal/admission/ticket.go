package admission

import (
	"cmp"
	"context"
	"time"
)

// Ticket is what one request holds until Release. It belongs to one goroutine.
type Ticket struct {
	// Waited is the time that the request has spent in queues.
	Waited time.Duration

	class                                *Class
	peer                                 string
	call, requestBytes, slot, replyBytes share
	// finishBy is set at the first wait.
	finishBy time.Time
	// shedBy holds the error of each class whose slots have shed this request.
	shedBy map[*Class]error
}

// share is an amount of a queue. Its zero value holds nothing.
type share struct {
	queue  *Queue
	peer   string
	amount int
	since  time.Time
}

func (s *share) resize(amount int) {
	s.queue.adjust(s.peer, amount-s.amount)
	s.amount = amount
}

func (s *share) release() {
	if s.queue != nil {
		s.queue.release(s.peer, s.amount, s.since)
		*s = share{}
	}
}

// NewTicket returns a Ticket for the server's own work. It holds nothing yet.
func (c *Class) NewTicket() *Ticket { return c.NewTicketFor("") }

// NewTicketFor returns a Ticket for a call on the network connection with this remote address.
func (c *Class) NewTicketFor(peer string) *Ticket { return &Ticket{class: c, peer: peer} }

// Enter waits until the call may begin.
func (t *Ticket) Enter(ctx context.Context) error { return t.acquire(ctx, &t.call, t.class.calls, 1) }

// ReserveBytes waits until a request of up to this size may be read. Only the first large size is reserved:
// calls that waited for more bytes while they held some could block each other.
func (t *Ticket) ReserveBytes(ctx context.Context, size int) error {
	if t.class.requestBytes == nil || size <= SmallBytes || t.requestBytes.queue != nil {
		return nil
	}
	t.call.release()
	return t.acquire(ctx, &t.requestBytes, t.class.requestBytes, size)
}

// TrimBytes gives back the reserved bytes beyond the request's real size.
func (t *Ticket) TrimBytes(size int) {
	if size < t.requestBytes.amount {
		t.requestBytes.resize(size)
	}
}

// HasSlot reports whether the ticket holds a slot.
func (t *Ticket) HasSlot() bool { return t.slot.queue != nil }

// AwaitSlot waits until heavy work of a class may run. The class is not the ticket's own for a schedule in a batch.
// After one item of a batch is shed, its later items of that class are too, so that the other items still have time.
func (t *Ticket) AwaitSlot(ctx context.Context, class *Class) error {
	if class.slots == nil || t.slot.queue == class.slots {
		return nil
	}
	if err := t.shedBy[class]; err != nil {
		return err
	}
	t.call.release()
	t.slot.release()
	err := t.acquire(ctx, &t.slot, class.slots, 1)
	if err == nil && t.replyBytes.queue == nil {
		// The reply's size is not known yet. One byte makes the work wait while the unsent replies are at their limit.
		err = t.acquire(ctx, &t.replyBytes, class.replyBytes, 1)
	}
	if err != nil {
		t.slot.release()
		if t.shedBy == nil {
			t.shedBy = map[*Class]error{}
		}
		t.shedBy[class] = err
	}
	return err
}

// ShedIfLate sheds the rest of a batch, if only the time that its reply needs is left.
func (t *Ticket) ShedIfLate(ctx context.Context, replyTime time.Duration) error {
	if t.finishBy.IsZero() {
		t.finishBy = finishBy(ctx, time.Now())
	}
	if replyTime < time.Until(t.finishBy) {
		return nil
	}
	q := cmp.Or(t.slot.queue, t.class.calls)
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.shed()
}

// ReleaseSlot lets the next heavy work run.
func (t *Ticket) ReleaseSlot() { t.slot.release() }

// HoldReply counts an encoded reply until Release, and gives back the slot, which a slow reader must not keep.
// A call that never left its first queue stays there instead.
func (t *Ticket) HoldReply(size int) {
	if t.call.queue == nil && t.class.replyBytes != nil {
		if t.replyBytes.queue == nil {
			t.replyBytes = share{queue: t.class.replyBytes, peer: t.peer, since: time.Now()}
		}
		t.replyBytes.resize(size)
	}
	t.slot.release()
}

// Release gives back all that the ticket holds.
func (t *Ticket) Release() {
	t.replyBytes.release()
	t.slot.release()
	t.requestBytes.release()
	t.call.release()
}

func (t *Ticket) acquire(ctx context.Context, into *share, q *Queue, amount int) error {
	if !q.tryAcquire(t.peer, amount) {
		start := time.Now()
		if t.finishBy.IsZero() {
			t.finishBy = finishBy(ctx, start)
		}
		err := q.await(ctx, t.peer, amount, t.finishBy)
		t.Waited += time.Since(start)
		if err != nil {
			return err
		}
	}
	*into = share{queue: q, peer: t.peer, amount: amount, since: time.Now()}
	return nil
}

// finishBy leaves the last tenth of a call's time to its caller: to read the reply, or to decide elsewhere.
// So the caller can also tell a busy server from one that is down.
func finishBy(ctx context.Context, now time.Time) time.Time {
	deadline, hasDeadline := ctx.Deadline()
	if !hasDeadline {
		return now.Add(time.Minute)
	}
	return deadline.Add(-deadline.Sub(now) / 10)
}
