package admission_test

import (
	"context"
	"errors"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/server/internal/admission"
)

const (
	kib         = 1 << 10
	maxWait     = time.Second
	callTimeout = 4 * time.Second
)

// newController lets two calls wait for its one heavy slot.
func newController() *admission.Controller {
	return admission.New(admission.Limits{
		InFlight: 8, InFlightBytes: 100 * kib, Plans: 1, HistoryReads: 2, Streams: 3, HeavySlots: 1, MaxWait: maxWait,
		Schedules: 1, CallTimeout: callTimeout,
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
	if !admission.IsShed(err) || refusal.From(err).Metadata["limit"] != flag {
		t.Errorf("got %v, want a call shed for %s", err, flag)
	}
}

// wantCounts compares the counts that are not 0. Its keys are such as "bytes used" and "heavy shed".
func wantCounts(t *testing.T, c *admission.Controller, want map[string]int64) {
	t.Helper()
	got := map[string]int64{}
	for _, q := range c.Quotas {
		got[q.Name+" used"] = q.Used.Load()
		got[q.Name+" shed"] = q.Shed.Load()
	}
	maps.DeleteFunc(got, func(_ string, count int64) bool { return count == 0 })
	if !maps.Equal(got, want) {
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

func TestEachClassHasItsOwnQuota(t *testing.T) {
	c := newController()
	for _, class := range []struct {
		*admission.Class
		flag  string
		limit int
	}{
		{c.Decisions, "max-in-flight", 8}, {c.Plans, "max-plans", 1},
		{c.HistoryReads, "max-history-reads", 2}, {c.Streams, "max-streams", 3},
	} {
		for range class.limit {
			must(t, class.Enter())
		}
		wantShed(t, class.Enter(), class.flag)
		class.Leave()
		must(t, class.Enter())
	}
	wantCounts(t, c, map[string]int64{
		"decision used": 8, "plan used": 1, "history used": 2, "stream used": 3,
		"decision shed": 1, "plan shed": 1, "history shed": 1, "stream shed": 1,
	})
}

func TestOnlyLargeDecisionsTakeBytes(t *testing.T) {
	c := newController()
	first := c.Decisions.NewTicket()
	must(t, first.ReserveBytes(t.Context(), 40*kib))
	must(t, first.ReserveBytes(t.Context(), 80*kib))
	must(t, c.Decisions.NewTicket().ReserveBytes(t.Context(), admission.SmallRequestBytes))
	must(t, c.Plans.NewTicket().ReserveBytes(t.Context(), 500*kib))

	second := c.Decisions.NewTicket()
	must(t, second.ReserveBytes(t.Context(), 20*kib))
	wantShed(t, second.ReserveBytes(t.Context(), 20*kib+1), "max-in-flight-bytes")
	wantCounts(t, c, map[string]int64{"bytes used": 100 * kib, "bytes shed": 1})

	first.Release()
	must(t, second.ReserveBytes(t.Context(), 500*kib)) // a call that is alone may go over the quota
	second.Release()
	wantCounts(t, c, map[string]int64{"bytes shed": 1})
}

func TestAStreamWaitsForBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		holder := c.Decisions.NewTicket()
		must(t, holder.ReserveBytes(t.Context(), 90*kib))
		reserve := func() error { return c.Streams.NewTicket().ReserveBytes(t.Context(), 50*kib) }

		began := time.Now()
		wantShed(t, reserve(), "max-in-flight-bytes")
		if waited := time.Since(began); waited != maxWait {
			t.Errorf("it was shed after %s", waited)
		}

		waiting := start(reserve)
		holder.Release()
		must(t, <-waiting)
		wantCounts(t, c, map[string]int64{"bytes used": 50 * kib, "bytes shed": 1})
	})
}

func TestAQuarterOfTheCallsMayWaitForAHeavySlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		await := func() error { return c.Decisions.NewTicket().AwaitHeavySlot(t.Context()) }
		holder := c.Decisions.NewTicket()
		must(t, holder.AwaitHeavySlot(t.Context()))
		must(t, holder.AwaitHeavySlot(t.Context())) // a batch asks again for each heavy item
		must(t, c.Plans.NewTicket().AwaitHeavySlot(t.Context()))

		began := time.Now()
		first := start(await)
		second := start(await)
		wantShed(t, await(), "max-in-flight")
		wantCounts(t, c, map[string]int64{"heavy used": 2, "heavy shed": 1})

		holder.Release()
		must(t, <-first)
		if time.Since(began) != 0 {
			t.Error("a call waited although the queue was full, or a slot was free")
		}
		wantShed(t, <-second, "max-in-flight")
		if waited := time.Since(began); waited != maxWait {
			t.Errorf("the second call was shed after %s", waited)
		}
		wantCounts(t, c, map[string]int64{"heavy shed": 2})
	})
}

func TestACancelledCallStopsWaitingAndIsNotShed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		holder := c.Decisions.NewTicket()
		must(t, holder.AwaitHeavySlot(t.Context()))
		must(t, holder.ReserveBytes(t.Context(), 90*kib))

		ctx, cancel := context.WithCancel(t.Context())
		forSlot := start(func() error { return c.Decisions.NewTicket().AwaitHeavySlot(ctx) })
		forBytes := start(func() error { return c.Streams.NewTicket().ReserveBytes(ctx, 50*kib) })
		cancel()
		for _, err := range []error{<-forSlot, <-forBytes} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
		holder.Release()
		wantCounts(t, c, nil)
	})
}
