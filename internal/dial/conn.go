package dial

import (
	"context"
	"errors"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/refusal"
)

// Conn is a connection to the servers. It sends a call again if a server sheds it, or is frozen.
// Every call is safe to repeat.
//
// gRPC's retry policy handles only UNAVAILABLE here. It goes by the code, which a shed call shares with a request
// that is over a limit. It also waits for a pushback that ends after the deadline, and then hides the reason.
type Conn struct {
	*grpc.ClientConn
	budget budget
}

var errFrozen = errors.New("the server does not answer")

// call is how an attempt and the balancer talk to each other. It is a value of the attempt's context.
type call struct {
	cancel context.CancelCauseFunc
	// isStream says that the call waits for the server only while it receives.
	isStream bool
	// backend is the server that was picked last.
	backend atomic.Pointer[backend]
}

type callKey struct{}

func newCall(ctx context.Context) (context.Context, *call) {
	c := &call{}
	ctx, c.cancel = context.WithCancelCause(context.WithValue(ctx, callKey{}, c))
	return ctx, c
}

// callOf returns nil for a call that the balancer does not track.
func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// Invoke makes a unary call. If its time runs out after a server has shed it, the error is that server's.
func (c *Conn) Invoke(ctx context.Context, method string, req, reply any, options ...grpc.CallOption) error {
	backoff := c.NewBackoff()
	var shed error
	var previous *backend
	for {
		attemptCtx, attempt := newCall(ctx)
		attempt.backend.Store(previous)
		err := c.ClientConn.Invoke(attemptCtx, method, req, reply, options...)
		attempt.cancel(nil)
		previous = attempt.backend.Load()
		switch {
		case err == nil:
			c.budget.earn()
			return nil
		case errors.Is(context.Cause(attemptCtx), errFrozen):
			continue
		case shed != nil && status.Code(err) == codes.DeadlineExceeded:
			return shed
		}
		refused := refusal.From(err)
		if refused.Reason != refusal.ReasonOverloaded {
			return err
		}
		shed = err
		if backoff.Wait(ctx, refused.RetryAfter) {
			continue
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return status.FromContextError(ctx.Err()).Err()
		}
		return shed
	}
}

// NewStream opens a stream. A stream of requests is canceled if its server freezes while an answer is due.
// Other streams may be silent for any time, so they are left to keepalive.
func (c *Conn) NewStream(
	ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	if !desc.ClientStreams {
		return c.ClientConn.NewStream(ctx, desc, method, options...)
	}
	ctx, attempt := newCall(ctx)
	attempt.isStream = true
	opened, err := c.ClientConn.NewStream(ctx, desc, method, options...)
	if err != nil {
		attempt.cancel(nil)
		return nil, err
	}
	return requestStream{opened, attempt}, nil
}

// requestStream tells the balancer when it waits for an answer.
type requestStream struct {
	grpc.ClientStream
	call *call
}

func (s requestStream) RecvMsg(reply any) (err error) {
	if b := s.call.backend.Load(); b != nil { // nil if a dial option has replaced the balancer
		b.waiting.Add(1)
		defer func() { b.endWait(err == nil) }()
	}
	err = s.ClientStream.RecvMsg(reply)
	if err != nil {
		s.call.cancel(nil)
	}
	return err
}
