package pipeline

import (
	"context"

	"github.com/umpire/umpire/server/internal/admission"
)

// awaitSlot holds a call until its class lets it run. The request is not decoded yet, so waiting takes little memory.
func awaitSlot(next handler) handler {
	return func(ctx context.Context, c call) result {
		if class := c.method.Class; class.HasQueue() {
			if err := class.AwaitSlot(ctx); err != nil {
				return c.fail(err)
			}
			defer class.ReleaseSlot()
		}
		return next(ctx, c)
	}
}

// awaitItemSlot makes an item of a batch wait for the same slot as a single call.
func awaitItemSlot(next handler) handler {
	return func(ctx context.Context, c call) result {
		if c.method.Class.HasQueue() {
			leave, err := c.ticket.Visit(ctx, c.method.Class)
			if err != nil {
				return c.fail(err)
			}
			defer leave()
		} else if len(c.request.data) > admission.SmallRequestBytes {
			// The batch has a heavy slot already, unless an earlier item gave it back.
			if err := c.ticket.AwaitHeavySlot(ctx); err != nil {
				return c.fail(err)
			}
		}
		return next(ctx, c)
	}
}
