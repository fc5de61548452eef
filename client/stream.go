package client

import (
	"context"
	"iter"
	"sync"
	"time"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxPendingBatches is how many sent batches may wait for their answers.
const maxPendingBatches = 8

// StreamDecide sends each batch from the channel over one stream, and yields one answer or error
// for each, in order. It sends a few batches before their answers arrive. It ends when the channel
// is closed, when ctx ends, or when the caller leaves the loop. Do not change a batch once it is sent.
//
// If the stream breaks, each batch without an answer goes through [Client.BatchDecide],
// with its retries and fallback. The next batch opens a new stream. A batch that is too large
// for one message also goes through BatchDecide, which splits it.
func (c *Client) StreamDecide(
	ctx context.Context, batches <-chan *umpirev1.StreamDecideRequest,
) iter.Seq2[*umpirev1.StreamDecideResponse, error] {
	return func(yield func(*umpirev1.StreamDecideResponse, error) bool) {
		var sender sync.WaitGroup
		defer sender.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		pending := make(chan pendingBatch, maxPendingBatches)
		sender.Go(func() { c.sendAll(ctx, batches, pending) })
		for batch := range pending {
			reply, err := c.receive(ctx, batch)
			if ctx.Err() != nil {
				break
			}
			if !yield(reply, err) {
				return
			}
		}
		if err := ctx.Err(); err != nil {
			yield(nil, asError(err))
		}
	}
}

// pendingBatch is a batch that has no answer yet.
type pendingBatch struct {
	requests []*umpirev1.DecisionRequest
	// stream is the stream that it was sent on, or nil if it was not sent.
	stream *stream
}

type stream struct {
	umpirev1.DecisionService_StreamDecideClient
	ctx    context.Context
	cancel context.CancelFunc
}

func (s *stream) isOpen() bool { return s != nil && s.ctx.Err() == nil }

func (c *Client) sendAll(
	ctx context.Context, batches <-chan *umpirev1.StreamDecideRequest, pending chan<- pendingBatch,
) {
	defer close(pending)
	var current *stream
	limits := c.partLimits()
	for {
		var batch *umpirev1.StreamDecideRequest
		var received bool
		select {
		case <-ctx.Done():
		case batch, received = <-batches:
		}
		if !received {
			break
		}
		next := pendingBatch{requests: batch.GetRequests()}
		if len(limits.firstPart(next.requests)) == len(next.requests) {
			if !current.isOpen() {
				current = c.openStream(ctx)
			}
			next.stream = current
		}
		// Tell the receiver before sending, so that its timeout also ends a Send that hangs.
		select {
		case pending <- next:
		case <-ctx.Done():
			return
		}
		if next.stream != nil && next.stream.Send(batch) != nil {
			current = nil // the receiver gets the error from Recv
		}
	}
	if current != nil {
		_ = current.CloseSend() // if this fails, the server sees a cancellation, which does no harm
	}
}

// openStream returns nil if there is no server, or if the stream does not open in time.
func (c *Client) openStream(ctx context.Context) *stream {
	if c.conn == nil || c.fallback != nil && c.fallback.outage.Load() != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(c.timeout, cancel)
	defer timer.Stop()
	opened, err := umpirev1.NewDecisionServiceClient(c.conn).StreamDecide(ctx)
	if err != nil {
		cancel()
		return nil
	}
	return &stream{opened, ctx, cancel}
}

// receive reads a batch's answer from its stream. What that leaves undecided goes through BatchDecide.
func (c *Client) receive(ctx context.Context, batch pendingBatch) (*umpirev1.StreamDecideResponse, error) {
	results, answered := c.receiveFromStream(ctx, batch)
	if answered && len(results) == len(batch.requests) {
		return &umpirev1.StreamDecideResponse{Results: results}, nil
	}
	rest, err := c.BatchDecide(ctx, &umpirev1.BatchDecideRequest{Requests: batch.requests[len(results):]})
	if err != nil {
		return nil, err
	}
	return &umpirev1.StreamDecideResponse{Results: append(results, rest.GetResults()...)}, nil
}

func (c *Client) receiveFromStream(
	ctx context.Context, batch pendingBatch,
) (results []*umpirev1.DecisionResult, answered bool) {
	if !batch.stream.isOpen() {
		return nil, false
	}
	deadline := time.Now().Add(c.serverTimeout(ctx))
	timer := time.AfterFunc(c.timeout, batch.stream.cancel)
	reply, err := batch.stream.Recv()
	timer.Stop()
	if err == nil {
		results, err = c.completePart(ctx, deadline, batch.requests, reply.GetResults())
	}
	if err != nil {
		batch.stream.cancel()
	}
	return results, err == nil
}
