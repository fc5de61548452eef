package live

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// groupByKind keeps the order in which the kinds first appear.
func groupByKind(needs []fleet.Need) [][]fleet.Need {
	var groups [][]fleet.Need
	index := map[schema.GroupVersionKind]int{}
	for _, need := range needs {
		i, seen := index[need.GroupVersionKind]
		if !seen {
			i = len(groups)
			index[need.GroupVersionKind] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], need)
	}
	return groups
}

// queriesFor covers the needs of one kind with few requests: usually one list for each namespace.
// Secrets are asked for need by need, so that none leaves the server unless it is needed.
func queriesFor(res *resource, needs []fleet.Need) []query {
	isSecret := res.GroupKind() == schema.GroupKind{Kind: "Secret"}
	var queries []query
	seen := map[query]bool{}
	for _, need := range needs {
		q := query{resource: res, namespace: need.Namespace}
		if isSecret || need.GetByName {
			q.name, q.labels = need.Name, need.LabelSelector
		}
		if q == (query{resource: res}) {
			return []query{q} // it covers all the others
		}
		if !seen[q] && (res.namespaced || q.namespace == "") {
			queries = append(queries, q)
		}
		seen[q] = true
	}
	return queries
}

// matcher tests objects against the needs of one kind. It is indexed, since a hub can have thousands of both.
type matcher map[location][]condition

// location is a need's namespace and name.
type location struct{ namespace, name string }

// condition is the rest of a need.
type condition struct {
	selector labels.Selector
	owner    schema.GroupKind
}

func newMatcher(needs []fleet.Need) (matcher, error) {
	m := matcher{}
	for _, need := range needs {
		selector, err := labels.Parse(need.LabelSelector)
		if err != nil {
			return nil, err
		}
		at := location{need.Namespace, need.Name}
		m[at] = append(m[at], condition{selector, need.Owner})
	}
	return m, nil
}

func (m matcher) matches(o *manifest.Object) bool {
	for _, at := range []location{{o.Namespace, o.Name}, {o.Namespace, ""}, {"", o.Name}, {}} {
		if slices.ContainsFunc(m[at], func(c condition) bool { return c.holdsFor(o) }) {
			return true
		}
	}
	return false
}

func (c condition) holdsFor(o *manifest.Object) bool {
	isOwner := func(owner metav1.OwnerReference) bool {
		return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == c.owner
	}
	return c.selector.Matches(labels.Set(o.Meta.Labels)) &&
		(c.owner.Empty() || slices.ContainsFunc(o.Meta.OwnerReferences, isOwner))
}
