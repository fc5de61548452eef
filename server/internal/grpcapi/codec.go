package grpcapi

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
)

// encodedMessage is a message in its binary form.
type encodedMessage []byte

// codec passes an encodedMessage through unchanged, so that the pipeline decodes requests.
// gRPC's own codec would answer a malformed request with INTERNAL, outside the pipeline.
type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	switch m := message.(type) {
	case encodedMessage:
		return mem.BufferSlice{mem.SliceBuffer(m)}, nil
	case mem.Buffer:
		return mem.BufferSlice{m}, nil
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
