package karmada

import (
	"slices"
	"sync"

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
	versions  preferredVersions
	resources []*resource
	// bindings and rebalancers are by the key of their resource.
	bindings    map[manifest.Key]*binding
	rebalancers map[manifest.Key][]*manifest.Object

	// The rest is worked out when it is first needed.
	schedulers      map[*core.Placement]*core.Scheduler
	changedClusters map[*hub][]string
	groupSizes      func() map[labelledGroup]int
	unusedExplained int
	umpire          umpirePreview
}

// Load adds a unit for each resource that Karmada propagates, and for each cluster if there are remedies.
func (System) Load(f *fleet.Fleet) {
	h := &hub{
		Fleet: f, policies: loadPolicies(f), versions: loadPreferredVersions(f.Objects),
		schedulers: map[*core.Placement]*core.Scheduler{}, changedClusters: map[*hub][]string{},
	}
	h.groupSizes = sync.OnceValue(func() map[labelledGroup]int { return countGroups(h.resources) })
	h.clusters = loadClusters(f, h.policies.all)
	for _, p := range h.policies.all {
		p.compile(h.clusters)
		p.readSplit(f, h.clusters)
	}
	h.bindings = loadBindings(f)
	h.rebalancers = loadRebalancers(f, h.bindings)
	h.overrides = loadOverrides(f, h.clusters)
	h.workloads = newWorkloadReader(f)
	loadRemedies(f, h.clusters)

	h.resources = h.loadResources()
	h.addUnits(h.resources)
	h.reportUnusedPolicies()
	h.overrides.reportUnused(f)
	warnAboutSplitKeys(f)
	warnAboutTaintPolicies(f, h.clusters)
}

// loadResources finds the objects that a policy can place. That includes those that none places,
// because a change may have deleted their policy, and then only the first plan knows where they are.
func (h *hub) loadResources() []*resource {
	hasPolicy := len(h.policies.all)+len(h.policies.deleting) > 0
	if !hasPolicy && len(h.bindings)+len(h.clusters.all) == 0 {
		return nil
	}
	var resources []*resource
	var unplaced []string
	for _, o := range h.Objects.All() {
		r := h.newResource(h.asListed(o))
		if r != nil {
			resources = append(resources, r)
		}
		if !hasPolicy || r != nil && r.isPlaced() || slices.Contains(ownGroups, o.Group) {
			continue
		}
		h.Unselected[o.Key] = unselected{h.asListed(o), h}
		if r != nil && isWorkloadKind(o) && len(o.Meta.OwnerReferences) == 0 {
			unplaced = append(unplaced, o.String())
		}
	}
	if len(unplaced) > 0 {
		h.Warnf(fleet.NoPolicy, "", "Karmada does not place %s, which no policy selects.", prose.List(unplaced))
	}
	return resources
}

// newResource returns nil for an object that no policy can place.
func (h *hub) newResource(o *manifest.Object) *resource {
	r := &resource{hub: h, policies: h.policies.matching(o), binding: h.bindings[o.Key]}
	if code, reason := h.whySkipped(o); reason != "" {
		if len(r.policies) > 0 {
			h.Warn(o.Notef(code, nil, "%s selects it, but %s.", r.policies[0].Key, reason))
		}
		return nil
	}
	if controllerOf(o) != "" {
		r.policies = nil
	}
	if !r.isPlaced() {
		r.template, r.unread = &template{Object: o, clusters: h.clusters, overrides: h.overrides}, true
		return r
	}
	r.template = h.newTemplate(o)
	if own, _ := o.Tree.Get("apiVersion").Text(); own != o.APIVersion && r.selection != nil {
		r.warnings = append(r.warnings, o.Notef(fleet.NotModelled, nil,
			"Karmada overrides and sends it as %s, but the plan cannot convert it from %s.", o.APIVersion, own))
	}
	return r
}
