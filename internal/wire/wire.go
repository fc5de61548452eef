// Package wire reads and writes the API's messages. A request gets the same checks and
// the same errors in JSON, in binary, and in process.
package wire

import "google.golang.org/protobuf/reflect/protoreflect"

const (
	// maxJSONDepth bounds the decoder's recursion. It is far above any useful value of --max-depth.
	maxJSONDepth = 1000
	// maxBinaryDepth is the same bound in messages. One level of a Struct is three messages.
	maxBinaryDepth = 3 * maxJSONDepth
)

// valueField describes one value of a field: a map's value, or else the field itself.
func valueField(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if field.IsMap() {
		return field.MapValue()
	}
	return field
}

// nestedMessage returns the type of a field's values if they are messages of the API, or nil.
// Well-known types, such as Timestamp and Struct, count as single values. They never gain fields,
// and the code that reads a Struct bounds its depth.
func nestedMessage(field protoreflect.FieldDescriptor) protoreflect.MessageDescriptor {
	message := valueField(field).Message()
	if message == nil || message.ParentFile().Package() == "google.protobuf" {
		return nil
	}
	return message
}
