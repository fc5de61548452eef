package override

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
)

// selectorEdits is what a policy may change, above all of the fields that resource selectors test.
type selectorEdits struct {
	// byPath says that it names a path, which may lead to a default. size says that it may change replicas or requests.
	byPath, size bool

	identity  bool // apiVersion, kind, namespace or name
	allLabels bool
	labels    []string
}

// add records that the policy writes at path.
func (e *selectorEdits) add(path jsontree.Pointer) {
	e.byPath = true
	e.size = e.size || mayResize(path)
	switch {
	case len(path) == 0, path[0] == "apiVersion", path[0] == "kind":
		e.identity = true
	case path[0] != "metadata":
		return
	case len(path) == 1, path[1] == "name", path[1] == "namespace":
		e.identity = true
	case path[1] != "labels":
		return
	case len(path) == 2:
		e.allLabels = true
	default:
		e.labels = append(e.labels, path[2])
	}
}

// sizeFreeFields hold no replicas and no requests, in any kind of workload.
var sizeFreeFields = []string{
	"metadata", "image", "imagePullPolicy", "imagePullSecrets", "command", "args", "env", "envFrom", "ports",
	"volumes", "volumeMounts", "nodeSelector", "affinity", "tolerations", "securityContext", "strategy",
}

// mayResize reports whether an edit at path may change a workload's replicas, or what one replica requests.
func mayResize(path jsontree.Pointer) bool {
	isSizeFree := func(field string) bool { return slices.Contains(sizeFreeFields, field) }
	return len(path) == 0 || path[0] == "spec" && !slices.ContainsFunc(path, isSizeFree)
}

func (e *selectorEdits) include(other selectorEdits) {
	e.byPath = e.byPath || other.byPath
	e.size = e.size || other.size
	e.identity = e.identity || other.identity
	e.allLabels = e.allLabels || other.allLabels
	e.labels = append(e.labels, other.labels...)
}

// mayAffect reports whether the edits could change how the selectors match a resource.
func (e *selectorEdits) mayAffect(selectors match.Selectors, r *match.Resource) bool {
	return slices.ContainsFunc(selectors, func(s match.Selector) bool {
		return e.identity || s.Labels != nil && s.MatchesKind(r) && e.editsLabelOf(s.Labels)
	})
}

func (e *selectorEdits) editsLabelOf(selector labels.Selector) bool {
	requirements, _ := selector.Requirements()
	isEdited := func(r labels.Requirement) bool { return slices.Contains(e.labels, r.Key()) }
	return e.allLabels || slices.ContainsFunc(requirements, isEdited)
}

// resourceOf reads the fields that selectors test from an object that may have been edited.
func resourceOf(object *jsontree.Node) *match.Resource {
	r := &match.Resource{
		APIVersion: object.TextAt("apiVersion"), Kind: object.TextAt("kind"),
		Namespace: object.TextAt("metadata", "namespace"), Name: object.TextAt("metadata", "name"),
		Labels: map[string]string{},
	}
	for key, value := range object.Get("metadata", "labels").All() {
		r.Labels[key] = value.TextAt()
	}
	return r
}
