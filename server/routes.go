package server

import (
	"context"

	"github.com/umpire/umpire/internal/kinds"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// routes is what the generated gateway calls: one line for each RPC, into the chain.
type routes struct {
	umpirev1.UnimplementedDecisionServiceServer
	umpirev1.UnimplementedPlanServiceServer
	server *Server
}

func (r routes) ResolveOwnership(ctx context.Context, req *umpirev1.ResolveOwnershipRequest) (*umpirev1.ResolveOwnershipResponse, error) {
	return serveREST[*umpirev1.ResolveOwnershipResponse](ctx, r.server, kinds.Ownership.Method, req)
}

func (r routes) CalculateRemedyActions(ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest) (*umpirev1.CalculateRemedyActionsResponse, error) {
	return serveREST[*umpirev1.CalculateRemedyActionsResponse](ctx, r.server, kinds.Remedy.Method, req)
}

func (r routes) SplitReplicas(ctx context.Context, req *umpirev1.SplitReplicasRequest) (*umpirev1.SplitReplicasResponse, error) {
	return serveREST[*umpirev1.SplitReplicasResponse](ctx, r.server, kinds.Split.Method, req)
}

func (r routes) MergePlacement(ctx context.Context, req *umpirev1.MergePlacementRequest) (*umpirev1.MergePlacementResponse, error) {
	return serveREST[*umpirev1.MergePlacementResponse](ctx, r.server, kinds.Placement.Method, req)
}

func (r routes) UpdateConditions(ctx context.Context, req *umpirev1.UpdateConditionsRequest) (*umpirev1.UpdateConditionsResponse, error) {
	return serveREST[*umpirev1.UpdateConditionsResponse](ctx, r.server, kinds.Conditions.Method, req)
}

func (r routes) Plan(ctx context.Context, req *umpirev1.PlanRequest) (*umpirev1.PlanResponse, error) {
	return serveREST[*umpirev1.PlanResponse](ctx, r.server, umpirev1.PlanService_Plan_FullMethodName, req)
}
