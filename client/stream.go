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
// with its retries and fallback. The next batch opens a new stream.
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
	// stream is the stream that it was sent on, or nil if none could be opened.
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
		if !current.isOpen() {
			current = c.openStream(ctx)
		}
		// Tell the receiver before sending, so that its timeout also ends a Send that hangs.
		select {
		case pending <- pendingBatch{batch.GetRequests(), current}:
		case <-ctx.Done():
			return
		}
		if current != nil && current.Send(batch) != nil {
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

// receive reads a batch's answer from its stream. If that fails, it calls BatchDecide.
func (c *Client) receive(ctx context.Context, batch pendingBatch) (*umpirev1.StreamDecideResponse, error) {
	if batch.stream.isOpen() {
		timer := time.AfterFunc(c.timeout, batch.stream.cancel)
		reply, err := batch.stream.Recv()
		timer.Stop()
		if err == nil {
			c.retryOverloaded(ctx, batch.requests, reply.GetResults())
			return reply, nil
		}
		batch.stream.cancel()
	}
	reply, err := c.BatchDecide(ctx, &umpirev1.BatchDecideRequest{Requests: batch.requests})
	if err != nil {
		return nil, err
	}
	return &umpirev1.StreamDecideResponse{Results: reply.GetResults()}, nil
}

// retryOverloaded sends again the requests that the server was too busy for. If that fails, they keep their errors.
func (c *Client) retryOverloaded(
	ctx context.Context, requests []*umpirev1.DecisionRequest, results []*umpirev1.DecisionResult,
) {
	if retry, indexes := findOverloaded(requests, results); len(indexes) > 0 {
		if retried, err := c.BatchDecide(ctx, retry); err == nil {
			replaceResults(results, indexes, retried)
		}
	}
}
