package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Decoded, a value takes a hundred times the two bytes that it may take to send.
// So a large request's values are counted first, without decoding them.

// CountJSON counts the members and elements in JSON text, which need not be valid.
func CountJSON(data []byte) (count int) {
	for i, quoted := 0, false; i < len(data); i++ {
		switch b := data[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case !quoted && (b == ',' || b == '[' || b == '{'):
			count++
		}
	}
	return count
}

// Count counts the entries of lists and maps in a message's binary form. It stops soon after most.
func Count(data []byte, of proto.Message, most int) int {
	return count(data, of.ProtoReflect().Descriptor(), most, 3*deepest)
}

func count(data []byte, message protoreflect.MessageDescriptor, most, depth int) (n int) {
	for fields := message.Fields(); len(data) > 0 && n <= most && depth > 0; {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break // decoding will say what is wrong
		}
		if field := fields.ByNumber(number); field != nil && kind == protowire.BytesType {
			if field.Cardinality() == protoreflect.Repeated {
				n++
			}
			if _, _, tag := protowire.ConsumeTag(data); field.Message() != nil {
				inner, _ := protowire.ConsumeBytes(data[tag:])
				n += count(inner, field.Message(), most-n, depth-1)
			}
		}
		data = data[size:]
	}
	return n
}
