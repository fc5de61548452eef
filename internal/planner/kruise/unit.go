package kruise

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// unit is one UnitedDeployment. It does not change after it is read.
type unit struct {
	object *manifest.Object
	spec   spec
	// workload is nil if the template has none.
	workload *workload
	// subsetErrors has an error for each subset whose workload OpenKruise cannot make, by name.
	subsetErrors map[string]*umpirev1.Note
	// statuses is the status of each subset, by name.
	statuses map[string]subsetStatus
	// current is the replicas of each subset. It is nil if the manifests do not show them.
	current map[string]int32

	loadLog notes.Log
	// loadErr is set if the object cannot be planned in any scenario.
	loadErr *umpirev1.Note
}

func (u *unit) read(children []child, limits placement.Limits) *umpirev1.Note {
	o := u.object
	u.loadLog.Warn(o.UnknownFields(&u.spec)...)
	if o.APIVersion != group+"/v1alpha1" && o.APIVersion != group+"/v1beta1" {
		u.loadLog.Warn(o.Notef(unknownVersion, fieldpath.New("apiVersion"),
			"only v1alpha1 and v1beta1 are modelled, so it is read as v1beta1."))
	}
	if o.Deleting() {
		u.loadLog.Warn(o.Notef(fleet.BeingDeleted, fieldpath.New("metadata", "deletionTimestamp"),
			"it is being deleted, so OpenKruise will not act on this plan."))
	}
	if err := u.spec.decode(o); err != nil {
		return err
	}
	u.workload = u.spec.Template.workload()
	stateErr := u.readState(children)
	if err := cmp.Or(u.firstError(u.admit(), &u.loadLog), stateErr); err != nil {
		return err
	}
	return u.checkSubsetWorkloads(limits)
}

// decode reads the spec, with the defaults that OpenKruise's webhook writes.
func (s *spec) decode(o *manifest.Object) *umpirev1.Note {
	if err := o.DecodeAPIType(o.Tree.Get("spec"), fieldpath.New("spec"), s); err != nil {
		return err
	}
	for i := range s.Topology.Subsets {
		sub := &s.Topology.Subsets[i]
		sub.path = subsetsPath.Index(i)
		for _, amount := range []*structpb.Value{sub.Replicas, sub.MinReplicas, sub.MaxReplicas} {
			if percent, isPercent := percentOf(amount); isPercent && percent >= 0 {
				amount.Kind = &structpb.Value_StringValue{StringValue: strconv.Itoa(percent) + "%"} // a split takes no sign
			}
		}
	}
	if s.Template.StatefulSet != nil {
		setStatefulSetDefaults(&s.Template.StatefulSet.Spec)
	}
	return nil
}

// Plan splits the replicas among the subsets that the scenario does not remove.
func (u *unit) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_SUBSETS, u.object.APIVersion, u.object.Key)
	item.Workload = &fleet.Workload{}
	item.Scalable = true
	item.Error = u.loadErr
	item.AddNotes(&u.loadLog)
	for name, status := range u.statuses {
		if status.isUnschedulable() && status.ReadyReplicas == 0 {
			item.SetCannotRun(name, "it cannot schedule pods, and has none that is ready")
		}
	}
	if u.current != nil {
		item.SetCurrent(u.currentTargets())
	}
	stored := u.storedBefore(s)
	if item.GetError() == nil && stored != nil && stored != u {
		u.checkUpdate(stored, item)
	}
	if item.GetError() == nil {
		if err := u.inScenario(s).split(item, s.Explain); err != nil {
			return nil, err
		}
	}
	// State is the version that the API server holds after this plan.
	item.State = stored
	if item.GetError() == nil {
		item.State = u
		item.Render = u.renderer()
	}
	return []*fleet.Item{item}, ctx.Err()
}

// currentTargets lists the current replicas, including those of subsets that are not in the spec.
func (u *unit) currentTargets() []*umpirev1.PlanTarget {
	var targets []*umpirev1.PlanTarget
	for _, name := range slices.Sorted(maps.Keys(u.current)) {
		targets = append(targets, &umpirev1.PlanTarget{Name: name, Replicas: new(u.current[name])})
	}
	return targets
}
