package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/textfile"
)

// A value of two bytes can take a hundred times more memory when it is decoded.
// So the server counts the values of a request before it decodes them.

// CountJSON counts the members and elements in JSON text. The text need not be valid.
func CountJSON(data []byte) int {
	text, _ := textfile.Decode(data) // DecodeJSON reports the error
	count := 0
	inString := false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"':
			inString = !inString
		case inString && b == '\\':
			i++
		case !inString && (b == ',' || b == '[' || b == '{'):
			count++
		}
	}
	return count
}

// Count counts the entries of lists and maps in the binary form of a message like m. It stops soon after the limit.
// Numbers and enums are left out, because they grow little when they are decoded.
func Count(data []byte, m proto.Message, limit int) int {
	return countEntries(data, m.ProtoReflect().Descriptor(), limit, maxBinaryDepth)
}

func countEntries(data []byte, message protoreflect.MessageDescriptor, limit, depthLeft int) int {
	count := 0
	for len(data) > 0 && count <= limit && depthLeft > 0 {
		number, content, rest, ok := NextField(data)
		if !ok {
			break // Decode reports the error
		}
		data = rest
		field := message.Fields().ByNumber(number)
		if field == nil || content == nil {
			continue
		}
		if field.Cardinality() == protoreflect.Repeated {
			count++
		}
		if field.Message() != nil {
			count += countEntries(content, field.Message(), limit-count, depthLeft-1)
		}
	}
	return count
}

// NextField cuts the first field from a message in binary form. The content is nil unless the field
// is length-delimited, as a message or a string is. It reports false if the data is malformed.
func NextField(data []byte) (number protowire.Number, content, rest []byte, ok bool) {
	number, wireType, size := protowire.ConsumeField(data)
	if size < 0 {
		return 0, nil, nil, false
	}
	if wireType == protowire.BytesType {
		_, _, tagSize := protowire.ConsumeTag(data)
		content, _ = protowire.ConsumeBytes(data[tagSize:])
	}
	return number, content, data[size:], true
}
