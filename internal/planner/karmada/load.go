package karmada

import (
	"slices"

	core "github.com/umpire/umpire/internal/karmada"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

// hub is what a Karmada control plane holds.
type hub struct {
	*fleet.Fleet
	policies  *policies
	clusters  *clusters
	overrides *overrides
	workloads *workloadReader
	// bindings is by the key of their resource.
	bindings map[manifest.Key]*core.State
}

// Load adds a unit for each resource that Karmada propagates, and for each cluster if there are remedies.
func (System) Load(f *fleet.Fleet) {
	h := &hub{Fleet: f, policies: loadPolicies(f)}
	h.clusters = loadClusters(f, h.policies.all)
	for _, p := range h.policies.all {
		p.compile(h.clusters)
	}
	h.bindings = loadBindings(f)
	h.overrides = loadOverrides(f)
	h.workloads = newWorkloadReader(f)
	loadRemedies(f, h.clusters)

	h.addUnits(h.loadResources())
	h.policies.reportUnused(f)
	h.overrides.reportUnused(f)
	for _, o := range objectsOf(f.Objects, taintPolicyKind) {
		f.Warn(o.Notef(fleet.NotModelled, nil, "taint policies are not modelled; only the clusters' current taints count."))
	}
}

// loadResources finds the objects that a policy places.
func (h *hub) loadResources() []*resource {
	var resources []*resource
	var unselected []string
	for _, o := range h.Objects.All() {
		if !isPropagatable(o) {
			continue
		}
		binding := h.bindings[o.Key]
		switch matched := h.policies.matching(o); {
		case len(matched) > 0:
			resources = append(resources, &resource{template: h.newTemplate(o), policies: matched, binding: binding})
		case binding != nil && len(binding.Clusters) > 0:
			h.Warn(o.Notef(fleet.NoPolicy, nil, "no policy selects it, so Karmada leaves it where its binding has it (%s).",
				formatTargets(binding.Clusters)))
		case len(h.policies.all) > 0 && isWorkloadKind(o) && len(o.Meta.OwnerReferences) == 0:
			unselected = append(unselected, o.String())
		}
	}
	if len(unselected) > 0 {
		h.Warnf(fleet.NoPolicy, "", "Karmada does not place %s, which no policy selects.", prose.List(unselected))
	}
	return resources
}

// isPropagatable reports false for an object that Karmada sends nowhere, whatever selects it or refers to it.
func isPropagatable(o *manifest.Object) bool { return !slices.Contains(neverPropagated, o.Group) }
