package wire

import (
	"bytes"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/textfile"
)

// SetsFlag reports whether a message in binary form sets one of its own boolean fields to true.
// It is for a message that cannot be decoded, and reads up to the first malformed field.
func SetsFlag(data []byte, flag protoreflect.FieldDescriptor) bool {
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return false
		}
		if number == flag.Number() && wireType == protowire.VarintType {
			_, _, tagSize := protowire.ConsumeTag(data)
			if value, _ := protowire.ConsumeVarint(data[tagSize:]); value != 0 {
				return true
			}
		}
		data = data[size:]
	}
	return false
}

// SetsFlagJSON is SetsFlag for JSON text. It reads up to the first syntax error.
func SetsFlagJSON(data []byte, flag protoreflect.FieldDescriptor) bool {
	text, _ := textfile.Decode(data) // DecodeJSON reports the error
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return false
	}
	var value json.RawMessage
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return false
		}
		if (key == flag.JSONName() || key == flag.TextName()) && string(value) == "true" {
			return true
		}
	}
	return false
}
