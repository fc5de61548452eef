package karmada

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// LiveNeeds asks for what the propagation policies select or wait for, and for what the bindings still place.
// A policy that is being deleted counts too, because the plan reports where its resources stay.
// No need has a version, because Karmada sees each kind only at the preferred one.
func (System) LiveNeeds(objects *manifest.Objects) []fleet.Need {
	var needs []fleet.Need
	asked := map[fleet.Need]bool{}
	add := func(need fleet.Need) {
		if !asked[need] {
			asked[need] = true
			needs = append(needs, need)
		}
	}
	for _, o := range manifest.OfKinds(objects, policyKind, clusterPolicyKind) {
		for _, selector := range readPolicy(o).selectors {
			if need, ok := needOf(selector, o.Namespace); ok {
				add(need)
			}
		}
		if o.Tree.Get("spec", "schedulePriority") != nil {
			add(fleet.Need{GroupVersionKind: priorityClassKind.GroupKind().WithVersion("")})
		}
	}
	for _, key := range boundResources(objects) {
		kind := key.GroupKind().WithVersion("")
		need := fleet.Need{GroupVersionKind: kind, Namespace: key.Namespace, Name: key.Name}
		isCovered := asked[fleet.Need{GroupVersionKind: kind}] ||
			asked[fleet.Need{GroupVersionKind: kind, Namespace: key.Namespace}]
		if !isCovered && key.Kind != "" && key.Name != "" {
			add(need)
		}
	}
	return append(needs, followerNeeds(objects)...)
}

// boundResources leaves out the bindings of dependencies, which place nothing themselves.
func boundResources(objects *manifest.Objects) []manifest.Key {
	var keys []manifest.Key
	for _, o := range manifest.OfKinds(objects, bindingKind, clusterBindingKind) {
		if o.Tree.Get("spec", "placement") != nil || o.Tree.Get("spec", "clusters") != nil {
			keys = append(keys, resourceOf(o).key())
		}
	}
	return keys
}

// needOf reports false for a selector that can select nothing.
func needOf(s match.Selector, policyNamespace string) (fleet.Need, bool) {
	kind := schema.FromAPIVersionAndKind(s.APIVersion, s.Kind)
	need := fleet.Need{
		GroupVersionKind: kind.GroupKind().WithVersion(""),
		Namespace:        cmp.Or(s.Namespace, policyNamespace),
		Name:             s.Name,
	}
	validLabels := true
	if s.Labels != nil {
		_, validLabels = s.Labels.Requirements()
		need.LabelSelector = s.Labels.String()
	}
	inScope := policyNamespace == "" || need.Namespace == policyNamespace
	return need, validLabels && inScope && kind.Version != "" && kind.Kind != ""
}
