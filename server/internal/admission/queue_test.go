package admission_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAScheduleIsShedBeforeItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		leave, err := c.Schedules.Visit(t.Context())
		must(t, err)
		for timeout, want := range map[time.Duration]time.Duration{
			2 * time.Second: 1500 * time.Millisecond,
			time.Hour:       callTimeout * 3 / 4,
		} {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			began := time.Now()
			_, err := c.Schedules.Visit(ctx)
			cancel()
			wantShed(t, err, "max-schedules")
			if waited := time.Since(began); waited != want {
				t.Errorf("with %s it waited %s", timeout, waited)
			}
		}

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := c.Schedules.Visit(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		leave()
		wantCounts(t, c, map[string]int64{"schedule shed": 2})
	})
}

func TestABatchWaitsOnceAndWithoutItsHeavySlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newController()
		_, err := c.Schedules.Visit(t.Context())
		must(t, err)
		batch := c.Decisions.NewTicket()
		must(t, batch.AwaitHeavySlot(t.Context()))
		visit := func() error {
			_, err := batch.Visit(t.Context(), c.Schedules)
			return err
		}

		began := time.Now()
		first := start(visit)
		must(t, c.Decisions.NewTicket().AwaitHeavySlot(t.Context()))
		wantShed(t, <-first, "max-schedules")
		wantShed(t, visit(), "max-schedules")
		if waited := time.Since(began); waited != callTimeout*3/4 {
			t.Errorf("it waited %s", waited)
		}

		batch.Release() // it must not give back the slot of the other decision
		wantShed(t, c.Decisions.NewTicket().AwaitHeavySlot(t.Context()), "max-in-flight")
	})
}
