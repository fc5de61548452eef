package wire

// Inspect reads a message through protoreflect, which is slow for a batch of small decisions.
// Nearly every request is valid, and a scan of its binary form shows that in a third of the time.

import (
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// isClearlyValid reports true only if Inspect would find nothing. It may report false for a valid message.
func isClearlyValid(m proto.Message, bounds Bounds) bool {
	data, ok := encodeIfSmall(m)
	return ok && layoutOf(m.ProtoReflect().Descriptor()).allows(data, bounds)
}

// layout is a message's fields, by number.
type layout map[protowire.Number]*fieldLayout

type fieldLayout struct {
	kind protoreflect.Kind
	enum protoreflect.EnumValueDescriptors
	// nested is nil for a well-known type.
	nested layout
}

// layouts maps a protoreflect.MessageDescriptor to its layout.
var layouts sync.Map

// layoutOf relies on the API having no message that contains itself.
func layoutOf(message protoreflect.MessageDescriptor) layout {
	cached, _ := layouts.Load(message)
	fields, ok := cached.(layout)
	if ok {
		return fields
	}
	fields = layout{}
	for i := range message.Fields().Len() {
		d := message.Fields().Get(i)
		field := &fieldLayout{kind: d.Kind()}
		if d.Enum() != nil {
			field.enum = d.Enum().Values()
		}
		if d.IsMap() || nestedMessage(d) != nil {
			field.nested = layoutOf(d.Message())
		}
		fields[d.Number()] = field
	}
	layouts.Store(message, fields)
	return fields
}

func (l layout) allows(data []byte, bounds Bounds) bool {
	for count := 1; len(data) > 0; count++ {
		number, wireType, tagSize := protowire.ConsumeTag(data)
		field := l[number]
		if field == nil || count > bounds.Items {
			return false
		}
		valueSize, ok := field.allows(wireType, data[tagSize:], bounds)
		if !ok || valueSize < 0 {
			return false
		}
		data = data[tagSize+valueSize:]
	}
	return true
}

// allows checks the value at the start of the data, and returns its size. It leaves rare types to Inspect.
func (f *fieldLayout) allows(wireType protowire.Type, data []byte, bounds Bounds) (size int, ok bool) {
	switch f.kind {
	case protoreflect.StringKind:
		text, size := protowire.ConsumeBytes(data)
		return size, wireType == protowire.BytesType && len(text) <= bounds.TextBytes && utf8.Valid(text)
	case protoreflect.MessageKind:
		content, size := protowire.ConsumeBytes(data)
		return size, wireType == protowire.BytesType && (f.nested == nil || f.nested.allows(content, bounds))
	case protoreflect.BoolKind, protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.EnumKind:
		value, size := protowire.ConsumeVarint(data)
		isKnown := f.enum == nil || f.enum.ByNumber(protoreflect.EnumNumber(value)) != nil
		return size, wireType == protowire.VarintType && isKnown
	}
	return 0, false
}
