package service

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// BatchDecide makes many decisions. A bad request does not fail the others.
func (s *Service) BatchDecide(
	ctx context.Context, req *umpirev1.BatchDecideRequest,
) (*umpirev1.BatchDecideResponse, error) {
	results, err := s.runBatch(ctx, req, req.GetRequests())
	if err != nil {
		return nil, err
	}
	return &umpirev1.BatchDecideResponse{Results: results}, nil
}

// StreamDecide answers each batch on a stream.
func (s *Service) StreamDecide(
	stream grpc.BidiStreamingServer[umpirev1.StreamDecideRequest, umpirev1.StreamDecideResponse],
) error {
	for {
		req, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		results, err := s.runBatch(stream.Context(), req, req.GetRequests())
		if err != nil {
			return err
		}
		if err := stream.Send(&umpirev1.StreamDecideResponse{Results: results}); err != nil {
			return err
		}
	}
}

func (s *Service) runBatch(
	ctx context.Context, whole proto.Message, entries []*umpirev1.DecisionRequest,
) ([]*umpirev1.DecisionResult, error) {
	if len(whole.ProtoReflect().GetUnknown()) > 0 {
		return nil, batch.ErrMalformed
	}
	limits := batch.Limits{Requests: s.limits.BatchRequests, ReplyBytes: s.limits.RenderBytes}
	return batch.Run(ctx, len(entries), limits, func(i int) batch.Outcome {
		kind, req := batch.Unwrap(entries[i])
		if kind == nil {
			return batch.Outcome{Err: batch.ErrNoDecision}
		}
		reply, err := kind.Decide(ctx, s, req)
		return batch.Outcome{Kind: kind, Reply: reply, Err: err}
	})
}
