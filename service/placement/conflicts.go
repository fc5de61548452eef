package placement

import (
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// conflicts lists where one controller overwrites another on a cluster. It compares the patches and does not
// apply them. It uses the template, which may be nil, only to tell a numeric key from an index in a list.
func conflicts(cluster string, steps []step, template *jsontree.Node, log *notes.Log) []*umpirev1.Conflict {
	if len(steps) < 2 {
		return nil
	}
	f := conflictFinder{cluster: cluster, byPath: map[string]*umpirev1.Conflict{}}
	for _, s := range steps {
		f.controller = s.controller
		for _, p := range s.patches {
			if p.malformed != nil || p.op == opTest {
				continue
			}
			if p.op == opMove {
				f.write(p.from, nil)
			}
			if !p.insertsIntoList(template) {
				f.write(p.path, p.value)
			}
		}
	}
	if log.Explaining {
		for _, c := range f.found {
			last := len(c.Controllers) - 1
			log.Explainf(codeOverwritten, cluster, "On %s, %s wins at %s: its patch is applied after those of %s.",
				cluster, c.Controllers[last], c.Path, prose.List(c.Controllers[:last]))
		}
	}
	return f.found
}

// insertsIntoList reports whether the patch adds an element to a list, which overwrites nothing.
func (p *patch) insertsIntoList(template *jsontree.Node) bool {
	return p.op != opReplace && p.op != opRemove && p.path.Inserts() && !template.Get(p.path.Parent()...).IsObject()
}

// conflictFinder follows the writes to one cluster's object, one controller after another.
type conflictFinder struct {
	cluster string
	// controller is the one that is writing now.
	controller string
	root       writeTree
	found      []*umpirev1.Conflict
	byPath     map[string]*umpirev1.Conflict
}

// writeTree holds the writes at one path and below it.
type writeTree struct {
	// controller wrote exactly this path. It is "" if none did.
	controller string
	// value is what the controller wrote. It is nil if that is not known.
	value    *jsontree.Node
	children map[string]*writeTree
	// keys has the keys of children, in the order that they were first written.
	keys []string
}

// child returns the tree below the key, and makes it if needed.
func (t *writeTree) child(key string) *writeTree {
	if t.children == nil {
		t.children = map[string]*writeTree{}
	}
	if t.children[key] == nil {
		t.children[key] = &writeTree{}
		t.keys = append(t.keys, key)
	}
	return t.children[key]
}

// write records a write, and a conflict with each earlier write that it overwrites.
// That write is at the same path, or below it, or it is above it and its value has this path.
func (f *conflictFinder) write(path jsontree.Pointer, value *jsontree.Node) {
	tree := &f.root
	var above *writeTree // the nearest write above the path
	var rest jsontree.Pointer
	for i, key := range path {
		if tree.controller != "" {
			above = tree
			rest = path[i:]
		}
		tree = tree.child(key)
	}
	if tree.controller == "" && above != nil && above.value.Get(rest...) != nil {
		f.addConflict(path, above.controller)
	}
	f.overwrite(tree, slices.Clip(path)) // clipped, so that an append cannot change the patch's path
	*tree = writeTree{controller: f.controller, value: value}
}

// overwrite adds a conflict for every write in the tree, which is at the path.
func (f *conflictFinder) overwrite(tree *writeTree, path jsontree.Pointer) {
	if tree.controller != "" {
		f.addConflict(path, tree.controller)
	}
	for _, key := range tree.keys {
		f.overwrite(tree.children[key], append(path, key))
	}
}

// addConflict records that the current controller overwrites an earlier one at the path.
func (f *conflictFinder) addConflict(path jsontree.Pointer, earlier string) {
	if earlier == f.controller {
		return
	}
	c := f.byPath[path.String()]
	if c == nil {
		c = &umpirev1.Conflict{Cluster: f.cluster, Path: path.String(), Controllers: []string{earlier}}
		f.byPath[c.Path] = c
		f.found = append(f.found, c)
	}
	// Controllers write one after another, so only the last in the list can be a repeat.
	switch c.Controllers[len(c.Controllers)-1] {
	case f.controller:
	case earlier:
		c.Controllers = append(c.Controllers, f.controller)
	default:
		c.Controllers = append(c.Controllers, earlier, f.controller)
	}
}
