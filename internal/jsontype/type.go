// Package jsontype describes the JSON form of a Go type, and walks a JSON value together with its type.
// It knows no system, and leaves the rules and the messages to its callers.
package jsontype

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/umpire/umpire/internal/jsontree"
)

// Type is the JSON form of a Go type. It is shared, so the caller must not change it.
type Type struct {
	// Go is never a pointer.
	Go reflect.Type
	// Kind is the kind of Go. It is Invalid for a type that decodes itself, and for []byte, which is a string in JSON.
	Kind reflect.Kind
	// Fields is a struct's fields in the order of their declaration, with those of its embedded structs.
	Fields []Field
	// Names is the names of the Fields, sorted.
	Names []string

	byName map[string]reflect.Type
}

// Field is a field of a struct that has a name in its json tag.
type Field struct {
	Name string
	// Go is the type as it is declared, so it may be a pointer.
	Go  reflect.Type
	Tag reflect.StructTag
}

// types keeps the results of Of, because reflection is slow and every object asks about the same types.
var types sync.Map

// Of describes a type, or the type that it points to.
func Of(goType reflect.Type) *Type {
	cached, _ := types.Load(goType)
	t, found := cached.(*Type)
	if !found {
		t = newType(goType)
		types.Store(goType, t)
	}
	return t
}

func newType(goType reflect.Type) *Type {
	if goType.Kind() == reflect.Pointer {
		return Of(goType.Elem())
	}
	decodesItself := reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]())
	if decodesItself || goType == reflect.TypeFor[[]byte]() {
		return &Type{Go: goType}
	}
	t := &Type{Go: goType, Kind: goType.Kind()}
	if t.Kind == reflect.Struct {
		t.addFields()
	}
	return t
}

func (t *Type) addFields() {
	t.byName = map[string]reflect.Type{}
	for field := range t.Go.Fields() {
		if name := NameOf(field); name != "" && name != "-" {
			t.byName[name] = field.Type
		}
	}
	for field := range t.Go.Fields() {
		name := NameOf(field)
		if t.byName[name] != nil {
			t.Fields = append(t.Fields, Field{Name: name, Go: field.Type, Tag: field.Tag})
		} else if name == "" && field.Anonymous {
			t.promote(Of(field.Type).Fields)
		}
	}
	t.Names = slices.Sorted(maps.Keys(t.byName))
}

// promote adds the fields of an embedded struct. The struct's own fields hide them.
func (t *Type) promote(fields []Field) {
	for _, field := range fields {
		if t.byName[field.Name] == nil {
			t.byName[field.Name] = field.Go
			t.Fields = append(t.Fields, field)
		}
	}
}

// NameOf returns the name in a field's json tag, or "".
func NameOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// Declared returns the type of a struct's field, which may be a pointer. It is nil for an unknown field.
func (t *Type) Declared(name string) reflect.Type { return t.byName[name] }

// Child returns the type of a field, a map's entry or a list's element, or nil if there is none.
func (t *Type) Child(key string) *Type {
	switch {
	case t.Kind == reflect.Map, t.Kind == reflect.Slice:
		return Of(t.Go.Elem())
	case t.byName[key] != nil:
		return Of(t.byName[key])
	}
	return nil
}

// IsContainer reports whether the type's JSON is an object or a list whose parts have types of their own.
func (t *Type) IsContainer() bool {
	return t.Kind == reflect.Struct || t.Kind == reflect.Map || t.Kind == reflect.Slice
}

// Holds reports whether the type is a container, and the node is the object or the list that it needs.
func (t *Type) Holds(node *jsontree.Node) bool {
	if t.Kind == reflect.Slice {
		return node.IsArray()
	}
	return t.IsContainer() && node.IsObject()
}
