// Package jsontree holds a JSON value as a tree that is cheap to read in part and to patch many times.
// It is how umpire reads any object whose type it does not know. Numbers keep their digits, and keys their order.
//
// A Node parses its children only when they are first read. A Draft applies RFC 6902 operations. It copies only
// the nodes on the way to a change, and shares all others. So a template is parsed once for many clusters,
// where a patch library would decode and encode all of it for each one.
//
// # Concurrency
//
// A Node is NOT safe for concurrent use, even if every goroutine only reads. Get, All, Value, Equal and the
// methods of Draft all store what they parse in the nodes. To share a document, give each goroutine
// its text from String, and let each call Parse.
package jsontree

import (
	"iter"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// maxUnindexed is the most members that an object searches one by one.
const maxUnindexed = 16

// Node is a JSON value. It is not safe for concurrent reads.
//
// A nil Node is an absent value. IsObject, IsArray, Text, Get, All and Equal accept it.
type Node struct {
	// text is the compact JSON of a node whose value never changes, and which drafts may share.
	// It is empty in a node that one Draft owns and edits.
	text string
	// firstByte is the first byte of the JSON, which tells the value's type.
	firstByte byte

	// These are filled on first use.
	parsed   bool
	children []child
	index    map[string]int
	value    *structpb.Value
}

// child is an object's member or an array's element.
// A removed member stays with a nil node, so that the object's index stays valid.
type child struct {
	key, quotedKey string
	node           *Node
}

// newShared makes a node of JSON that is valid and compact.
func newShared(text string) *Node { return &Node{text: text, firstByte: text[0]} }

func (n *Node) isShared() bool { return n.text != "" }

// IsObject reports whether the node is a JSON object.
func (n *Node) IsObject() bool { return n != nil && n.firstByte == '{' }

// IsNull reports whether the node is JSON's null, or is absent.
func (n *Node) IsNull() bool { return n == nil || n.firstByte == 'n' }

// IsArray reports whether the node is a JSON array.
func (n *Node) IsArray() bool { return n != nil && n.firstByte == '[' }

// Text returns the node's value if it is a string.
func (n *Node) Text() (string, bool) {
	if n == nil || n.firstByte != '"' {
		return "", false
	}
	return unquote(n.text), true
}

// Get follows keys and array indexes down from the node. It returns nil if there is no value at that path.
func (n *Node) Get(path ...string) *Node {
	for _, token := range path {
		i := n.findChild(token)
		if i < 0 {
			return nil
		}
		n = n.children[i].node
	}
	return n
}

// All yields an object's members, or an array's elements with empty keys, in order.
func (n *Node) All() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		n.parseChildren()
		for _, c := range n.children {
			if c.node != nil && !yield(c.key, c.node) {
				return
			}
		}
	}
}

// TextAt returns the string at a path, or "" if there is none.
func (n *Node) TextAt(path ...string) string {
	text, _ := n.Get(path...).Text()
	return text
}

// Children lists the values that All yields.
func (n *Node) Children() []*Node {
	var children []*Node
	for _, child := range n.All() {
		children = append(children, child)
	}
	return children
}

// findChild returns the position in n.children of a key or an array index, or -1.
func (n *Node) findChild(token string) int {
	switch {
	case n.IsObject():
		n.parseChildren()
		return n.findMember(token)
	case n.IsArray():
		n.parseChildren()
		if i, ok := arrayIndex(token); ok && i < len(n.children) {
			return i
		}
	}
	return -1
}

func (n *Node) findMember(key string) int {
	if len(n.children) <= maxUnindexed {
		for i := range n.children {
			if n.children[i].key == key && n.children[i].node != nil {
				return i
			}
		}
		return -1
	}
	if n.index == nil {
		n.index = make(map[string]int, len(n.children))
		for i, c := range n.children {
			n.index[c.key] = i
		}
	}
	if i, ok := n.index[key]; ok && n.children[i].node != nil {
		return i
	}
	return -1
}

// setMember adds or replaces a member. So if a document has a key twice, the last counts, as in Kubernetes.
func (n *Node) setMember(c child) {
	if i := n.findMember(c.key); i >= 0 {
		n.children[i].node = c.node
		return
	}
	if n.index != nil {
		n.index[c.key] = len(n.children)
	}
	n.children = append(n.children, c)
}

// Size is the length of the node's JSON.
func (n *Node) Size() int {
	if n.isShared() {
		return len(n.text)
	}
	size := len("[")
	for _, c := range n.children {
		if c.node == nil {
			continue
		}
		size += c.node.Size() + len(",") // the last one counts the closing bracket
		if n.IsObject() {
			size += len(c.quotedKey) + len(":")
		}
	}
	return max(size, len("[]"))
}

// String is the node's compact JSON.
func (n *Node) String() string {
	if n.isShared() {
		return n.text
	}
	var out strings.Builder
	out.Grow(n.Size())
	n.write(&out)
	return out.String()
}

func (n *Node) write(out *strings.Builder) {
	if n.isShared() {
		out.WriteString(n.text)
		return
	}
	out.WriteByte(n.firstByte)
	separator := ""
	for _, c := range n.children {
		if c.node == nil {
			continue
		}
		out.WriteString(separator)
		separator = ","
		if n.IsObject() {
			out.WriteString(c.quotedKey)
			out.WriteByte(':')
		}
		c.node.write(out)
	}
	if n.IsObject() {
		out.WriteByte('}')
	} else {
		out.WriteByte(']')
	}
}
