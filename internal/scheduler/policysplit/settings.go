package policysplit

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Settings is a valid annotation. It never changes, so bindings may share it.
type Settings struct {
	text        string
	balanced    *umpirev1.Balanced
	domainLabel string
	immovable   bool
	entries     []entry
}

// MaxMoves is balanced.maxMoves, which is 0 unless it is given.
func (s *Settings) MaxMoves() int32 { return s.balanced.GetMaxMoves() }

// entry is one element of targets.
type entry struct {
	clusterNames []string
	selector     labels.Requirements
	fields       fields
}

func (e *entry) appliesTo(c *karmada.Cluster) bool {
	if len(e.clusterNames) > 0 && !slices.Contains(e.clusterNames, c.Name) {
		return false
	}
	for i := range e.selector {
		if !meets(c, &e.selector[i]) {
			return false
		}
	}
	return true
}

// fieldsOf merges the entries that apply to a cluster.
func (s *Settings) fieldsOf(c *karmada.Cluster) fields {
	var merged fields
	for i := range s.entries {
		if s.entries[i].appliesTo(c) {
			merged = merged.with(s.entries[i].fields)
		}
	}
	return merged
}

// domainOf returns the name of the domain of a cluster that has these fields.
func (s *Settings) domainOf(c *karmada.Cluster, f fields) string {
	return cmp.Or(f.domain, labelDomain(c, s.domainLabel), c.Name)
}

// ownFields are the keys that also name a field of a Cluster.
var ownFields = []string{match.Provider, match.Region, match.Zone}

// fieldValues returns the values of the Cluster's own field with this name. They win over a label with that key.
func fieldValues(c *karmada.Cluster, key string) []string {
	if !slices.Contains(ownFields, key) {
		return nil
	}
	return c.Field(key)
}

func hasKey(c *karmada.Cluster, key string) bool {
	_, isLabel := c.Labels[key]
	return isLabel || len(fieldValues(c, key)) > 0
}

// labelDomain returns the domain that a domainLabel gives, or "" if the cluster is a domain of its own.
func labelDomain(c *karmada.Cluster, key string) string {
	values := fieldValues(c, key)
	switch len(values) {
	case 0:
		return c.Labels[key]
	case 1:
		return values[0]
	default:
		return ""
	}
}

// meets tests one part of a selector. A cluster in several zones is in each of them.
func meets(c *karmada.Cluster, r *labels.Requirement) bool {
	values := fieldValues(c, r.Key())
	if len(values) == 0 {
		return r.Matches(labels.Set(c.Labels))
	}
	matches := func(value string) bool { return r.Matches(labels.Set{r.Key(): value}) }
	if r.Operator() == selection.NotIn || r.Operator() == selection.NotEquals {
		return !slices.ContainsFunc(values, func(value string) bool { return !matches(value) })
	}
	return slices.ContainsFunc(values, matches)
}

// fields is what a WorkloadTarget says about a cluster, as a comparable value. The zero value sets nothing.
type fields struct {
	amounts               bounds.Target
	weight                optional[int64]
	capacity, limit, tier optional[int32]
	domain                string
}

// with returns f, with each field that later sets replaced.
func (f fields) with(later fields) fields {
	return fields{
		amounts: bounds.Target{
			Pin: cmp.Or(later.amounts.Pin, f.amounts.Pin),
			Min: cmp.Or(later.amounts.Min, f.amounts.Min),
			Max: cmp.Or(later.amounts.Max, f.amounts.Max),
		},
		weight:   cmp.Or(later.weight, f.weight),
		capacity: cmp.Or(later.capacity, f.capacity),
		limit:    cmp.Or(later.limit, f.limit),
		tier:     cmp.Or(later.tier, f.tier),
		domain:   cmp.Or(later.domain, f.domain),
	}
}

func (f fields) message(name string) *umpirev1.WorkloadTarget {
	return &umpirev1.WorkloadTarget{
		Name: name, Replicas: f.amounts.Pin.Value(), Min: f.amounts.Min.Value(), Max: f.amounts.Max.Value(),
		Weight: f.weight.pointer(), Capacity: f.capacity.pointer(), Limit: f.limit.pointer(), Tier: f.tier.pointer(),
		Domain: f.domain,
	}
}

// optional is a number that may be absent.
type optional[N int32 | int64] struct {
	value N
	isSet bool
}

func some[N int32 | int64](value N) optional[N] { return optional[N]{value, true} }

func (o optional[N]) pointer() *N {
	if !o.isSet {
		return nil
	}
	return new(o.value)
}

func (o optional[N]) or(ifAbsent int64) int64 {
	if !o.isSet {
		return ifAbsent
	}
	return int64(o.value)
}

// atMost lowers a bound. An absent one bounds nothing.
func (o optional[N]) atMost(other optional[N]) optional[N] {
	if !o.isSet || other.isSet && other.value < o.value {
		return other
	}
	return o
}
