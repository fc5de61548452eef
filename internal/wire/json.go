// Package wire reads and writes the API's messages, with the same strictness and
// the same errors whichever way they arrive.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// deepest bounds the decoder's recursion, far above any limit worth setting.
const deepest = 1000

// EncodeJSON writes a message with its zero values. A field whose absence has a meaning stays absent.
func EncodeJSON(m proto.Message) ([]byte, error) {
	return protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(m)
}

// DecodeJSON reads a message. If it refuses, it names every unreadable field and
// leaves the others in m, so that they can be checked too; see refusal.Join.
func DecodeJSON(data []byte, m proto.Message) error {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	err := protojson.UnmarshalOptions{RecursionLimit: deepest}.Unmarshal(data, m)
	if err == nil {
		return emptyChoice(data, m.ProtoReflect())
	}
	proto.Reset(m)
	if len(bytes.TrimSpace(data)) == 0 {
		return refusal.Invalid(nil, "the request is empty; send a JSON object")
	}
	root, syntax := jsontree.Parse(string(data), deepest)
	if errors.Is(syntax, jsontree.ErrTooDeep) {
		return refusal.Limit("max-depth", deepest, "the request is nested more deeply than any setting allows")
	}
	if syntax != nil {
		return refusal.Invalid(nil, "the request %v%s", syntax, position(data))
	}
	var d diagnosis
	d.message(root, m.ProtoReflect(), "")
	if found := d.bad.Err(); found != nil {
		return found
	}
	// What is left is a repeated key, which the tree does not keep.
	_, cause, _ := strings.Cut(err.Error(), "): ")
	return refusal.Invalid(nil, "the request has a %s", prose.Clip(cause))
}

// emptyChoice refuses a choice whose only member is null, as "even:" is in YAML.
// protojson takes that for no choice, and the default would answer instead.
func emptyChoice(data []byte, m protoreflect.Message) error {
	oneofs := m.Descriptor().Oneofs()
	if oneofs.Len() == 0 || oneofs.Get(0).IsSynthetic() || m.WhichOneof(oneofs.Get(0)) != nil || !bytes.Contains(data, []byte("null")) {
		return nil
	}
	root, _ := jsontree.Parse(string(data), deepest) // protojson has read it
	for i, fields := 0, oneofs.Get(0).Fields(); i < fields.Len(); i++ {
		if field := fields.Get(i); root.Get(field.JSONName()) != nil || root.Get(field.TextName()) != nil {
			return refusal.Invalid(fieldpath.Parse(field.JSONName()), "has no value; write {} to choose it with no options")
		}
	}
	return nil
}

func position(data []byte) string {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(data, new(json.RawMessage)), &syntax) {
		return ""
	}
	return fmt.Sprintf(" (line %d)", 1+bytes.Count(data[:syntax.Offset], []byte("\n")))
}

func join(path, field string) string {
	if path == "" {
		return field
	}
	return path + "." + field
}

// diagnosis decodes field by field, since protojson stops at its first error and gives no path.
type diagnosis struct{ bad refusal.Fields }

func (d *diagnosis) message(node *jsontree.Node, m protoreflect.Message, path string) {
	if !node.IsObject() {
		if path == "" {
			d.bad.Addf(nil, "the request must be an object, not %s", describe(node))
		} else {
			d.bad.Addf(fieldpath.Parse(path), "must be an object, not %s", describe(node))
		}
		return
	}
	fields := m.Descriptor().Fields()
	for key, value := range node.All() {
		field := fields.ByJSONName(key)
		if field == nil {
			field = fields.ByTextName(key)
		}
		if field == nil {
			names := make([]string, fields.Len())
			for i := range names {
				names[i] = fields.Get(i).JSONName()
			}
			d.bad.Unknown(fieldpath.Parse(path), key, names)
			continue
		}
		at := join(path, field.JSONName())
		if oneof := field.ContainingOneof(); oneof != nil && m.WhichOneof(oneof) != nil && value.String() != "null" {
			d.bad.Addf(fieldpath.Parse(at), "cannot be given together with %s", m.WhichOneof(oneof).JSONName())
			continue
		}
		d.field(value, m, field, at)
	}
}

func (d *diagnosis) field(node *jsontree.Node, m protoreflect.Message, field protoreflect.FieldDescriptor, path string) {
	nested := field.Message() != nil && field.Message().ParentFile().Package() != "google.protobuf"
	switch {
	case node.String() == "null":
		d.leaf(m, field, "null", node, path)
	case field.IsMap() && node.IsObject():
		for key, value := range node.All() {
			d.leaf(m, field, "{"+jsontree.String(key).String()+":"+value.String()+"}", value, path+"["+prose.Quote(key)+"]")
		}
	case field.IsMap():
		d.bad.Addf(fieldpath.Parse(path), "must be an object, not %s", describe(node))
	case field.IsList() && node.IsArray():
		i := 0
		for _, element := range node.All() {
			if at := legacy.At(path, i, ""); nested {
				d.message(element, m.Mutable(field).List().AppendMutable().Message(), at)
			} else if !d.leaf(m, field, "["+element.String()+"]", element, at) {
				list := m.Mutable(field).List()
				list.Append(list.NewElement()) // keeps the later indexes right
			}
			i++
		}
	case field.IsList():
		d.bad.Addf(fieldpath.Parse(path), "must be a list, not %s", describe(node))
	case nested:
		d.message(node, m.Mutable(field).Message(), path)
	default:
		d.leaf(m, field, node.String(), node, path)
	}
}

// leaf lets protojson judge one value, so that both always agree.
func (d *diagnosis) leaf(m protoreflect.Message, field protoreflect.FieldDescriptor, text string, node *jsontree.Node, path string) bool {
	part := m.New().Interface()
	if protojson.Unmarshal([]byte(`{"`+field.JSONName()+`":`+text+"}"), part) == nil {
		proto.Merge(m.Interface(), part)
		return true
	}
	if field.IsMap() {
		field = field.MapValue()
	}
	d.bad.Addf(fieldpath.Parse(path), "%s", complaint(field, node))
	return false
}

func complaint(field protoreflect.FieldDescriptor, node *jsontree.Node) string {
	got := describe(node)
	switch field.Kind() {
	case protoreflect.EnumKind:
		values := field.Enum().Values()
		var names []string
		for i := 1; i < values.Len(); i++ {
			names = append(names, string(values.Get(i).Name()))
		}
		word, _ := node.Text()
		return fmt.Sprintf("unknown value %s; %s", got, legacy.Suggest(word, names))
	case protoreflect.StringKind:
		if node.IsObject() || node.IsArray() || got == "null" {
			return "must be a string, not " + got
		}
		return "must be a string, not " + got + "; put it in quotes"
	case protoreflect.BoolKind:
		return "must be true or false, not " + got
	case protoreflect.Int32Kind:
		return "must be a whole number of at most 32 bits, not " + got
	case protoreflect.Int64Kind:
		return "must be a whole number of at most 64 bits, not " + got
	case protoreflect.MessageKind:
		switch field.Message().Name() {
		case "Timestamp":
			return `must be an RFC 3339 time such as "2026-03-01T12:00:00Z", not ` + got
		case "Duration":
			return `must be a number of seconds such as "300s", not ` + got
		case "Struct":
			if !node.IsObject() {
				return "must be an object"
			}
		}
		return "holds a repeated key, or a number that is out of range"
	default:
		return "cannot be " + got
	}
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
