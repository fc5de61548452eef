package wire

import (
	"bytes"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// checkOneofs refuses a oneof that is given only as null, which is what "even:" means in YAML.
// protojson leaves such a oneof unset, so the default would be used in its place.
// The text must be one that protojson has accepted.
func checkOneofs(text []byte, message protoreflect.MessageDescriptor) error {
	if !bytes.Contains(text, []byte("null")) || !containsOneof(message, map[protoreflect.FullName]bool{}) {
		return nil
	}
	root, _ := jsontree.Parse(string(text), maxJSONDepth) // a value that is too deep is refused where it is read
	var bad refusal.Fields
	findNullOneofs(&bad, root, message, nil)
	return bad.Err()
}

// containsOneof reports whether a message has a oneof at any depth.
func containsOneof(message protoreflect.MessageDescriptor, seen map[protoreflect.FullName]bool) bool {
	if message == nil || seen[message.FullName()] {
		return false
	}
	seen[message.FullName()] = true
	for i := range message.Fields().Len() {
		if field := message.Fields().Get(i); isInOneof(field) || containsOneof(nestedMessage(field), seen) {
			return true
		}
	}
	return false
}

// isInOneof is false for an optional field, which protobuf describes as a oneof with one member.
func isInOneof(field protoreflect.FieldDescriptor) bool {
	return field.ContainingOneof() != nil && !field.ContainingOneof().IsSynthetic()
}

func findNullOneofs(
	bad *refusal.Fields, object *jsontree.Node, message protoreflect.MessageDescriptor, parent fieldpath.Path,
) {
	for name, value := range object.All() {
		field := findField(message, name)
		path := parent.Field(field.JSONName())
		nested := nestedMessage(field)
		switch {
		case isInOneof(field) && !setsOneof(object, message, field.ContainingOneof()):
			bad.Addf(path, "has no value; write {} to choose it with no options")
		case nested == nil:
		case field.IsMap():
			for key, entry := range value.All() {
				findNullOneofs(bad, entry, nested, path.Key(prose.Clip(key)))
			}
		case field.IsList():
			for i, element := range value.Children() {
				findNullOneofs(bad, element, nested, path.Index(i))
			}
		default:
			findNullOneofs(bad, value, nested, path)
		}
	}
}

func setsOneof(object *jsontree.Node, message protoreflect.MessageDescriptor, oneof protoreflect.OneofDescriptor) bool {
	for name, value := range object.All() {
		if findField(message, name).ContainingOneof() == oneof && !value.IsNull() {
			return true
		}
	}
	return false
}
