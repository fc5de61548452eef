package jsontree

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/prose"
)

// Draft is a document being patched. If Root starts as a node from Parse, FromValue or Snapshot,
// that node keeps its value. After an error the draft may be partly edited, so do not use it again.
type Draft struct{ Root *Node }

// EmptyObject makes the node {}.
func EmptyObject() *Node { return newShared("{}") }

// Int makes a node of an integer.
func Int(n int64) *Node { return newShared(strconv.FormatInt(n, 10)) }

// String makes a node of a Go string.
func String(s string) *Node { return newShared(string(appendQuoted(nil, s))) }

// Snapshot returns the node's current value, which later edits do not change. It is safe to add elsewhere.
func (n *Node) Snapshot() *Node {
	if n.isShared() {
		return n
	}
	return newShared(n.String())
}

// Depth is how deep the node nests.
func (n *Node) Depth() int { return Depth(n.String()) }

// Read returns the value at path, or says why there is none.
func (d *Draft) Read(path Pointer) (*Node, error) {
	n := d.Root
	for i, token := range path {
		next := n.Get(token)
		if next == nil {
			return nil, notFound(n, path[:i+1])
		}
		n = next
	}
	return n, nil
}

// Add is RFC 6902's add.
func (d *Draft) Add(path Pointer, value *Node) error {
	if len(path) == 0 {
		d.Root = value
		return nil
	}
	parent, err := d.editParent(path)
	if err != nil {
		return err
	}
	token := path.last()
	if parent.IsObject() {
		parent.setMember(child{token, string(appendQuoted(nil, token)), value})
		return nil
	}
	index := len(parent.children)
	if token != endOfArray {
		i, ok := arrayIndex(token)
		if !ok || i > index {
			return notFound(parent, path)
		}
		index = i
	}
	parent.children = slices.Insert(parent.children, index, child{node: value})
	return nil
}

// Put sets the member at path, in a draft whose root is an object.
// Each value above the member that is absent or not an object becomes an empty object first.
func (d *Draft) Put(path Pointer, value *Node) {
	// Add cannot fail here, because the parent is always an object.
	for i := 1; i < len(path); i++ {
		if !d.Root.Get(path[:i]...).IsObject() {
			_ = d.Add(path[:i], EmptyObject())
		}
	}
	_ = d.Add(path, value)
}

// Replace is RFC 6902's replace, except that it adds a key that an object lacks.
func (d *Draft) Replace(path Pointer, value *Node) error {
	if len(path) == 0 || !d.Root.Get(path.Parent()...).IsArray() {
		return d.Add(path, value)
	}
	parent, index, err := d.editExisting(path)
	if err == nil {
		parent.children[index].node = value
	}
	return err
}

// Remove is RFC 6902's remove. It returns what it removed.
func (d *Draft) Remove(path Pointer) (*Node, error) {
	if len(path) == 0 {
		return nil, errors.New("the whole object cannot be removed")
	}
	parent, index, err := d.editExisting(path)
	if err != nil {
		return nil, err
	}
	removed := parent.children[index].node
	if parent.IsObject() {
		parent.children[index].node = nil
	} else {
		parent.children = slices.Delete(parent.children, index, index+1)
	}
	return removed, nil
}

// Move is RFC 6902's move.
func (d *Draft) Move(from, path Pointer) error {
	if slices.Equal(from, path) {
		_, err := d.Read(from)
		return err
	}
	if len(from) < len(path) && slices.Equal(from, path[:len(from)]) {
		return fmt.Errorf("%s cannot move into itself", from)
	}
	value, err := d.Remove(from)
	if err != nil {
		return err
	}
	return d.Add(path, value)
}

// editExisting is editParent for a value that must exist. It also returns the value's position in the parent.
func (d *Draft) editExisting(path Pointer) (parent *Node, index int, err error) {
	parent, err = d.editParent(path)
	if err != nil {
		return nil, 0, err
	}
	index = parent.findChild(path.last())
	if index < 0 {
		return nil, 0, notFound(parent, path)
	}
	return parent, index, nil
}

// editParent returns the object or array that holds the value at path, which is not empty.
// It replaces each shared node on the way with a copy that the draft may edit.
func (d *Draft) editParent(path Pointer) (*Node, error) {
	slot := &d.Root
	for i := 0; ; i++ {
		n := *slot
		if !n.IsObject() && !n.IsArray() {
			return nil, notFound(n, path[:i+1])
		}
		if n.isShared() {
			n.parseChildren()
			n = &Node{firstByte: n.firstByte, parsed: true, children: slices.Clone(n.children)}
			*slot = n
		}
		if i == len(path)-1 {
			return n, nil
		}
		index := n.findChild(path[i])
		if index < 0 {
			return nil, notFound(n, path[:i+1])
		}
		slot = &n.children[index].node
	}
}

// notFound says why the parent has no value at path. It shows no value, because one may be secret.
func notFound(parent *Node, path Pointer) error {
	parentPath := cmp.Or(prose.Clip(path.Parent().String()), "the document")
	switch {
	case parent.IsObject():
		return fmt.Errorf("%s does not exist", prose.Clip(path.String()))
	case parent.IsArray():
		return fmt.Errorf("%s is a list of %d, with no index %s", parentPath, len(parent.children), prose.Quote(path.last()))
	default:
		return fmt.Errorf("%s is neither an object nor a list", parentPath)
	}
}
