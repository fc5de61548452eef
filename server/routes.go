package server

import (
	"context"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// routes is what the generated gateway calls: one line for each RPC, into the chain.
type routes struct {
	umpirev1.UnimplementedDecisionServiceServer
	umpirev1.UnimplementedPlanServiceServer
	umpirev1.UnimplementedHistoryServiceServer
	server *Server
}

func (r routes) ResolveOwnership(ctx context.Context, req *umpirev1.ResolveOwnershipRequest) (*umpirev1.ResolveOwnershipResponse, error) {
	return serveREST[*umpirev1.ResolveOwnershipResponse](ctx, r.server, decision.Ownership.Method, req)
}

func (r routes) CalculateRemedyActions(ctx context.Context, req *umpirev1.CalculateRemedyActionsRequest) (*umpirev1.CalculateRemedyActionsResponse, error) {
	return serveREST[*umpirev1.CalculateRemedyActionsResponse](ctx, r.server, decision.Remedy.Method, req)
}

func (r routes) SplitReplicas(ctx context.Context, req *umpirev1.SplitReplicasRequest) (*umpirev1.SplitReplicasResponse, error) {
	return serveREST[*umpirev1.SplitReplicasResponse](ctx, r.server, decision.Split.Method, req)
}

func (r routes) MergePlacement(ctx context.Context, req *umpirev1.MergePlacementRequest) (*umpirev1.MergePlacementResponse, error) {
	return serveREST[*umpirev1.MergePlacementResponse](ctx, r.server, decision.Placement.Method, req)
}

func (r routes) UpdateConditions(ctx context.Context, req *umpirev1.UpdateConditionsRequest) (*umpirev1.UpdateConditionsResponse, error) {
	return serveREST[*umpirev1.UpdateConditionsResponse](ctx, r.server, decision.Conditions.Method, req)
}

func (r routes) Plan(ctx context.Context, req *umpirev1.PlanRequest) (*umpirev1.PlanResponse, error) {
	return serveREST[*umpirev1.PlanResponse](ctx, r.server, umpirev1.PlanService_Plan_FullMethodName, req)
}

func (r routes) ListDecisions(ctx context.Context, req *umpirev1.ListDecisionsRequest) (*umpirev1.ListDecisionsResponse, error) {
	return serveREST[*umpirev1.ListDecisionsResponse](ctx, r.server, umpirev1.HistoryService_ListDecisions_FullMethodName, req)
}

func (r routes) GetDecision(ctx context.Context, req *umpirev1.GetDecisionRequest) (*umpirev1.GetDecisionResponse, error) {
	return serveREST[*umpirev1.GetDecisionResponse](ctx, r.server, umpirev1.HistoryService_GetDecision_FullMethodName, req)
}

func (r routes) CountDecisions(ctx context.Context, req *umpirev1.CountDecisionsRequest) (*umpirev1.CountDecisionsResponse, error) {
	return serveREST[*umpirev1.CountDecisionsResponse](ctx, r.server, umpirev1.HistoryService_CountDecisions_FullMethodName, req)
}

func (r routes) BatchDecide(ctx context.Context, req *umpirev1.BatchDecideRequest) (*umpirev1.BatchDecideResponse, error) {
	return serveREST[*umpirev1.BatchDecideResponse](ctx, r.server, umpirev1.DecisionService_BatchDecide_FullMethodName, req)
}
