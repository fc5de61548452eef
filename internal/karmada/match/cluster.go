// Package match has the selectors that Karmada's policies share: which resources a policy is for, and which clusters.
// A compiled selector never changes, so goroutines may share it.
package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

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
	fields []fieldTest
	// invalid is the Mismatch of every cluster, if a selector cannot be used.
	invalid *Mismatch
}

// Compile prepares the affinity at path. Nil matches every cluster.
// As in Karmada, an affinity with an invalid selector matches no cluster. That selector is added to unusable.
func (a *Affinity) Compile(path fieldpath.Path, unusable *refusal.Fields) *ClusterSelector {
	if a == nil {
		return &ClusterSelector{}
	}
	s := &ClusterSelector{names: a.ClusterNames, exclude: a.Exclude}
	if a.LabelSelector != nil {
		selector, err := metav1.LabelSelectorAsSelector(a.LabelSelector)
		if err != nil {
			unusable.Addf(path.Field("labelSelector"), "%s", invalidText("cluster", err))
			s.invalid = &Mismatch{Invalid: "labelSelector"}
		}
		s.labels.Labels = selector
	}
	if a.FieldSelector == nil {
		return s
	}
	for i, e := range a.FieldSelector.MatchExpressions {
		test, err := compileField(e)
		if err != nil {
			unusable.Addf(path.Field("fieldSelector", "matchExpressions").Index(i), "%s", invalidText("cluster", err))
			s.invalid = &Mismatch{Invalid: "fieldSelector"}
		}
		s.fields = append(s.fields, fieldTest{test, Mismatch{Field: &e}})
	}
	return s
}

func invalidText(noun string, err error) string {
	cause := prose.Clip(err.Error())
	var all utilerrors.Aggregate
	var first *field.Error
	if errors.As(err, &all) && errors.As(all.Errors()[0], &first) {
		// The whole text repeats the values as Go code, and ends with a regular expression.
		detail, _, _ := strings.Cut(first.Detail, " (e.g.")
		cause = prose.Clip(first.Field) + ": " + detail
	}
	return fmt.Sprintf("Karmada accepts this invalid selector, and it matches no %s (%s)", noun, cause)
}

// Mismatch is the part of an affinity that a cluster fails. Exactly one field is set.
// It may be shared, so do not change it.
type Mismatch struct {
	Excluded bool
	Labels   labels.Selector
	Field    *metav1.LabelSelectorRequirement
	NotNamed bool
	// Invalid is the name of a selector that no cluster can match.
	Invalid string
}

func (m *Mismatch) String() string {
	switch {
	case m.Excluded:
		return "it is in exclude"
	case m.Invalid != "":
		return "the " + m.Invalid + " is invalid, so it matches no cluster"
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
	if s.invalid != nil {
		return s.invalid
	}
	if selector := s.labels.Labels; selector != nil && !selector.Matches(labels.Set(c.Labels)) {
		return &s.labels
	}
	for i := range s.fields {
		if !s.fields[i].passes(c) {
			return &s.fields[i].mismatch
		}
	}
	if len(s.names) > 0 && !slices.Contains(s.names, c.Name) {
		return &Mismatch{NotNamed: true}
	}
	return nil
}
