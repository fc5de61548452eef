package grpcapi

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// encodedMessage is a message in its binary form.
type encodedMessage []byte

// batchReply is the reply of BatchDecide or StreamDecide.
type batchReply interface {
	proto.Message
	GetResults() []*umpirev1.DecisionResult
}

// codec passes an encodedMessage through unchanged, so that the pipeline decodes requests.
// gRPC's own codec would answer a malformed request with INTERNAL, outside the pipeline.
type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	switch m := message.(type) {
	case encodedMessage:
		return mem.BufferSlice{mem.SliceBuffer(m)}, nil
	case batchReply: // history has already encoded most other replies
		data, err := wire.Encode(m)
		return mem.BufferSlice{mem.SliceBuffer(data)}, err
	}
	return c.CodecV2.Marshal(message)
}

func (c codec) Unmarshal(data mem.BufferSlice, message any) error {
	if m, ok := message.(*encodedMessage); ok {
		*m = data.Materialize()
		return nil
	}
	return c.CodecV2.Unmarshal(data, message)
}
