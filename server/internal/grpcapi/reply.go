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
	socket := socketOf(c.stream.Context())
	// gRPC has no way to reset one call. It would keep the reply for as long as the connection is open.
	timer := time.AfterFunc(reply.Timeout, func() { _ = socket.Close() })
	err := c.sendAndWait(socket, reply.Data)
	if !timer.Stop() {
		return pipeline.ErrReplyNotRead
	}
	return err
}

func (c conn) sendAndWait(socket *socket, data []byte) error {
	freed := make(freeSignal)
	if err := c.stream.SendMsg(mem.NewBuffer(&data, freed)); err != nil {
		return err
	}
	caller := callerContext(c.stream.Context())
	select {
	case <-freed:
	case <-socket.closed: // gRPC may never free it then
		return context.Canceled
	case <-caller.Done():
		awaitDropped(socket, freed)
	}
	return caller.Err()
}

// awaitDropped waits until gRPC no longer holds the reply of a call that has ended.
// gRPC does not free a reply that it drops on arrival, and it drops nothing while a write is blocked.
func awaitDropped(socket *socket, freed freeSignal) {
	// At a deadline, gRPC resets the call just after its context ends. If the handler returned before that,
	// gRPC would not reset the call, and would keep the reply.
	const resetDelay = 100 * time.Millisecond
	select {
	case <-freed:
	case <-time.After(resetDelay):
		socket.awaitWrite()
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
