package manifest

import (
	"maps"
	"strconv"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/secrets"
)

// Layers is the three sources of objects for a plan. Any of them may be an empty set.
type Layers struct {
	// Live is what an API server holds, Base the manifests before a change, and Files those after it.
	Live, Base, Files *Objects
	// IsControllerKey reports whether a label or annotation is one that a controller sets, and a file leaves out.
	IsControllerKey func(key string) bool
}

// Merge gives what the API server would hold after applying Base, and after applying Files.
// An object that is in Base and not in Files is deleted by the change.
func (l Layers) Merge() (before, after *Objects) {
	beforeByKey := maps.Clone(l.Live.byKey)
	afterByKey := maps.Clone(l.Live.byKey)
	for key, o := range l.Base.byKey {
		beforeByKey[key] = l.apply(o, l.Live.Get(key))
		delete(afterByKey, key)
	}
	for key, o := range l.Files.byKey {
		afterByKey[key] = l.apply(o, beforeByKey[key])
	}
	return newObjects(beforeByKey, l.Files.Scope), newObjects(afterByKey, l.Files.Scope)
}

// apply gives a file's object what a server had set on its earlier version, which may be nil.
// Without that, a file that changes nothing would look like a change.
func (l Layers) apply(o, earlier *Object) *Object {
	if earlier == nil {
		return o
	}
	applied := o.edited(func(d *jsontree.Draft) {
		if live := l.Live.Get(o.Key); live != nil && o.IsBuiltIn() {
			lastApplied, _ := jsontree.Parse(live.Meta.Annotations[secrets.LastApplied], MaxDepth) // nil if there is none
			keepLiveFields(d, jsontree.Pointer{"spec"}, o.Tree.Get("spec"), live.Tree.Get("spec"), lastApplied.Get("spec"))
		}
		for _, path := range l.serverFields(earlier) {
			// Generators write "status: {}" and "creationTimestamp: null", which set nothing.
			own := o.Tree.Get(path...)
			if value := earlier.Tree.Get(path...); value != nil && (own == nil || !IsSet(IgnoredField(own.String()))) {
				d.Put(path, value)
			}
		}
	})
	applied.Meta = Meta{}
	applied.Decode(&applied.Meta, "metadata") // the metadata of both objects has been decoded before
	return applied
}

// serverFields lists the fields outside spec that a server or a controller sets.
func (l Layers) serverFields(o *Object) []jsontree.Pointer {
	paths := []jsontree.Pointer{
		{"metadata", "uid"}, {"metadata", "creationTimestamp"}, {"metadata", "deletionTimestamp"}, {"status"},
	}
	for _, field := range []string{"annotations", "labels"} {
		for key := range o.Tree.Get("metadata", field).All() {
			if l.IsControllerKey(key) {
				paths = append(paths, jsontree.Pointer{"metadata", field, key})
			}
		}
	}
	return paths
}

// keepLiveFields adds the live fields that the file leaves out and that `kubectl apply` would keep:
// defaults, or replicas that an autoscaler sets. It does not keep a field that was applied before.
func keepLiveFields(d *jsontree.Draft, path jsontree.Pointer, file, live, lastApplied *jsontree.Node) {
	switch {
	case file.IsObject() && live.IsObject():
		for key, value := range live.All() {
			if own := file.Get(key); own != nil {
				keepLiveFields(d, append(path, key), own, value, lastApplied.Get(key))
			} else if lastApplied.Get(key) == nil {
				_ = d.Add(append(path, key), value) // its parent is the file's object, so this cannot fail
			}
		}
	case file.IsArray() && live.IsArray():
		liveByID, appliedByID := elementsByID(live), elementsByID(lastApplied)
		for i, element := range elementsOf(file) {
			id := elementID(element, i)
			keepLiveFields(d, append(path, strconv.Itoa(i)), element, liveByID[id], appliedByID[id])
		}
	}
}

func elementsByID(list *jsontree.Node) map[string]*jsontree.Node {
	byID := map[string]*jsontree.Node{}
	for i, element := range elementsOf(list) {
		byID[elementID(element, i)] = element
	}
	return byID
}

// elementID identifies a list's element by its name, or else by its position.
func elementID(element *jsontree.Node, i int) string {
	if name := element.Get("name"); name != nil {
		return name.String()
	}
	return strconv.Itoa(i)
}
