package manifest

import (
	"maps"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapply"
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
	server := kubeapply.NewServer(l.IsControllerKey, l.definitions())
	beforeByKey := maps.Clone(l.Live.byKey)
	afterByKey := maps.Clone(l.Live.byKey)
	for key, o := range l.Base.byKey {
		beforeByKey[key] = o
		if live := l.Live.Get(key); live != nil {
			beforeByKey[key] = o.withTree(server.Apply(o.Tree, live.asLive()))
		}
		delete(afterByKey, key)
	}
	for key, o := range l.Files.byKey {
		afterByKey[key] = o
		if earlier := beforeByKey[key]; earlier != nil {
			afterByKey[key] = o.withTree(l.change(server, o, earlier))
		}
	}
	return newObjects(beforeByKey, l.Files.Scope), newObjects(afterByKey, l.Files.Scope)
}

// change lays a file's object over its earlier version, which comes from Base, Live or both.
func (l Layers) change(server *kubeapply.Server, o, earlier *Object) *jsontree.Node {
	base, live := l.Base.Get(o.Key), l.Live.Get(o.Key)
	switch {
	case base == nil:
		return server.Apply(o.Tree, live.asLive())
	case jsontree.Equal(base.Tree, o.Tree):
		return earlier.Tree
	case live != nil:
		return server.ApplyAfter(o.Tree, base.Tree, earlier.Tree, live.asLive())
	case base.asLive().HasRecord() && !o.asLive().IsExport():
		return server.Apply(o.Tree, base.asLive())
	}
	return server.Replace(o.Tree, base.asLive())
}

// definitions lists the CustomResourceDefinitions, the newest last.
func (l Layers) definitions() []*jsontree.Node {
	var trees []*jsontree.Node
	for _, objects := range []*Objects{l.Live, l.Base, l.Files} {
		for _, o := range objects.Of("apiextensions.k8s.io", "CustomResourceDefinition") {
			trees = append(trees, o.Tree)
		}
	}
	return trees
}

func (o *Object) asLive() kubeapply.Live {
	return kubeapply.Live{Object: o.Tree, ManagedFields: o.managedFields}
}

// withTree returns a copy of the object, with the same key and file, that has another tree.
func (o *Object) withTree(tree *jsontree.Node) *Object {
	if tree == o.Tree {
		return o
	}
	clone := *o
	clone.Tree, clone.Meta = tree, Meta{}
	clone.Decode(&clone.Meta, "metadata") // it is made of metadata that has been decoded before
	return &clone
}
