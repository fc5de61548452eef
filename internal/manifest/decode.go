package manifest

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"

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
	node := o.Tree.Get(field...)
	if node == nil || unmarshal(node, into) == nil {
		return nil
	}
	bad := newValue(node, reflect.TypeOf(into), fieldpath.New(field...)).innermostUndecodable()
	return o.Invalidf(bad.path, "%s.", bad.describeError())
}

// UnknownFields gives an UNKNOWN_FIELD note for each field under spec that the struct does not
// declare, and for each field of the top level and of metadata that no object has. Use it on policies.
func (o *Object) UnknownFields(spec any) []*umpirev1.Note {
	var found []*umpirev1.Note
	check := func(node *jsontree.Node, path fieldpath.Path, known []string) {
		for name := range node.All() {
			if !slices.Contains(known, name) {
				hint, suggestion := prose.Suggest(name, known)
				note := o.Notef(refusal.UnknownField, path.Field(prose.Clip(name)), "unknown field, which is ignored; %s", hint)
				found = append(found, notes.WithSuggestion(note, suggestion))
			}
		}
	}
	check(o.Tree, nil, []string{"apiVersion", "kind", "metadata", "spec", "status"})
	check(o.Tree.Get("metadata"), fieldpath.New("metadata"), metadataFields)

	var walk func(value)
	walk = func(v value) {
		if v.isStruct() {
			check(v.node, v.path, slices.Sorted(maps.Keys(jsonFields(v.goType))))
		}
		for _, child := range v.children() {
			walk(child)
		}
	}
	walk(newValue(o.Tree.Get("spec"), reflect.TypeOf(spec), fieldpath.New("spec")))
	slices.SortFunc(found, func(a, b *umpirev1.Note) int { return strings.Compare(a.GetMessage(), b.GetMessage()) })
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
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return value{node, goType, path}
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
		fields := jsonFields(v.goType)
		for name, field := range v.node.All() {
			if fields[name] != nil {
				children = append(children, newValue(field, fields[name], v.path.Field(name)))
			}
		}
	}
	return children
}

func jsonFields(structType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(structType) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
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
