package karmada

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/notes"
)

// Test is one of the tests that a cluster must pass to be a candidate.
type Test string

// The tests, in the order that they are made.
const (
	PresenceTest Test = "presence"
	AffinityTest Test = "affinity"
	TaintTest    Test = "taint"
	APITest      Test = "API"
	TopologyTest Test = "topology"
	EvictionTest Test = "eviction"
)

var rejectionCodes = map[Test]notes.Code{
	PresenceTest: rejectedPresence, AffinityTest: rejectedAffinity, TaintTest: rejectedTaint,
	APITest: rejectedAPI, TopologyTest: rejectedTopology, EvictionTest: rejectedEviction,
}

// Rejection is why a cluster is not a candidate. Besides Test, one field is set. It may be shared, so do not change it.
type Rejection struct {
	Test Test
	// Mismatch is the part of the affinity that the cluster fails.
	Mismatch *match.Mismatch
	// Taint is the first taint that is not tolerated.
	Taint *corev1.Taint
	// MissingField is the field that a spread constraint names and the cluster lacks.
	MissingField string
	// Text is the reason of a test that has no data.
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
	removed      = &Rejection{Test: PresenceTest, Text: "it is removed"}
	beingDeleted = &Rejection{Test: PresenceTest, Text: "it is being deleted"}
	apiNotServed = &Rejection{Test: APITest, Text: "its status.apiEnablements does not list the resource's API"}
	evicted      = &Rejection{Test: EvictionTest, Text: "the resource is being evicted from it"}
)

// Filter is a caller's own test, which comes before the affinity. It returns nil for a cluster that passes.
// Its answer must depend only on the cluster, and several goroutines may call it.
type Filter func(*Cluster) *Rejection

// policyResult is the results for one cluster that do not depend on a binding. A test that it passes is nil.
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
		if s.filter != nil {
			r.affinity = s.filter(c)
		}
		if r.affinity != nil {
			continue
		}
		matches := func(selector *match.ClusterSelector) bool { return selector.Mismatch(&c.Cluster) == nil }
		if mismatch := affinity.Mismatch(&c.Cluster); mismatch != nil {
			if last.Mismatch != mismatch {
				last = &Rejection{Test: AffinityTest, Mismatch: mismatch}
			}
			r.affinity = last
			r.tier = int32(1 + slices.IndexFunc(overflow, matches))
		}
		r.taint = s.placement.testTaints(c)
		r.topology = s.placement.testTopology(c)
		for j, rule := range s.placement.weights().Static {
			if matches(s.weightRules[j]) {
				r.weight = max(r.weight, rule.Weight)
			}
		}
	}
	return results
}

func (p *Placement) testTaints(c *Cluster) *Rejection {
	for i, taint := range c.Taints {
		blocks := taint.Effect == corev1.TaintEffectNoSchedule || taint.Effect == corev1.TaintEffectNoExecute
		if blocks && !slices.ContainsFunc(p.Tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) }) {
			return &Rejection{Test: TaintTest, Taint: &c.Taints[i]}
		}
	}
	return nil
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

func (p *Placement) testTopology(c *Cluster) *Rejection {
	for _, s := range p.Spread {
		if s.Field != "" && s.Field != SpreadByCluster && len(c.Field(s.Field)) == 0 {
			return &Rejection{Test: TopologyTest, MissingField: s.Field}
		}
	}
	return nil
}

// reject returns the first test that a cluster fails, or nil. A cluster that is bound skips two of the tests.
func (b *Binding) reject(c *Cluster, policy *policyResult, bound bool) *Rejection {
	switch {
	case slices.Contains(b.Removed, c.Name):
		return removed
	case c.Deleting:
		return beingDeleted
	case policy.affinity != nil && (policy.tier == 0 || !b.IsWorkload()): // only replicas can overflow
		return policy.affinity
	case !bound && policy.taint != nil:
		return policy.taint
	case !bound && !c.ServesEveryAPI && !c.APIs[b.API]:
		return apiNotServed
	case policy.topology != nil:
		return policy.topology
	case slices.Contains(b.EvictedFrom, c.Name):
		return evicted
	}
	return nil
}
