package kubeapi

import (
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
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
	s := shapeOf(k.goType)
	var field fieldpath.Path
	for _, token := range path {
		if s.kind == reflect.Invalid {
			return nil // whatever made an object or a list of this value has the problem
		}
		field = s.step(field, token)
		s = s.child(token)
		if s == nil {
			return []Problem{{Field: field}}
		}
	}
	return s.check(field, node)
}

func (s *shape) step(field fieldpath.Path, token string) fieldpath.Path {
	if s.kind == reflect.Slice {
		index, _ := strconv.Atoi(token) // any other token names no element
		return field.Index(index)
	}
	return field.Field(prose.Clip(token))
}

// check takes a nil shape for an unknown field.
func (s *shape) check(field fieldpath.Path, node *jsontree.Node) []Problem {
	if s == nil {
		return []Problem{{Field: field}}
	}
	if !s.holds(node) {
		if !s.decodes(node) {
			return []Problem{{field, s.describe()}}
		}
		return nil
	}
	var problems []Problem
	index := 0
	for key, child := range node.All() {
		if s.kind == reflect.Slice {
			key = strconv.Itoa(index)
			index++
		}
		problems = append(problems, s.child(key).check(s.step(field, key), child)...)
	}
	return problems
}

func (s *shape) decodes(node *jsontree.Node) bool {
	goType := s.goType
	if goType == of[resource.Quantity]() {
		goType = of[capacity.Quantity]() // it is quick even with a huge exponent
	}
	return kjson.UnmarshalCaseSensitivePreserveInts([]byte(node.String()), reflect.New(goType).Interface()) == nil
}

// describe does not use the decoder's error, which may quote a secret.
func (s *shape) describe() string {
	switch kind := s.goType.Kind(); {
	case s.kind == reflect.Slice:
		return "a list"
	case s.kind != reflect.Invalid:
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
	return "a valid " + s.goType.Name()
}
