package karmada

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// placement is a policy's spec.placement.
type placement struct {
	Affinity         *match.Affinity       `json:"clusterAffinity,omitempty"`
	Terms            []term                `json:"clusterAffinities,omitempty"`
	Tolerations      []corev1.Toleration   `json:"clusterTolerations,omitempty"`
	Spread           []constraint          `json:"spreadConstraints,omitempty"`
	Scheduling       *scheduling           `json:"replicaScheduling,omitempty"`
	WorkloadAffinity manifest.IgnoredField `json:"workloadAffinity,omitempty"`
}

type term struct {
	namedAffinity
	Overflow []namedAffinity `json:"overflowAffinities,omitempty"`
}

type namedAffinity struct {
	Name string `json:"affinityName"`
	match.Affinity
}

type constraint struct {
	Field string `json:"spreadByField,omitempty"`
	Label string `json:"spreadByLabel,omitempty"`
	Max   int    `json:"maxGroups,omitempty"`
	Min   int    `json:"minGroups,omitempty"`
}

type scheduling struct {
	Type       string `json:"replicaSchedulingType,omitempty"`
	Preference string `json:"replicaDivisionPreference,omitempty"`
	Weights    *struct {
		Static []struct {
			Target match.Affinity `json:"targetCluster"`
			Weight int64          `json:"weight"`
		} `json:"staticWeightList,omitempty"`
		Dynamic string `json:"dynamicWeight,omitempty"`
	} `json:"weightPreference,omitempty"`
}

type strategy int

const (
	duplicate strategy = iota
	staticWeight
	dynamicWeight
	aggregated
)

func (p *placement) strategy() strategy {
	switch s := p.Scheduling; {
	case s == nil || s.Type != "Divided":
		return duplicate
	case s.Preference == "Aggregated":
		return aggregated
	case s.Weights != nil && s.Weights.Dynamic != "":
		return dynamicWeight
	default:
		return staticWeight
	}
}

// ignoresSpread reports whether Karmada passes over the spread constraints.
func (p *placement) ignoresSpread() bool {
	return p.strategy() == staticWeight && (p.Scheduling.Weights == nil || len(p.Scheduling.Weights.Static) > 0)
}

func (p *placement) constraint(field string) *constraint {
	if i := slices.IndexFunc(p.Spread, func(c constraint) bool { return c.Field == field }); i >= 0 {
		return &p.Spread[i]
	}
	return nil
}

func (p *placement) termNamed(name string) int {
	return slices.IndexFunc(p.Terms, func(t term) bool { return t.Name == name })
}

// fingerprint is what Karmada compares to tell whether a placement has changed.
// Of the terms only the observed one counts, if there is one.
func (p *placement) fingerprint(observed string) string {
	compared := *p
	if i := p.termNamed(observed); i >= 0 {
		compared.Terms = p.Terms[i : i+1]
	}
	text, _ := json.Marshal(compared) // it was decoded from JSON
	return string(text)
}

func (p *placement) setDefaults() {
	if s := p.Scheduling; s != nil {
		if s.Type = cmp.Or(s.Type, "Divided"); s.Type == "Divided" {
			s.Preference = cmp.Or(s.Preference, "Weighted")
		}
	}
	for i := range p.Spread {
		c := &p.Spread[i]
		if c.Min = cmp.Or(c.Min, 1); c.Label == "" {
			c.Field = cmp.Or(c.Field, "cluster")
		}
	}
}

// compile prepares the affinities, adds what Karmada would refuse, and returns the clusters that are named.
func (p *placement) compile(bad *refusal.Fields) (names []string) {
	const at = "spec.placement."
	affinity := func(a *match.Affinity, path string) {
		if a.Compile(path, bad); a != nil {
			names = append(names, a.ClusterNames...)
		}
	}
	affinity(p.Affinity, at+"clusterAffinity")
	if p.Affinity != nil && len(p.Terms) > 0 {
		bad.Addf(fieldpath.Parse(at+"clusterAffinities"), "cannot be given together with clusterAffinity")
	}
	refusal.UniqueNames(bad, fieldpath.Parse(at+"clusterAffinities"), "affinityName", p.Terms, func(t term) string { return t.Name })
	for i := range p.Terms {
		t, path := &p.Terms[i], legacy.At(at+"clusterAffinities", i, "")
		affinity(&t.Affinity, path)
		for j := range t.Overflow {
			affinity(&t.Overflow[j].Affinity, legacy.At(path+".overflowAffinities", j, ""))
		}
		if s := p.strategy(); len(t.Overflow) > 0 && s != aggregated && s != dynamicWeight {
			bad.Addf(fieldpath.Parse(path+".overflowAffinities"), "needs Aggregated or dynamicWeight")
		}
	}
	if s := p.Scheduling; s != nil {
		oneOf(bad, at+"replicaScheduling.replicaSchedulingType", s.Type, "Duplicated", "Divided")
		oneOf(bad, at+"replicaScheduling.replicaDivisionPreference", s.Preference, "Aggregated", "Weighted")
		if w := s.Weights; w != nil {
			oneOf(bad, at+"replicaScheduling.weightPreference.dynamicWeight", w.Dynamic, "AvailableReplicas")
			for i := range w.Static {
				path := legacy.At(at+"replicaScheduling.weightPreference.staticWeightList", i, "")
				if affinity(&w.Static[i].Target, path+".targetCluster"); w.Static[i].Weight < 0 {
					bad.Addf(fieldpath.Parse(path+".weight"), "must not be negative")
				}
			}
		}
	}
	p.checkSpread(bad)
	return names
}

func (p *placement) checkSpread(bad *refusal.Fields) {
	const list = "spec.placement.spreadConstraints"
	seen := map[string]bool{}
	for i, c := range p.Spread {
		oneOf(bad, legacy.At(list, i, "spreadByField"), c.Field, "cluster", "region", "zone", "provider")
		switch {
		case c.Field != "" && c.Label != "":
			bad.Addf(fieldpath.Parse(legacy.At(list, i, "spreadByLabel")), "cannot be given together with spreadByField")
		case c.Min < 0 || c.Max < 0:
			bad.Addf(fieldpath.Parse(legacy.At(list, i, "")), "minGroups and maxGroups must not be negative")
		case c.Max > 0 && c.Max < c.Min:
			bad.Addf(fieldpath.Parse(legacy.At(list, i, "maxGroups")), "is %d, below the minGroups of %d", c.Max, c.Min)
		case seen[c.Field]:
			bad.Addf(fieldpath.Parse(legacy.At(list, i, "spreadByField")), "there is already a constraint on %s", c.Field)
		}
		if c.Field != "" {
			seen[c.Field] = true
		}
	}
	if len(seen) > 0 && !seen["cluster"] {
		bad.Addf(fieldpath.Parse(list), "needs a constraint on cluster beside those on other fields")
	}
}

// oneOf checks an enumeration that may be left out.
func oneOf(bad *refusal.Fields, path, value string, allowed ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		bad.Addf(fieldpath.Parse(path), "%s is not a valid value; %s", prose.Quote(value), legacy.Suggest(value, allowed))
	}
}
