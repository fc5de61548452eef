package grpcapi

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/pipeline"
)

func (conn) Encode(m proto.Message) ([]byte, error) {
	switch m.(type) {
	case *umpirev1.BatchDecideResponse, *umpirev1.StreamDecideResponse: // history has already encoded most other replies
		return wire.Encode(m)
	}
	data, err := proto.Marshal(m)
	if err != nil {
		return nil, status.Errorf(codes.Internal, "the reply cannot be encoded: %v", err)
	}
	return data, nil
}

// Reply waits until gRPC has written a large reply. SendMsg only queues it.
func (c conn) Reply(reply pipeline.Reply) error {
	if len(reply.Data) <= admission.SmallBytes {
		return c.stream.SendMsg(encodedMessage(reply.Data))
	}
	freed := make(freeSignal)
	if err := c.stream.SendMsg(mem.NewBuffer(&reply.Data, freed)); err != nil {
		return err
	}
	ctx := c.stream.Context()
	socket := socketOf(ctx)
	timer := time.NewTimer(reply.Timeout)
	defer timer.Stop()
	select {
	case <-freed: // gRPC also frees the reply of a call that has ended
		return callerContext(ctx).Err()
	case <-socket.closed: // gRPC may never free it then
		return context.Canceled
	case <-timer.C:
		// gRPC has no way to reset one call. It would keep the reply for as long as the connection is open.
		_ = socket.Close()
		return pipeline.ErrReplyNotRead
	}
}

// freeSignal is the pool of one buffer. It is closed when gRPC frees that buffer.
type freeSignal chan struct{}

func (freeSignal) Get(length int) *[]byte { return new(make([]byte, length)) }

func (s freeSignal) Put(*[]byte) { close(s) }

// callerKey is the context key of a call's context before the server added its own limits.
type callerKey struct{}

// callerContext ends only when the caller cancels, or at the caller's own deadline.
func callerContext(ctx context.Context) context.Context {
	if caller, ok := ctx.Value(callerKey{}).(context.Context); ok {
		return caller
	}
	return ctx
}
