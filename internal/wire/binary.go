package wire

import (
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/refusal"
)

// Decode reads a message in protobuf's binary form.
func Decode(data []byte, m proto.Message) error {
	// A level of a Struct is three messages deep.
	if err := (proto.UnmarshalOptions{RecursionLimit: 3 * deepest}).Unmarshal(data, m); err != nil {
		proto.Reset(m)
		return refusal.Invalid("", "the request is not a valid %s: %v", m.ProtoReflect().Descriptor().Name(), err)
	}
	return nil
}
