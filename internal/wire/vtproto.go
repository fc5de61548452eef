package wire

// This file is the only user of the code that vtprotobuf generates. It stays because a batch costs
// 13 to 30% more with proto.Unmarshal and proto.Marshal alone. A property test compares the two.

import (
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/refusal"
)

// maxVTBytes is the largest message that the generated decoder gets. That decoder has no limit
// on nesting, and a message of this size cannot nest deeply enough to matter.
const maxVTBytes = 4 << 10

// Decode reads a message in protobuf's binary form. It may accept a string that is not UTF-8, which Inspect refuses.
func Decode(data []byte, m proto.Message) error {
	generated, ok := m.(interface{ UnmarshalVT([]byte) error })
	if ok && len(data) <= maxVTBytes && generated.UnmarshalVT(data) == nil {
		return nil
	}
	if err := (proto.UnmarshalOptions{RecursionLimit: maxBinaryDepth}).Unmarshal(data, m); err != nil {
		proto.Reset(m)
		return refusal.Invalid(nil, "the request is not a valid %s: %v", proto.MessageName(m).Name(), err)
	}
	return nil
}

// Encode writes a message in protobuf's binary form. Unlike proto.Marshal, it may accept a string that is not UTF-8.
func Encode(m proto.Message) ([]byte, error) {
	if generated, ok := m.(interface{ MarshalVT() ([]byte, error) }); ok {
		return generated.MarshalVT()
	}
	return proto.Marshal(m)
}

// Size is the length of a message in protobuf's binary form.
func Size(m proto.Message) int {
	if generated, ok := m.(interface{ SizeVT() int }); ok {
		return generated.SizeVT()
	}
	return proto.Size(m)
}
