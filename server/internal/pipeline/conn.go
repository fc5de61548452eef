package pipeline

import (
	"context"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/server/internal/auth"
)

// The transports, as metrics and logs name them. Requests are binary over GRPC, and JSON over REST.
const (
	GRPC = "grpc"
	REST = "rest"
)

// IDHeader is the HTTP header and the gRPC trailer for Response.ID. A gRPC header would stop the client's retries.
const IDHeader = "x-decision-id"

// MaxHeaderBytes bounds the headers of a call. It is enough for any token.
const MaxHeaderBytes = 32 << 10

// UnknownSize is the size of a request that is chunked or compressed.
const UnknownSize = -1

// Reply is the answer to one request.
type Reply struct {
	Data []byte
	// ID is Response.ID.
	ID string
	// Timeout is how long the caller may take to read it.
	Timeout time.Duration
}

// ErrReplyNotRead ends a call whose caller has not read its reply within the timeout.
var ErrReplyNotRead = status.Error(codes.DeadlineExceeded, "the caller did not read the reply in time")

// Conn is one call's connection to its caller. Each transport implements it.
type Conn interface {
	// Transport is GRPC or REST.
	Transport() string
	// Peer is the remote address, which all the calls of one network connection have in common.
	Peer() string
	Header(name string) string
	Credentials() auth.Credentials
	// Receive waits for the start of the next request, and leaves its bytes to be read from body.
	// It returns io.EOF if the caller will send no more.
	Receive(context.Context) (body io.ReadCloser, size int, err error)
	// Decode reads the bytes of one request, or of one item of a batch.
	Decode(data []byte, into proto.Message) error
	// Encode makes the bytes for Reply.
	Encode(proto.Message) ([]byte, error)
	// Reply answers one request. If the reply is large, it returns only when the transport no longer holds it.
	Reply(Reply) error
	// Send sends one message of a stream of replies only.
	Send(proto.Message) error
	// Abort ends any wait for the bytes of a stream of requests. Another goroutine may call it.
	Abort()
}
