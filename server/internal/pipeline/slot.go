package pipeline

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/server/internal/admission"
)

// awaitSlot holds a large request or a schedule until it may run.
// The request is not decoded yet, because decoding takes many times its size.
func awaitSlot(next handler) handler {
	return func(ctx context.Context, c call) result {
		if c.method.Class.IsAlwaysHeavy || (c.request.isLarge() && !c.ticket.HasSlot()) {
			if err := c.ticket.AwaitSlot(ctx, c.lane(c.method.Class)); err != nil {
				return c.fail(err)
			}
		}
		return next(ctx, c)
	}
}

// maxLightBytes is the largest request that can be light.
const maxLightBytes = 256 << 10

// lane is the class whose slot a large request needs. Light work has its own, so that it does not wait for renders.
func (c call) lane(class *admission.Class) *admission.Class {
	if class.Light != nil && c.isLight() {
		return class.Light
	}
	return class
}

func (c call) isLight() bool {
	if len(c.request.data) > maxLightBytes {
		return false
	}
	if c.method.kind != nil {
		return isAlwaysCheap(c.method.kind)
	}
	return !slices.ContainsFunc(c.request.items, func(item batch.Item) bool {
		return item.Err == nil && !isAlwaysCheap(item.Kind)
	})
}

// isAlwaysCheap reports whether the size of a request is enough to bound its cost.
func isAlwaysCheap(kind *decision.Kind) bool {
	return kind == decision.Split || kind == decision.Conditions || kind == decision.Ownership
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
