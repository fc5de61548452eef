package karmada

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// LiveNeeds asks for what the propagation policies select, at the API version that they name.
// A policy that is being deleted counts too, because the plan reports where its resources stay.
func (System) LiveNeeds(objects *manifest.Objects) []fleet.Need {
	var needs []fleet.Need
	for _, o := range objectsOf(objects, policyKind, clusterPolicyKind) {
		for _, selector := range readPolicy(o).selectors {
			if need, ok := needOf(selector, o.Namespace); ok {
				needs = append(needs, need)
			}
		}
	}
	return needs
}

// needOf reports false for a selector that can select nothing.
func needOf(s match.Selector, policyNamespace string) (fleet.Need, bool) {
	need := fleet.Need{
		GroupVersionKind: schema.FromAPIVersionAndKind(s.APIVersion, s.Kind),
		Namespace:        cmp.Or(s.Namespace, policyNamespace),
		Name:             s.Name,
	}
	validLabels := true
	if s.Labels != nil {
		_, validLabels = s.Labels.Requirements()
		need.LabelSelector = s.Labels.String()
	}
	inScope := policyNamespace == "" || need.Namespace == policyNamespace
	return need, validLabels && inScope && need.Version != "" && need.Kind != ""
}
