package pipeline

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
)

// decode decodes the request. A decision whose reply may be large then waits for a slot, unless it has one.
func decode(next handler) handler {
	return func(ctx context.Context, c call) result {
		req := &c.request
		req.decodeErr = c.conn.Decode(req.data, req.message)
		kind := c.method.kind
		if kind != nil && !c.ticket.HasSlot() && kind.IsExpensive(req.message, len(req.data)) {
			// A request waits as bytes, which take much less memory.
			mustWait := c.method.Class.IsBusy()
			if mustWait {
				proto.Reset(req.message)
			}
			if err := c.ticket.AwaitSlot(ctx, c.method.Class); err != nil {
				return c.fail(err)
			}
			if mustWait {
				req.decodeErr = c.conn.Decode(req.data, req.message)
			}
		}
		req.isDecoded = true
		return next(ctx, c)
	}
}

// defaultNow fills in a decision's time. The service would do that too, but history must record the time that is used.
func defaultNow(next handler) handler {
	return func(ctx context.Context, c call) result {
		if c.method.kind == nil || c.request.decodeErr != nil {
			return next(ctx, c)
		}
		req, filled := decision.WithDefaultTime(as[decision.Request](c.request.message), func() time.Time { return c.start })
		if filled {
			c.request.message = req
			c.request.data = nil // these bytes lack the time
		}
		return next(ctx, c)
	}
}

// invoke calls the method's handler. A decision runs even if only a part of its request was decoded,
// so that the caller learns of every bad field at once.
func (p *Pipeline) invoke(ctx context.Context, c call) result {
	decodeErr := c.request.decodeErr
	if decodeErr != nil && c.method.kind == nil {
		return c.fail(decodeErr)
	}
	if decodeErr != nil {
		// With this context the decision stops after its checks.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		cancel(decodeErr)
	}
	var send Sender
	if c.method.ServerStreams {
		send = p.newSender(ctx, c)
	}
	reply, err := c.method.Handle(ctx, c.request.message, send)
	if decodeErr != nil {
		err = refusal.Join(decodeErr, err)
	}
	if err == nil && !c.method.ServerStreams {
		err = ctx.Err() // nobody waits for this reply
	}
	return c.answer(reply, err)
}

func (p *Pipeline) newSender(ctx context.Context, c call) Sender {
	return func(m proto.Message) error {
		if err := p.reauthorize(ctx, c); err != nil {
			return err
		}
		return c.conn.Send(m)
	}
}
