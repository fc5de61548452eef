package live

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/prose"
)

type versionKind struct{ apiVersion, kind string }

// place is where a selector looks. An empty field means any.
type place struct{ namespace, name string }

// selection is what all policies select of one kind.
type selection struct {
	versionKind
	places    []place // in the order met
	selectors map[place][]labels.Selector
}

// selections gathers the resource selectors by kind, those of live policies first.
func (r *reader) selections() (all []*selection) {
	type spec struct {
		Selectors []struct {
			APIVersion string                `json:"apiVersion"`
			Kind       string                `json:"kind"`
			Namespace  string                `json:"namespace"`
			Name       string                `json:"name"`
			Labels     *metav1.LabelSelector `json:"labelSelector"`
		} `json:"resourceSelectors"`
	}
	byKind := map[versionKind]*selection{}
	for _, policy := range r.known(groupKind{karmadaPolicies, "PropagationPolicy"}, groupKind{karmadaPolicies, "ClusterPropagationPolicy"}) {
		for _, s := range specOf[spec](policy).Selectors {
			at, kind := place{s.Namespace, s.Name}, versionKind{s.APIVersion, s.Kind}
			if policy.Kind == "PropagationPolicy" {
				at.namespace = policy.Meta.Namespace
			}
			if s.Labels == nil || s.Name != "" { // a name overrules labels
				s.Labels = &metav1.LabelSelector{}
			}
			selector, err := metav1.LabelSelectorAsSelector(s.Labels)
			if err != nil || s.APIVersion == "" || s.Kind == "" || cmp.Or(s.Namespace, at.namespace) != at.namespace {
				continue // it selects nothing, and planning says so
			}
			if byKind[kind] == nil {
				byKind[kind] = &selection{versionKind: kind, selectors: map[place][]labels.Selector{}}
				all = append(all, byKind[kind])
			}
			sel := byKind[kind]
			if sel.selectors[at] == nil {
				sel.places = append(sel.places, at)
			}
			sel.selectors[at] = append(sel.selectors[at], selector)
		}
	}
	return all
}

func (s *selection) matches(o *object) bool {
	fits := func(selector labels.Selector) bool { return selector.Matches(labels.Set(o.Meta.Labels)) }
	return slices.ContainsFunc([]place{{o.Meta.Namespace, o.Meta.Name}, {o.Meta.Namespace, ""}, {"", o.Meta.Name}, {}}, func(at place) bool {
		return slices.ContainsFunc(s.selectors[at], fits)
	})
}

// queries covers a selection with one list for each namespace. Secrets are asked
// for selector by selector, so that none leaves the server unless it is selected.
func (s *selection) queries(res *resource) (queries []query) {
	seen := map[query]bool{}
	for _, at := range s.places {
		for _, selector := range s.selectors[at] {
			q := query{resource: res, namespace: at.namespace}
			if s.versionKind == (versionKind{"v1", "Secret"}) {
				q.name, q.labels = at.name, selector.String()
			}
			if q == (query{resource: res}) {
				return []query{q}
			}
			if !seen[q] && (res.Namespaced || q.namespace == "") {
				seen[q], queries = true, append(queries, q)
			}
		}
	}
	return queries
}

// readSelected adds what propagation policies select, at the version that they name.
func (r *reader) readSelected(ctx context.Context) error {
	given := map[key]bool{}
	for _, o := range r.given {
		given[o.key()] = true
	}
	for _, s := range r.selections() {
		res, err := r.resourceAt(ctx, s.apiVersion, s.kind)
		if err != nil {
			return err
		}
		if res == nil {
			r.warnUnserved(s.versionKind)
			continue
		}
		// A file may give an object the labels that select it, and it still has its live UID.
		keep := func(o *object) bool { o.selected = s.matches(o); return o.selected || given[o.key()] }
		for _, q := range s.queries(res) {
			objects, err := r.fetch(ctx, q, keep)
			if err != nil {
				return err
			}
			for _, o := range objects {
				r.addSelected(o)
			}
		}
	}
	return nil
}

func (r *reader) addSelected(o *object) {
	switch old := r.found[o.key()]; {
	case old == nil, o.selected && !old.selected:
		r.found[o.key()] = o
	case o.selected && old.APIVersion != o.APIVersion:
		name := o.Kind + "/" + o.Meta.Name
		if o.Meta.Namespace != "" {
			name = o.Kind + "/" + o.Meta.Namespace + "/" + o.Meta.Name
		}
		r.log.Warnf("TWO_VERSIONS", name, "Policies select %s as both %s and %s; it is read as the first.", name, old.APIVersion, o.APIVersion)
	}
}

// warnUnserved is silent about a group that is not installed, which has no objects, and about one that has had its warning.
func (r *reader) warnUnserved(k versionKind) {
	if served, asked := r.served[k.apiVersion]; r.versions[groupOf(k.apiVersion)] != nil && (served != nil || !asked) {
		r.log.Warnf("NOT_SERVED", prose.Clip(k.kind), "A policy selects the kind %s in %s, which the API server does not serve.", prose.Quote(k.kind), prose.Clip(k.apiVersion))
	}
}
