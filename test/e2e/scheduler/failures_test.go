//go:build e2e

package scheduler_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/testkit"
)

func TestASpecPatchDoesNotUndoAnotherWriters(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	b, p := f.takeOver(web(counts{"east": 2, "west": 2}, evenly("east", "west"), ""))
	arrived, release := p.hold(write.isSpec, nil)
	b.patchSpec(fields{"replicas": 6})
	testkit.Eventually(t, "the spec patch is sent", arrived)
	b.evict("east")
	release()
	b.holds(counts{"west": 6})
	b.wentThrough(counts{"east": 2, "west": 2}, counts{"west": 2}, counts{"west": 6})
	b.keptRunning(4)
	if p.specWrites("conflict") == 0 {
		t.Error("the conflict is not counted")
	}
}

func TestAStatusPatchDoesNotUndoAnotherWriters(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10})
	p := f.start()
	arrived, release := p.hold(write.isStatus, nil)
	b := f.add(workload{name: "web", replicas: 2, placement: byRoom("east")})
	testkit.Eventually(t, "the status patch is sent", arrived)
	b.patchStatus(fields{"conditions": []fields{{"type": "FullyApplied", "status": "False", "reason": "Waiting"}}})
	release()
	conditions := b.await(counts{"east": 2}, success).Status.Conditions
	if len(conditions) != 2 {
		t.Errorf("want both conditions, got %v", conditions)
	}
}

func TestAKillBetweenTheTwoWritesLosesNothing(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 10})
		p := f.start()
		arrived, release := p.hold(write.isStatus, unavailable())
		b := f.add(workload{name: "web", replicas: 4, placement: byRoom("east", "west"), split: split})
		testkit.Eventually(t, "the status patch is sent", arrived)
		p.kill()
		release()
		half := b.fetch()
		if len(half.Spec.Clusters) != 2 || len(half.Status.Conditions) != 0 {
			t.Fatalf("want only the first write, got %v", half)
		}

		f.resize("west", 100) // a new decision would differ now
		p = f.start()
		b.await(counts{"east": 2, "west": 2}, success)
		f.sync()
		writes := p.bindingWrites()
		if len(writes) != 1 || !writes[0].isStatus() {
			t.Errorf("want only the status patch, got %v", writes)
		}
	})
}

func TestAMoveGoesOnAfterAKill(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	b, p := f.takeOver(web(counts{"east": 4}, byRoom("east"), "{}"))
	arrived, release := p.hold(write.isStatus, unavailable())
	b.patchSpec(fields{"placement": byRoom("west")})
	testkit.Eventually(t, "the status patch is sent", arrived)
	p.kill()
	release()

	f.start()
	both := counts{"east": 4, "west": 4}
	b.requireUnobserved(b.holds(both))
	b.report(both)
	b.await(counts{"west": 4}, success)
	b.wentThrough(counts{"east": 4}, both, counts{"west": 4})
}

func TestARefusedWriteIsTriedAgain(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10})
	p := f.start()
	p.setHook(func(w write) *metav1.Status {
		if !w.isSpec() {
			return nil
		}
		return &metav1.Status{Code: http.StatusForbidden, Reason: quotaExceeded, Message: "the quota has no cpu left"}
	})
	b := f.add(workload{name: "web", replicas: 2, placement: byRoom("east")})
	v := b.await(counts{}, quotaExceeded)
	testkit.Contains(t, v.scheduled().Message, "no cpu left")
	b.requireUnobserved(v)
	testkit.Eventually(t, "the spec patch is refused again", func() bool { return p.specWrites("refused") > 1 })
	p.awaitMetric(`umpire_scheduler_bindings{reason="QuotaExceeded"}`, 1)

	arrived, release := p.hold(write.isSpec, unavailable())
	testkit.Eventually(t, "the spec patch is sent again", arrived)
	release()
	b.await(counts{"east": 2}, success)
}

func TestRoomIsNotGivenTwiceWhileTheWatchLags(t *testing.T) {
	t.Parallel()
	for name, losesReply := range map[string]bool{"with a reply": false, "with a lost reply": true} {
		t.Run(name, func(t *testing.T) {
			f := parallelFleet(t, counts{"east": 4})
			p := f.start()
			arrived, release := p.hold(write.isSpec, nil)
			b := f.add(workload{name: "web", replicas: 3, placement: byRoom("east")})
			testkit.Eventually(t, "the spec patch is sent", arrived)
			resume := p.pauseWatch()
			p.losesReply.Store(losesReply)
			release()

			// This one has another watch. It would go first if both were waiting.
			late := f.add(workload{
				name: "late", replicas: 3, placement: byRoom("east"), clusterWide: true,
				spec: fields{"schedulePriority": fields{"priority": 100}},
			})
			late.await(counts{}, unschedulable)
			resume()
			b.await(counts{"east": 3}, success)
			late.wentThrough(counts{})
			if (p.specWrites("unknown") > 0) != losesReply {
				t.Errorf("%v spec patches had no answer", p.specWrites("unknown"))
			}
			if slices.ContainsFunc(b.history(), func(v version) bool { return v.scheduled().Reason == schedulerError }) {
				t.Error("a patch that was stored is reported as failed")
			}
		})
	}
}

func TestItCatchesUpAfterTheAPIServerWasDown(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	b, p := f.takeOver(web(counts{"east": 2, "west": 2}, evenly("east", "west"), "{}"))
	arrived, release := p.hold(write.isSpec, unavailable())
	b.patchSpec(fields{"replicas": 6})
	testkit.Eventually(t, "the spec patch is sent", arrived)
	comeUp := p.goDown()
	release()
	testkit.Eventually(t, "the patch has no answer", func() bool { return p.specWrites("unknown") > 0 })
	b.patchSpec(fields{"replicas": 8})

	comeUp()
	b.await(counts{"east": 4, "west": 4}, success)
	b.wentThrough(counts{"east": 2, "west": 2}, counts{"east": 4, "west": 4})
}

func TestAFailedWriteDoesNotPreemptASecondWorkload(t *testing.T) {
	f := parallelFleet(t, counts{"east": 4})
	second := web(counts{"east": 2}, evenly("east"), "{}")
	second.name = "second"
	other := f.add(second)
	b, p := f.takeOver(web(counts{"east": 2}, evenly("east"), "{}"), "--max-moves=1", "--preempt")
	other.await(counts{"east": 2}, success)
	p.setHook(func(w write) *metav1.Status {
		if w.isStatus() && !strings.Contains(string(w), markerName) {
			return unavailable()
		}
		return nil
	})
	urgent := f.add(workload{
		name: "urgent", replicas: 1, placement: evenly("east"), split: "{}",
		spec: fields{"schedulePriority": fields{"priority": 100}},
	})
	left := func() int { return b.fetch().clusters()["east"] + other.fetch().clusters()["east"] }
	testkit.Eventually(t, "a replica is preempted", func() bool { return left() < 4 })
	urgent.patchSpec(fields{"schedulePriority": fields{"priority": 200}}) // an edit is decided at once
	f.sync()
	if left() != 3 {
		t.Errorf("with a budget of 1, %d of 4 replicas are left", left())
	}
}
