//go:build e2e

package scheduler_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
)

func (b *binding) awaitEvent(reason string) corev1.Event {
	b.Helper()
	var events corev1.EventList
	about := client.MatchingFields{"involvedObject.uid": string(b.object.GetUID()), "reason": reason}
	testkit.Eventually(b, "there is an Event "+reason, func() bool {
		testkit.Must(b, hub.List(b.Context(), &events, about))
		return len(events.Items) > 0
	})
	return events.Items[0]
}

func TestBothKindsOfBindingGetAllThatKarmadaExpects(t *testing.T) {
	f := parallelFleet(t, counts{"east": 20, "west": 20})
	f.start()
	for _, clusterWide := range []bool{false, true} {
		placement := evenly("east", "west")
		delete(placement, "clusterAffinity")
		first, second := among("north"), among("east", "west")
		first["affinityName"], second["affinityName"] = "first", "second"
		placement["clusterAffinities"] = []fields{first, second}
		b := f.add(workload{
			name: "web", replicas: 6, placement: placement, clusterWide: clusterWide,
			split: "targets: [{labelSelector: name=east, max: 1}]",
		})
		v := b.await(counts{"east": 1, "west": 5}, success)
		if v.Status.SchedulerObservingAffinityName != "second" || v.Status.LastScheduledTime.IsZero() {
			t.Errorf("want the second term and a time, got %+v", v.Status)
		}
		var applied, want fields
		testkit.Must(t, json.Unmarshal([]byte(v.Annotations[appliedKey]), &applied))
		testkit.Must(t, json.Unmarshal(v.Spec.Placement, &want))
		if !reflect.DeepEqual(applied, want) {
			t.Errorf("want the applied placement %v, got %v", want, applied)
		}
		event := b.awaitEvent("ScheduleBindingSucceed")
		if event.Type != corev1.EventTypeNormal || event.InvolvedObject.Kind != b.object.GetKind() {
			t.Errorf("got the Event %v", event)
		}
	}
}

func TestAClusterResourceBindingIsMovedAndEvictedSafely(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10, "north": 10})
	w := web(counts{"east": 4}, byRoom("east"), "{}")
	w.clusterWide = true
	b, _ := f.takeOver(w)
	b.patchSpec(fields{"placement": byRoom("west")})
	both := counts{"east": 4, "west": 4}
	b.requireUnobserved(b.holds(both))
	b.report(both)
	b.await(counts{"west": 4}, success)

	b.patchSpec(fields{"placement": byRoom("west", "north")})
	b.await(counts{"west": 4}, success)
	b.evict("west")
	b.requireUnobserved(b.holds(counts{"north": 4}))
	b.report(counts{"north": 4})
	b.awaitEvictionEnd()
	b.keptRunning(4)
}

func TestWhatHasNoReplicasGoesToEachClusterThatMatches(t *testing.T) {
	f := parallelFleet(t, counts{"east": 0, "west": 0})
	f.start()
	b := f.add(workload{name: "knob", placement: duplicated("east", "north"), clusterWide: true, split: "{}"})
	b.await(counts{"east": 0}, success)
	f.addCluster("north", 0)
	b.await(counts{"east": 0, "north": 0}, success)
}

func TestScalingDownNeedsNoReportAndZeroIsAnEmptyList(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 10})
		b, _ := f.takeOver(web(counts{"east": 3, "west": 3}, evenly("east", "west"), split))
		b.patchSpec(fields{"replicas": 2})
		b.await(counts{"east": 1, "west": 1}, success)
		b.patchSpec(fields{"replicas": nil}) // Karmada leaves out a 0
		b.await(counts{}, success)
		b.patchSpec(fields{"replicas": 4})
		b.await(counts{"east": 2, "west": 2}, success)
	})
}

func TestAClusterThatIsBeingDeletedIsLeftAtOnce(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 10, "west": 10})
		b, _ := f.takeOver(web(counts{"east": 2, "west": 2}, evenly("east", "west"), split))
		f.deleteCluster("east")
		b.await(counts{"west": 4}, success)
		b.wentThrough(counts{"east": 2, "west": 2}, counts{"west": 4})
		late := f.add(workload{name: "late", replicas: 2, placement: evenly("east", "west"), split: split})
		late.await(counts{"west": 2}, success)
	})
}

