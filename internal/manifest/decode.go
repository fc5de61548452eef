package manifest

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// IgnoredField declares a real field that plans do not read, so that it is not reported as unknown.
type IgnoredField = json.RawMessage

// IsSet reports whether a field holds anything but null, false, 0 or an empty value.
func IsSet(field IgnoredField) bool {
	return !slices.Contains([]string{"", "null", "false", "0", `""`, "{}", "[]"}, string(field))
}

// Decode reads a field, such as "spec", into a pointer to a struct with json tags. Letter case
// matters, as it does to Kubernetes. A missing field leaves the struct unchanged. The result is
// nil, or an INVALID_FIELD note about the value that has the wrong type.
func (o *Object) Decode(into any, field ...string) *umpirev1.Note {
	return o.decodeNode(o.Tree.Get(field...), fieldpath.New(field...), into)
}

func (o *Object) decodeNode(node *jsontree.Node, path fieldpath.Path, into any) *umpirev1.Note {
	if node == nil || unmarshal(node, into) == nil {
		return nil
	}
	bad := newValue(node, reflect.TypeOf(into), path).innermostUndecodable()
	return o.Invalidf(bad.path, "%s.", bad.describeError())
}

// DecodeAPIType is Decode for a struct that holds types of k8s.io/api. The node is the object's value at the path.
// It first refuses a quantity that Kubernetes' own parser would need minutes to read.
func (o *Object) DecodeAPIType(node *jsontree.Node, path fieldpath.Path, into any) *umpirev1.Note {
	var err *umpirev1.Note
	newValue(node, reflect.TypeOf(into), path).walk(func(v value) {
		if err == nil && v.goType == reflect.TypeFor[resource.Quantity]() {
			err = o.decodeNode(v.node, v.path, &capacity.Quantity{})
		}
	})
	if err != nil {
		return err
	}
	return o.decodeNode(node, path, into)
}

// UnknownFields gives an UNKNOWN_FIELD note for each field under spec that the struct does not
// declare, and for each field of the top level and of metadata that no object has. Use it on policies.
func (o *Object) UnknownFields(spec any) []*umpirev1.Note {
	found := slices.Concat(
		o.unknownMembers(o.Tree, nil, []string{"apiVersion", "kind", "metadata", "spec", "status"}),
		o.unknownMembers(o.Tree.Get("metadata"), fieldpath.New("metadata"), metadataFields),
		o.UnknownFieldsIn(o.Tree.Get("spec"), fieldpath.New("spec"), spec),
	)
	slices.SortFunc(found, func(a, b *umpirev1.Note) int { return strings.Compare(a.GetMessage(), b.GetMessage()) })
	return found
}

// UnknownFieldsIn is UnknownFields for one part of the object. The node is the object's value at the path.
func (o *Object) UnknownFieldsIn(node *jsontree.Node, path fieldpath.Path, declared any) []*umpirev1.Note {
	var found []*umpirev1.Note
	newValue(node, reflect.TypeOf(declared), path).walk(func(v value) {
		if v.isStruct() {
			found = append(found, o.unknownMembers(v.node, v.path, jsonFields(v.goType).names)...)
		}
	})
	return found
}

func (o *Object) unknownMembers(node *jsontree.Node, path fieldpath.Path, known []string) []*umpirev1.Note {
	var found []*umpirev1.Note
	for name := range node.All() {
		if !slices.Contains(known, name) {
			hint, suggestion := prose.Suggest(name, known)
			note := o.Notef(refusal.UnknownField, path.Field(prose.Clip(name)), "unknown field, which is ignored; %s", hint)
			found = append(found, notes.WithSuggestion(note, suggestion))
		}
	}
	return found
}

var metadataFields = []string{
	"annotations", "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers", "generateName",
	"generation", "labels", "name", "namespace", "ownerReferences", "resourceVersion", "selfLink", "uid",
}

func unmarshal(node *jsontree.Node, into any) error {
	return kjson.UnmarshalCaseSensitivePreserveInts([]byte(node.String()), into)
}

// value is a part of an object, with the Go type that it decodes into.
type value struct {
	node   *jsontree.Node
	goType reflect.Type
	path   fieldpath.Path
}

func newValue(node *jsontree.Node, goType reflect.Type, path fieldpath.Path) value {
	return value{node, withoutPointers(goType), path}
}

func withoutPointers(goType reflect.Type) reflect.Type {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return goType
}

// kind is reflect.Invalid for a type that decodes itself, since its Go fields say nothing about its JSON.
func (v value) kind() reflect.Kind {
	if reflect.PointerTo(v.goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return reflect.Invalid
	}
	return v.goType.Kind()
}

func (v value) isStruct() bool { return v.kind() == reflect.Struct && v.node.IsObject() }

func (v value) decodeErr() error { return unmarshal(v.node, reflect.New(v.goType).Interface()) }

// children leaves out the fields that a struct does not declare.
func (v value) children() []value {
	var children []value
	switch {
	case v.kind() == reflect.Slice && v.node.IsArray():
		for i, element := range elementsOf(v.node) {
			children = append(children, newValue(element, v.goType.Elem(), v.path.Index(i)))
		}
	case v.kind() == reflect.Map && v.node.IsObject():
		for key, entry := range v.node.All() {
			children = append(children, newValue(entry, v.goType.Elem(), v.path.Field(prose.Clip(key))))
		}
	case v.isStruct():
		fields := jsonFields(v.goType).types
		for name, field := range v.node.All() {
			if fields[name] != nil {
				children = append(children, newValue(field, fields[name], v.path.Field(name)))
			}
		}
	}
	return children
}

// walk visits the value and all that is declared inside it.
func (v value) walk(visit func(value)) {
	visit(v)
	for _, child := range v.children() {
		child.walk(visit)
	}
}

// structFields is the JSON fields of a struct. The names are sorted.
type structFields struct {
	names []string
	types map[string]reflect.Type
}

// fieldsByType keeps the results of jsonFields, because reflection is slow and every object asks about the same types.
var fieldsByType sync.Map

func jsonFields(structType reflect.Type) *structFields {
	cached, _ := fieldsByType.Load(structType)
	if fields, found := cached.(*structFields); found {
		return fields
	}
	types := map[string]reflect.Type{}
	for i := range structType.NumField() {
		field := structType.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous && withoutPointers(field.Type).Kind() == reflect.Struct {
			// The struct's own fields hide those of an embedded struct.
			promoted := maps.Clone(jsonFields(withoutPointers(field.Type)).types)
			maps.Copy(promoted, types)
			types = promoted
		} else if name != "" && name != "-" {
			types[name] = field.Type
		}
	}
	fields := &structFields{names: slices.Sorted(maps.Keys(types)), types: types}
	fieldsByType.Store(structType, fields)
	return fields
}

// innermostUndecodable searches a value that does not decode, because the decoder's errors give no list index.
func (v value) innermostUndecodable() value {
	for _, child := range v.children() {
		if child.decodeErr() != nil {
			return child.innermostUndecodable()
		}
	}
	return v
}

func (v value) describeError() string {
	switch v.kind() {
	case reflect.Struct, reflect.Map:
		return "must be an object"
	case reflect.Slice:
		return "must be a list"
	case reflect.String:
		return "must be a string; put a number, true, false, yes or no in quotes"
	case reflect.Bool:
		return "must be true or false"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "must be a whole number that is in range, without quotes"
	default:
		err := v.decodeErr()
		if errors.As(err, new(*json.UnmarshalTypeError)) {
			return "is not a valid " + v.goType.Name()
		}
		return "is not a valid " + v.goType.Name() + ": " + prose.Clip(err.Error())
	}
}
