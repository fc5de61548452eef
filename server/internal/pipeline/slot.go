package pipeline

import (
	"context"

	"github.com/umpire/umpire/server/internal/admission"
)

// awaitSlot holds a large request or a schedule until it may run.
// The request is not decoded yet, because decoding takes many times its size.
func awaitSlot(next handler) handler {
	return func(ctx context.Context, c call) result {
		if c.method.Class.IsAlwaysHeavy || c.request.isLarge() {
			if err := c.ticket.AwaitSlot(ctx, c.method.Class); err != nil {
				return c.fail(err)
			}
		}
		return next(ctx, c)
	}
}

// releaseScheduleSlot keeps the later items of a batch from delaying other schedules.
func releaseScheduleSlot(next handler) handler {
	return func(ctx context.Context, c call) result {
		if c.method.Class.IsAlwaysHeavy {
			defer c.ticket.ReleaseSlot()
		}
		return next(ctx, c)
	}
}

func (r request) isLarge() bool { return len(r.data) > admission.SmallBytes }
