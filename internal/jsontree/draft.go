package jsontree

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/prose"
)

// Draft is a document being patched. The tree that it starts from never changes.
// After an error it may be half edited, and is to be thrown away.
type Draft struct{ Root *Node }

// Add is RFC 6902's add.
func (d *Draft) Add(path Pointer, value *Node) error {
	if len(path) == 0 {
		d.Root = value
		return nil
	}
	parent, token, err := d.parent(path)
	if err != nil {
		return err
	}
	if parent.IsObject() {
		parent.put(child{token, string(appendQuoted(nil, token)), value})
		return nil
	}
	at, ok := len(parent.children), true
	if token != "-" {
		at, ok = arrayIndex(token)
	}
	if !ok || at > len(parent.children) {
		return missing(parent, path)
	}
	parent.children = slices.Insert(parent.children, at, child{node: value})
	return nil
}

// Replace is RFC 6902's replace, except that it adds a key that an object lacks.
func (d *Draft) Replace(path Pointer, value *Node) error {
	if len(path) == 0 || !d.Root.Get(path[:len(path)-1]...).IsArray() {
		return d.Add(path, value)
	}
	parent, at, err := d.existing(path)
	if err == nil {
		parent.children[at].node = value
	}
	return err
}

// Remove is RFC 6902's remove. It returns what it removed.
func (d *Draft) Remove(path Pointer) (*Node, error) {
	if len(path) == 0 {
		return nil, errors.New("the whole object cannot be removed")
	}
	parent, at, err := d.existing(path)
	if err != nil {
		return nil, err
	}
	removed := parent.children[at].node
	if parent.IsObject() {
		parent.children[at].node = nil
	} else {
		parent.children = slices.Delete(parent.children, at, at+1)
	}
	return removed, nil
}

// Move is RFC 6902's move.
func (d *Draft) Move(from, path Pointer) error {
	if len(from) <= len(path) && slices.Equal(from, path[:len(from)]) {
		if len(from) < len(path) {
			return fmt.Errorf("%s cannot move into itself", from)
		}
		_, err := d.Read(from)
		return err
	}
	value, err := d.Remove(from)
	if err != nil {
		return err
	}
	return d.Add(path, value)
}

// Read returns the value at path, or says why there is none.
func (d *Draft) Read(path Pointer) (*Node, error) {
	n := d.Root
	for i, token := range path {
		next := n.Get(token)
		if next == nil {
			return nil, missing(n, path[:i+1])
		}
		n = next
	}
	return n, nil
}

// Snapshot is the node as it is now, safe to add elsewhere: later edits do not reach it.
func (n *Node) Snapshot() *Node {
	if n.text != "" {
		return n
	}
	return shared(n.String())
}

// Depth is how deep the node nests.
func (n *Node) Depth() int { return Depth(n.String()) }

func (d *Draft) existing(path Pointer) (parent *Node, at int, err error) {
	parent, token, err := d.parent(path)
	if err != nil {
		return nil, 0, err
	}
	if at = parent.place(token); at < 0 {
		return nil, 0, missing(parent, path)
	}
	return parent, at, nil
}

// parent returns the container of path's last token, making it and all above it the draft's own.
func (d *Draft) parent(path Pointer) (parent *Node, token string, err error) {
	slot := &d.Root
	for i := 0; ; i++ {
		n := *slot
		if !n.IsObject() && !n.IsArray() {
			return nil, "", missing(n, path[:i+1])
		}
		if n.text != "" {
			n.open()
			n = &Node{first: n.first, parsed: true, children: slices.Clone(n.children)}
			*slot = n
		}
		if i == len(path)-1 {
			return n, path[i], nil
		}
		at := n.place(path[i])
		if at < 0 {
			return nil, "", missing(n, path[:i+1])
		}
		slot = &n.children[at].node
	}
}

// missing says why container has nothing at path's last token. It shows no value, which may be secret.
func missing(container *Node, path Pointer) error {
	above := prose.Clip(path[:len(path)-1].String())
	switch {
	case container.IsObject():
		return fmt.Errorf("%s does not exist", prose.Clip(path.String()))
	case container.IsArray():
		return fmt.Errorf("%s is a list of %d, with no index %s", above, len(container.children), prose.Quote(path[len(path)-1]))
	default:
		return fmt.Errorf("%s is neither an object nor a list", above)
	}
}

// Put sets the member at path of a draft whose root is an object. Whatever above it is not an object becomes one.
func (d *Draft) Put(path Pointer, value *Node) {
	for i := 1; i < len(path); i++ {
		if !d.Root.Get(path[:i]...).IsObject() {
			_ = d.Add(path[:i], EmptyObject()) // its parent is an object
		}
	}
	_ = d.Add(path, value) // likewise
}

// EmptyObject makes the node {}.
func EmptyObject() *Node { return shared("{}") }

// Int makes a node of an integer.
func Int(n int64) *Node { return shared(strconv.FormatInt(n, 10)) }
