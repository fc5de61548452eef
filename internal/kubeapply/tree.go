package kubeapply

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

// maxDepth is more than any object that a plan reads, and its managedFields, can nest.
const maxDepth = 200

// parse returns nil for text that is not JSON.
func parse(text string) *jsontree.Node {
	node, _ := jsontree.Parse(text, maxDepth)
	return node
}

func isEmpty(node *jsontree.Node) bool {
	return node.IsNull() || slices.Contains([]string{"false", "0", `""`, "{}", "[]"}, node.String())
}

func elementsOf(list *jsontree.Node) []*jsontree.Node {
	if !list.IsArray() {
		return nil
	}
	return list.Children()
}

// listOf leaves out nil elements.
func listOf(elements []*jsontree.Node) *jsontree.Node {
	d := jsontree.Draft{Root: parse("[]")}
	for _, element := range elements {
		if element != nil {
			_ = d.Add(jsontree.Pointer{"-"}, element) // the root is a list
		}
	}
	return d.Root
}

// mapFields makes an object with each key that any of the objects has. It leaves out a key whose value is nil.
func mapFields(value func(key string) *jsontree.Node, objects ...*jsontree.Node) *jsontree.Node {
	d := jsontree.Draft{Root: jsontree.EmptyObject()}
	for i, object := range objects {
		if !object.IsObject() {
			continue
		}
		for key := range object.All() {
			if slices.ContainsFunc(objects[:i], func(o *jsontree.Node) bool { return o.IsObject() && o.Get(key) != nil }) {
				continue
			}
			if field := value(key); field != nil {
				d.Put(jsontree.Pointer{key}, field)
			}
		}
	}
	return d.Root
}

// covers reports whether a value has all that a part has, and perhaps more fields.
func covers(value, part *jsontree.Node) bool {
	switch {
	case value.IsObject() && part.IsObject():
		for key, field := range part.All() {
			if !covers(value.Get(key), field) {
				return false
			}
		}
		return true
	case value.IsArray() && part.IsArray():
		return slices.EqualFunc(elementsOf(value), elementsOf(part), covers)
	}
	return jsontree.Equal(value, part)
}

// identify joins the values of an element's key fields. With no key fields, the element is its own key.
func identify(element *jsontree.Node, keys []string) string {
	if len(keys) == 0 {
		return scalarText(element)
	}
	values := make([]string, len(keys))
	for i, key := range keys {
		values[i] = scalarText(keyField(element, key))
	}
	return strings.Join(values, "\x00")
}

// keyField knows the one key field of the built-in kinds that has a default.
func keyField(element *jsontree.Node, key string) *jsontree.Node {
	if element.Get(key) == nil && key == "protocol" {
		return jsontree.String("TCP")
	}
	return element.Get(key)
}

// scalarText is the same for every way to escape a string.
func scalarText(node *jsontree.Node) string {
	if text, isText := node.Text(); isText || node == nil {
		return text
	}
	return node.String()
}

// positions finds elements by an identifier. It gives out each position once, in order.
type positions map[string][]int

func positionsOf(elements []*jsontree.Node, id func(*jsontree.Node) string) positions {
	p := positions{}
	for i, element := range elements {
		key := id(element)
		p[key] = append(p[key], i)
	}
	return p
}

func (p positions) take(id string) (position int, found bool) {
	queue := p[id]
	if len(queue) == 0 {
		return 0, false
	}
	p[id] = queue[1:]
	return queue[0], true
}
