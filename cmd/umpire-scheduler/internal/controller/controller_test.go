package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/scheduler"
)

func TestItWritesOnceAndObservesTheGenerationOfItsOwnPatch(t *testing.T) {
	f := newFakeHub(t, 4)
	f.add("web", 3)
	f.pass(0)
	f.want("web", 3, scheduler.Success)
	if got := f.get("web").Value("umpire").Status.ObservedGeneration; got != 2 {
		t.Errorf("it observed generation %d, want 2", got)
	}
	f.pass(0)
	f.sync()
	f.pass(0)
	f.wantPatches(2)
	if n := len(f.events.Events); n != 1 || !strings.HasPrefix(<-f.events.Events, "Normal "+eventSucceed) {
		t.Errorf("want one Event of success, got %d Events", n)
	}
}

func TestRoomIsNotPromisedTwiceWhileTheCacheLags(t *testing.T) {
	f := newFakeHub(t, 4)
	f.add("first", 3)
	f.pass(0)
	f.add("second", 3)
	f.pass(time.Minute)
	f.want("second", 0, scheduler.Unschedulable)

	// The cache never shows our own version of the first binding.
	f.edit("first", `{"spec":{"replicas":1}}`)
	f.sync()
	f.pass(0)
	f.pass(time.Minute) // the replicas that were told to stop take room for that long
	f.want("first", 1, scheduler.Success)
	f.want("second", 3, scheduler.Success)
}

func TestABindingThatIsCreatedAgainStartsAfresh(t *testing.T) {
	f := newFakeHub(t, 4)
	f.add("web", 3)
	f.pass(0)
	f.add("web", 4)
	f.pass(0)
	f.want("web", 4, scheduler.Success)
	clear(f.cached)
	f.pass(0)
	if len(f.loop.bindings) > 0 {
		t.Error("it remembers a deleted binding")
	}
}

func TestAPatchWithNoAnswerKeepsItsRoomUntilTheOutcomeIsKnown(t *testing.T) {
	for _, isStored := range []bool{true, false} {
		f := newFakeHub(t, 4)
		f.fail = func(name string, p part) (bool, error) {
			if name != "first" {
				return false, nil
			}
			return isStored && p == specPart, context.DeadlineExceeded
		}
		f.add("first", 3)
		if wait := f.pass(0); wait != firstRetry {
			t.Errorf("it waits %s", wait)
		}
		f.add("second", 3)
		f.pass(0)
		f.pass(time.Minute)
		f.want("second", 0, scheduler.Unschedulable)

		f.fail = nil
		f.pass(time.Minute)
		f.pass(0)
		if isStored {
			f.want("second", 0, scheduler.Unschedulable)
			f.sync()
			f.pass(0)
			f.want("first", 3, scheduler.Success)
		} else {
			f.want("second", 3, scheduler.Success)
			f.want("first", 0, scheduler.Unschedulable)
		}
	}
}

func TestNoFailureOrLagOvercommits(t *testing.T) {
	failures := []error{nil, nil, context.DeadlineExceeded, answer(500, ""), answer(409, ""), answer(403, "")}
	rapid.Check(t, func(rt *rapid.T) {
		const room = 4
		f := newFakeHub(t, room)
		placed := func() (n int) {
			for name := range f.stored {
				n += len(f.get(name).Value("umpire").Clusters)
			}
			return n
		}
		for i := range 2 * room {
			f.add(fmt.Sprint("web", i), 1)
			spec, status := rapid.SampledFrom(failures).Draw(rt, "spec"), rapid.SampledFrom(failures).Draw(rt, "status")
			isStored := rapid.Bool().Draw(rt, "stored")
			f.fail = func(_ string, p part) (bool, error) {
				err := map[part]error{specPart: spec, statusPart: status}[p]
				return isStored && resultOf(err) != refused, err // a conflict may be with its own first try
			}
			f.pass(rapid.SampledFrom([]time.Duration{0, time.Minute}).Draw(rt, "after"))
			if rapid.Bool().Draw(rt, "sync") {
				f.sync()
			}
			if placed() > room {
				rt.Fatalf("%d replicas are placed", placed())
			}
		}
		f.fail = nil
		for range 4 {
			f.sync()
			f.pass(time.Minute)
		}
		if placed() != room || !f.loop.nextRetry().IsZero() {
			rt.Fatalf("at the end %d replicas are placed, and it retries at %s", placed(), f.loop.nextRetry())
		}
	})
}

