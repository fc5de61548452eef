package match

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/refusal"
)

// Specificity is how closely a selector names a resource.
type Specificity int

// From no match to the most specific.
const (
	None Specificity = iota
	Outright
	ByLabel
	ByName
)

// Resource is what a selector can test of an object.
type Resource struct {
	APIVersion, Kind, Namespace, Name string
	Labels                            map[string]string
}

// Selectors is a policy's resourceSelectors. Call Compile before Match.
type Selectors []Selector

// Selector is Karmada's ResourceSelector.
type Selector struct {
	APIVersion    string                `json:"apiVersion"`
	Kind          string                `json:"kind"`
	Namespace     string                `json:"namespace"`
	Name          string                `json:"name"`
	LabelSelector *metav1.LabelSelector `json:"labelSelector"`

	selector labels.Selector
}

// Compile prepares spec.resourceSelectors, and adds what Karmada would refuse in them.
func (ss Selectors) Compile(bad *refusal.Fields) {
	for i := range ss {
		s := &ss[i]
		s.selector = compile(s.LabelSelector, legacy.At("spec.resourceSelectors", i, "labelSelector"), bad)
		if s.APIVersion == "" || s.Kind == "" {
			bad.Addf(fieldpath.Parse(legacy.At("spec.resourceSelectors", i, "")), "needs both apiVersion and kind")
		}
	}
}

// Match is the specificity of the best selector that matches.
func (ss Selectors) Match(r *Resource) (best Specificity) {
	for i := range ss {
		switch s := &ss[i]; {
		case s.Name != "" && s.Name != r.Name, s.Kind != r.Kind, s.APIVersion != r.APIVersion, s.Namespace != "" && s.Namespace != r.Namespace:
		case s.Name != "":
			return ByName
		case s.selector == nil:
			best = max(best, Outright)
		case s.selector.Matches(labels.Set(r.Labels)):
			best = ByLabel
		}
	}
	return best
}
