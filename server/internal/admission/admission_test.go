package admission_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/server/internal/admission"
)

const (
	kib     = 1 << 10
	timeout = 10 * time.Second
)

// newController has one heavy slot, for which 400 calls may wait.
func newController() *admission.Controller {
	return admission.New(admission.Limits{
		InFlight: 100, InFlightBytes: 100 * kib, Schedules: 1, Plans: 1, HistoryReads: 2, Streams: 3, HeavySlots: 1,
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantShed(t *testing.T, err error, flag string) {
	t.Helper()
	if !admission.IsShed(err) || refusal.From(err).Metadata["limit"] != flag || refusal.From(err).RetryAfter <= 0 {
		t.Errorf("got %#v, want a call shed for %s, with a time to retry", err, flag)
	}
}

// counts has the counts that are not 0. Its keys are such as "bytes used", "plan waiting" and "heavy shed".
func counts(c *admission.Controller) map[string]int {
	got := map[string]int{}
	for _, q := range c.Queues {
		got[q.Name+" used"] = q.Used()
		got[q.Name+" waiting"] = q.Waiting()
		got[q.Name+" shed"] = int(q.Shed.Load())
	}
	maps.DeleteFunc(got, func(_ string, count int) bool { return count == 0 })
	return got
}

func wantCounts(t *testing.T, c *admission.Controller, want map[string]int) {
	t.Helper()
	synctest.Wait()
	if got := counts(c); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// start runs a call, and returns when it has ended or is waiting.
func start(call func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	synctest.Wait()
	return done
}

// runHeavy is a whole heavy call. Its work stops at its deadline.
func runHeavy(c *admission.Controller, work, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	ticket := c.Decisions.NewTicket()
	defer ticket.Release()
	if err := ticket.AwaitSlot(ctx, c.Decisions); err != nil {
		return err
	}
	select {
	case <-time.After(work):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestEachClassHasItsOwnBoundedQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		for _, class := range []struct {
			*admission.Class
			flag string
			room int
		}{
			{c.Decisions, "max-in-flight", 1100}, {c.Plans, "max-plans", 17},
			{c.HistoryReads, "max-history-reads", 10}, {c.Streams, "max-streams", 3},
		} {
			for range class.room {
				start(func() error { return class.NewTicket().Enter(t.Context()) })
			}
			wantShed(t, class.NewTicket().Enter(t.Context()), class.flag)
		}
		wantCounts(t, c, map[string]int{
			"decision used": 100, "plan used": 1, "history used": 2, "stream used": 3,
			"decision waiting": 1000, "plan waiting": 16, "history waiting": 8,
			"decision shed": 1, "plan shed": 1, "history shed": 1, "stream shed": 1,
		})
	})
}

func TestLargeRequestsWaitForBytesInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		reserve := func(class *admission.Class, size int) *admission.Ticket {
			ticket := class.NewTicket()
			must(t, ticket.Enter(t.Context()))
			start(func() error { return ticket.ReserveBytes(t.Context(), size) })
			return ticket
		}
		first := reserve(c.Decisions, 80*kib)
		huge := reserve(c.Decisions, 500*kib)
		reserve(c.Decisions, 20*kib) // it fits, but would starve the one before it
		wantCounts(t, c, map[string]int{"bytes used": 80 * kib, "bytes waiting": 2})
		first.Release()
		wantCounts(t, c, map[string]int{"bytes used": 500 * kib, "bytes waiting": 1})
		huge.TrimBytes(30 * kib)

		reserve(c.Decisions, admission.SmallBytes)
		reserve(c.Plans, 500*kib)
		reserve(c.Schedules, 90*kib)
		wantCounts(t, c, map[string]int{
			"bytes used": 50 * kib, "decision used": 1, "plan used": 1, "schedule-bytes used": 90 * kib,
		})
	})
}