func TestABindingWhosePolicyIsGoneKeepsItsSettings(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10, "north": 10})
	running := counts{"east": 1, "west": 2, "north": 2}
	b, p := f.takeOver(web(running, evenly("east", "west", "north"), "targets: [{labelSelector: name=east, max: 1}]"))
	testkit.Must(t, hub.Delete(t.Context(), b.policy))
	prefix := claimPrefix(b.policy)
	b.patch(fields{"metadata": fields{
		"labels":      fields{prefix + "permanent-id": nil},
		"annotations": fields{prefix + "namespace": nil, prefix + "name": nil},
	}})
	p.stop()
	f.start()
	f.deleteCluster("north")
	b.await(counts{"east": 1, "west": 4}, success)
}

func TestWhatOthersWroteInABindingIsKept(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10})
	b := f.add(workload{name: "web", replicas: 2, placement: byRoom("east")})
	b.patch(fields{"metadata": fields{"annotations": fields{"owner": "shop"}}})
	b.patchStatus(fields{"conditions": []fields{{
		"type": "FullyApplied", "status": "True", "reason": "FullyAppliedSuccess", "message": "All applied.",
		"lastTransitionTime": "2024-01-02T03:04:05Z", "observedGeneration": 1,
	}}})
	before := b.latest()
	f.start()
	after := b.await(counts{"east": 2}, success)
	kept := meta.FindStatusCondition(after.Status.Conditions, "FullyApplied")
	if !reflect.DeepEqual(kept, &before.Status.Conditions[0]) || after.Annotations["owner"] != "shop" {
		t.Errorf("got the conditions %v and the annotations %v", after.Status.Conditions, after.Annotations)
	}
}

func TestItTouchesOnlyItsOwnBindings(t *testing.T) {
	f := parallelFleet(t, counts{"east": 4, "west": 4})
	f.schedulerName = "second"
	theirs := web(counts{"east": 4}, evenly("east", "west"), "{}")
	theirs.schedulerName = "default-scheduler"
	f.add(theirs)
	f.add(workload{name: "waiting", replicas: 1, placement: byRoom("west"), schedulerName: "umpire"})
	f.add(workload{name: "unnamed", replicas: 1, placement: byRoom("west"), spec: fields{"schedulerName": ""}})
	f.add(workload{name: "attached", replicas: 1})
	f.add(workload{
		name: "suspended", replicas: 1, placement: byRoom("west"), spec: fields{"suspension": fields{"scheduling": true}},
	})
	deleted := f.add(workload{name: "deleted", replicas: 1, placement: byRoom("west")})
	deleted.patch(fields{"metadata": fields{"finalizers": []string{"example.com/works"}}})
	testkit.Must(t, hub.Delete(t.Context(), deleted.object))
	others := f.bindings

	// It may not even move or preempt the other scheduler's replicas for a higher priority.
	p := f.start("--max-moves=10", "--preempt")
	ours := f.add(workload{
		name: "ours", replicas: 2, placement: evenly("east"), split: "{}",
		spec: fields{"schedulePriority": fields{"priority": 100}},
	})
	ours.await(counts{}, unschedulable)
	f.deleteCluster("east")
	f.sync()
	for _, w := range p.bindingWrites() {
		for _, other := range others {
			if strings.Contains(string(w), other.object.GetName()) {
				t.Error("it sent", w)
			}
		}
	}
}

func TestABurstOf20IntoRoomFor8Places8(t *testing.T) {
	withAndWithoutSplit(t, func(t *testing.T, split string) {
		f := parallelFleet(t, counts{"east": 4, "west": 4})
		p := f.start("--summary-lag=1h")
		var burst []*binding
		for i := range 20 {
			w := workload{name: fmt.Sprint("web", i), replicas: 1, placement: byRoom("east", "west"), split: split}
			burst = append(burst, f.add(w))
		}
		requirePlaced := func(want counts) {
			t.Helper()
			f.sync()
			got := counts{}
			for _, b := range burst {
				v := b.fetch()
				got[v.scheduled().Reason]++
				for name, n := range v.clusters() {
					got[name] += n
				}
			}
			if !maps.Equal(got, want) {
				t.Fatalf("want %v, got %v", want, got)
			}
		}
		full := counts{"east": 4, "west": 4, success: 8, unschedulable: 12}
		requirePlaced(full)

		// The summaries still show all the room as free, also after the members' reports and a restart.
		for _, b := range burst {
			b.reportWithoutSummary(b.latest().clusters())
		}
		requirePlaced(full)
		p.kill()
		f.start("--summary-lag=1h")
		requirePlaced(full)

		f.resize("west", 7)
		requirePlaced(counts{"east": 4, "west": 7, success: 11, unschedulable: 9})
	})
}
