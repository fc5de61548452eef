//go:build e2e

package scheduler_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/testkit"
)

// This file tests each row of the safety table in docs/scheduler-reference.md.

// withAndWithoutSplit runs a test for Karmada's own strategy, and for the annotation.
func withAndWithoutSplit(t *testing.T, test func(t *testing.T, split string)) {
	t.Parallel()
	t.Run("Karmada's strategy", func(t *testing.T) { test(t, "") })
	t.Run("annotation", func(t *testing.T) { test(t, "{}") })
}

// takeOver starts a scheduler with a workload that runs already.
func (f *fleet) takeOver(w workload, args ...string) (*binding, *process) {
	f.Helper()
	b := f.add(w)
	p := f.start(args...)
	b.await(w.running, success)
	return b, p
}

// web is a workload that runs already.
func web(running counts, placement fields, split string) workload {
	w := workload{name: "web", running: running, placement: placement, split: split}
	for _, n := range running {
		w.replicas += n
	}
	return w
}

func TestWithNoClusterThatFitsItKeepsWhatRuns(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 10})
		both := counts{"east": 2, "west": 2}
		b, _ := f.takeOver(web(both, evenly("east", "west"), split))

		b.patchSpec(fields{"placement": evenly("eats")})
		b.requireUnobserved(b.await(both, noClusterFit))
		// Karmada's own scheduler leaves the failure on a binding whose edit is reverted.
		b.patchSpec(fields{"placement": evenly("east", "west")})
		b.await(both, success)

		b.patchSpec(fields{"placement": evenly("eats")})
		f.deleteCluster("west")
		b.await(counts{"east": 2}, noClusterFit)
		b.wentThrough(both, counts{"east": 2})
	})
}

func TestWithTooLittleRoomTheAnnotationAddsWhatFits(t *testing.T) {
	f := parallelFleet(t, counts{"east": 3, "west": 2})
	f.start()
	b := f.add(workload{name: "web", replicas: 12, placement: evenly("east", "west"), split: "{}"})
	v := b.await(counts{"east": 3, "west": 2}, unschedulable)
	testkit.Contains(t, v.scheduled().Message, "5 of 12 replicas", "cpu ran out")
	if v.Status.SchedulerObservedGeneration != 0 || !v.Status.LastScheduledTime.IsZero() {
		t.Errorf("a partial result is marked as complete: %+v", v.Status)
	}
	f.resize("west", 9)
	b.await(counts{"east": 3, "west": 9}, success)
}

func TestWithTooLittleRoomKarmadasStrategyWaits(t *testing.T) {
	f := parallelFleet(t, counts{"east": 3, "west": 2})
	f.start()
	b := f.add(workload{name: "web", replicas: 12, placement: byRoom("east", "west")})
	b.requireUnobserved(b.await(counts{}, unschedulable))
	f.resize("west", 9)
	b.await(counts{"east": 3, "west": 9}, success)
}

func TestAnEditThatSendsItToAFullClusterKeepsWhatRuns(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 0})
		b, _ := f.takeOver(web(counts{"east": 4}, evenly("east"), split))
		b.patchSpec(fields{"placement": evenly("west")})
		b.requireUnobserved(b.await(counts{"east": 4}, unschedulable))

		f.resize("west", 4)
		b.holds(counts{"east": 4, "west": 4})
		b.report(counts{"east": 4, "west": 4})
		b.await(counts{"west": 4}, success)
		b.keptRunning(4)
	})
}

func TestAMoveGrowsFirstAndShrinksWhenTheNewReplicasAreReady(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 10})
		b, _ := f.takeOver(web(counts{"east": 4}, byRoom("east"), split))
		b.patchSpec(fields{"placement": byRoom("west")})
		both := counts{"east": 4, "west": 4}
		b.holds(both)
		b.report(counts{"east": 4, "west": 3})
		b.requireUnobserved(b.holds(both))
		b.report(both)
		b.await(counts{"west": 4}, success)
		b.wentThrough(counts{"east": 4}, both, counts{"west": 4})
		b.keptRunning(4)
	})
}