func TestAWaitEndsBeforeTheDeadlineOrWithItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		holder := c.Decisions.NewTicket()
		must(t, holder.AwaitSlot(t.Context(), c.Decisions))
		began := time.Now()
		wantShed(t, runHeavy(c, 0, timeout), "heavy-calls")
		if waited := time.Since(began); waited != 9*time.Second {
			t.Errorf("it was shed after %s", waited)
		}

		ctx, cancel := context.WithCancel(t.Context())
		waiting := start(func() error { return c.Decisions.NewTicket().AwaitSlot(ctx, c.Decisions) })
		cancel()
		if err := <-waiting; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		holder.Release()
		wantCounts(t, c, map[string]int{"heavy shed": 1})
	})
}

func TestWorkThatFitsInItsDeadlineIsNotShed(t *testing.T) {
	// Neither a slow call before a pause, nor one at the head of the queue, may shed the quick ones.
	for _, pause := range []time.Duration{0, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			c := newController()
			results := []<-chan error{start(func() error { return runHeavy(c, 3*time.Second, timeout) })}
			time.Sleep(pause)
			for range 300 {
				results = append(results, start(func() error { return runHeavy(c, 15*time.Millisecond, timeout) }))
			}
			for _, result := range results {
				must(t, <-result)
			}
		})
	}
}

func TestGoodputHoldsAtTenTimesOverload(t *testing.T) {
	const length = 20 * timeout
	for _, work := range []time.Duration{50 * time.Millisecond, 500 * time.Millisecond, 2 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			c := newController()
			var mu sync.Mutex
			var calls sync.WaitGroup
			var answered, late int
			var shedAfter []time.Duration
			for range 10 * length / work {
				calls.Go(func() {
					began := time.Now()
					err := runHeavy(c, work, timeout)
					mu.Lock()
					defer mu.Unlock()
					switch {
					case err == nil:
						answered++
					case admission.IsShed(err):
						shedAfter = append(shedAfter, time.Since(began))
					default:
						late++
					}
				})
				time.Sleep(work / 10)
			}
			calls.Wait()
			slices.Sort(shedAfter)
			if wait := shedAfter[len(shedAfter)*9/10]; answered < int(length/work) || late > 0 || wait > 0 {
				t.Errorf("work of %s: %d answered, %d late, and a tenth waited %s to be shed", work, answered, late, wait)
			}
		})
	}
}

func TestCallsThatAreShedTogetherRetryApart(t *testing.T) {
	c := admission.New(admission.Limits{Streams: 1})
	must(t, c.Streams.NewTicket().Enter(t.Context()))
	delays := map[time.Duration]bool{}
	for range 100 {
		delays[refusal.From(c.Streams.NewTicket().Enter(t.Context())).RetryAfter] = true
	}
	if len(delays) < 10 {
		t.Errorf("got %v", delays)
	}
}

func TestUnsentRepliesStopHeavyWorkOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		sending := c.Decisions.NewTicket()
		must(t, sending.AwaitSlot(t.Context(), c.Decisions))
		sending.HoldReply(300 * kib)
		next := start(func() error { return runHeavy(c, 0, timeout) })
		small := c.Decisions.NewTicket()
		must(t, small.Enter(t.Context()))
		small.HoldReply(kib)
		wantCounts(t, c, map[string]int{
			"reply-bytes used": 300 * kib, "reply-bytes waiting": 1, "heavy used": 1, "decision used": 1,
		})
		sending.Release()
		must(t, <-next)
	})
}

func TestABatchWaitsForSchedulesOnceAndWithoutItsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		must(t, c.Schedules.NewTicket().AwaitSlot(t.Context(), c.Schedules))
		batch := c.Decisions.NewTicket()
		must(t, batch.AwaitSlot(t.Context(), c.Decisions))
		item := start(func() error { return batch.AwaitSlot(t.Context(), c.Schedules) })
		must(t, runHeavy(c, 0, timeout))
		wantShed(t, <-item, "max-schedules")

		waited := batch.Waited
		wantShed(t, batch.AwaitSlot(t.Context(), c.Schedules), "max-schedules")
		must(t, batch.AwaitSlot(t.Context(), c.Decisions))
		if waited == 0 || batch.Waited != waited {
			t.Errorf("it waited %s, and then %s in all", waited, batch.Waited)
		}
	})
}

