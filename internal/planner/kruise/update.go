package kruise

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/umpire/umpire/internal/jsontype"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// storedBefore returns the version that the API server holds before this plan, or nil if there is none.
func (u *unit) storedBefore(s *fleet.Scenario) *unit {
	prior := s.Prior[fleet.ItemKey{Key: u.object.Key, System: systemName}]
	if prior == nil {
		return nil
	}
	stored, _ := prior.State.(*unit)
	return stored
}

// checkUpdate gives the item an error if the webhook refuses the change, and warns of changes that disturb the pods.
func (u *unit) checkUpdate(old *unit, item *fleet.Item) {
	log := &notes.Log{}
	item.Error = u.firstError(slices.Concat(u.changedSubsets(old), u.changedTemplate(old)), log)
	switch {
	case item.GetError() != nil:
	case u.replacesWorkloadsOf(old):
		log.Warn(u.object.Notef(workloadsReplaced, pathOf(u.workload.path),
			"it was %s, so OpenKruise deletes every workload and does not wait for the new pods.", old.workload.path))
	case old.spec.Selector != nil && !equality.Semantic.DeepEqual(u.spec.Selector, old.spec.Selector):
		log.Warn(u.object.Notef(fleet.NotModelled, pathOf(selectorField),
			"OpenKruise accepts this change, but a workload's selector cannot change. It fails to update the "+
				"workloads that still match, and leaves the others running beside new ones. The plan shows neither."))
	}
	item.AddNotes(log)
}

func (u *unit) replacesWorkloadsOf(old *unit) bool {
	return old != nil && old.workload != nil && u.workload != nil && old.workload.kind != u.workload.kind
}

func (u *unit) changedSubsets(old *unit) field.ErrorList {
	const cause = "OpenKruise refuses a change to this; add a subset with a new name instead"
	oldSubsets := map[string]subset{}
	for _, sub := range old.spec.Topology.Subsets {
		oldSubsets[sub.Name] = sub
	}
	var errs field.ErrorList
	for i, sub := range u.spec.Topology.Subsets {
		was, existed := oldSubsets[sub.Name]
		if existed && !equality.Semantic.DeepEqual(sub.NodeSelectorTerm, was.NodeSelectorTerm) {
			errs = append(errs, refuse(subsetsField.Index(i).Child("nodeSelectorTerm"), cause)...)
		}
		if existed && !equality.Semantic.DeepEqual(sub.Tolerations, was.Tolerations) {
			errs = append(errs, refuse(subsetsField.Index(i).Child("tolerations"), cause)...)
		}
	}
	return errs
}

func (u *unit) changedTemplate(old *unit) field.ErrorList {
	next, was := u.spec.Template, old.spec.Template
	var changed []string
	switch {
	case next.StatefulSet != nil && was.StatefulSet != nil:
		changed = changedFields(asCompared(next.StatefulSet.Spec), asCompared(was.StatefulSet.Spec), "selector",
			"template", "updateStrategy", "minReadySeconds", "ordinals", "persistentVolumeClaimRetentionPolicy")
	case next.AdvancedStatefulSet != nil && was.AdvancedStatefulSet != nil:
		changed = changedFields(next.AdvancedStatefulSet.Spec, was.AdvancedStatefulSet.Spec, "template", "updateStrategy")
	}
	var errs field.ErrorList
	for _, name := range changed {
		errs = append(errs, refuse(u.workload.path.Child("spec", name), "OpenKruise refuses a change to this")...)
	}
	return errs
}

// asCompared removes the differences that the webhook does not see in a StatefulSet.
func asCompared(spec appsv1.StatefulSetSpec) appsv1.StatefulSetSpec {
	setDefault(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	spec.VolumeClaimTemplates = slices.Clone(spec.VolumeClaimTemplates)
	for i := range spec.VolumeClaimTemplates {
		spec.VolumeClaimTemplates[i].TypeMeta = metav1.TypeMeta{}
	}
	return spec
}

// changedFields gives the JSON names of the fields that differ in two structs, apart from those that may change.
func changedFields[Spec any](a, b Spec, mayChange ...string) []string {
	var changed []string
	first, second := reflect.ValueOf(a), reflect.ValueOf(b)
	for i := range first.NumField() {
		name := jsontype.NameOf(first.Type().Field(i))
		if slices.Contains(mayChange, name) {
			continue
		}
		if !equality.Semantic.DeepEqual(first.Field(i).Interface(), second.Field(i).Interface()) {
			changed = append(changed, name)
		}
	}
	return changed
}
