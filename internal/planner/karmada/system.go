// Package karmada plans Karmada's manifests. It chooses a policy for each resource, schedules the resource
// with internal/karmada, and applies its overrides.
//
// Manifests often say less than a control plane knows. Every assumption that a plan makes about that is here.
package karmada

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	systemName   = "Karmada"
	clusterGroup = "cluster.karmada.io"
	policyGroup  = "policy.karmada.io"
	workGroup    = "work.karmada.io"
)

var (
	clusterKind         = fleet.Kind{Group: clusterGroup, Kind: "Cluster", ClusterScoped: true}
	policyKind          = fleet.Kind{Group: policyGroup, Kind: "PropagationPolicy"}
	clusterPolicyKind   = fleet.Kind{Group: policyGroup, Kind: "ClusterPropagationPolicy", ClusterScoped: true}
	overrideKind        = fleet.Kind{Group: policyGroup, Kind: "OverridePolicy"}
	clusterOverrideKind = fleet.Kind{Group: policyGroup, Kind: "ClusterOverridePolicy", ClusterScoped: true}
	taintPolicyKind     = fleet.Kind{Group: policyGroup, Kind: "ClusterTaintPolicy", ClusterScoped: true}
	bindingKind         = fleet.Kind{Group: workGroup, Kind: "ResourceBinding"}
	clusterBindingKind  = fleet.Kind{Group: workGroup, Kind: "ClusterResourceBinding", ClusterScoped: true}
	remedyKind          = fleet.Kind{Group: "remedy.karmada.io", Kind: "Remedy", ClusterScoped: true}

	// neverPropagated is the API groups that no policy can select.
	neverPropagated = []string{clusterGroup, policyGroup, workGroup, "config.karmada.io"}
)

func objectsOf(objects *manifest.Objects, kinds ...fleet.Kind) []*manifest.Object {
	var found []*manifest.Object
	for _, k := range kinds {
		found = append(found, objects.Of(k.Group, k.Kind)...)
	}
	return found
}

// System plans Karmada.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return systemName }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return []fleet.Kind{
		clusterKind, policyKind, clusterPolicyKind, overrideKind, clusterOverrideKind, taintPolicyKind,
		bindingKind, clusterBindingKind, remedyKind,
	}
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(key string) bool {
	return strings.HasPrefix(key, claimPrefix) || strings.HasPrefix(key, clusterClaimPrefix)
}

// Load adds a unit for each resource that Karmada propagates, and for each cluster if there are remedies.
func (System) Load(f *fleet.Fleet) {
	policies := loadPolicies(f)
	clusters := loadClusters(f, policies.all)
	for _, p := range policies.all {
		p.compile(clusters)
	}
	bindings := loadBindings(f)
	overrides := loadOverrides(f)
	loadRemedies(f, clusters)

	var unselected []string
	for _, o := range f.Objects.All() {
		if slices.Contains(neverPropagated, o.Group) {
			continue
		}
		binding := bindings[o.Key]
		switch matched := policies.matching(o); {
		case len(matched) > 0:
			r := &resource{Object: o, policies: matched, clusters: clusters, binding: binding, overrides: overrides}
			r.selection, r.overrideErr = overrides.of(o)
			r.workload, r.decodeErr = readWorkload(f, o)
			f.Units = append(f.Units, r)
		case binding != nil && len(binding.Clusters) > 0:
			f.Warn(o.Notef(fleet.NoPolicy, nil, "no policy selects it, so Karmada leaves it where its binding has it (%s).",
				formatTargets(binding.Clusters)))
		case len(policies.all) > 0 && isWorkloadKind(o) && len(o.Meta.OwnerReferences) == 0:
			unselected = append(unselected, o.String())
		}
	}
	if len(unselected) > 0 {
		f.Warnf(fleet.NoPolicy, "", "Karmada does not place %s, which no policy selects.", prose.List(unselected))
	}
	policies.reportUnused(f)
	overrides.reportUnused(f)
	for _, o := range objectsOf(f.Objects, taintPolicyKind) {
		f.Warn(o.Notef(fleet.NotModelled, nil, "taint policies are not modelled; only the clusters' current taints count."))
	}
}

// refusalNote says why Karmada would refuse an object. It returns nil if no field is bad.
func refusalNote(o *manifest.Object, bad []refusal.Field) *umpirev1.Note {
	if len(bad) == 0 {
		return nil
	}
	first := bad[0]
	message := first.Cause
	if first.Suggestion == "" { // otherwise the cause is a question
		message += "."
	}
	var others []string
	for _, field := range bad[1:] {
		others = append(others, field.String())
	}
	if len(others) > 0 {
		message += fmt.Sprintf(" It has %s (%s).", prose.Count(len(others), "other error"), prose.List(others))
	}
	note := o.Notef(policyRefused, first.Path, "Karmada would refuse this: %s", message)
	return notes.WithSuggestion(note, first.Suggestion)
}

// refusedObject is an object that Karmada would refuse, as an item of its own.
type refusedObject struct {
	object *manifest.Object
	err    *umpirev1.Note
}

func (r refusedObject) Plan(context.Context, *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, r.object.APIVersion, r.object.Key)
	item.Error = r.err
	return []*fleet.Item{item}, nil
}
