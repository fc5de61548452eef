package karmada

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// PlacementPath is where a policy or a binding has its placement.
var PlacementPath = fieldpath.New("spec", "placement")

// Scheduler is one placement, compiled against one snapshot. It can schedule any number of bindings.
type Scheduler struct {
	snapshot  *Snapshot
	placement *Placement
	filter    ExtraFilter
	terms     []*Term
	// weightRules has a selector for each entry of staticWeightList.
	weightRules []*match.ClusterSelector
	unusable    refusal.Fields
}

// Term is a term of clusterAffinities. A placement without that list has one term with no name.
type Term struct {
	Name string
	// results has an element for each cluster of the snapshot. It is calculated once, when it is first needed.
	results func() []policyResult
}

// NewScheduler compiles a placement, which the caller must not change afterwards.
// It and the filter may be nil.
// It checks only the rules of Karmada's that scheduling depends on. The error is a *refusal.Error with the bad fields.
func NewScheduler(snapshot *Snapshot, placement *Placement, filter ExtraFilter) (*Scheduler, error) {
	if filter == nil {
		filter = func(*Cluster) string { return "" }
	}
	s := &Scheduler{snapshot: snapshot, placement: placement.WithDefaults(), filter: filter}
	var bad refusal.Fields
	s.compileTerms(&bad)
	s.compileScheduling(&bad)
	s.findUnusableTolerations()
	checkSpread(s.placement.Spread, &bad)
	if err := bad.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Placement returns the placement with its defaults. A binding records that as its applied placement.
func (s *Scheduler) Placement() *Placement { return s.placement }

// Clusters returns all the clusters of its snapshot, by name. The caller must not change them.
func (s *Scheduler) Clusters() []*Cluster { return s.snapshot.sorted }

// Unusable returns the fields that Karmada accepts, but that cannot have the effect that they are written for.
func (s *Scheduler) Unusable() []refusal.Field { return s.unusable.List() }

func (s *Scheduler) compileTerms(bad *refusal.Fields) {
	p := s.placement
	affinity := p.Affinity.Compile(PlacementPath.Field("clusterAffinity"), &s.unusable)
	if len(p.Terms) == 0 {
		s.addTerm("", affinity, nil)
		return
	}
	list := PlacementPath.Field("clusterAffinities")
	if p.Affinity != nil {
		bad.Addf(list, "cannot be given together with clusterAffinity")
	}
	refusal.UniqueNames(bad, list, "affinityName", p.Terms, func(t AffinityTerm) string { return t.Name })
	for i, term := range p.Terms {
		affinity := term.Compile(list.Index(i), &s.unusable)
		overflowList := list.Index(i).Field("overflowAffinities")
		var overflow []*match.ClusterSelector
		for j, o := range term.Overflow {
			overflow = append(overflow, o.Compile(overflowList.Index(j), &s.unusable))
		}
		if len(overflow) > 0 && p.Strategy() != Aggregated && p.Strategy() != DynamicWeight {
			bad.Addf(overflowList, "needs Aggregated or dynamicWeight")
		}
		s.addTerm(term.Name, affinity, overflow)
	}
}

func (s *Scheduler) addTerm(name string, affinity *match.ClusterSelector, overflow []*match.ClusterSelector) {
	results := sync.OnceValue(func() []policyResult { return s.filterByPolicy(affinity, overflow) })
	s.terms = append(s.terms, &Term{name, results})
}

func (s *Scheduler) compileScheduling(bad *refusal.Fields) {
	scheduling := s.placement.Scheduling
	if scheduling == nil {
		return
	}
	at := PlacementPath.Field("replicaScheduling")
	weights := s.placement.weights()
	checkOptional(bad, at.Field("replicaSchedulingType"), scheduling.Type, "Duplicated", "Divided")
	checkOptional(bad, at.Field("replicaDivisionPreference"), scheduling.Preference, "Aggregated", "Weighted")
	checkOptional(bad, at.Field("weightPreference", "dynamicWeight"), weights.Dynamic, "AvailableReplicas")
	unusable := &s.unusable
	if s.placement.Strategy() != StaticWeight {
		unusable = &refusal.Fields{} // the weights do not count, so their faults do not either
	}
	for i, rule := range weights.Static {
		target := at.Field("weightPreference", "staticWeightList").Index(i).Field("targetCluster")
		s.weightRules = append(s.weightRules, rule.Target.Compile(target, unusable))
	}
}

// findUnusableTolerations reports an unknown operator or effect, if some cluster has a taint that it may be meant for.
func (s *Scheduler) findUnusableTolerations() {
	for i, t := range s.placement.Tolerations {
		var field, value string
		switch {
		case !slices.Contains([]corev1.TolerationOperator{"", "Equal", "Exists"}, t.Operator):
			field, value = "operator", string(t.Operator)
		case !slices.Contains([]corev1.TaintEffect{"", "NoSchedule", "PreferNoSchedule", "NoExecute"}, t.Effect):
			field, value = "effect", string(t.Effect)
		default:
			continue
		}
		isMeant := func(taint corev1.Taint) bool { return t.Key == "" || t.Key == taint.Key }
		if slices.ContainsFunc(s.snapshot.sorted, func(c *Cluster) bool { return slices.ContainsFunc(c.Taints, isMeant) }) {
			s.unusable.Addf(PlacementPath.Field("clusterTolerations").Index(i).Field(field),
				"Karmada accepts the unknown value %s, and then it tolerates no taint", prose.Quote(value))
		}
	}
}

func checkSpread(constraints []SpreadConstraint, bad *refusal.Fields) {
	list := PlacementPath.Field("spreadConstraints")
	seen := map[string]bool{}
	for i, c := range constraints {
		at := list.Index(i)
		checkOptional(bad, at.Field("spreadByField"), c.Field, SpreadByCluster, match.Region, match.Zone, match.Provider)
		switch {
		case c.Field != "" && c.Label != "":
			bad.Addf(at.Field("spreadByLabel"), "cannot be given together with spreadByField")
		case c.MinGroups < 0 || c.MaxGroups < 0:
			bad.Addf(at, "minGroups and maxGroups must not be negative")
		case c.MaxGroups > 0 && c.MaxGroups < c.MinGroups:
			bad.Addf(at.Field("maxGroups"), "is %d, below the minGroups of %d", c.MaxGroups, c.MinGroups)
		case seen[c.Field]:
			bad.Addf(at.Field("spreadByField"), "there is already a constraint on %s", c.Field)
		}
		if c.Field != "" {
			seen[c.Field] = true
		}
	}
	if len(seen) > 0 && !seen[SpreadByCluster] {
		bad.Addf(list, "needs a constraint on cluster as well as those on other fields")
	}
}

// checkOptional checks an enumeration that may be left out.
func checkOptional(bad *refusal.Fields, path fieldpath.Path, value string, allowed ...string) {
	if value != "" {
		bad.CheckOneOf(path, value, allowed...)
	}
}
