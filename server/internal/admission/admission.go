// Package admission decides which calls run, which wait, and which are shed.
//
// A call first enters its Class. Then each of its requests gets a Ticket, which accounts for memory.
package admission

import (
	"context"
	"time"
)

// SmallRequestBytes is the largest request whose memory needs no accounting.
const SmallRequestBytes = 16 << 10

// Limits is how much may be in use at once. The first six are the server's limits of the same names.
type Limits struct {
	InFlight, InFlightBytes, Schedules, Plans, HistoryReads, Streams int
	// HeavySlots is for heavy decisions: those with a large request or a large reply.
	HeavySlots int
	// MaxWait is how long a call may wait for a heavy slot, and a stream for bytes.
	MaxWait time.Duration
	// CallTimeout is the longest deadline that a schedule's wait is measured against.
	CallTimeout time.Duration
}

// Controller has a Class for each kind of call, so that one kind cannot starve another.
type Controller struct {
	Decisions, Schedules, Plans, HistoryReads, Streams *Class
	// Quotas lists every quota, for metrics.
	Quotas []*Quota
}

// New returns a Controller with nothing in use.
func New(limits Limits) *Controller {
	shared := &memory{
		bytes:      newQuota("bytes", "max-in-flight-bytes", limits.InFlightBytes),
		waiting:    newQuota("heavy", "max-in-flight", limits.InFlight),
		heavySlots: make(chan struct{}, limits.HeavySlots),
		maxWait:    limits.MaxWait,
	}
	// A waiting call is also in flight. Only a quarter may wait, so that the rest is free for quick calls.
	shared.waiting.limit /= 4

	schedules := &Class{
		calls: newQuota("schedule", "max-schedules", limits.Schedules),
		queue: &queue{slots: make(chan struct{}, limits.Schedules), timeout: limits.CallTimeout},
	}
	schedules.calls.limit += WaitingSchedules

	c := &Controller{
		Schedules:    schedules,
		Decisions:    &Class{calls: newQuota("decision", "max-in-flight", limits.InFlight), memory: shared},
		Plans:        &Class{calls: newQuota("plan", "max-plans", limits.Plans)},
		HistoryReads: &Class{calls: newQuota("history", "max-history-reads", limits.HistoryReads)},
		// Shedding one message would end its stream, so a stream waits. Flow control keeps the bytes at the caller.
		Streams: &Class{calls: newQuota("stream", "max-streams", limits.Streams), memory: shared, bytesWait: limits.MaxWait},
	}
	c.Quotas = []*Quota{
		c.Decisions.calls, c.Schedules.calls, c.Plans.calls, c.HistoryReads.calls, c.Streams.calls,
		shared.bytes, shared.waiting,
	}
	return c
}

// memory bounds what decisions use together.
type memory struct {
	// bytes counts the bytes of large requests.
	bytes *Quota
	// heavySlots holds one value for each heavy decision that runs, and waiting counts those that wait for a slot.
	heavySlots chan struct{}
	waiting    *Quota
	maxWait    time.Duration
}

// Class is the calls of one kind.
type Class struct {
	calls *Quota
	// memory is nil if the number of calls is enough to bound their memory.
	memory    *memory
	bytesWait time.Duration
	// queue is nil if every call that enters may run.
	queue *queue
}

// Enter admits a call, or sheds it at once. A call that is admitted must Leave.
func (c *Class) Enter() error { return c.calls.acquireOne() }

// Leave ends a call.
func (c *Class) Leave() { c.calls.release(1) }

// NewTicket returns a Ticket that holds nothing yet.
func (c *Class) NewTicket() *Ticket { return &Ticket{class: c} }

// Ticket is what one request holds until Release. It belongs to one goroutine.
type Ticket struct {
	class        *Class
	bytes        int
	hasSlot      bool
	visitWasShed bool
}

// ReserveBytes raises the ticket's bytes to total, or sheds the call. Call it before reading that much.
func (t *Ticket) ReserveBytes(ctx context.Context, total int) error {
	const retryInterval = 10 * time.Millisecond
	m := t.class.memory
	if m == nil || total <= max(SmallRequestBytes, t.bytes) {
		return nil
	}
	deadline := time.Now().Add(t.class.bytesWait)
	for !m.bytes.tryAcquire(total-t.bytes, t.bytes) {
		if !time.Now().Before(deadline) {
			return m.bytes.shed()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(retryInterval)
	}
	t.bytes = total
	return nil
}

// AwaitHeavySlot waits until a heavy decision may run. It sheds the call if too many are waiting,
// or after MaxWait, when the caller still has time to try another server.
func (t *Ticket) AwaitHeavySlot(ctx context.Context) error {
	m := t.class.memory
	if m == nil || t.hasSlot {
		return nil
	}
	if err := m.waiting.acquireOne(); err != nil {
		return err
	}
	defer m.waiting.release(1)
	select {
	case m.heavySlots <- struct{}{}:
		t.hasSlot = true
		return nil
	case <-time.After(m.maxWait):
		return m.waiting.shed()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release gives back all that the ticket holds. Call it once.
func (t *Ticket) Release() {
	t.releaseHeavySlot()
	if t.bytes > 0 {
		t.class.memory.bytes.release(t.bytes)
	}
}

func (t *Ticket) releaseHeavySlot() {
	if t.hasSlot {
		<-t.class.memory.heavySlots
		t.hasSlot = false
	}
}
