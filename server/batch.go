package server

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// addBatches adds the two methods that carry many decisions. They share a single decision's quotas and limits.
func (s *Server) addBatches() {
	each := s.record(s.contain(s.decode(invoke)))

	whole := *s.methods[decision.Split.Method]
	whole.kind, whole.recordAs, whole.batched = nil, nil, true
	whole.fullName = umpirev1.DecisionService_BatchDecide_FullMethodName
	whole.newRequest = func() proto.Message { return &umpirev1.BatchDecideRequest{} }
	whole.handle = func(ctx context.Context, c *call) (proto.Message, error) {
		results, err := s.runBatch(ctx, c, each)
		return &umpirev1.BatchDecideResponse{Results: results}, err
	}
	s.add(&whole)

	stream := whole
	stream.fullName, stream.inFlight = umpirev1.DecisionService_StreamDecide_FullMethodName, s.streams
	stream.serverStreams, stream.clientStreams = true, true
	next := s.receive(func(ctx context.Context, c *call) (proto.Message, error) {
		// A batch that has arrived is answered even if the server has begun to stop.
		bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), whole.timeout)
		defer cancel()
		defer context.AfterFunc(ctx, func() {
			if s.draining.Err() == nil {
				cancel()
			}
		})()
		if err := s.reauthorize(bounded, c); err != nil {
			return nil, err
		}
		decide := each
		if shed := whole.inFlight.take(1, 0); shed != nil {
			decide = func(context.Context, *call) (proto.Message, error) { return nil, shed }
		} else {
			defer whole.inFlight.give(1)
		}
		results, err := s.runBatch(bounded, c, decide)
		return &umpirev1.StreamDecideResponse{Results: results}, err
	})
	stream.handle = func(ctx context.Context, c *call) (proto.Message, error) {
		for {
			reply, err := next(ctx, c)
			if errors.Is(err, errNoRequest) {
				return nil, nil
			}
			if err == nil {
				err = c.link.send(reply)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	s.add(&stream)
}

// runBatch passes each item through the part of the chain that belongs to one decision.
func (s *Server) runBatch(ctx context.Context, whole *call, decide handler) ([]*umpirev1.DecisionResult, error) {
	limits := batch.Limits{Requests: s.config.Limits.Decision.BatchRequests, ReplyBytes: s.config.Limits.Decision.RenderBytes}
	split := batch.SplitBinary
	if whole.link.transport() == overREST {
		split = batch.SplitJSON
	}
	items, err := split(whole.data, limits)
	if whole.data = nil; err != nil {
		return nil, err
	}
	c := new(call)
	return batch.Run(ctx, len(items), limits, func(i int) (proto.Message, string, error) {
		if items[i].Err != nil {
			return nil, "", items[i].Err
		}
		m := s.methods[items[i].Kind.Method]
		*c = call{method: m, link: whole.link, within: whole, start: time.Now(), caller: whole.caller, request: m.newRequest(), data: items[i].Data}
		reply, err := decide(ctx, c)
		c.countDecision(reply, err)
		return reply, c.id, err
	})
}
