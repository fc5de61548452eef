package karmada

import (
	"sync"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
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
}

// Term is a term of clusterAffinities. A placement without that list has one term with no name.
type Term struct {
	Name string
	// results has an element for each cluster of the snapshot. It is calculated once, when it is first needed.
	results func() []policyResult
}

// NewScheduler compiles a placement, which the caller must not change afterwards.
// It and the filter may be nil.
// If Karmada would refuse the placement, the error is a *refusal.Error that lists the bad fields.
func NewScheduler(snapshot *Snapshot, placement *Placement, filter ExtraFilter) (*Scheduler, error) {
	if filter == nil {
		filter = func(*Cluster) string { return "" }
	}
	s := &Scheduler{snapshot: snapshot, placement: placement.WithDefaults(), filter: filter}
	var bad refusal.Fields
	s.compileTerms(&bad)
	s.compileScheduling(&bad)
	checkSpread(s.placement.Spread, &bad)
	if err := bad.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Placement returns the placement with its defaults. A binding records that as its applied placement.
func (s *Scheduler) Placement() *Placement { return s.placement }

func (s *Scheduler) compileTerms(bad *refusal.Fields) {
	p := s.placement
	affinity := p.Affinity.Compile(PlacementPath.Field("clusterAffinity"), bad)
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
		affinity := term.Compile(list.Index(i), bad)
		overflowList := list.Index(i).Field("overflowAffinities")
		var overflow []*match.ClusterSelector
		for j, o := range term.Overflow {
			overflow = append(overflow, o.Compile(overflowList.Index(j), bad))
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
	for i, rule := range weights.Static {
		entry := at.Field("weightPreference", "staticWeightList").Index(i)
		s.weightRules = append(s.weightRules, rule.Target.Compile(entry.Field("targetCluster"), bad))
		if rule.Weight < 0 {
			bad.Addf(entry.Field("weight"), "must not be negative")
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
