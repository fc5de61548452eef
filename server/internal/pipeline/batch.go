package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/admission"
)

// AddBatches adds BatchDecide and StreamDecide. Each batch has the policy of one decision.
// A stream also counts against its own class while it is open.
func (p *Pipeline) AddBatches(policy Policy, streams *admission.Class) {
	p.Add(&Method{
		FullName:   umpirev1.DecisionService_BatchDecide_FullMethodName,
		NewRequest: newMessage[*umpirev1.BatchDecideRequest],
		serve:      chain{sendReply, p.receive, p.splitBatch, awaitSlot}.then(p.answerBatch),
	}, policy)

	streamPolicy := policy
	streamPolicy.Class = streams
	p.Add(&Method{
		FullName:      umpirev1.DecisionService_StreamDecide_FullMethodName,
		ServerStreams: true,
		ClientStreams: true,
		NewRequest:    newMessage[*umpirev1.StreamDecideRequest],
		serve: chain{
			forEachMessage(policy.Class), sendReply, p.receive, p.splitBatch, p.finishDespiteDrain,
		}.then(p.answerStreamBatch(policy.Class)),
	}, streamPolicy)
}

func (p *Pipeline) answerBatch(ctx context.Context, c call) result {
	results, err := p.runBatch(ctx, c, p.batchItem)
	return c.answer(&umpirev1.BatchDecideResponse{Results: results}, cmp.Or(err, ctx.Err()))
}

// forEachMessage runs the later stages once for each request of a stream, with a ticket of this class.
func forEachMessage(class *admission.Class) func(handler) handler {
	return func(next handler) handler {
		serveMessage := func(ctx context.Context, c call) result {
			c.ticket = class.NewTicketFor(c.conn.Peer())
			defer c.ticket.Release()
			return next(ctx, c)
		}
		return func(ctx context.Context, c call) result {
			for {
				r := serveMessage(ctx, c)
				if errors.Is(r.Err, errNoRequest) {
					return c.answer(nil, nil)
				}
				if r.Err != nil {
					return r
				}
			}
		}
	}
}

// finishDespiteDrain gives a batch that has arrived its full timeout, even if the server begins to stop.
// The caller can still cancel it.
func (p *Pipeline) finishDespiteDrain(next handler) handler {
	return func(streamCtx context.Context, c call) result {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(streamCtx), c.method.Timeout)
		defer cancel()
		stopWatching := context.AfterFunc(streamCtx, func() {
			if p.Draining.Err() == nil {
				cancel()
			}
		})
		defer stopWatching()
		return next(ctx, c)
	}
}

// answerStreamBatch sheds the items of a batch, and not the batch itself, so that the stream goes on.
// Only a batch that is shed before it is read ends the stream, because its items are not known.
func (p *Pipeline) answerStreamBatch(decisions *admission.Class) handler {
	return func(ctx context.Context, c call) result {
		if err := p.reauthorize(ctx, c); err != nil {
			return c.fail(err)
		}
		var err error
		if c.request.isLarge() {
			err = c.ticket.AwaitSlot(ctx, c.lane(decisions))
		} else {
			err = c.ticket.Enter(ctx)
		}
		serveItem := p.batchItem
		if err != nil {
			serveItem = failWith(err)
		}
		results, err := p.runBatch(ctx, c, serveItem)
		return c.answer(&umpirev1.StreamDecideResponse{Results: results}, err)
	}
}

func failWith(err error) handler {
	return func(_ context.Context, c call) result { return c.fail(err) }
}

// splitBatch finds the items of a batch that may be light, because they decide where it waits.
// A larger batch is split when it has its slot.
func (p *Pipeline) splitBatch(next handler) handler {
	return func(ctx context.Context, c call) result {
		if size := len(c.request.data); size > admission.SmallBytes && size <= maxLightBytes {
			var err error
			c.request.items, err = p.itemsOf(c)
			if err != nil {
				return c.fail(err)
			}
		}
		return next(ctx, c)
	}
}

func (p *Pipeline) itemsOf(c call) ([]batch.Item, error) {
	if c.conn.Transport() == REST {
		return batch.SplitJSON(c.request.data, p.BatchLimits)
	}
	return batch.SplitBinary(c.request.data, p.BatchLimits)
}

// runBatch serves each item as a call of its own decision's method.
// Near the deadline it sheds the remaining items, so that the finished ones are not lost.
func (p *Pipeline) runBatch(ctx context.Context, whole call, serveItem handler) ([]*umpirev1.DecisionResult, error) {
	items := whole.request.items
	if items == nil {
		var err error
		items, err = p.itemsOf(whole)
		if err != nil {
			return nil, err
		}
	}
	var replyTime time.Duration
	var late error
	return batch.Run(ctx, len(items), p.BatchLimits, func(i int) batch.Outcome {
		item := items[i]
		if item.Err != nil {
			return batch.Outcome{Err: item.Err}
		}
		c := whole
		c.method = p.Methods[item.Kind.Method]
		c.start = time.Now()
		c.request = request{data: item.Data, message: item.Kind.NewRequest()}
		// The first item always runs, so that a caller who asks again for the others makes progress.
		if i > 0 && late == nil {
			late = c.ticket.ShedIfLate(ctx, replyTime)
			if late != nil {
				serveItem = failWith(late)
			}
		}
		waited := c.ticket.Waited
		r := serveItem(ctx, c)
		replyTime += estimateReplyTime(c.request.message, time.Since(c.start)-(c.ticket.Waited-waited))
		return batch.Outcome{Kind: item.Kind, Reply: r.reply, Err: r.Err, ID: r.ID}
	})
}

// estimateReplyTime is how long an item's reply takes to encode and send, from how long it took to decide.
// Objects that are rendered as a Struct take longer to encode and send than to render.
func estimateReplyTime(req proto.Message, work time.Duration) time.Duration {
	render, _ := req.(*umpirev1.MergePlacementRequest)
	if render.GetRender() && render.GetSpec().GetTemplate() != nil {
		return 2 * work
	}
	return work / 4
}