// plannedCall is a call of a property test. Its caller cancels it after cancelAfter.
type plannedCall struct {
	after, work, timeout, cancelAfter time.Duration
	size                              int
}

// run returns the number of slots in use while the call worked.
func (p plannedCall) run(c *admission.Controller) int {
	time.Sleep(p.after)
	ctx, cancel := context.WithTimeout(context.Background(), p.timeout)
	defer cancel()
	defer time.AfterFunc(p.cancelAfter, cancel).Stop()
	ticket := c.Decisions.NewTicket()
	defer ticket.Release()
	if ticket.Enter(ctx) != nil || ticket.ReserveBytes(ctx, p.size) != nil || ticket.AwaitSlot(ctx, c.Decisions) != nil {
		return 0
	}
	slots := counts(c)["heavy used"]
	time.Sleep(p.work)
	ticket.HoldReply(3 * p.size)
	time.Sleep(p.work)
	return slots
}

func TestAnyMixOfCallsKeepsTheLimitAndLeavesNothingHeld(t *testing.T) {
	planned := rapid.Custom(func(r *rapid.T) plannedCall {
		// Whole seconds make many things happen at the same moment.
		seconds := func(most int) time.Duration { return time.Duration(rapid.IntRange(0, most).Draw(r, "s")) * time.Second }
		return plannedCall{seconds(5), seconds(2), seconds(20), seconds(20), rapid.IntRange(0, 120).Draw(r, "kib") * kib}
	})
	rapid.Check(t, func(r *rapid.T) {
		calls := rapid.SliceOfN(planned, 1, 30).Draw(r, "calls")
		c := newController()
		slots := make([]int, len(calls))
		synctest.Test(t, func(*testing.T) {
			var all sync.WaitGroup
			for i, call := range calls {
				all.Go(func() { slots[i] = call.run(c) })
			}
			all.Wait()
		})
		isHeld := func(q *admission.Queue) bool { return q.Used() != 0 || q.Waiting() != 0 }
		if slices.Max(slots) != 1 || slices.ContainsFunc(c.Queues, isHeld) {
			r.Fatalf("slots in use: %v; at the end: %v", slots, counts(c))
		}
	})
}

func TestOnePeerCannotTakeAWholeQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		var paused []*admission.Ticket
		for range 200 {
			ticket := c.Decisions.NewTicketFor("paused")
			paused = append(paused, ticket)
			start(func() error { return ticket.Enter(t.Context()) })
		}
		for range 5 {
			start(func() error { return c.Decisions.NewTicketFor("paused").ReserveBytes(t.Context(), 25*kib) })
		}
		other := c.Decisions.NewTicketFor("other")
		must(t, other.Enter(t.Context()))
		must(t, other.ReserveBytes(t.Context(), 25*kib))
		paused[0].Release()
		wantCounts(t, c, map[string]int{
			"decision used": 75, "decision waiting": 124, "bytes used": 75 * kib, "bytes waiting": 3,
		})
	})
}

func TestUnsentRepliesStopTheirOwnPeerFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		reply := func(peer string) *admission.Ticket {
			ticket := c.Decisions.NewTicketFor(peer)
			start(func() error {
				err := ticket.AwaitSlot(t.Context(), c.Decisions)
				if err == nil {
					ticket.HoldReply(300 * kib)
				}
				return err
			})
			return ticket
		}
		first := reply("a")
		reply("a")
		wantCounts(t, c, map[string]int{"reply-bytes used": 300 * kib, "heavy waiting": 1})
		must(t, runHeavy(c, 0, timeout))
		first.Release()
		wantCounts(t, c, map[string]int{"reply-bytes used": 300 * kib})

		// Memory stays bounded however many peers do not read.
		reply("b")
		reply("c")
		wantCounts(t, c, map[string]int{"reply-bytes used": 600 * kib, "reply-bytes waiting": 1, "heavy used": 1})
	})
}
