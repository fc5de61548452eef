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
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Unread declares a field that is real but that plans do not read, so that it is not taken for a typo.
type Unread = json.RawMessage

// Set reports whether a field holds anything but null, false, 0 or an empty value.
func Set(field Unread) bool {
	return !slices.Contains([]string{"", "null", "false", "0", `""`, "{}", "[]"}, string(field))
}

// Decode reads the field at a dotted path, such as "spec" or "status", into a
// pointer to a struct with json tags. Like Kubernetes, it minds letter case. A
// missing field leaves the struct alone. The result is nil, or an INVALID_FIELD
// note that gives the file, line and path of the value that does not fit.
func (o *Object) Decode(field string, into any) *umpirev1.Note {
	node := o.Tree.Get(strings.Split(field, ".")...)
	if node == nil || unmarshal(node, into) == nil {
		return nil
	}
	path, cause := misfit(node, reflect.TypeOf(into), field)
	return o.Notef("INVALID_FIELD", fieldpath.Parse(path), "%s.", cause)
}

// Typos gives an UNKNOWN_FIELD note for each field under spec that the struct does
// not declare, and each top-level field that no object has. Use it on policies.
func (o *Object) Typos(spec any) (found []*umpirev1.Note) {
	report := func(path, key string, known []string) {
		found = append(found, o.Notef("UNKNOWN_FIELD", fieldpath.Parse(join(path, prose.Clip(key))), "unknown field, which is ignored; %s", legacy.Suggest(key, known)))
	}
	for path, known := range map[string][]string{"": {"apiVersion", "kind", "metadata", "spec", "status"}, "metadata": metadataFields} {
		for key := range o.Tree.Get(strings.Fields(path)...).All() {
			if !slices.Contains(known, key) {
				report(path, key, known)
			}
		}
	}
	var walk func(*jsontree.Node, reflect.Type, string)
	walk = func(node *jsontree.Node, t reflect.Type, path string) {
		descend(node, t, path, walk, report)
	}
	walk(o.Tree.Get("spec"), reflect.TypeOf(spec), "spec")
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

// misfit finds the innermost value that does not decode, since the decoder's errors give no list index.
func misfit(node *jsontree.Node, t reflect.Type, path string) (at, cause string) {
	descend(node, t, path, func(child *jsontree.Node, t reflect.Type, path string) {
		if at == "" && unmarshal(child, reflect.New(t).Interface()) != nil {
			at, cause = misfit(child, t, path)
		}
	}, func(string, string, []string) {})
	if at != "" {
		return at, cause
	}
	if t = indirect(t); !reflect.PointerTo(t).Implements(unmarshaler) {
		switch t.Kind() {
		case reflect.Struct, reflect.Map:
			return path, "must be an object"
		case reflect.Slice:
			return path, "must be a list"
		case reflect.String:
			return path, "must be a string; a number, true, false, yes or no needs quotes"
		case reflect.Bool:
			return path, "must be true or false"
		case reflect.Int, reflect.Int32, reflect.Int64:
			return path, "must be a whole number that is in range, without quotes"
		default:
		}
	}
	err := unmarshal(node, reflect.New(t).Interface())
	if errors.As(err, new(*json.UnmarshalTypeError)) {
		return path, "is not a valid " + t.Name()
	}
	return path, "is not a valid " + t.Name() + ": " + prose.Clip(err.Error())
}

var unmarshaler = reflect.TypeFor[json.Unmarshaler]()

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// descend pairs each child of a node with the Go type that it decodes into.
func descend(node *jsontree.Node, t reflect.Type, path string, child func(*jsontree.Node, reflect.Type, string), unknown func(path, key string, known []string)) {
	switch t = indirect(t); {
	case reflect.PointerTo(t).Implements(unmarshaler):
	case t.Kind() == reflect.Slice && node.IsArray():
		i := 0
		for _, element := range node.All() {
			child(element, t.Elem(), legacy.At(path, i, ""))
			i++
		}
	case t.Kind() == reflect.Map && node.IsObject():
		for key, value := range node.All() {
			child(value, t.Elem(), join(path, prose.Clip(key)))
		}
	case t.Kind() == reflect.Struct && node.IsObject():
		fields := map[string]reflect.Type{}
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
				fields[name] = f.Type
			}
		}
		for key, value := range node.All() {
			if fieldType, ok := fields[key]; ok {
				child(value, fieldType, join(path, key))
			} else {
				unknown(path, key, slices.Sorted(maps.Keys(fields)))
			}
		}
	}
}
