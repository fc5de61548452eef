// Package match has the selectors that Karmada's policies share: which resources a policy is for, and which clusters.
// A compiled selector never changes, so goroutines may share it.
package match

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// The fields of a cluster that a field selector can test.
const (
	Provider = "provider"
	Region   = "region"
	Zone     = "zone"
)

// Cluster is what an affinity can test of a cluster.
type Cluster struct {
	Name, Provider, Region string
	Zones                  []string
	Labels                 map[string]string
}

// Field returns the values of the cluster's provider, region or zone. It is empty if the field is not set.
func (c *Cluster) Field(name string) []string {
	switch {
	case name == Provider && c.Provider != "":
		return []string{c.Provider}
	case name == Region && c.Region != "":
		return []string{c.Region}
	case name == Zone:
		return c.Zones
	}
	return nil
}

// Affinity is Karmada's ClusterAffinity.
type Affinity struct {
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
	FieldSelector *FieldSelector        `json:"fieldSelector,omitempty"`
	ClusterNames  []string              `json:"clusterNames,omitempty"`
	Exclude       []string              `json:"exclude,omitempty"`
}

// FieldSelector tests a cluster's provider, region and zones.
type FieldSelector struct {
	MatchExpressions []metav1.LabelSelectorRequirement `json:"matchExpressions,omitempty"`
}

// ClusterSelector is a compiled Affinity. The zero value matches every cluster.
type ClusterSelector struct {
	names, exclude []string
	// labels is the label selector, and also the Mismatch of every cluster that fails it.
	labels Mismatch
	fields []metav1.LabelSelectorRequirement
}

// Compile prepares the affinity at path, and adds the fields that Karmada would refuse. Nil matches every cluster.
func (a *Affinity) Compile(path fieldpath.Path, bad *refusal.Fields) *ClusterSelector {
	if a == nil {
		return &ClusterSelector{}
	}
	s := &ClusterSelector{names: a.ClusterNames, exclude: a.Exclude}
	s.labels.Labels = compileLabels(a.LabelSelector, path, bad)
	if a.FieldSelector != nil {
		s.fields = a.FieldSelector.MatchExpressions
	}
	for i, e := range s.fields {
		at := path.Field("fieldSelector", "matchExpressions").Index(i)
		bad.CheckOneOf(at.Field("key"), e.Key, Provider, Region, Zone)
		if e.Operator != metav1.LabelSelectorOpIn && e.Operator != metav1.LabelSelectorOpNotIn {
			bad.Addf(at.Field("operator"), "must be In or NotIn, not %s", prose.Quote(string(e.Operator)))
		}
	}
	return s
}

// compileLabels returns nil for no selector. An invalid selector matches nothing.
func compileLabels(s *metav1.LabelSelector, parent fieldpath.Path, bad *refusal.Fields) labels.Selector {
	if s == nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		bad.Addf(parent.Field("labelSelector"), "%s", prose.Clip(err.Error()))
		return labels.Nothing()
	}
	return selector
}

// Mismatch is the part of an affinity that a cluster fails. Exactly one field is set.
// It may be shared, so do not change it.
type Mismatch struct {
	Excluded bool
	Labels   labels.Selector
	Field    *metav1.LabelSelectorRequirement
	NotNamed bool
}

func (m *Mismatch) String() string {
	switch {
	case m.Excluded:
		return "it is in exclude"
	case m.Labels != nil:
		return "its labels do not match the labelSelector " + prose.Clip(m.Labels.String())
	case m.Field != nil:
		return fmt.Sprintf("it fails the fieldSelector %s %s %s", m.Field.Key, m.Field.Operator, prose.List(m.Field.Values))
	}
	return "it is not in clusterNames"
}

// Mismatch returns the first part that the cluster fails, or nil if the cluster matches.
func (s *ClusterSelector) Mismatch(c *Cluster) *Mismatch {
	if slices.Contains(s.exclude, c.Name) {
		return &Mismatch{Excluded: true}
	}
	if selector := s.labels.Labels; selector != nil && !selector.Matches(labels.Set(c.Labels)) {
		return &s.labels
	}
	for i, e := range s.fields {
		isListed := func(value string) bool { return value != "" && slices.Contains(e.Values, value) }
		if slices.ContainsFunc(c.Field(e.Key), isListed) != (e.Operator == metav1.LabelSelectorOpIn) {
			return &Mismatch{Field: &s.fields[i]}
		}
	}
	if len(s.names) > 0 && !slices.Contains(s.names, c.Name) {
		return &Mismatch{NotNamed: true}
	}
	return nil
}
