package override

import (
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/jsontree"
)

// writers remembers which policy last wrote each part of an object. It is a tree of the same shape as the object.
type writers struct {
	policy   *Policy
	children map[string]*writers
}

// write records that a policy put next in place of old. It returns the other policies whose values change, sorted.
func (w *writers) write(path jsontree.Pointer, old, next *jsontree.Node, by *Policy) []*Policy {
	last := w.policy // a policy that wrote a value also wrote all that is inside it
	for _, token := range path {
		w = w.child(token)
		if w.policy != nil {
			last = w.policy
		}
	}
	var others []*Policy
	if old != nil {
		w.policy = last
		others = slices.DeleteFunc(w.ofChanges(old, next), func(p *Policy) bool { return p == by })
		slices.SortFunc(others, comparePolicies)
	}
	*w = writers{policy: by}
	return slices.Compact(others)
}

func (w *writers) child(token string) *writers {
	if w.children == nil {
		w.children = map[string]*writers{}
	}
	return cached(w.children, token, func() *writers { return &writers{} })
}

// ofChanges returns the writers of whatever differs between old and next, in any order.
func (w *writers) ofChanges(old, next *jsontree.Node) []*Policy {
	if jsontree.Equal(old, next) {
		return nil
	}
	var found []*Policy
	if w.policy != nil {
		found = append(found, w.policy)
	}
	for token, child := range w.children {
		oldChild, nextChild := old.Get(token), next.Get(token)
		if oldChild == nil && nextChild == nil && !old.IsObject() {
			// The child is a part of an image or of an embedded document, or a word of a command.
			oldChild, nextChild = old, next
		}
		found = append(found, child.ofChanges(oldChild, nextChild)...)
	}
	return found
}

// shift moves the later elements of a list when one is inserted (by is 1) or removed (by is -1) at path.
func (w *writers) shift(path jsontree.Pointer, by int) {
	for _, token := range path[:len(path)-1] {
		w = w.children[token]
		if w == nil {
			return
		}
	}
	at, _ := strconv.Atoi(path[len(path)-1]) // the patch has resolved it to an index
	moved := make(map[string]*writers, len(w.children))
	for token, child := range w.children {
		if i, err := strconv.Atoi(token); err != nil || i < at {
			moved[token] = child
		} else if i+by >= at {
			moved[strconv.Itoa(i+by)] = child
		}
	}
	w.children = moved
}
