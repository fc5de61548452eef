package grpcapi

import (
	"bytes"
	"context"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	_ "google.golang.org/grpc/encoding/gzip" // lets callers compress their requests
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/pipeline"
)

// conn implements pipeline.Conn.
type conn struct{ stream grpc.ServerStream }

func (conn) Transport() string { return pipeline.GRPC }

func (c conn) Peer() string { return socketOf(c.stream.Context()).peer }

func (c conn) Header(name string) string {
	if values := metadata.ValueFromIncomingContext(c.stream.Context(), name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (c conn) Credentials() auth.Credentials {
	presented := auth.Credentials{Token: auth.Bearer(c.Header("authorization"))}
	if p, ok := peer.FromContext(c.stream.Context()); ok && presented.Token == "" {
		if info, ok := p.AuthInfo.(credentials.TLSInfo); ok {
			presented.TLS = &info.State
		}
	}
	return presented
}

// Receive uses RecvMsg if grpc-go lacks the methods of frameStream.
// A program that embeds the server chooses the version of grpc-go.
func (c conn) Receive(ctx context.Context) (io.ReadCloser, int, error) {
	if frames, ok := framesOf(ctx); ok {
		return openFrame(frames)
	}
	// Only the end of the call can interrupt RecvMsg, so it needs its own goroutine.
	var data encodedMessage
	done := make(chan error, 1)
	go func() { done <- c.stream.RecvMsg(&data) }()
	select {
	case err := <-done:
		return io.NopCloser(bytes.NewReader(data)), len(data), err
	case <-ctx.Done():
		return nil, 0, status.FromContextError(ctx.Err()).Err()
	}
}

func (conn) Decode(data []byte, into proto.Message) error { return wire.Decode(data, into) }

func (c conn) Send(m proto.Message) error { return c.stream.SendMsg(m) }

// abortKey is the context key of the function that cancels a stream of requests.
type abortKey struct{}

// Abort does not cancel RecvMsg, which would then send CANCELED in place of the pipeline's error.
func (c conn) Abort() {
	ctx := c.stream.Context()
	_, readsFrames := framesOf(ctx)
	if abort, ok := ctx.Value(abortKey{}).(context.CancelFunc); ok && readsFrames {
		abort()
	}
}
