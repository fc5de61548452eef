package karmada

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/notes"
)

// Filter is a check that a cluster must pass to be a candidate.
type Filter string

// The filters, in the order that they run.
const (
	RemovalFilter  Filter = "removal"
	DeletionFilter Filter = "deletion"
	AffinityFilter Filter = "affinity"
	TaintFilter    Filter = "taint"
	APIFilter      Filter = "API"
	TopologyFilter Filter = "topology"
	EvictionFilter Filter = "eviction"
)

var rejectionCodes = map[Filter]notes.Code{
	RemovalFilter: rejectedPresence, DeletionFilter: rejectedPresence, AffinityFilter: rejectedAffinity,
	TaintFilter: rejectedTaint, APIFilter: rejectedAPI, TopologyFilter: rejectedTopology, EvictionFilter: rejectedEviction,
}

// Rejection is why a cluster is not a candidate. One field is set besides Filter. It may be shared: do not change it.
type Rejection struct {
	Filter Filter
	// Mismatch is the part of the affinity that the cluster fails.
	Mismatch *match.Mismatch
	// Taint is the first taint that is not tolerated.
	Taint *corev1.Taint
	// MissingField is the field that a spread constraint names and the cluster lacks.
	MissingField string
	// Text is the reason of a filter that has no data.
	Text string
}

func (r *Rejection) String() string {
	switch {
	case r.Mismatch != nil:
		return r.Mismatch.String()
	case r.Taint != nil:
		return "its taint " + r.Taint.ToString() + " is not tolerated"
	case r.MissingField != "":
		return "it has no " + r.MissingField + " to spread by"
	}
	return r.Text
}

var (
	removed      = &Rejection{Filter: RemovalFilter, Text: "it is removed"}
	beingDeleted = &Rejection{Filter: DeletionFilter, Text: "it is being deleted"}
	apiNotServed = &Rejection{Filter: APIFilter, Text: "its status.apiEnablements does not list the resource's API"}
	evicted      = &Rejection{Filter: EvictionFilter, Text: "the resource is being evicted from it"}
)

// ExtraFilter is a caller's own part of the affinity. It returns why a cluster fails, or "" if it passes.
// Its answer must depend only on the cluster, and several goroutines may call it.
type ExtraFilter func(*Cluster) string

// policyResult is the results for one cluster that do not depend on a binding. A filter that it passes is nil.
type policyResult struct {
	affinity, taint, topology *Rejection
	// tier is the first overflow affinity that matches a cluster which the affinity rejects, from 1.
	tier   int32
	weight int64
}

func (s *Scheduler) filterByPolicy(affinity *match.ClusterSelector, overflow []*match.ClusterSelector) []policyResult {
	results := make([]policyResult, len(s.snapshot.sorted))
	last := &Rejection{} // most clusters fail in the same way, and can share a rejection
	for i, c := range s.snapshot.sorted {
		r := &results[i]
		if why := s.filter(c); why != "" {
			r.affinity = &Rejection{Filter: AffinityFilter, Text: why}
			continue
		}
		matches := func(selector *match.ClusterSelector) bool { return selector.Mismatch(&c.Cluster) == nil }
		if mismatch := affinity.Mismatch(&c.Cluster); mismatch != nil {
			if last.Mismatch != mismatch {
				last = &Rejection{Filter: AffinityFilter, Mismatch: mismatch}
			}
			r.affinity = last
			r.tier = int32(1 + slices.IndexFunc(overflow, matches))
		}
		r.taint = s.placement.filterTaints(c)
		r.topology = s.placement.filterTopology(c)
		for j, rule := range s.placement.weights().Static {
			if matches(s.weightRules[j]) {
				r.weight = max(r.weight, rule.Weight)
			}
		}
	}
	return results
}

func (p *Placement) filterTaints(c *Cluster) *Rejection {
	for i, taint := range c.Taints {
		blocks := taint.Effect == corev1.TaintEffectNoSchedule || taint.Effect == corev1.TaintEffectNoExecute
		if blocks && !slices.ContainsFunc(p.Tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) }) {
			return &Rejection{Filter: TaintFilter, Taint: &c.Taints[i]}
		}
	}
	return nil
}

// IsEvictedBy reports whether a NoExecute taint would evict a resource, now or after a toleration's seconds.
// Karmada evicts only under its feature gate Failover.
func (p *Placement) IsEvictedBy(taints []corev1.Taint) bool {
	return slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
		first := slices.IndexFunc(p.Tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) })
		return taint.Effect == corev1.TaintEffectNoExecute && (first < 0 || p.Tolerations[first].TolerationSeconds != nil)
	})
}

// tolerates is Kubernetes' rule. Kubernetes has a method for it, but its signature differs
// between the versions that umpire builds with.
func tolerates(t corev1.Toleration, taint corev1.Taint) bool {
	if t.Effect != "" && t.Effect != taint.Effect || t.Key != "" && t.Key != taint.Key {
		return false
	}
	if t.Operator == "" || t.Operator == corev1.TolerationOpEqual {
		return t.Value == taint.Value
	}
	return t.Operator == corev1.TolerationOpExists
}

func (p *Placement) filterTopology(c *Cluster) *Rejection {
	for _, s := range p.Spread {
		if s.Field != "" && s.Field != SpreadByCluster && len(c.Field(s.Field)) == 0 {
			return &Rejection{Filter: TopologyFilter, MissingField: s.Field}
		}
	}
	return nil
}

// Closed returns why each of the binding's clusters would fail a filter if the binding were not already on it.
// It leaves out the other clusters.
func (s *Scheduler) Closed(b *Binding) map[string]*Rejection {
	closed := map[string]*Rejection{}
	for _, target := range b.Clusters {
		c := s.snapshot.Find(target.Name)
		if c == nil {
			continue
		}
		rejection := b.rejectUnbound(c, s.placement.filterTaints(c))
		if rejection != nil {
			closed[c.Name] = rejection
		}
	}
	return closed
}

// rejectUnbound runs the two filters that a bound cluster skips. The taint is the result of the first.
func (b *Binding) rejectUnbound(c *Cluster, taint *Rejection) *Rejection {
	if taint == nil && !c.ServesEveryAPI && !c.APIs[b.API] {
		return apiNotServed
	}
	return taint
}

// reject returns the first filter that a cluster fails, or nil. A cluster that is bound skips two of them.
func (b *Binding) reject(c *Cluster, policy *policyResult, bound bool) *Rejection {
	switch {
	case slices.Contains(b.Removed, c.Name):
		return removed
	case c.Deleting:
		return beingDeleted
	case policy.affinity != nil && (policy.tier == 0 || !b.IsWorkload()): // only replicas can overflow
		return policy.affinity
	case !bound && b.rejectUnbound(c, policy.taint) != nil:
		return b.rejectUnbound(c, policy.taint)
	case policy.topology != nil:
		return policy.topology
	case slices.Contains(b.EvictedFrom, c.Name):
		return evicted
	}
	return nil
}
