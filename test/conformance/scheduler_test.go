package conformance_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/interpreter"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/testkit"
)

// karmadaAnswer is what a case of plan-karmada wants.
type karmadaAnswer struct {
	Kind, Policy  string
	Clusters      map[string]int32
	Unschedulable bool
}

// hubObject has the fields of every kind in those cases.
type hubObject struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     struct {
		karmada.ClusterSpec
		karmada.BindingSpec
		Placement json.RawMessage
	}
	Status struct {
		karmada.ClusterStatus
		karmada.BindingStatus
	}
}

// Without an annotation, umpire-scheduler ends where Karmada does, unless one of its safety rules says otherwise.
func TestSchedulerAnswersAsKarmada(t *testing.T) {
	outcomes := map[string]int{}
	for _, c := range readCases(t, "testdata/plan-karmada.jsonl") {
		var want karmadaAnswer
		testkit.Must(t, json.Unmarshal(c.Want, &want))
		if want.Policy == "" {
			continue // there is no binding
		}
		t.Run(c.Name, func(t *testing.T) {
			world := readWorld(t, c.Objects, want)
			b := world.Bindings[0]
			before := karmada.ReplicasByCluster(b.Clusters)
			runToRest(t, world)
			outcomes[compareWithKarmada(t, b, before, want)]++
		})
	}
	t.Log(outcomes)
}

// compareWithKarmada fails the test unless the binding has Karmada's answer or a stated departure. It says which.
func compareWithKarmada(t *testing.T, b *scheduler.Binding, before map[string]int32, want karmadaAnswer) string {
	got := karmada.ReplicasByCluster(b.Clusters)
	var outcome string
	if b.Status.Reason == scheduler.Success {
		outcome = explainSuccess(b, before, got, want)
	} else if !hasMore(got, before) {
		outcome = explainFailure(b, before, want)
	}
	if outcome == "" {
		t.Errorf("from %v it gets %v (%s: %s), want %+v", before, got, b.Status.Reason, b.Status.Message, want)
	}
	return outcome
}

// hasMore reports whether some cluster has more replicas in a than in b.
func hasMore(a, b map[string]int32) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(a)), func(name string) bool { return a[name] > b[name] })
}

func explainSuccess(b *scheduler.Binding, before, got map[string]int32, want karmadaAnswer) string {
	var sum int32
	for _, n := range got {
		sum += n
	}
	switch {
	case !want.Unschedulable && maps.Equal(got, want.Clusters):
		return "the same"
	case sum != b.Replicas:
		return ""
	case maps.Equal(got, before) && b.TriggeredAt.IsZero():
		return "a takeover keeps the split"
	case hasMore(before, want.Clusters) && b.API.Kind == "Job":
		return "a kind that reports no ready replicas does not move by choice"
	case len(got) == 0 && want.Unschedulable:
		return "scaling to zero needs no cluster"
	}
	return ""
}

func explainFailure(b *scheduler.Binding, before map[string]int32, want karmadaAnswer) string {
	switch {
	case want.Unschedulable:
		return "both fail"
	case b.Status.Reason == scheduler.Unschedulable && hasMore(before, want.Clusters):
		return "there is no room to move"
	}
	return ""
}

// runToRest makes the scheduler's writes, with members that are ready at once.
func runToRest(t *testing.T, world scheduler.World) {
	const maxPasses = 5
	b := world.Bindings[0]
	for range maxPasses {
		b.Reports = map[string]scheduler.Report{}
		for _, target := range b.Clusters {
			report := scheduler.Report{Applied: true}
			if b.API.APIVersion == "apps/v1" && b.Replicas > 0 {
				report.Replicas, report.Ready = &target.Replicas, &target.Replicas
			}
			b.Reports[target.Name] = report
		}
		writes := scheduler.Decide(t.Context(), world, scheduler.Options{}).Writes
		if len(writes) == 0 {
			return
		}
		applyWrite(b, writes[0])
		world.Recheck = false
	}
	t.Fatalf("it still writes after %d passes", maxPasses)
}

func applyWrite(b *scheduler.Binding, write scheduler.Write) {
	if write.Spec != nil {
		b.Clusters, b.Record, b.Applied = write.Spec.Clusters, scheduler.ReadRecord(write.Spec.Record), string(b.Placement)
	}
	if write.Status != nil {
		b.Status = scheduler.Status{
			Reason: write.Status.Reason, Message: write.Status.Message,
			ScheduledAt: write.Status.ScheduledAt, Term: write.Status.Term,
		}
	}
}

// readWorld makes the binding that Karmada would hand to the scheduler.
func readWorld(t *testing.T, objects []json.RawMessage, want karmadaAnswer) scheduler.World {
	b := &scheduler.Binding{Key: "binding", Ours: true, Policy: scheduler.Policy{ID: want.Policy, Found: true}}
	world := scheduler.World{Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), Recheck: true}
	world.Bindings = append(world.Bindings, b)
	for _, text := range objects {
		var o hubObject
		testkit.Must(t, json.Unmarshal(text, &o))
		switch {
		case o.Kind == "Cluster":
			cluster := karmada.NewCluster(o.Metadata.Name, o.Metadata.Labels, o.Spec.ClusterSpec, o.Status.ClusterStatus)
			cluster.Deleting = o.Metadata.DeletionTimestamp != nil
			world.Clusters = append(world.Clusters, cluster)
		case o.Kind == "ResourceBinding":
			readBinding(b, o)
		case o.Kind == want.Kind:
			readResource(t, b, o, text)
		case o.Metadata.Name == want.Policy:
			b.Placement = o.Spec.Placement
		}
	}
	return world
}

func readBinding(b *scheduler.Binding, o hubObject) {
	state := karmada.NewState(o.Spec.BindingSpec, o.Status.BindingStatus, nil)
	b.Clusters, b.EvictedFrom, b.Status.Term = state.Clusters, state.EvictedFrom, state.ObservedTerm
	b.Applied = o.Metadata.Annotations[karmada.AppliedPlacementKey]
	b.Status.ScheduledAt = o.Status.ScheduledAt.Time
	if state.Fresh {
		b.TriggeredAt = o.Spec.TriggeredAt.Time
	}
}

func readResource(t *testing.T, b *scheduler.Binding, o hubObject, text json.RawMessage) {
	b.API, b.UID = karmada.API{APIVersion: o.APIVersion, Kind: o.Kind}, string(o.Metadata.UID)
	tree, err := jsontree.Parse(string(text), 100)
	testkit.Must(t, err)
	kind, _ := interpreter.For(o.GroupVersionKind())
	workload, bad := kind.Read(tree)
	if bad != nil {
		t.Fatal(bad)
	}
	if workload == nil {
		return
	}
	b.Replicas = workload.Limit(workload.Count)
	if workload.HasRequirements {
		b.Requirements = &karmada.Requirements{Request: workload.Estimate}
	}
}
