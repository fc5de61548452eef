package override

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
)

// reach is what a policy may change of the things that selectors test.
type reach struct {
	identity   bool // apiVersion, kind, namespace or name
	everyLabel bool
	labels     []string
}

// edits notes that the policy writes at path.
func (r *reach) edits(path jsontree.Pointer) {
	switch {
	case len(path) == 0, path[0] == "apiVersion", path[0] == "kind":
		r.identity = true
	case path[0] != "metadata":
	case len(path) == 1, path[1] == "name", path[1] == "namespace":
		r.identity = true
	case path[1] != "labels":
	case len(path) == 2:
		r.everyLabel = true
	default:
		r.labels = append(r.labels, path[2])
	}
}

func (r *reach) include(other reach) {
	r.identity = r.identity || other.identity
	r.everyLabel = r.everyLabel || other.everyLabel
	r.labels = append(r.labels, other.labels...)
}

// sways reports whether the changes could alter how the selectors match a resource.
func (r *reach) sways(selectors match.Selectors, given *match.Resource) bool {
	for i := range selectors {
		s := &selectors[i]
		if r.identity || s.Name == "" && s.LabelSelector != nil && s.Kind == given.Kind && s.APIVersion == given.APIVersion && r.relabels(s.LabelSelector) {
			return true
		}
	}
	return false
}

func (r *reach) relabels(s *metav1.LabelSelector) bool {
	return r.everyLabel || slices.ContainsFunc(r.labels, func(key string) bool {
		_, tested := s.MatchLabels[key]
		return tested || slices.ContainsFunc(s.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return e.Key == key })
	})
}

// identify reads what selectors test from an object that may have been edited.
func identify(object *jsontree.Node) *match.Resource {
	r := &match.Resource{
		APIVersion: text(object, "apiVersion"), Kind: text(object, "kind"),
		Namespace: text(object, "metadata", "namespace"), Name: text(object, "metadata", "name"),
		Labels: map[string]string{},
	}
	for key, value := range object.Get("metadata", "labels").All() {
		r.Labels[key] = text(value)
	}
	return r
}

// text is the string at path, or "".
func text(node *jsontree.Node, path ...string) string {
	s, _ := node.Get(path...).Text()
	return s
}
