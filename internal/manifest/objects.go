package manifest

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Objects is a set of objects, each with its final namespace. Whatever it returns
// is sorted by key, so the order of the files cannot affect a plan.
type Objects struct {
	// Scope tells which kinds have no namespace.
	Scope  Scope
	byKey  map[Key]*Object
	byKind map[schema.GroupKind][]*Object
	all    []*Object
}

// Collect makes a set of objects. Of two with one key it keeps the last, and warns.
func Collect(objects []*Object, scope Scope, defaultNamespace string) (*Objects, []*umpirev1.Note) {
	var warnings []*umpirev1.Note
	byKey := make(map[Key]*Object, len(objects))
	for _, o := range objects {
		o = scope.SetNamespace(o, defaultNamespace)
		if earlier := byKey[o.Key]; earlier != nil {
			warnings = append(warnings, o.Notef(duplicateObject, nil,
				"it is also defined at %s; the last definition is used.", earlier.position()))
		}
		byKey[o.Key] = o
	}
	return newObjects(byKey, scope), warnings
}

func newObjects(byKey map[Key]*Object, scope Scope) *Objects {
	s := &Objects{Scope: scope, byKey: byKey, byKind: map[schema.GroupKind][]*Object{}}
	s.all = slices.SortedFunc(maps.Values(byKey), func(a, b *Object) int { return a.Compare(b.Key) })
	for _, o := range s.all {
		s.byKind[o.GroupKind()] = append(s.byKind[o.GroupKind()], o)
	}
	return s
}

// All returns every object. The caller must not change the slice.
func (s *Objects) All() []*Object { return s.all }

// Of returns the objects of one kind. The caller must not change the slice.
func (s *Objects) Of(group, kind string) []*Object {
	return slices.Clip(s.byKind[schema.GroupKind{Group: group, Kind: kind}])
}

// OfKinds returns the objects of several kinds, one kind after another.
func OfKinds[Kind interface{ GroupKind() schema.GroupKind }](s *Objects, kinds ...Kind) []*Object {
	var objects []*Object
	for _, kind := range kinds {
		objects = append(objects, s.byKind[kind.GroupKind()]...)
	}
	return objects
}

// Get returns an object, or nil.
func (s *Objects) Get(key Key) *Object { return s.byKey[key] }
