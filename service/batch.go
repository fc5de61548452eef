package service

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// BatchDecide makes many decisions. A bad one fails only itself.
func (s *Service) BatchDecide(ctx context.Context, req *umpirev1.BatchDecideRequest) (*umpirev1.BatchDecideResponse, error) {
	results, err := s.batch(ctx, req, req.GetRequests())
	if err != nil {
		return nil, err
	}
	return &umpirev1.BatchDecideResponse{Results: results}, nil
}

// StreamDecide answers each batch on a stream.
func (s *Service) StreamDecide(stream grpc.BidiStreamingServer[umpirev1.StreamDecideRequest, umpirev1.StreamDecideResponse]) error {
	for {
		req, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		results, err := s.batch(stream.Context(), req, req.GetRequests())
		if err != nil {
			return err
		}
		if err := stream.Send(&umpirev1.StreamDecideResponse{Results: results}); err != nil {
			return err
		}
	}
}

func (s *Service) batch(ctx context.Context, whole proto.Message, requests []*umpirev1.DecisionRequest) ([]*umpirev1.DecisionResult, error) {
	if len(whole.ProtoReflect().GetUnknown()) > 0 {
		return nil, refusal.Invalid(nil, "the batch has a field other than requests")
	}
	limits := batch.Limits{Requests: s.limits.BatchRequests, ReplyBytes: s.limits.RenderBytes}
	return batch.Run(ctx, len(requests), limits, func(i int) (proto.Message, string, error) {
		kind, req := batch.Unwrap(requests[i])
		if kind == nil || len(requests[i].ProtoReflect().GetUnknown()) > 0 {
			return nil, "", batch.ErrEmpty
		}
		reply, err := kind.Decide(ctx, s, req)
		return reply, "", err
	})
}
