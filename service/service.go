// Package service makes umpire's decisions in process. No call depends on an earlier one,
// and it needs no configuration. Package server puts it on the network.
//
// A refusal is an error that carries a gRPC status. No call modifies its request,
// but a reply may share memory with it.
package service

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/conditions"
	"github.com/umpire/umpire/service/ownership"
	"github.com/umpire/umpire/service/placement"
	"github.com/umpire/umpire/service/remedy"
	"github.com/umpire/umpire/service/replicas"
	"github.com/umpire/umpire/service/schedule"
)

// Service implements umpire.v1.DecisionService. It is safe for concurrent use.
type Service struct {
	umpirev1.UnimplementedDecisionServiceServer
	limits   Limits
	remedies remedy.Calculator
}

// Option changes a default of New.
type Option func(*Service)

// New returns a Service.
func New(options ...Option) *Service {
	s := &Service{limits: DefaultLimits(), remedies: remedy.NewCalculator()}
	for _, option := range options {
		option(s)
	}
	return s
}

// ResolveOwnership decides who owns a resource.
func (s *Service) ResolveOwnership(
	ctx context.Context, req *umpirev1.ResolveOwnershipRequest,
) (*umpirev1.ResolveOwnershipResponse, error) {
	return decide(ctx, s, req, withoutContext(ownership.Resolve))
}

// CalculateRemedyActions decides which remedies apply to each cluster.
func (s *Service) CalculateRemedyActions(
	ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest,
) (*umpirev1.CalculateRemedyActionsResponse, error) {
	calculate := func(
		ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest,
	) (*umpirev1.CalculateRemedyActionsResponse, error) {
		if err := s.limits.checkRemedyTests(req); err != nil {
			return nil, err
		}
		return s.remedies.Calculate(ctx, req)
	}
	return decide(ctx, s, req, calculate)
}

// SplitReplicas decides how many replicas go where.
func (s *Service) SplitReplicas(
	ctx context.Context, req *umpirev1.SplitReplicasRequest,
) (*umpirev1.SplitReplicasResponse, error) {
	return decide(ctx, s, req, withoutContext(replicas.Split))
}

// MergePlacement decides where a federated object goes and what each cluster receives.
func (s *Service) MergePlacement(
	ctx context.Context, req *umpirev1.MergePlacementRequest,
) (*umpirev1.MergePlacementResponse, error) {
	return decide(ctx, s, req, func(
		ctx context.Context, req *umpirev1.MergePlacementRequest,
	) (*umpirev1.MergePlacementResponse, error) {
		return placement.Merge(ctx, req, placement.Limits{RenderBytes: s.limits.RenderBytes, Depth: s.limits.Depth})
	})
}

// UpdateConditions sets and removes status conditions.
func (s *Service) UpdateConditions(
	ctx context.Context, req *umpirev1.UpdateConditionsRequest,
) (*umpirev1.UpdateConditionsResponse, error) {
	return decide(ctx, s, req, withoutContext(conditions.Update))
}

// ScheduleFleet decides where the replicas of many workloads go, in the room that they share.
func (s *Service) ScheduleFleet(
	ctx context.Context, req *umpirev1.ScheduleFleetRequest,
) (*umpirev1.ScheduleFleetResponse, error) {
	return decide(ctx, s, req, func(
		ctx context.Context, req *umpirev1.ScheduleFleetRequest,
	) (*umpirev1.ScheduleFleetResponse, error) {
		if err := s.limits.checkSchedule(req); err != nil {
			return nil, err
		}
		if ctx.Err() != nil && status.Code(context.Cause(ctx)) == codes.InvalidArgument {
			return nil, cmp.Or(schedule.Check(context.WithoutCancel(ctx), req), ctx.Err())
		}
		return schedule.Schedule(ctx, req)
	})
}

// withoutContext adapts a decision that is too quick to need a context.
func withoutContext[Request, Reply any](
	run func(Request) (Reply, error),
) func(context.Context, Request) (Reply, error) {
	return func(_ context.Context, req Request) (Reply, error) { return run(req) }
}

// decide runs the checks that all decisions share, and then one decision.
func decide[Message any, Request interface {
	*Message
	decision.Request
}, Reply any](
	ctx context.Context, s *Service, req Request, run func(context.Context, Request) (*Reply, error),
) (*Reply, error) {
	if req == nil {
		req = new(Message)
	}
	inspectErr := wire.Inspect(req, wire.Bounds{Items: s.limits.Items, TextBytes: s.limits.NameBytes})
	if inspectErr != nil {
		if refusal.From(inspectErr).Code != codes.InvalidArgument {
			return nil, inspectErr
		}
		// The decision still runs, so that one refusal names every bad field. With this context it stops after its checks.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		cancel(inspectErr)
	}
	req, _ = decision.WithDefaultTime(req, time.Now)
	reply, err := run(ctx, req)
	switch {
	case inspectErr != nil:
		return nil, refusal.Join(inspectErr, err)
	case err != nil:
		return nil, refusal.From(err)
	}
	return reply, nil
}
