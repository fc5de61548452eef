package karmada

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// Manifests do not show a hub's feature gates. The plan takes the defaults, and warns where another choice matters.

// warnAboutPreemption warns if a policy could take the resource from the one that holds it.
func (c *cycle) warnAboutPreemption(holder *policy) {
	for _, p := range c.policies {
		if p.options.Preemption == "Always" && p.canPreempt(holder) {
			c.log.Warn(p.Notef(fleet.NotModelled, fieldpath.New("spec", "preemption"),
				"with the feature gate PropagationPolicyPreemption, which is off by default, it takes the resource from %s.",
				holder.Key))
			return
		}
	}
}

func (p *policy) canPreempt(holder *policy) bool {
	if p.Kind != holder.Kind {
		return p.Kind == policyKind.Kind
	}
	return p.spec.Priority > holder.spec.Priority
}

// labelledGroup is the resources of one namespace that have the same value for a label.
type labelledGroup struct{ namespace, label, value string }

// warnAboutWorkloadAffinity warns if the resource shares a group of its policy with another one.
func (c *cycle) warnAboutWorkloadAffinity() {
	affinity := &c.policy.options.Placement.WorkloadAffinity
	for _, group := range []workloadGroup{affinity.Affinity, affinity.AntiAffinity} {
		value, inGroup := c.Meta.Labels[group.Label]
		if inGroup && c.hub.groupSizes()[labelledGroup{c.Namespace, group.Label, value}] > 1 {
			c.log.Warn(c.policy.Notef(fleet.NotModelled, core.PlacementPath.Field("workloadAffinity"),
				"with the feature gate WorkloadAffinity, which is off by default, the other resources with %s=%s "+
					"limit its clusters.", group.Label, prose.Clip(value)))
			return
		}
	}
}

// countGroups counts the resources that a policy or a binding puts in each group of workload affinity.
func countGroups(resources []*resource) map[labelledGroup]int {
	sizes := map[labelledGroup]int{}
	for _, r := range resources {
		var labels []string
		for _, p := range r.policies {
			affinity := &p.options.Placement.WorkloadAffinity
			labels = append(labels, affinity.Affinity.Label, affinity.AntiAffinity.Label)
		}
		for label, value := range r.Meta.Labels {
			if slices.Contains(labels, label) || len(r.policies) == 0 && r.isPlaced() {
				sizes[labelledGroup{r.Namespace, label, value}]++
			}
		}
	}
	return sizes
}

// warnAboutFailover warns if Karmada may evict the resource from one of its clusters.
func (c *cycle) warnAboutFailover() {
	if c.next.options.Failover.Application != nil {
		switch {
		case !c.next.propagatesDeps:
			c.log.Warnf(fleet.NotModelled, c.String(), "Its failover.application does nothing without propagateDeps.")
		case c.binding == nil || !c.binding.healthy:
			c.log.Warnf(fleet.NotModelled, c.String(), "It has failover.application, and no binding shows that it is "+
				"healthy. Karmada moves it off a cluster where it stays unhealthy.")
		}
	}
	if c.next.placement == nil || !c.clusters.haveNoExecuteTaint {
		return
	}
	var evicting []string
	for _, t := range c.item.GetTargets() {
		if cluster := c.clusters.Find(t.GetName()); cluster != nil && c.next.placement.IsEvictedBy(cluster.Taints) {
			evicting = append(evicting, t.GetName())
		}
	}
	if len(evicting) > 0 {
		c.log.Warnf(fleet.NotModelled, c.String(), "With the feature gate Failover, which is off by default, "+
			"a NoExecute taint may evict it from %s.", prose.List(evicting))
	}
}

type taintPolicySpec struct {
	Target   *match.Affinity  `json:"targetClusters"`
	AddOn    []taintCondition `json:"addOnConditions"`
	RemoveOn []taintCondition `json:"removeOnConditions"`
	Taints   []corev1.Taint   `json:"taints"`
}

type taintCondition struct {
	Type     string   `json:"conditionType"`
	Operator string   `json:"operator"`
	Values   []string `json:"statusValues"`
}

// warnAboutTaintPolicies warns of each ClusterTaintPolicy that would change the taints of a cluster as it is now.
func warnAboutTaintPolicies(f *fleet.Fleet, cs *clusters) {
	for _, o := range manifest.OfKinds(f.Objects, taintPolicyKind) {
		var spec taintPolicySpec
		if err := o.Decode(&spec, "spec"); err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		f.Warn(o.UnknownFields(spec)...)
		var bad refusal.Fields
		target := spec.Target.Compile(fieldpath.New("spec", "targetClusters"), &bad)
		if refused := refusalNote(o, bad.List()); refused != nil {
			f.Warn(refused)
			continue
		}
		var changed []string
		for _, c := range cs.all {
			if target.Mismatch(&c.Cluster.Cluster) == nil && spec.changesTaintsOf(c) {
				changed = append(changed, c.Name)
			}
		}
		if len(changed) > 0 {
			f.Warn(o.Notef(fleet.NotModelled, nil, "with the feature gate Failover, which is off by default, it changes "+
				"the taints of %s. The plan uses the taints that the clusters have now.", prose.List(changed)))
		}
	}
}

func (s *taintPolicySpec) changesTaintsOf(c *cluster) bool {
	adds, removes := c.meets(s.AddOn), c.meets(s.RemoveOn)
	return slices.ContainsFunc(s.Taints, func(taint corev1.Taint) bool {
		has := slices.ContainsFunc(c.Taints, func(own corev1.Taint) bool { return own.MatchTaint(&taint) })
		return has && removes || !has && adds && !removes
	})
}

// meets is false for an empty list, and for a condition that the cluster does not report.
func (c *cluster) meets(matches []taintCondition) bool {
	for _, m := range matches {
		holds := func(own manifest.Condition) bool {
			return own.Type == m.Type && slices.Contains(m.Values, own.Status) == (m.Operator == "In")
		}
		if !slices.ContainsFunc(c.Conditions, holds) {
			return false
		}
	}
	return len(matches) > 0
}
