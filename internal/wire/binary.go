package wire

import (
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/refusal"
)

// Decode reads a message in protobuf's binary form.
func Decode(data []byte, m proto.Message) error {
	// The generated decoder is quicker, but has no limit on nesting, so it gets only what is
	// too short to nest far. It does not check UTF-8 either; Inspect does.
	const short = 4 << 10
	if fast, ok := m.(interface{ UnmarshalVT([]byte) error }); ok && len(data) <= short && fast.UnmarshalVT(data) == nil {
		return nil
	}
	// A level of a Struct is three messages deep.
	if err := (proto.UnmarshalOptions{RecursionLimit: 3 * deepest}).Unmarshal(data, m); err != nil {
		proto.Reset(m)
		return refusal.Invalid(nil, "the request is not a valid %s: %v", m.ProtoReflect().Descriptor().Name(), err)
	}
	return nil
}

// Encode writes a message in protobuf's binary form. Unlike proto.Marshal, it may let a string that is not UTF-8 through.
func Encode(m proto.Message) ([]byte, error) {
	if fast, ok := m.(interface{ MarshalVT() ([]byte, error) }); ok {
		return fast.MarshalVT()
	}
	return proto.Marshal(m)
}
