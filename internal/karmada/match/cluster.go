// Package match holds the selectors that Karmada's policies share: which
// resources a policy is for, and which clusters.
package match

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// Cluster is what an affinity can test of a cluster.
type Cluster struct {
	Name, Provider, Region string
	Zones                  []string
	Labels                 map[string]string
}

// Affinity is Karmada's ClusterAffinity. Call Compile before Rejects. Nil admits every cluster.
type Affinity struct {
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
	FieldSelector *FieldSelector        `json:"fieldSelector,omitempty"`
	ClusterNames  []string              `json:"clusterNames,omitempty"`
	Exclude       []string              `json:"exclude,omitempty"`

	selector labels.Selector
}

// FieldSelector tests a cluster's provider, region and zones.
type FieldSelector struct {
	MatchExpressions []metav1.LabelSelectorRequirement `json:"matchExpressions,omitempty"`
}

// Compile prepares the affinity at path, and adds what Karmada would refuse in it.
func (a *Affinity) Compile(path string, bad *refusal.Fields) {
	if a == nil {
		return
	}
	a.selector = compile(a.LabelSelector, path+".labelSelector", bad)
	for i, e := range a.expressions() {
		if known := []string{"provider", "region", "zone"}; !slices.Contains(known, e.Key) {
			bad.Addf(fieldpath.Parse(legacy.At(path+".fieldSelector.matchExpressions", i, "key")), "must be provider, region or zone, not %s", prose.Quote(e.Key))
		}
		if e.Operator != metav1.LabelSelectorOpIn && e.Operator != metav1.LabelSelectorOpNotIn {
			bad.Addf(fieldpath.Parse(legacy.At(path+".fieldSelector.matchExpressions", i, "operator")), "must be In or NotIn, not %s", prose.Quote(string(e.Operator)))
		}
	}
}

func (a *Affinity) expressions() []metav1.LabelSelectorRequirement {
	if a.FieldSelector == nil {
		return nil
	}
	return a.FieldSelector.MatchExpressions
}

// compile gives nil for no selector, and one that matches nothing for a broken one.
func compile(s *metav1.LabelSelector, path string, bad *refusal.Fields) labels.Selector {
	if s == nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		bad.Addf(fieldpath.Parse(path), "%s", prose.Clip(err.Error()))
		return labels.Nothing()
	}
	return selector
}

// Rejects names the test that the cluster fails, or is "" if it passes them all.
func (a *Affinity) Rejects(c *Cluster) string {
	switch {
	case a == nil:
		return ""
	case slices.Contains(a.Exclude, c.Name):
		return "it is in exclude"
	case a.selector != nil && !a.selector.Matches(labels.Set(c.Labels)):
		return "its labels do not match the labelSelector " + prose.Clip(a.selector.String())
	}
	for _, e := range a.expressions() {
		has := c.Zones
		switch e.Key {
		case "provider":
			has = []string{c.Provider}
		case "region":
			has = []string{c.Region}
		}
		listed := slices.ContainsFunc(has, func(v string) bool { return v != "" && slices.Contains(e.Values, v) })
		if listed != (e.Operator == metav1.LabelSelectorOpIn) {
			return "it fails the fieldSelector " + e.Key + " " + string(e.Operator) + " " + prose.List(e.Values)
		}
	}
	if len(a.ClusterNames) > 0 && !slices.Contains(a.ClusterNames, c.Name) {
		return "it is not in clusterNames"
	}
	return ""
}
