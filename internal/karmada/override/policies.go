// Package override works out what each cluster receives under Karmada's
// ClusterOverridePolicy and OverridePolicy objects.
//
// Like the trees that it edits, a set of policies belongs to one goroutine.
package override

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const group = "policy.karmada.io"

// Policies is a fleet's override policies.
type Policies struct {
	all []*policy
	// These are each in order of name.
	clusterWide []*policy
	byNamespace map[string][]*policy
}

// Load reads the override policies, and reports their typos.
func Load(f *fleet.Fleet) *Policies {
	p := &Policies{byNamespace: map[string][]*policy{}}
	for _, o := range slices.Concat(f.Objects.Of(group, "ClusterOverridePolicy"), f.Objects.Of(group, "OverridePolicy")) {
		f.Warn(o.UnknownFields(spec{})...)
		loaded, unreadable := readPolicy(o)
		if unreadable != nil {
			f.Errors = append(f.Errors, unreadable)
			continue
		}
		p.all = append(p.all, loaded)
		if o.Namespace == "" {
			p.clusterWide = append(p.clusterWide, loaded)
		} else {
			p.byNamespace[o.Namespace] = append(p.byNamespace[o.Namespace], loaded)
		}
	}
	return p
}

// Resource is the override policies of one propagated resource. Nil has none.
type Resource struct {
	policies *Policies
	// These select the resource as it is given, and are in the order in which they apply.
	clusterWide, namespaced []*policy
	// rematch says that clusterWide may change which OverridePolicy objects select it.
	rematch bool
}

// For finds the policies that select a propagated resource. It is nil if there are none.
func (p *Policies) For(o *manifest.Object) *Resource {
	given := &match.Resource{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Labels: o.Meta.Labels}
	local := p.byNamespace[o.Namespace]
	clusterWide, namespaced := selecting(p.clusterWide, given), selecting(local, given)
	if len(clusterWide)+len(namespaced) == 0 {
		return nil
	}
	r := &Resource{policies: p, clusterWide: clusterWide, namespaced: namespaced}
	for _, selected := range slices.Concat(clusterWide, namespaced) {
		selected.used = true
	}
	var changes reach
	for _, first := range clusterWide {
		changes.include(first.reach)
	}
	r.rematch = changes.identity
	if changes.identity || changes.everyLabel || len(changes.labels) > 0 {
		for _, second := range local {
			if changes.sways(second.selectors, given) {
				r.rematch, second.reachable = true, true
			}
		}
	}
	return r
}

// selecting keeps the policies that select a resource, least specific first.
func selecting(byName []*policy, r *match.Resource) []*policy {
	var ranks [match.ByName + 1][]*policy
	for _, p := range byName {
		rank := match.Outright
		if len(p.selectors) > 0 {
			rank = p.selectors.Match(r)
		}
		if rank != match.None {
			ranks[rank] = append(ranks[rank], p)
		}
	}
	return slices.Concat(ranks[:]...)
}

// WarnUnused reports the policies that no call of For has found.
func (p *Policies) WarnUnused(f *fleet.Fleet) {
	for _, unused := range p.all {
		switch {
		case unused.used:
		case unused.refused != nil:
			f.Warn(unused.refused)
		case !unused.reachable:
			f.Warn(unused.Notef("POLICY_UNUSED", fieldpath.New("spec", "resourceSelectors"), "the policy selects no propagated resource, so it overrides nothing."))
		}
	}
}

// Refused says why Karmada would refuse a policy that selects the resource, or is nil.
func (r *Resource) Refused() *umpirev1.Note {
	if r == nil {
		return nil
	}
	return cmp.Or(firstRefused(r.clusterWide), firstRefused(r.namespaced))
}

func firstRefused(policies []*policy) *umpirev1.Note {
	for _, p := range policies {
		if p.refused != nil {
			return p.refused
		}
	}
	return nil
}
