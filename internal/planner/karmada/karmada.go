// Package karmada plans as Karmada does at f8fdd02df with default flags: a policy
// claims a resource, clusters are filtered, ranked and selected, the replicas are
// split, and overrides are applied.
package karmada

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	system       = "Karmada"
	clusterGroup = "cluster.karmada.io"
	policyGroup  = "policy.karmada.io"
	workGroup    = "work.karmada.io"
	remedyGroup  = "remedy.karmada.io"
)

// load adds the resources that Karmada propagates, and the clusters under its remedies.
func load(f *fleet.Fleet) {
	policies := loadPolicies(f)
	clusters := loadClusters(f, policies.all)
	bindings := loadBindings(f)
	overrides := override.Load(f)
	loadRemedies(f, clusters)

	var unclaimed []string
	for _, o := range f.Objects.All() {
		if slices.Contains([]string{clusterGroup, policyGroup, workGroup, "config.karmada.io"}, o.Group) {
			continue // Karmada never propagates its own
		}
		if rivals := policies.matching(o); len(rivals) > 0 {
			r := &resource{Object: o, rivals: rivals, clusters: clusters, binding: bindings[o.Key], overrides: overrides.For(o)}
			r.workload, r.unreadable = readWorkload(o)
			if f.Units = append(f.Units, r); r.workload != nil {
				f.Warn(slips(o)...)
			}
		} else if b := bindings[o.Key]; b != nil && len(b.shares) > 0 {
			f.Warn(o.Notef("NO_POLICY", nil, "no policy selects it, so Karmada leaves it where its binding has it (%s).", summary(b.shares)))
		} else if len(policies.all) > 0 && hasReplicas(o) && len(o.Meta.OwnerReferences) == 0 {
			unclaimed = append(unclaimed, o.String())
		}
	}
	if len(unclaimed) > 0 {
		f.Warnf("NO_POLICY", "", "No Karmada policy selects %s, so Karmada places nothing for that.", prose.List(unclaimed))
	}
	policies.reportUnused(f)
	overrides.WarnUnused(f)
	for _, o := range f.Objects.Of(policyGroup, "ClusterTaintPolicy") {
		f.Warn(o.Notef("NOT_MODELLED", nil, "taint policies are not modelled; only the taints that clusters have now count."))
	}
}

// refuse reports an object that Karmada would not accept, as an item of its own.
func refuse(f *fleet.Fleet, o *manifest.Object, why *umpirev1.Note) {
	f.Units = append(f.Units, refused{o, why})
}

type refused struct {
	object *manifest.Object
	why    *umpirev1.Note
}

func (r refused) Plan(context.Context, *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(system, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, r.object.APIVersion, r.object.Key)
	item.Error = r.why
	return []*fleet.Item{item}, nil
}
