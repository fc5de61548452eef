package client

import (
	"context"
	"iter"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// BatchDecide makes up to 1,000 decisions in one call, and gives their results in
// order. A bad request fails only itself; see [ErrorOf].
func (c *Client) BatchDecide(ctx context.Context, req *umpirev1.BatchDecideRequest) (*umpirev1.BatchDecideResponse, error) {
	const method = umpirev1.DecisionService_BatchDecide_FullMethodName
	reply, err := call(ctx, c, method, req, c.local.BatchDecide)
	if err == nil && c.fallback != nil {
		redoShed(req.GetRequests(), reply.GetResults(), func(shed *umpirev1.BatchDecideRequest, cause error) (*umpirev1.BatchDecideResponse, error) {
			c.fallback.note(ctx, method, cause)
			reply, err := c.local.BatchDecide(ctx, shed)
			return proto.CloneOf(reply), err
		})
	}
	return reply, err
}

// redoShed decides again the requests that a busy server shed from a batch. If that fails too, their results stand.
func redoShed(requests []*umpirev1.DecisionRequest, results []*umpirev1.DecisionResult, decide func(*umpirev1.BatchDecideRequest, error) (*umpirev1.BatchDecideResponse, error)) {
	var shed umpirev1.BatchDecideRequest
	var places []int
	for i, result := range results[:min(len(results), len(requests))] {
		if result.GetError().GetReason() == string(refusal.ReasonOverloaded) {
			shed.Requests, places = append(shed.Requests, requests[i]), append(places, i)
		}
	}
	if len(places) == 0 {
		return
	}
	if again, err := decide(&shed, ErrorOf(results[places[0]])); err == nil && len(again.GetResults()) == len(places) {
		for i, result := range again.GetResults() {
			results[places[i]] = result
		}
	}
}

// ErrorOf returns the error that a batch's result holds, as a single call would have returned it, or nil.
func ErrorOf(result *umpirev1.DecisionResult) error {
	if result.GetError() == nil {
		return nil
	}
	return asError(refusal.FromMessage(result.GetError()))
}

// window is how many batches may be sent ahead of their answers.
const window = 8

// StreamDecide sends each batch from the channel over one stream, a few ahead of
// their answers, and yields one answer or error for each, in order. It ends when the
// channel is closed, ctx ends, or the loop over it does. Do not change a batch once it is sent.
//
// If the stream breaks, the batches that it had not answered are made as BatchDecide
// makes them, with its retries and fallback, and the next opens a new stream.
func (c *Client) StreamDecide(ctx context.Context, batches <-chan *umpirev1.StreamDecideRequest) iter.Seq2[*umpirev1.StreamDecideResponse, error] {
	return func(yield func(*umpirev1.StreamDecideResponse, error) bool) {
		var sender sync.WaitGroup
		defer sender.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		pending := make(chan sent, window)
		sender.Go(func() { c.sendAll(ctx, batches, pending) })
		for s := range pending {
			if reply, err := c.receive(ctx, s); ctx.Err() != nil {
				break
			} else if !yield(reply, err) {
				return
			}
		}

		if err := ctx.Err(); err != nil {
			yield(nil, asError(err))
		}
	}
}

// sent is a batch that awaits its answer, on a stream or with none.
type sent struct {
	batch *umpirev1.StreamDecideRequest
	on    *stream
}

type stream struct {
	grpc.BidiStreamingClient[umpirev1.StreamDecideRequest, umpirev1.StreamDecideResponse]
	ctx   context.Context
	abort context.CancelFunc
}

func (c *Client) sendAll(ctx context.Context, batches <-chan *umpirev1.StreamDecideRequest, pending chan<- sent) {
	defer close(pending)
	var current *stream
	for {
		var s sent
		var open bool
		select {
		case <-ctx.Done():
		case s.batch, open = <-batches:
		}
		if !open {
			if current != nil {
				_ = current.CloseSend() // it only spares the server a cancellation
			}
			return
		}
		if current == nil || current.ctx.Err() != nil {
			current = c.openStream(ctx)
		}
		s.on = current
		// It is listed first, so that the receiver's timeout also ends a send that hangs.
		select {
		case pending <- s:
		case <-ctx.Done():
			return
		}
		if current != nil && current.Send(s.batch) != nil {
			current = nil // the receiver finds out why
		}
	}
}

// openStream returns nil if there is no server to open one to.
func (c *Client) openStream(ctx context.Context) *stream {
	if c.conn == nil || c.fallback != nil && c.fallback.outage.Load() != nil {
		return nil
	}
	s := &stream{}
	s.ctx, s.abort = context.WithCancel(ctx)
	defer time.AfterFunc(c.timeout, s.abort).Stop()
	var err error
	if s.BidiStreamingClient, err = umpirev1.NewDecisionServiceClient(c.conn).StreamDecide(s.ctx); err != nil {
		s.abort()
		return nil
	}
	return s
}

func (c *Client) receive(ctx context.Context, s sent) (*umpirev1.StreamDecideResponse, error) {
	if s.on != nil && s.on.ctx.Err() == nil {
		timer := time.AfterFunc(c.timeout, s.on.abort)
		reply, err := s.on.Recv()
		timer.Stop()
		if err == nil {
			redoShed(s.batch.GetRequests(), reply.GetResults(), func(shed *umpirev1.BatchDecideRequest, _ error) (*umpirev1.BatchDecideResponse, error) {
				return c.BatchDecide(ctx, shed)
			})
			return reply, nil
		}
		s.on.abort()
	}
	reply, err := c.BatchDecide(ctx, &umpirev1.BatchDecideRequest{Requests: s.batch.GetRequests()})
	if err != nil {
		return nil, err
	}
	return &umpirev1.StreamDecideResponse{Results: reply.GetResults()}, nil
}