func TestAKindThatReportsNoReadyReplicasMovesOnlyWhenItMust(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 10, "north": 0})
		w := web(counts{"east": 4}, evenly("east", "west"), split)
		w.clusterWide = true // so it is a Widget
		b := f.add(w)
		b.report(counts{})
		f.start()
		b.await(w.running, success)
		b.rebalance()
		b.holds(w.running)

		b.patchSpec(fields{"placement": evenly("north")})
		b.await(w.running, unschedulable)
		f.resize("north", 4)
		b.await(counts{"north": 4}, success)
		b.wentThrough(w.running, counts{"north": 4})
	})
}

func TestAMoveByChoiceWithNoRoomToGrowIsNotMade(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 0})
		b, _ := f.takeOver(web(counts{"east": 4}, evenly("east", "west"), split))
		b.rebalance()
		f.sync()
		b.wentThrough(counts{"east": 4})
	})
}

func TestABudgetOfMovesIsSpentOneReadyStepAtATime(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	b := f.add(web(counts{"east": 4}, evenly("east", "west"), "balanced: {maxMoves: 1}"))
	f.start()
	for _, step := range []counts{{"east": 4, "west": 1}, {"east": 3, "west": 2}} {
		b.holds(step)
		b.report(step)
	}
	b.await(counts{"east": 2, "west": 2}, success)
	b.keptRunning(4)
}

// limit is a cap in a binding's record.
type limit struct {
	Replicas, Failures int
	Until              time.Time
}

func (b *binding) limitOn(v version, cluster string) limit {
	var record struct{ Caps map[string]limit }
	text, recorded := v.Annotations[recordKey]
	if recorded {
		testkit.Must(b, json.Unmarshal([]byte(text), &record))
	}
	return record.Caps[b.fullName(cluster)]
}

// The timeouts go on while this test looks, so it reads past versions and not only the latest.
func TestReplicasThatAreNotReadyInTimeGoElsewhere(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	b, _ := f.takeOver(web(counts{"east": 2}, evenly("east", "west"), "{}"), "--ready-timeout=2s")
	b.patchSpec(fields{"replicas": 4})
	b.awaitAny("west is tried", func(v version) bool { return v.clusters()["west"] == 2 })
	v := b.awaitAny("west is capped", func(v version) bool { return b.limitOn(v, "west").Failures == 1 })
	if b.limitOn(v, "west").Replicas != 0 || v.clusters()["east"] != 4 {
		t.Errorf("want west capped at 0 and 4 replicas on east, got %v", v)
	}
	b.keptRunning(2)
}

func TestACapsBackOffGrows(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	b, _ := f.takeOver(web(counts{"east": 2}, evenly("east"), "{}"), "--ready-timeout=1s")
	b.patchSpec(fields{"placement": evenly("west")})
	for i, want := range []time.Duration{time.Second, 2 * time.Second} {
		v := b.awaitAny(fmt.Sprint("west has failure ", i+1), func(v version) bool {
			return b.limitOn(v, "west").Failures == i+1
		})
		var record struct{ Outcome struct{ At time.Time } }
		testkit.Must(t, json.Unmarshal([]byte(v.Annotations[recordKey]), &record))
		got := b.limitOn(v, "west").Until.Sub(record.Outcome.At)
		if got != want {
			t.Errorf("after failure %d, want a back-off of %s, got %s", i+1, want, got)
		}
	}
	b.keptRunning(2)
}

func TestWhatTheDeschedulerTakesIsNotSentBack(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 100})
		b, _ := f.takeOver(web(counts{"east": 2, "west": 4}, byRoom("east", "west"), split))
		b.report(counts{"east": 2, "west": 1})
		b.patchSpec(fields{"clusters": f.targets(counts{"east": 2, "west": 1})})
		b.await(counts{"east": 5, "west": 1}, success)
	})
}

func TestAGracefulEvictionEndsOnlyWhenEveryReplicaIsReady(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 2})
		b, _ := f.takeOver(web(counts{"east": 4, "west": 2}, byRoom("east", "west"), split))

		// West is healthy at 2 in both of these steps, so Karmada would end the task on an observed generation.
		b.evict("east")
		b.requireUnobserved(b.await(counts{"west": 2}, unschedulable))
		f.resize("west", 6)
		b.requireUnobserved(b.holds(counts{"west": 6}))

		b.report(counts{"west": 5})
		b.requireUnobserved(b.holds(counts{"west": 6}))
		b.report(counts{"west": 6})
		b.awaitEvictionEnd()
		b.wentThrough(counts{"east": 4, "west": 2}, counts{"west": 2}, counts{"west": 6})
		b.keptRunning(6)
	})
}

