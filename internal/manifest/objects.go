package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Objects is a set of objects with their namespaces settled. Whatever it returns
// is sorted by key, so that the order of the files cannot reach a plan.
type Objects struct {
	byKey  map[Key]*Object
	byKind map[groupKind][]*Object
	all    []*Object
	scope  Scope
}

type groupKind struct{ group, kind string }

// Collect settles the namespaces of objects. Of two with one key the last wins, with a warning.
func Collect(objects []*Object, scope Scope, namespace string) (*Objects, []*umpirev1.Note) {
	var warnings []*umpirev1.Note
	byKey := make(map[Key]*Object, len(objects))
	for _, o := range objects {
		if scope.ClusterWide(o.Group, o.Kind) {
			o.Namespace = ""
		} else if o.Namespace == "" {
			o.Namespace = namespace
			o.put(jsontree.String(namespace), "metadata", "namespace")
		}
		if earlier := byKey[o.Key]; earlier != nil {
			warnings = append(warnings, o.Notef("DUPLICATE_OBJECT", nil, "it is also at %s; this one, the last, counts.", earlier.position("")))
		}
		byKey[o.Key] = o
	}
	return index(byKey, scope), warnings
}

func index(byKey map[Key]*Object, scope Scope) *Objects {
	s := &Objects{byKey: byKey, byKind: map[groupKind][]*Object{}, scope: scope}
	s.all = slices.SortedFunc(maps.Values(byKey), func(a, b *Object) int { return a.Compare(b.Key) })
	for _, o := range s.all {
		s.byKind[groupKind{o.Group, o.Kind}] = append(s.byKind[groupKind{o.Group, o.Kind}], o)
	}
	return s
}

// All returns every object. The caller must not change the slice.
func (s *Objects) All() []*Object { return s.all }

// Of returns the objects of one kind. The caller must not change the slice.
func (s *Objects) Of(group, kind string) []*Object {
	return slices.Clip(s.byKind[groupKind{group, kind}])
}

// Get returns an object, or nil.
func (s *Objects) Get(key Key) *Object { return s.byKey[key] }

// Scope tells which kinds have no namespace.
func (s *Objects) Scope() Scope { return s.scope }

// Inherit gives each object what a server had set on its namesake in earlier, so
// that laying a file over a live object invents no move.
func (s *Objects) Inherit(earlier *Objects) {
	for _, o := range s.all {
		if old := earlier.Get(o.Key); old != nil {
			o.inherit(old)
		}
	}
}

// Over adds the objects of under that s lacks, except those in deleted.
func (s *Objects) Over(under, deleted *Objects) *Objects {
	byKey := maps.Clone(s.byKey)
	for _, o := range under.all {
		if byKey[o.Key] == nil && (deleted == nil || deleted.Get(o.Key) == nil) {
			byKey[o.Key] = o
		}
	}
	return index(byKey, s.scope)
}

func (o *Object) inherit(old *Object) {
	paths := []jsontree.Pointer{{"metadata", "uid"}, {"metadata", "creationTimestamp"}, {"metadata", "deletionTimestamp"}, {"status"}}
	for _, field := range []string{"annotations", "labels"} {
		for key := range old.Tree.Get("metadata", field).All() {
			if IsClaim(key) {
				paths = append(paths, jsontree.Pointer{"metadata", field, key})
			}
		}
	}
	o.edit(func(d *jsontree.Draft) {
		for _, path := range paths {
			// Generators write "status: {}" and "creationTimestamp: null".
			if own, was := o.Tree.Get(path...), old.Tree.Get(path...); was != nil && (own == nil || !Set(Unread(own.String()))) {
				d.Put(path, was)
			}
		}
	})
	o.Decode("metadata", &o.Meta) // both objects' metadata has decoded before
}

// IsClaim reports whether a label or annotation is how a Karmada policy claims a resource.
func IsClaim(key string) bool {
	return strings.HasPrefix(key, "propagationpolicy.karmada.io/") || strings.HasPrefix(key, "clusterpropagationpolicy.karmada.io/")
}
