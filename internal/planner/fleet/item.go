package fleet

import (
	"fmt"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// ItemKey identifies an item across plans. Two systems may each decide about one object.
type ItemKey struct {
	manifest.Key
	System string
}

// Item is a PlanItem that is being worked out.
//
// A system sets its policy, error, notes and actions, and for each target the name, replicas, error,
// owner and refused. It sets effectiveReplicas only where an override changes the replicas.
// It calls SetCurrent if the manifests show where the item is now. The planner sets
// the rest: current, currentOwner, added, leaving, changed, lost, objects and diffs.
//
// Printers put the item's name before each of its notes. So a message calls the item "it",
// unless manifest.Object.Notef made the message.
type Item struct {
	*umpirev1.PlanItem
	// Workload is nil for an item that has no replicas to count.
	Workload *Workload
	// NeedsSeveralTargets says that an item with no replicas can fail when only some of its targets are lost.
	NeedsSeveralTargets bool
	// Scalable says that the item follows Scenario.Scale.
	Scalable bool
	// Render gives what a target with no error receives. It may be nil, and is called only when needed.
	Render func(target *umpirev1.PlanTarget) Content
	// CannotRunOn says, by target, why the item's pods cannot run there. Set it with SetCannotRun.
	CannotRunOn map[string]string
	// OrphanedOn names the targets where the item stays after nothing places it there.
	OrphanedOn map[string]bool
	// RemovedOnError says that the item's error removes it from every target. After any other error it stays.
	RemovedOnError bool
	// PlacedDespiteError says that its targets are all that it runs on, although it has an error.
	PlacedDespiteError bool
	// KeptWithoutPolicy says that the item stays where it is while its object exists, even with no policy.
	KeptWithoutPolicy bool
	// State is what a control plane would remember. Only the system that sets it knows its type.
	State any

	// Current is where the item is now, if CurrentKnown: each target's name, replicas, effectiveReplicas and owner.
	Current      []*umpirev1.PlanTarget
	CurrentKnown bool
}

// Workload is what the planner needs to know about an item that has replicas.
type Workload struct {
	// Redundant says that the item can still be placed after any one target is lost, so that need not be tried.
	Redundant bool
	// Free gives a cluster's free resources, or nil if they are unknown. It is nil if the system never knows them.
	Free func(cluster string) capacity.Amounts
	// Request is what one replica needs.
	Request capacity.Amounts
	// RequestOn replaces Request on the clusters where an override changes it.
	RequestOn map[string]capacity.Amounts
	// Available gives how many more replicas of this workload alone fit on a cluster. That may be negative.
	// It reports false if that is unknown. It is nil if the system never knows it.
	Available func(cluster string) (replicas int64, known bool)
	// Running is the replicas that Free has already subtracted, by cluster and after overrides.
	Running map[string]int32
}

// RequestAt is what one replica needs on a cluster.
func (w *Workload) RequestAt(cluster string) capacity.Amounts {
	if request, overridden := w.RequestOn[cluster]; overridden {
		return request
	}
	return w.Request
}

// EffectiveReplicas is what a target runs after overrides.
func EffectiveReplicas(target *umpirev1.PlanTarget) int32 {
	if target != nil && target.EffectiveReplicas != nil {
		return target.GetEffectiveReplicas()
	}
	return target.GetReplicas()
}

// Content is what one target receives.
type Content struct {
	// Object is nil if it is unknown.
	Object *jsontree.Node
	// FromSecret says that the object was stored in a Secret, so all of it is secret.
	FromSecret bool
}

// NewItem starts the item of an object.
func NewItem(system string, answer umpirev1.PlanAnswer, apiVersion string, key manifest.Key) *Item {
	return &Item{PlanItem: &umpirev1.PlanItem{
		System: system, Answer: answer, ApiVersion: apiVersion, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name,
	}}
}

// Key identifies the item.
func (i *Item) Key() ItemKey {
	return ItemKey{manifest.KeyOf(i.GetApiVersion(), i.GetKind(), i.GetNamespace(), i.GetName()), i.GetSystem()}
}

// HasResult reports whether its targets say where it will be.
func (i *Item) HasResult() bool { return i.GetError() == nil || i.PlacedDespiteError }

// Check finds a bug in a system that would give a wrong plan with no warning.
func (i *Item) Check(s *Scenario) error {
	if i.GetAnswer() == umpirev1.PlanAnswer_PLAN_ANSWER_UNSPECIFIED {
		return fmt.Errorf("the planner of %s gives %s no kind of answer", i.GetSystem(), i.Key())
	}
	for _, t := range i.GetTargets() {
		if s.Removed(t.GetName()) {
			return fmt.Errorf("the planner of %s keeps %s on %s, which is removed", i.GetSystem(), i.Key(), t.GetName())
		}
	}
	return nil
}

// SetCurrent records where the item is now. An empty list means nowhere.
func (i *Item) SetCurrent(targets []*umpirev1.PlanTarget) { i.Current, i.CurrentKnown = targets, true }

// InvalidObject is the reason that pods cannot run on a target that would refuse their object.
const InvalidObject = "its overrides give no valid object"

// SetCannotRun records why the item's pods cannot run on a target.
func (i *Item) SetCannotRun(target, why string) {
	if i.CannotRunOn == nil {
		i.CannotRunOn = map[string]string{}
	}
	i.CannotRunOn[target] = why
}

// AddNotes adds a log's warnings and explanation to the item.
func (i *Item) AddNotes(log *notes.Log) {
	i.Warnings = append(i.Warnings, log.Warnings...)
	i.Explanation = append(i.Explanation, log.Explanation...)
}
