// Package jsontree applies RFC 6902 patches to one JSON document many times over.
//
// Rendering a template for each of many clusters changes a few paths and repeats
// the rest. A patch library decodes and encodes the whole document every time. Here
// the template is parsed once, and only as deep as the patches reach; a Draft copies
// the nodes on the way to a change and shares all others with the template.
// Numbers keep their digits, and keys their order.
//
// Nodes parse their children on first use, so one tree belongs to one goroutine.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"
)

// wide is the size past which an object's keys are indexed.
const wide = 16

// Node is a JSON value.
type Node struct {
	// text is the compact JSON of a node that is shared and never changes.
	// It is empty in a node that a Draft owns.
	text string
	// first is the text's first byte, which tells the value's type.
	first    byte
	parsed   bool
	children []child
	index    map[string]int
	value    *structpb.Value // a shared node's, once converted
}

// child is an object's member or an array's element. A removed member stays, with no node.
type child struct {
	key, quoted string
	node        *Node
}

// ErrTooDeep is returned for a document that nests past the depth allowed.
var ErrTooDeep = errors.New("nested too deeply")

// Parse reads one JSON value that nests at most maxDepth deep.
func Parse(text string, maxDepth int) (*Node, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("is not valid UTF-8")
	}
	if len(text) > maxDepth && Depth(text) > maxDepth {
		return nil, ErrTooDeep
	}
	var compact bytes.Buffer
	compact.Grow(len(text))
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return nil, fmt.Errorf("is not valid JSON: %w", err)
	}
	if compact.Len() < len(text) {
		text = compact.String()
	}
	return shared(text), nil
}

// Depth is how deep the JSON text nests. The text need not be valid.
func Depth(text string) int {
	_, depth := scan(text, len(text))
	return depth
}

func shared(text string) *Node { return &Node{text: text, first: text[0]} }

// scan walks text, and stops at the first comma or closing bracket at or after
// from that no string or bracket encloses. It returns where, and the depth reached.
func scan(text string, from int) (end, deepest int) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth == 0 && i >= from {
				return i, deepest
			}
			depth--
		case ',':
			if depth == 0 && i >= from {
				return i, deepest
			}
		}
	}
	return len(text), deepest
}

// stringEnd is the index just past the string that opens at start.
func stringEnd(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

func unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	_ = json.Unmarshal([]byte(quoted), &s) // Parse has validated it
	return s
}

// open parses the node's own children.
func (n *Node) open() {
	if n.parsed || !n.IsObject() && !n.IsArray() {
		return
	}
	n.parsed, n.children = true, make([]child, 0, min(4, len(n.text)/8))
	for rest := n.text[1:]; len(rest) > 1; {
		var c child
		if n.IsObject() {
			end := stringEnd(rest, 0)
			c.quoted, c.key, rest = rest[:end], unquote(rest[:end]), rest[end+1:]
		}
		end, _ := scan(rest, 0)
		c.node, rest = shared(rest[:end]), rest[end+1:]
		if n.IsObject() {
			n.put(c)
		} else {
			n.children = append(n.children, c)
		}
	}
}

// find is the place of an object's member, or -1.
func (n *Node) find(key string) int {
	if len(n.children) <= wide {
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

// put sets an object's member. Of a key given twice the last counts, as in Kubernetes.
func (n *Node) put(c child) {
	if i := n.find(c.key); i >= 0 {
		n.children[i].node = c.node
		return
	}
	if n.index != nil {
		n.index[c.key] = len(n.children)
	}
	n.children = append(n.children, c)
}

// IsObject reports whether the node is a JSON object.
func (n *Node) IsObject() bool { return n != nil && n.first == '{' }

// IsArray reports whether the node is a JSON array.
func (n *Node) IsArray() bool { return n != nil && n.first == '[' }

// Text returns the node's value if it is a string.
func (n *Node) Text() (string, bool) {
	if n == nil || n.first != '"' {
		return "", false
	}
	return unquote(n.text), true
}

// Get follows keys and array indexes down from the node. It is nil if they lead nowhere.
func (n *Node) Get(path ...string) *Node {
	for _, token := range path {
		i := n.place(token)
		if i < 0 {
			return nil
		}
		n = n.children[i].node
	}
	return n
}

// place is where among the children the token points, or -1.
func (n *Node) place(token string) int {
	switch {
	case n.IsObject():
		n.open()
		return n.find(token)
	case n.IsArray():
		n.open()
		if i, ok := arrayIndex(token); ok && i < len(n.children) {
			return i
		}
	}
	return -1
}

// All yields an object's members, or an array's elements with empty keys, in order.
func (n *Node) All() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		n.open()
		for _, c := range n.children {
			if c.node != nil && !yield(c.key, c.node) {
				return
			}
		}
	}
}

// Size is the length of the node's JSON.
func (n *Node) Size() int {
	if n.text != "" {
		return len(n.text)
	}
	size := 1
	for _, c := range n.children {
		if c.node != nil {
			size += c.node.Size() + 1
			if c.quoted != "" {
				size += len(c.quoted) + 1
			}
		}
	}
	return max(size, 2)
}

// String is the node's compact JSON.
func (n *Node) String() string {
	if n.text != "" {
		return n.text
	}
	var out strings.Builder
	out.Grow(n.Size())
	n.write(&out)
	return out.String()
}

func (n *Node) write(out *strings.Builder) {
	if n.text != "" {
		out.WriteString(n.text)
		return
	}
	out.WriteByte(n.first)
	comma := false
	for _, c := range n.children {
		if c.node == nil {
			continue
		}
		if comma {
			out.WriteByte(',')
		}
		if comma = true; n.IsObject() {
			out.WriteString(c.quoted)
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