func TestAWorkloadGetsAnothersRoomOnlyAfterThatHasShrunk(t *testing.T) {
	f := parallelFleet(t, counts{"east": 4, "west": 4})
	b, _ := f.takeOver(web(counts{"east": 4}, evenly("east", "west"), "{}"), "--max-moves=4")
	ledger := f.add(workload{name: "ledger", replicas: 3, placement: evenly("east"), split: "{}"})
	b.holds(counts{"east": 4, "west": 3})
	ledger.await(counts{}, unschedulable)

	b.report(counts{"east": 4, "west": 3})
	b.holds(counts{"east": 1, "west": 3})
	ledger.wentThrough(counts{}) // the pods on east have not stopped yet
	b.report(counts{"east": 1, "west": 3})
	ledger.await(counts{"east": 3}, success)
	b.keptRunning(4)
}

func TestOnlyPreemptStopsALowerPriority(t *testing.T) {
	f := parallelFleet(t, counts{"east": 4})
	b, p := f.takeOver(web(counts{"east": 4}, evenly("east"), "{}"), "--max-moves=4")
	urgent := f.add(workload{
		name: "urgent", replicas: 3, placement: evenly("east"), split: "{}",
		spec: fields{"schedulePriority": fields{"priority": 100}},
	})
	urgent.await(counts{}, unschedulable)
	b.holds(counts{"east": 4})
	p.stop()

	f.start("--max-moves=4", "--preempt")
	b.holds(counts{"east": 1})
	urgent.wentThrough(counts{})
	b.report(counts{"east": 1})
	urgent.await(counts{"east": 3}, success)
	b.await(counts{"east": 1}, unschedulable)
}

func TestWhileDispatchIsSuspendedNoRunningReplicaIsDropped(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 10})
		b, _ := f.takeOver(web(counts{"east": 4}, evenly("east"), split))
		b.patchSpec(fields{"placement": evenly("west"), "suspension": fields{"dispatching": true}})
		both := counts{"east": 4, "west": 4}
		testkit.Contains(t, b.holds(both).scheduled().Message, "suspended")

		b.patchSpec(fields{"suspension": nil})
		b.holds(both)
		b.report(both)
		b.await(counts{"west": 4}, success)
		b.keptRunning(4)
	})
}

func TestABadAnnotationChangesNothingAndNamesTheField(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	both := counts{"east": 2, "west": 2}
	b, _ := f.takeOver(web(both, evenly("east", "west"), "{}"))
	b.annotate("targets: [{mni: 1}]")
	testkit.Contains(t, b.await(both, schedulerError).scheduled().Message, splitKey, "mni")
	testkit.Contains(t, b.awaitEvent("ScheduleBindingFailed").Message, "mni")
	b.patchSpec(fields{"replicas": 6})
	b.requireUnobserved(b.holds(both))

	b.annotate("targets: [{min: 1}]")
	b.await(counts{"east": 3, "west": 3}, success)
}

func TestATakeoverKeepsASplitThatIsWithinBounds(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 20, "west": 20})
		uneven := counts{"east": 9, "west": 1}
		b, _ := f.takeOver(web(uneven, evenly("east", "west"), split))
		v := b.holds(uneven)
		if v.Generation != 1 || v.scheduled().Status != metav1.ConditionTrue {
			t.Errorf("want the spec as it was, got %v", v)
		}

		b.rebalance()
		b.holds(counts{"east": 9, "west": 5})
		b.report(counts{"east": 9, "west": 5})
		v = b.await(counts{"east": 5, "west": 5}, success)
		if v.Status.LastScheduledTime.Before(&v.Spec.RescheduleTriggeredAt) {
			t.Errorf("the request to rebalance looks unanswered: %v", v.Status.LastScheduledTime)
		}
		b.keptRunning(10)
	})
}

func TestATakeoverMendsASplitThatIsOutOfBounds(t *testing.T) {
	f := parallelFleet(t, counts{"east": 20, "west": 20})
	b := f.add(web(counts{"east": 9, "west": 1}, evenly("east", "west"), "targets: [{min: 3}]"))
	f.start()
	b.holds(counts{"east": 9, "west": 3})
	b.report(counts{"east": 9, "west": 3})
	b.await(counts{"east": 7, "west": 3}, success)
	b.keptRunning(10)
}
