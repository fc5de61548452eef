package match

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
)

// Specificity is how closely a selector names a resource.
type Specificity int

// From no match to the most specific.
const (
	None Specificity = iota
	ByKind
	ByLabel
	ByName
)

func (s Specificity) String() string {
	return [...]string{None: "not at all", ByKind: "by kind", ByLabel: "by label", ByName: "by name"}[s]
}

// Resource is what a selector can test of an object.
type Resource struct {
	APIVersion, Kind, Namespace, Name string
	Labels                            map[string]string
}

// ResourceSelector is Karmada's ResourceSelector.
type ResourceSelector struct {
	APIVersion    string                `json:"apiVersion"`
	Kind          string                `json:"kind"`
	Namespace     string                `json:"namespace"`
	Name          string                `json:"name"`
	LabelSelector *metav1.LabelSelector `json:"labelSelector"`
}

// Selector is a compiled ResourceSelector.
type Selector struct {
	ResourceSelector
	// Labels is nil if labels do not matter. Karmada ignores a labelSelector beside a name.
	Labels labels.Selector
}

// Selectors is a policy's compiled resource selectors.
type Selectors []Selector

// SelectorsPath is where every kind of policy has its resource selectors.
var SelectorsPath = fieldpath.New("spec", "resourceSelectors")

// CompileSelectors prepares a policy's resource selectors, and adds to unusable those that can match nothing.
func CompileSelectors(specs []ResourceSelector, unusable *refusal.Fields) Selectors {
	selectors := make(Selectors, len(specs))
	for i, spec := range specs {
		selectors[i].ResourceSelector = spec
		if spec.APIVersion == "" || spec.Kind == "" {
			unusable.Addf(SelectorsPath.Index(i), "Karmada accepts this, but without apiVersion and kind it matches nothing")
		}
		if spec.Name != "" || spec.LabelSelector == nil {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(spec.LabelSelector)
		if err != nil {
			unusable.Addf(SelectorsPath.Index(i).Field("labelSelector"), "%s", invalidText("resource", err))
			selector = labels.Nothing()
		}
		selectors[i].Labels = selector
	}
	return selectors
}

// Match returns the specificity of the best selector that matches.
func (selectors Selectors) Match(r *Resource) Specificity {
	best := None
	for i := range selectors {
		best = max(best, selectors[i].match(r))
	}
	return best
}

func (s *Selector) match(r *Resource) Specificity {
	switch {
	case s.Name != "" && s.Name != r.Name, !s.MatchesKind(r), s.Namespace != "" && s.Namespace != r.Namespace:
		return None
	case s.Name != "":
		return ByName
	case s.Labels == nil:
		return ByKind
	case s.Labels.Matches(labels.Set(r.Labels)):
		return ByLabel
	}
	return None
}

// MatchesKind reports whether the selector is for the resource's kind and API version.
func (s *Selector) MatchesKind(r *Resource) bool {
	return s.Kind == r.Kind && s.APIVersion == r.APIVersion
}
