package wire

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// fieldDecoder decodes a bad request field by field, because protojson stops at its first error and gives no path.
type fieldDecoder struct{ bad refusal.Fields }

func (d *fieldDecoder) decodeMessage(node *jsontree.Node, m protoreflect.Message, parent fieldpath.Path) {
	if !node.IsObject() {
		d.bad.Addf(parent, "must be an object, not %s", describe(node))
		return
	}
	for name, value := range node.All() {
		field := findField(m.Descriptor(), name)
		if field == nil {
			d.bad.Unknown(parent, name, fieldNames(m.Descriptor().Fields()))
			continue
		}
		path := parent.Field(field.JSONName())
		if oneof := field.ContainingOneof(); oneof != nil && m.WhichOneof(oneof) != nil && !value.IsNull() {
			d.bad.Addf(path, "cannot be given together with %s", m.WhichOneof(oneof).JSONName())
			continue
		}
		d.decodeField(value, m, field, path)
	}
}

func (d *fieldDecoder) decodeField(
	node *jsontree.Node, m protoreflect.Message, field protoreflect.FieldDescriptor, path fieldpath.Path,
) {
	switch {
	case node.IsNull():
		mergeField(m, field, "null") // any field may be null
	case field.IsMap():
		d.decodeMap(node, m, field, path)
	case field.IsList():
		d.decodeList(node, m, field, path)
	case nestedMessage(field) != nil:
		d.decodeMessage(node, m.Mutable(field).Message(), path)
	case !mergeField(m, field, node.String()):
		d.addBadValue(node, field, path)
	}
}

func (d *fieldDecoder) decodeList(
	node *jsontree.Node, m protoreflect.Message, field protoreflect.FieldDescriptor, path fieldpath.Path,
) {
	if !node.IsArray() {
		d.bad.Addf(path, "must be a list, not %s", describe(node))
		return
	}
	list := m.Mutable(field).List()
	for i, element := range node.Children() {
		if nestedMessage(field) != nil {
			d.decodeMessage(element, list.AppendMutable().Message(), path.Index(i))
		} else if !mergeField(m, field, "["+element.String()+"]") {
			d.addBadValue(element, field, path.Index(i))
			list.Append(list.NewElement()) // so that later elements keep their indexes
		}
	}
}

func (d *fieldDecoder) decodeMap(
	node *jsontree.Node, m protoreflect.Message, field protoreflect.FieldDescriptor, path fieldpath.Path,
) {
	if !node.IsObject() {
		d.bad.Addf(path, "must be an object, not %s", describe(node))
		return
	}
	validKey := field.MapKey().Default().String()
	for key, value := range node.All() {
		entryPath := path.Key(prose.Clip(key))
		switch {
		case mergeField(m, field, objectText(key, value.String())):
		case mergeField(m.New(), field, objectText(validKey, value.String())):
			d.bad.Addf(entryPath, "the key must have the type %s", field.MapKey().Kind())
		case nestedMessage(field) != nil:
			d.decodeMessage(value, m.NewField(field).Map().NewValue().Message(), entryPath)
		default:
			d.addBadValue(value, field.MapValue(), entryPath)
		}
	}
}

// mergeField adds a field's JSON value to m, and reports whether the value is valid.
// It asks protojson, so that both decoders accept the same values.
func mergeField(m protoreflect.Message, field protoreflect.FieldDescriptor, value string) bool {
	part := m.New().Interface()
	if protojson.Unmarshal([]byte(objectText(field.JSONName(), value)), part) != nil {
		return false
	}
	proto.Merge(m.Interface(), part)
	return true
}

func (d *fieldDecoder) addBadValue(node *jsontree.Node, field protoreflect.FieldDescriptor, path fieldpath.Path) {
	if field.Enum() == nil {
		d.bad.Addf(path, "%s", badValueCause(node, field))
		return
	}
	var names []string
	values := field.Enum().Values()
	for i := 1; i < values.Len(); i++ { // the first value means "unspecified"
		names = append(names, string(values.Get(i).Name()))
	}
	word, _ := node.Text()
	hint, suggestion := prose.Suggest(word, names)
	cause := fmt.Sprintf("unknown value %s; %s", describe(node), hint)
	d.bad.Add(refusal.Field{Path: path, Code: refusal.UnknownValue, Cause: cause, Suggestion: suggestion})
}

// expectedValues says what a value must be, by the name of its protobuf type.
var expectedValues = map[string]string{
	"string":    "a string",
	"bool":      "true or false",
	"int32":     "a whole number of at most 32 bits",
	"int64":     "a whole number of at most 64 bits",
	"Timestamp": `an RFC 3339 time such as "2026-03-01T12:00:00Z"`,
	"Duration":  `a number of seconds such as "300s"`,
}

func badValueCause(node *jsontree.Node, field protoreflect.FieldDescriptor) string {
	typeName := field.Kind().String()
	if field.Message() != nil {
		typeName = string(field.Message().Name())
	}
	switch {
	case typeName == "string" && !node.IsObject() && !node.IsArray() && !node.IsNull():
		return "must be a string, not " + describe(node) + "; put it in quotes"
	case expectedValues[typeName] != "":
		return "must be " + expectedValues[typeName] + ", not " + describe(node)
	case typeName == "Struct" && !node.IsObject():
		return "must be an object" // the value is left out, because it may be a Secret's text
	case field.Message() != nil:
		return "holds a repeated key, or a number that is out of range"
	}
	return "cannot be " + describe(node)
}

// findField finds a field by either of the names that JSON may use. It returns nil if there is none.
func findField(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if field := message.Fields().ByJSONName(name); field != nil {
		return field
	}
	return message.Fields().ByTextName(name)
}

func fieldNames(fields protoreflect.FieldDescriptors) []string {
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = fields.Get(i).JSONName()
	}
	return names
}

func objectText(key, value string) string {
	return "{" + jsontree.String(key).String() + ":" + value + "}"
}

func describe(node *jsontree.Node) string {
	switch {
	case node.IsObject():
		return "an object"
	case node.IsArray():
		return "a list"
	}
	return prose.Clip(node.String())
}