func TestAConflictIsQuietAndIsDecidedAgain(t *testing.T) {
	f := newFakeHub(t, 4)
	f.add("web", 3)
	f.edit("web", `{"spec":{"replicas":2}}`)
	f.pass(0)
	f.pass(0)
	f.wantPatches(1)
	f.sync()
	f.pass(0)
	f.want("web", 2, scheduler.Success)
	if errs := f.logs.FilterLevelExact(zap.ErrorLevel).All(); len(errs) > 0 {
		t.Error(errs)
	}
}

func TestAConflictThatBringsNoNewVersionIsReported(t *testing.T) {
	f := newFakeHub(t, 4)
	f.add("web", 3)
	f.fail = func(_ string, p part) (bool, error) {
		return false, map[part]error{specPart: answer(409, "")}[p]
	}
	wait := f.pass(0)
	f.want("web", 0, "")
	f.pass(wait)
	f.want("web", 0, scheduler.SchedulerError)
}

func TestARefusalIsReportedOnceAndBacksOff(t *testing.T) {
	for reason, refusal := range map[scheduler.Reason]error{
		scheduler.QuotaExceeded: answer(403, "QuotaExceeded"), scheduler.SchedulerError: answer(422, "QuotaExceeded"),
	} {
		f := newFakeHub(t, 4)
		f.fail = func(name string, p part) (bool, error) {
			if name == "web" && p == specPart {
				return false, refusal
			}
			return false, nil
		}
		f.add("web", 3)
		var waits []time.Duration
		var wait time.Duration
		for range 7 {
			wait = f.pass(wait)
			waits = append(waits, wait/time.Second)
			f.wantCounted(reason, 1)
			f.wantCounted(scheduler.Success, 0)
			f.sync()
			f.pass(0)
		}
		if !slices.Equal(waits, []time.Duration{1, 2, 4, 8, 16, 30, 30}) {
			t.Errorf("it waits %d seconds", waits)
		}
		f.want("web", 0, reason)
		f.wantPatches(7 + 1)
		if n := len(f.events.Events); n != 1 || !strings.HasSuffix(<-f.events.Events, `no\x1b[2J`) {
			t.Errorf("want one Event with the escaped cause, got %d Events", n)
		}

		f.add("other", 3) // a refused binding takes no room
		f.pass(0)
		f.want("other", 3, scheduler.Success)
		f.fail = nil
		f.edit("web", `{"spec":{"replicas":1}}`) // and an edit does not wait
		f.sync()
		f.pass(0)
		f.want("web", 1, scheduler.Success)
	}
}

func TestNothingIsWrittenWithoutTheLeaseOrInShadow(t *testing.T) {
	f := newFakeHub(t, 4)
	f.add("web", 3)
	f.loop.Shadow = true
	f.pass(0)
	f.wantPatches(0)

	f.loop.Shadow = false
	f.loop.MayWrite = func() bool { return f.patches == 0 }
	f.pass(0)
	f.pass(time.Minute)
	f.wantPatches(1)
	f.loop.MayWrite = func() bool { return true }
	f.pass(time.Minute)
	f.want("web", 3, scheduler.Success)
}

func TestItStopsWritingWhenTheAPIServerDoesNotAnswer(t *testing.T) {
	f := newFakeHub(t, 1000)
	for i := range 10 * writers {
		f.add(fmt.Sprint("web", i), 1)
	}
	f.fail = func(string, part) (bool, error) { return false, errors.New("connection refused") }
	f.pass(0)
	if f.patches > 2*writers {
		t.Errorf("it sent %d patches", f.patches)
	}
}

