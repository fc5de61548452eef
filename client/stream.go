package client

import (
	"context"
	"iter"
	"sync"
	"time"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxPendingBatches is how many batches may be sent ahead of the one that the caller waits for.
const maxPendingBatches = 8

// StreamDecide sends each batch from the channel over one stream, and yields one answer or error
// for each, in order. It sends up to 8 batches ahead, and keeps their answers in memory until the
// caller takes them. It ends when the channel is closed, when ctx ends, or when the caller leaves
// the loop. Do not change a batch once it is sent.
//
// If the stream breaks, each batch without an answer goes through [Client.BatchDecide],
// with its retries and fallback. The next batch opens a new stream. A batch that is too large
// for one message also goes through BatchDecide, which splits it.
func (c *Client) StreamDecide(
	ctx context.Context, batches <-chan *umpirev1.StreamDecideRequest,
) iter.Seq2[*umpirev1.StreamDecideResponse, error] {
	return func(yield func(*umpirev1.StreamDecideResponse, error) bool) {
		var workers sync.WaitGroup
		defer workers.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		pending := make(chan pendingBatch, maxPendingBatches)
		workers.Go(func() { c.sendAll(ctx, batches, pending, &workers) })
		nextCtx := ctx
		for batch := range pending {
			batchCtx := c.reserveFallbackTime(nextCtx)
			reply, err := c.receive(batchCtx, batch)
			if ctx.Err() != nil {
				break
			}
			if c.serverTimeout(batchCtx) <= 0 {
				nextCtx = batchCtx //nolint:fatcontext // the later batches need the fallback's time too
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

// pendingBatch is a batch whose answer the caller has not taken yet.
type pendingBatch struct {
	requests []*umpirev1.DecisionRequest
	// stream is the stream that it was sent on, or nil if it was not sent.
	stream *stream
}

type stream struct {
	ctx    context.Context
	cancel context.CancelFunc
	// rpc is nil until the first batch is sent. Only the sender sets it.
	rpc umpirev1.DecisionService_StreamDecideClient
	// due has a value for each reply that the reader has yet to read.
	due chan struct{}
	// replies has room for the reply to each pending batch. It is closed when the stream ends.
	replies chan *umpirev1.StreamDecideResponse
	// outOfStep means that a reply did not match its batch, so later ones may not either. Only the receiver uses it.
	outOfStep bool
}

// newStream returns nil if no server is to be asked.
func (c *Client) newStream(ctx context.Context) *stream {
	if c.conn == nil || c.fallback != nil && c.fallback.outage.Load() != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	return &stream{
		ctx: ctx, cancel: cancel,
		due:     make(chan struct{}, maxPendingBatches+1),
		replies: make(chan *umpirev1.StreamDecideResponse, maxPendingBatches+1),
	}
}

func (s *stream) isOpen() bool { return s != nil && s.ctx.Err() == nil }

func (c *Client) sendAll(
	ctx context.Context, batches <-chan *umpirev1.StreamDecideRequest, pending chan<- pendingBatch,
	readers *sync.WaitGroup,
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
				current = c.newStream(ctx)
			}
			next.stream = current
		}
		// Tell the receiver before sending, so that its timeout also ends a send that hangs.
		select {
		case pending <- next:
		case <-ctx.Done():
			return
		}
		if next.stream != nil && c.send(next.stream, batch, readers) != nil {
			current = nil // the receiver sees that the stream has ended
		}
	}
	if current != nil {
		_ = current.rpc.CloseSend() // if this fails, the server sees a cancellation, which does no harm
	}
}

// send opens the stream for its first batch.
func (c *Client) send(s *stream, batch *umpirev1.StreamDecideRequest, readers *sync.WaitGroup) error {
	if s.rpc == nil {
		rpc, err := umpirev1.NewDecisionServiceClient(c.conn).StreamDecide(s.ctx)
		if err != nil {
			s.end()
			return err
		}
		s.rpc = rpc
		readers.Go(s.readAll)
	}
	select {
	case s.due <- struct{}{}:
		return s.rpc.Send(batch)
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

// readAll reads each reply as it arrives, however slow the caller is.
// An unread reply takes a server's memory, and makes its other calls wait.
func (s *stream) readAll() {
	defer s.end()
	for {
		// The balancer takes a long Recv for a slow server, so an idle stream does not call it.
		select {
		case <-s.due:
		case <-s.ctx.Done():
			return
		}
		reply, err := s.rpc.Recv()
		if err != nil {
			return
		}
		s.replies <- reply
	}
}

func (s *stream) end() {
	s.cancel()
	close(s.replies)
}

// receive takes a batch's answer from its stream. What that leaves undecided goes through BatchDecide.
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
	if batch.stream == nil || batch.stream.outOfStep {
		return nil, false
	}
	timeout := c.serverTimeout(ctx)
	deadline := time.Now().Add(timeout)
	timer := time.AfterFunc(timeout, batch.stream.cancel)
	reply, received := <-batch.stream.replies
	timer.Stop()
	if !received {
		if c.serverTimeout(ctx) <= 0 && ctx.Err() == nil { // BatchDecide has no time left to find the outage
			c.noteUnavailable(ctx, batchMethod, timeout, asError(context.DeadlineExceeded))
		}
		return nil, false
	}
	results, err := c.completePart(ctx, deadline, batch.requests, reply.GetResults())
	if err != nil {
		batch.stream.outOfStep = true
		batch.stream.cancel()
	}
	return results, err == nil
}
