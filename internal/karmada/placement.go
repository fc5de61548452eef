package karmada

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/sets"
)

// Placement is Karmada's Placement: the spec.placement of a policy or a binding.
type Placement struct {
	Affinity    *match.Affinity     `json:"clusterAffinity,omitempty"`
	Terms       []AffinityTerm      `json:"clusterAffinities,omitempty"`
	Tolerations []corev1.Toleration `json:"clusterTolerations,omitempty"`
	Spread      []SpreadConstraint  `json:"spreadConstraints,omitempty"`
	Scheduling  *ReplicaScheduling  `json:"replicaScheduling,omitempty"`
	// WorkloadAffinity is not modelled, but a change to it is a change to the placement.
	WorkloadAffinity json.RawMessage `json:"workloadAffinity,omitempty"`
}

// AffinityTerm is one entry of clusterAffinities.
type AffinityTerm struct {
	NamedAffinity
	Overflow []NamedAffinity `json:"overflowAffinities,omitempty"`
}

// NamedAffinity is an affinity with a name.
type NamedAffinity struct {
	Name string `json:"affinityName"`
	match.Affinity
}

// SpreadByCluster is the value of spreadByField that counts clusters. The others are the fields of package match.
const SpreadByCluster = "cluster"

// SpreadConstraint is Karmada's SpreadConstraint.
type SpreadConstraint struct {
	Field     string `json:"spreadByField,omitempty"`
	Label     string `json:"spreadByLabel,omitempty"`
	MaxGroups int    `json:"maxGroups,omitempty"`
	MinGroups int    `json:"minGroups,omitempty"`
}

// ReplicaScheduling is Karmada's ReplicaSchedulingStrategy.
type ReplicaScheduling struct {
	Type       string            `json:"replicaSchedulingType,omitempty"`
	Preference string            `json:"replicaDivisionPreference,omitempty"`
	Weights    *WeightPreference `json:"weightPreference,omitempty"`
}

// WeightPreference is Karmada's ClusterPreferences.
type WeightPreference struct {
	Static  []StaticWeightRule `json:"staticWeightList,omitempty"`
	Dynamic string             `json:"dynamicWeight,omitempty"`
}

// StaticWeightRule is Karmada's StaticClusterWeight.
type StaticWeightRule struct {
	Target match.Affinity `json:"targetCluster"`
	Weight int64          `json:"weight"`
}

// WithDefaults returns a copy with the defaults that Karmada's API server and webhook set.
func (p *Placement) WithDefaults() *Placement {
	if p == nil {
		return &Placement{}
	}
	clone := *p
	if p.Scheduling != nil {
		s := *p.Scheduling
		s.Type = cmp.Or(s.Type, "Divided")
		if s.Type == "Divided" {
			s.Preference = cmp.Or(s.Preference, "Weighted")
		}
		clone.Scheduling = &s
	}
	clone.Spread = nil
	for _, c := range p.Spread {
		c.MinGroups = cmp.Or(c.MinGroups, 1)
		if c.Label == "" {
			c.Field = cmp.Or(c.Field, SpreadByCluster)
		}
		clone.Spread = append(clone.Spread, c)
	}
	return &clone
}

// Strategy is how Karmada splits replicas.
type Strategy int

// Karmada's strategies.
const (
	Duplicated Strategy = iota
	StaticWeight
	DynamicWeight
	Aggregated
)

// Strategy needs a placement that has its defaults.
func (p *Placement) Strategy() Strategy {
	switch {
	case p.Scheduling == nil || p.Scheduling.Type != "Divided":
		return Duplicated
	case p.Scheduling.Preference == "Aggregated":
		return Aggregated
	case p.weights().Dynamic != "":
		return DynamicWeight
	}
	return StaticWeight
}

func (p *Placement) weights() WeightPreference {
	if p.Scheduling == nil || p.Scheduling.Weights == nil {
		return WeightPreference{}
	}
	return *p.Scheduling.Weights
}

// IgnoresSpread reports whether Karmada selects every candidate, whatever the spread constraints say.
func (p *Placement) IgnoresSpread() bool {
	return p.Strategy() == StaticWeight && (p.Scheduling.Weights == nil || len(p.weights().Static) > 0)
}

// ClusterNames returns the sorted names in the clusterNames of all its affinities and weights.
func (p *Placement) ClusterNames() []string {
	var names []string
	for _, affinity := range p.Affinities() {
		names = append(names, affinity.ClusterNames...)
	}
	return sets.Of(names)
}

// Affinities lists every affinity of the placement, with those of its weights.
func (p *Placement) Affinities() []*match.Affinity {
	var all []*match.Affinity
	if p.Affinity != nil {
		all = append(all, p.Affinity)
	}
	for _, term := range p.Terms {
		all = append(all, &term.Affinity)
		for _, overflow := range term.Overflow {
			all = append(all, &overflow.Affinity)
		}
	}
	for _, rule := range p.weights().Static {
		all = append(all, &rule.Target)
	}
	return all
}

func (p *Placement) termIndex(name string) int {
	return slices.IndexFunc(p.Terms, func(t AffinityTerm) bool { return t.Name == name })
}
