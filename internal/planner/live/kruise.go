package live

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var unitedDeployment = groupKind{kruiseApps, "UnitedDeployment"}

// childKinds is the kind that each of a UnitedDeployment's templates makes.
var childKinds = map[string]groupKind{
	"statefulSetTemplate":         {"apps", "StatefulSet"},
	"deploymentTemplate":          {"apps", "Deployment"},
	"advancedStatefulSetTemplate": {kruiseApps, "StatefulSet"},
	"cloneSetTemplate":            {kruiseApps, "CloneSet"},
}

// readChildren adds the workloads that UnitedDeployments own.
func (r *reader) readChildren(ctx context.Context) error {
	type spec struct {
		Template map[string]*struct{} `json:"template"`
	}
	lists := map[key]bool{}
	for _, o := range r.known(unitedDeployment) {
		for field, template := range specOf[spec](o).Template {
			if kind, ok := childKinds[field]; ok && template != nil && o.from != nil {
				lists[key{groupKind: kind, namespace: o.Meta.Namespace}] = true
			}
		}
	}
	// Not by the subset label: a child that lacks it is an error for the plan to report.
	isChild := func(o *object) bool {
		return slices.ContainsFunc(o.Meta.Owners, func(owner metav1.OwnerReference) bool {
			return groupKind{groupOf(owner.APIVersion), owner.Kind} == unitedDeployment
		})
	}
	for _, k := range slices.SortedFunc(maps.Keys(lists), key.compare) {
		if err := r.read(ctx, k, isChild); err != nil {
			return err
		}
	}
	return nil
}