func TestAnOldDecisionIsMadeAgainAndNotWritten(t *testing.T) {
	const bindings = 3 * writers
	f := newFakeHub(t, 1000)
	for i := range bindings {
		f.add(fmt.Sprint("web", i), 1)
	}
	f.fail = func(string, part) (bool, error) {
		f.now = f.now.Add(writeWindow)
		return false, nil
	}
	if wait := f.pass(0); wait != time.Millisecond || f.patches > 2*writers {
		t.Errorf("it sent %d patches, and then waits %s", f.patches, wait)
	}
	f.fail = nil
	f.pass(0)
	f.wantCounted(scheduler.Success, bindings)
	if !f.rechecked {
		t.Error("the bindings that were left out are not tested against the clusters")
	}
}

func TestNothingGivesWayWhileABindingThatDidHasAHold(t *testing.T) {
	for record, want := range map[string]int32{`{"version":1}`: 4, `{"version":1,"gaveWayAt":"2026-01-01T00:00:00Z"}`: 0} {
		f := newFakeHub(t, 4)
		f.loop.Options.MaxMoves = 4
		f.add("web", 3)
		f.edit("web", fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, scheduler.RecordKey, record))
		f.sync()
		f.fail = func(_ string, p part) (bool, error) { return false, map[part]error{statusPart: answer(500, "")}[p] }
		wait := f.pass(0)
		if f.logs.FilterMessageSnippet("changed a binding").Len() != 1 {
			t.Error("the new clusters are not in the log")
		}
		f.pass(0)
		if f.maxMoves != want {
			t.Errorf("with the record %s, the budget is %d", record, f.maxMoves)
		}
		f.pass(wait)
		if f.maxMoves != 4 {
			t.Errorf("after the hold, the budget is %d", f.maxMoves)
		}
	}
}

func TestRecheckStaysSetUntilAllWritesSucceed(t *testing.T) {
	f := newFakeHub(t, 4)
	want := func(step string, want bool) {
		t.Helper()
		f.sync()
		f.pass(time.Minute)
		if f.rechecked != want {
			t.Errorf("%s: Recheck is %t", step, f.rechecked)
		}
	}
	f.add("web", 1)
	f.fail = func(string, part) (bool, error) { return false, answer(403, "") }
	want("at the start", true)
	f.fail = nil
	want("after a failed write", true)
	want("at rest", false)
	f.cluster = f.merge(f.cluster, `{"status":{"resourceSummary":{"allocatable":{"pods":9}}}}`)
	want("with more room", false)
	f.cluster = f.merge(f.cluster, `{"metadata":{"labels":{"env":"prod"}}}`)
	want("with a new label", true)
	f.edit("web", `{"spec":{"suspension":{"scheduling":true}}}`)
	want("while suspended", false)
	f.edit("web", `{"spec":{"suspension":null}}`)
	want("after the suspension", true)
}

func TestItWakesForThePlanAndRestsAfterALongPass(t *testing.T) {
	f := newFakeHub(t, 4)
	var failure error
	f.loop.decide = func(context.Context, scheduler.World, scheduler.Options) scheduler.Plan {
		f.now = f.now.Add(time.Second)
		return scheduler.Plan{Wake: f.now.Add(time.Hour), Err: failure}
	}
	if wait := f.pass(0); wait != time.Hour || f.loop.restUntil.Sub(f.now) != 2*time.Second {
		t.Errorf("it wakes after %s, and rests for %s", wait, f.loop.restUntil.Sub(f.now))
	}
	failure = errors.New("denied")
	if first, second := f.pass(time.Minute), f.pass(time.Minute); first != time.Second || second != 2*time.Second {
		t.Errorf("after failed decisions it wakes after %s and %s", first, second)
	}
}
