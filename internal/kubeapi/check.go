package kubeapi

import (
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/jsontype"
	"github.com/umpire/umpire/internal/prose"
)

// Problem is a field that the server cannot decode, or does not know.
type Problem struct {
	Field fieldpath.Path
	// Want is what the value must be, such as "a list". It is empty if the field is unknown.
	Want string
}

// IsUnknownField reports whether the server would drop the field. Otherwise it refuses the whole object.
func (p Problem) IsUnknownField() bool { return p.Want == "" }

// Resembles reports whether two problems are equal but for list indexes, which an edit may change.
func (p Problem) Resembles(other Problem) bool {
	return p.Want == other.Want && slices.EqualFunc(p.Field, other.Field, func(a, b fieldpath.Step) bool {
		return a.Kind == b.Kind && a.Name == b.Name
	})
}

// Check finds the problems of a value that is at path in an object of this kind.
// With an empty path the value is the whole object. A kind that is not built in has no problems.
func (k Kind) Check(path jsontree.Pointer, node *jsontree.Node) []Problem {
	if !k.IsBuiltIn() {
		return nil
	}
	t := jsontype.Of(k.goType)
	var field fieldpath.Path
	for _, token := range path {
		if !t.IsContainer() {
			return nil // whatever made an object or a list of this value has the problem
		}
		field = step(t, field, token)
		t = t.Child(token)
		if t == nil {
			return []Problem{{Field: field}}
		}
	}
	return check(jsontype.Value{Type: t, Node: node, Path: field})
}

func step(t *jsontype.Type, field fieldpath.Path, token string) fieldpath.Path {
	if t.Kind == reflect.Slice {
		index, _ := strconv.Atoi(token) // any other token names no element
		return field.Index(index)
	}
	return field.Field(prose.Clip(token))
}

func check(v jsontype.Value) []Problem {
	if v.Type == nil {
		return []Problem{{Field: v.Path}}
	}
	if !v.Type.Holds(v.Node) && !decodes(v.Type, v.Node) {
		return []Problem{{v.Path, describe(v.Type)}}
	}
	var problems []Problem
	for _, child := range v.Children() {
		problems = append(problems, check(child)...)
	}
	return problems
}

func decodes(t *jsontype.Type, node *jsontree.Node) bool {
	if t.Go == of[resource.Quantity]() {
		t = jsontype.Of(of[capacity.Quantity]()) // it is quick even with a huge exponent
	}
	return t.DecodeErr(node) == nil
}

// describe does not use the decoder's error, which may quote a secret.
func describe(t *jsontype.Type) string {
	switch kind := t.Go.Kind(); {
	case t.Kind == reflect.Slice:
		return "a list"
	case t.IsContainer():
		return "an object"
	case kind == reflect.Slice:
		return "a string in base64"
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Int32, kind == reflect.Int64:
		return "a whole number that is in range"
	}
	return "a valid " + t.Go.Name()
}
