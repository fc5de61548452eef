// Package admission decides which calls run, which wait, and which are shed.
//
// Each limit is a Queue. A Class names the queues of one kind of call, and a Ticket is what one request holds.
package admission

import "github.com/umpire/umpire/internal/refusal"

// SmallBytes is the largest request or reply whose memory needs no accounting.
const SmallBytes = 16 << 10

// How many calls may wait in a queue.
const (
	// SmallWaitingFactor times the limit on calls in flight is for small decisions, which wait at little cost.
	SmallWaitingFactor = 10
	// WaitingFactor is the same for large decisions and for reads of history.
	WaitingFactor    = 4
	WaitingSchedules = 64
	WaitingPlans     = 16
)

// Limits is how much may be in use at once. The first six are the server's limits of the same names.
type Limits struct {
	InFlight, InFlightBytes, Schedules, Plans, HistoryReads, Streams int
	// HeavySlots is for heavy decisions: those with a large request or a large reply. Light ones get as many.
	HeavySlots int
}

// Controller has a Class for each kind of call, so that one kind cannot starve another.
type Controller struct {
	Decisions, Schedules, Plans, HistoryReads, Streams *Class
	// Queues lists every queue, for metrics.
	Queues []*Queue
}

// Class is the queues of one kind of call, in the order that a call takes them.
// Only calls is set if the number of calls is enough to bound their memory.
type Class struct {
	// calls admits a call. A call leaves it for any later queue, so that waiting there does not delay quick calls.
	calls *Queue
	// requestBytes counts the bytes of large requests.
	requestBytes *Queue
	// slots bounds the heavy work that runs.
	slots *Queue
	// replyBytes counts the replies of heavy work until they are sent.
	replyBytes *Queue
	// Light, if set, has other slots, for large requests that cost little.
	Light *Class
	// IsAlwaysHeavy says that every call needs a slot, whatever its size.
	IsAlwaysHeavy bool
}

// New returns a Controller with nothing in use.
func New(l Limits) *Controller {
	c := &Controller{}
	add := func(name string, limit, maxWaiting int, flag string, flagValue int) *Queue {
		overloaded := refusal.Limit(flag, int64(flagValue), "the server is busy, so try again shortly")
		overloaded.Reason = refusal.ReasonOverloaded
		q := &Queue{Name: name, limit: limit, maxWaiting: maxWaiting, overloaded: *overloaded, wantedBy: amounts{}}
		c.Queues = append(c.Queues, q)
		return q
	}
	waiting := WaitingFactor * l.InFlight
	replyBytes := 2 * l.InFlightBytes
	const bytesFlag = "max-in-flight-bytes"
	c.Decisions = &Class{
		calls:        add("decision", l.InFlight, SmallWaitingFactor*l.InFlight, "max-in-flight", l.InFlight),
		requestBytes: add("bytes", l.InFlightBytes, waiting, bytesFlag, l.InFlightBytes),
		slots:        add("heavy", l.HeavySlots, waiting, "heavy-calls", l.HeavySlots),
		replyBytes:   add("reply-bytes", replyBytes, 2*l.HeavySlots+l.Schedules, "unsent-reply-bytes", replyBytes),
	}
	c.Decisions.Light = &Class{
		slots:      add("light", l.HeavySlots, waiting, "light-calls", l.HeavySlots),
		replyBytes: c.Decisions.replyBytes,
	}
	c.Schedules = &Class{
		calls:         c.Decisions.calls,
		requestBytes:  add("schedule-bytes", l.InFlightBytes, WaitingSchedules, bytesFlag, l.InFlightBytes),
		slots:         add("schedule", l.Schedules, WaitingSchedules, "max-schedules", l.Schedules),
		replyBytes:    c.Decisions.replyBytes,
		IsAlwaysHeavy: true,
	}
	c.Decisions.calls.limitPeers(l.InFlight - l.InFlight/4)
	c.Decisions.requestBytes.limitPeers(l.InFlightBytes / 2)
	c.Schedules.requestBytes.limitPeers(l.InFlightBytes / 2)
	c.Decisions.replyBytes.limitPeersAt(l.InFlightBytes, c.Decisions.slots, c.Decisions.Light.slots, c.Schedules.slots)
	c.Plans = &Class{calls: add("plan", l.Plans, WaitingPlans, "max-plans", l.Plans)}
	c.HistoryReads = &Class{
		calls: add("history", l.HistoryReads, WaitingFactor*l.HistoryReads, "max-history-reads", l.HistoryReads),
	}
	// A stream may stay open for ever, so none waits for another.
	c.Streams = &Class{calls: add("stream", l.Streams, 0, "max-streams", l.Streams)}
	return c
}

// IsBusy reports whether heavy work would have to wait for a slot now.
func (c *Class) IsBusy() bool { return c.slots != nil && c.slots.Used() >= c.slots.limit }

// IsShed reports whether a call was refused because the server is busy.
func IsShed(err error) bool {
	return err != nil && refusal.From(err).Reason == refusal.ReasonOverloaded
}
