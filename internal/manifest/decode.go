package manifest

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/jsontype"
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
	if node == nil || jsontype.Unmarshal(node, into) == nil {
		return nil
	}
	bad := innermostUndecodable(newValue(node, into, path))
	return o.Invalidf(bad.Path, "%s.", describeError(bad))
}

// DecodeAPIType is Decode for a struct that holds types of k8s.io/api. The node is the object's value at the path.
// It first refuses a quantity that Kubernetes' own parser would need minutes to read.
func (o *Object) DecodeAPIType(node *jsontree.Node, path fieldpath.Path, into any) *umpirev1.Note {
	var err *umpirev1.Note
	newValue(node, into, path).Walk(func(v jsontype.Value) {
		if err == nil && v.Type.Go == reflect.TypeFor[resource.Quantity]() {
			err = o.decodeNode(v.Node, v.Path, &capacity.Quantity{})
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
	newValue(node, declared, path).Walk(func(v jsontype.Value) {
		if v.Type.Kind == reflect.Struct && v.Node.IsObject() {
			found = append(found, o.unknownMembers(v.Node, v.Path, v.Type.Names)...)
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

// newValue pairs a node with the type of the Go value that it decodes into.
func newValue(node *jsontree.Node, into any, path fieldpath.Path) jsontype.Value {
	return jsontype.Value{Type: jsontype.Of(reflect.TypeOf(into)), Node: node, Path: path}
}

// innermostUndecodable searches a value that does not decode, because the decoder's errors give no list index.
func innermostUndecodable(v jsontype.Value) jsontype.Value {
	for _, child := range v.Children() {
		if child.Type != nil && child.Type.DecodeErr(child.Node) != nil {
			return innermostUndecodable(child)
		}
	}
	return v
}

func describeError(v jsontype.Value) string {
	switch v.Type.Kind {
	case reflect.Struct, reflect.Map:
		return "must be an object"
	case reflect.Slice:
		return "must be a list"
	case reflect.String:
		if v.Node.IsObject() || v.Node.IsArray() {
			return "must be a string; to give YAML as text, put it in quotes or write | after the key"
		}
		return "must be a string; put a number, true, false, yes or no in quotes"
	case reflect.Bool:
		return "must be true or false"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "must be a whole number that is in range, without quotes"
	default:
		err := v.Type.DecodeErr(v.Node)
		if errors.As(err, new(*json.UnmarshalTypeError)) {
			return "is not a valid " + v.Type.Go.Name()
		}
		return "is not a valid " + v.Type.Go.Name() + ": " + prose.Clip(err.Error())
	}
}
