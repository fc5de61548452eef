package jsontype

import (
	"reflect"

	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
)

// Unmarshal decodes a node as Kubernetes does: letter case matters, and whole numbers stay whole.
func Unmarshal(node *jsontree.Node, into any) error {
	return kjson.UnmarshalCaseSensitivePreserveInts([]byte(node.String()), into)
}

// DecodeErr returns the reason why the node does not decode as the type, or nil. The error may quote the node.
func (t *Type) DecodeErr(node *jsontree.Node) error {
	return Unmarshal(node, reflect.New(t.Go).Interface())
}

// Value is a part of an object, with the type that it decodes into.
type Value struct {
	// Type is nil for a field that its struct does not declare.
	Type *Type
	Node *jsontree.Node
	// Path is for messages, so a long key in it is clipped.
	Path fieldpath.Path
}

// Children returns the elements, entries or fields that the node has, in its order.
// An unknown field has none, and nor has a node that its type does not hold.
func (v Value) Children() []Value {
	if v.Type == nil || !v.Type.Holds(v.Node) {
		return nil
	}
	var children []Value
	for key, node := range v.Node.All() {
		child := Value{Type: v.Type.Child(key), Node: node}
		if v.Type.Kind == reflect.Slice {
			child.Path = v.Path.Index(len(children))
		} else {
			child.Path = v.Path.Field(prose.Clip(key))
		}
		children = append(children, child)
	}
	return children
}

// Walk visits the value and all that is declared inside it.
func (v Value) Walk(visit func(Value)) {
	if v.Type == nil {
		return
	}
	visit(v)
	for _, child := range v.Children() {
		child.Walk(visit)
	}
}
