package admission

import (
	"context"
	"time"
)

// WaitingSchedules is how many schedules may wait for a slot.
const WaitingSchedules = 16

// queue lets a few calls run at once. The others wait, in the order of their arrival.
type queue struct {
	// slots holds one value for each call that runs.
	slots chan struct{}
	// timeout is the most time that a call has, whatever its deadline.
	timeout time.Duration
}

// HasQueue reports whether the class's calls must take a slot with AwaitSlot before they run.
func (c *Class) HasQueue() bool { return c.queue != nil }

// AwaitSlot waits until a call that has entered the class may run. The call must then call ReleaseSlot.
// It is shed before its deadline, so that its caller can tell a busy server from one that is down,
// and has time to decide elsewhere.
func (c *Class) AwaitSlot(ctx context.Context) error {
	select {
	case c.queue.slots <- struct{}{}:
		return nil
	default:
	}
	timeLeft := c.queue.timeout
	if deadline, ok := ctx.Deadline(); ok {
		timeLeft = min(timeLeft, time.Until(deadline))
	}
	select {
	case c.queue.slots <- struct{}{}:
		return nil
	case <-time.After(timeLeft * 3 / 4):
		return c.calls.shed()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ReleaseSlot lets the next call run.
func (c *Class) ReleaseSlot() { <-c.queue.slots }

// Visit enters a class that has a queue, and waits for a slot. It is for work inside a call of another
// class, such as a schedule in a batch. After a visit that succeeds, call leave.
func (c *Class) Visit(ctx context.Context) (leave func(), err error) {
	if err := c.Enter(); err != nil {
		return nil, err
	}
	if err := c.AwaitSlot(ctx); err != nil {
		c.Leave()
		return nil, err
	}
	return func() {
		c.ReleaseSlot()
		c.Leave()
	}, nil
}

// Visit is Class.Visit for an item of a batch. It first gives back the ticket's heavy slot, so that heavy decisions
// do not wait for the visit. After one visit is shed, all are, so that the other items still have time.
func (t *Ticket) Visit(ctx context.Context, c *Class) (leave func(), err error) {
	if t.visitWasShed {
		return nil, c.calls.shed()
	}
	t.releaseHeavySlot()
	leave, err = c.Visit(ctx)
	t.visitWasShed = IsShed(err)
	return leave, err
}
