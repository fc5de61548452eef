//go:build e2e

package scheduler_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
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

	arrived, release := p.hold(write.isSpec, unavailable())
	testkit.Eventually(t, "the spec patch is sent again", arrived)
	release()
	b.await(counts{"east": 2}, success)
}

// This is the only test that takes the lease: a short lease can also be lost because the machine is busy.
func TestALeaderThatLosesTheLeaseExitsAndAnotherGoesOn(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: leaseNamespace, Name: "umpire-scheduler"}}
	t.Cleanup(func() { testkit.Must(t, hub.Delete(context.Background(), lease)) })
	elect := []string{"--leader-elect=true", "--leader-elect-lease-duration=10s"}
	b, leader := f.takeOver(web(counts{"east": 4}, byRoom("east"), ""), elect...)
	standby := f.start(elect...)
	b.patchSpec(fields{"placement": byRoom("west")})
	both := counts{"east": 4, "west": 4}
	b.holds(both)
	if slices.ContainsFunc(standby.allWrites(), write.isBinding) {
		t.Errorf("without the lease it sent %v", standby.allWrites())
	}

	leader.setHook(func(w write) *metav1.Status {
		if w.isLease() {
			return unavailable()
		}
		return nil
	})
	testkit.Eventually(t, "the leader exits", leader.hasExited)
	if leader.cmd.ProcessState.ExitCode() <= 0 {
		t.Error("want an error, so that it is restarted, got", leader.cmd.ProcessState)
	}
	b.report(both)
	b.await(counts{"west": 4}, success)
	b.wentThrough(counts{"east": 4}, both, counts{"west": 4})
	standby.stop()
}
