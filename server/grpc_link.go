package server

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/auth"
)

// grpcLink is a call's link over gRPC.
type grpcLink struct{ stream grpc.ServerStream }

func (grpcLink) transport() transport         { return overGRPC }
func (l grpcLink) announce(id string)         { l.stream.SetTrailer(metadata.MD{decisionID: {id}}) }
func (l grpcLink) send(m proto.Message) error { return l.stream.SendMsg(m) }

func (grpcLink) decode(data []byte, into proto.Message) error { return wire.Decode(data, into) }

func (grpcLink) countValues(data []byte, of proto.Message, most int) int {
	return wire.Count(data, of, most)
}

func (l grpcLink) header(name string) string {
	if values := metadata.ValueFromIncomingContext(l.stream.Context(), name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (l grpcLink) credentials() auth.Credentials { return grpcCredentials(l.stream.Context()) }

func grpcCredentials(ctx context.Context) (c auth.Credentials) {
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) > 0 {
		c.Token = auth.Bearer(values[0])
	}
	if p, ok := peer.FromContext(ctx); ok && c.Token == "" {
		if info, ok := p.AuthInfo.(credentials.TLSInfo); ok {
			c.TLS = &info.State
		}
	}
	return c
}

// framed is the part of grpc-go's transport stream that gives a message's length
// before its bytes. RecvMsg would buffer the whole of one that is about to be shed,
// and would refuse an oversized one itself, without naming the limit.
type framed interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
}

// errNoRequest is also how a caller ends its side of a stream.
var errNoRequest = status.Error(codes.InvalidArgument, "the call ended before its request did")

func (l grpcLink) read(ctx context.Context, c *call) (data []byte, err error) {
	if stream, ok := grpc.ServerTransportStreamFromContext(ctx).(framed); ok {
		data, err = readFrame(ctx, stream, c)
	} else if err = l.stream.RecvMsg((*frame)(&data)); err == nil {
		// Those methods are no promise of grpc-go's, and a program that embeds the server chooses its version.
		err = c.expect(len(data))
	}
	if errors.Is(err, io.EOF) {
		return nil, errNoRequest
	}
	return data, err
}

func readFrame(ctx context.Context, stream framed, c *call) ([]byte, error) {
	var header [5]byte // a compression flag and a length
	if err := stream.ReadMessageHeader(header[:]); err != nil {
		return nil, err
	}
	if header[0] != 0 {
		return nil, status.Error(codes.Unimplemented, "compressed requests are not accepted")
	}
	length := int(min(binary.BigEndian.Uint32(header[1:]), math.MaxInt32))
	if err := c.expect(length); err != nil {
		return nil, err
	}
	if c.method.clientStreams {
		// A stream may idle between messages, but not within one, while it holds a quota.
		if abort, ok := ctx.Value(abortKey{}).(context.CancelFunc); ok {
			defer time.AfterFunc(c.method.timeout, abort).Stop()
		}
	}
	data, err := stream.Read(length)
	defer data.Free()
	return data.Materialize(), err
}

// frame is a message in its binary form.
type frame []byte

// codec passes a frame as it is. gRPC would answer a malformed request itself, as INTERNAL and outside the chain.
type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	if f, ok := v.(*frame); ok {
		return mem.BufferSlice{mem.SliceBuffer(*f)}, nil
	}
	// A batch's results are nearly all of what is left.
	if reply, ok := v.(interface {
		proto.Message
		GetResults() []*umpirev1.DecisionResult
	}); ok {
		data, err := wire.Encode(reply)
		return mem.BufferSlice{mem.SliceBuffer(data)}, err
	}
	return c.CodecV2.Marshal(v)
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	if f, ok := v.(*frame); ok {
		*f = data.Materialize()
		return nil
	}
	return c.CodecV2.Unmarshal(data, v)
}
