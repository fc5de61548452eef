package decision

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Placement decides where a federated object goes, and what each cluster receives.
var Placement = define[*placementRequest, *placementReply](placementDescriptor{})

type (
	placementDescriptor struct{}
	placementRequest    = umpirev1.MergePlacementRequest
	placementReply      = umpirev1.MergePlacementResponse
)

func (placementDescriptor) identity() Identity {
	return Identity{
		Name:   "placement",
		Method: umpirev1.DecisionService_MergePlacement_FullMethodName,
		Route:  "/v1/placement:merge",
	}
}

func (placementDescriptor) decide(
	ctx context.Context, server umpirev1.DecisionServiceServer, req *placementRequest,
) (*placementReply, error) {
	return server.MergePlacement(ctx, req)
}

func (placementDescriptor) setResult(result *umpirev1.DecisionResult, reply *placementReply) {
	result.Result = &umpirev1.DecisionResult_Placement{Placement: reply}
}

func (placementDescriptor) replyBytes(reply *placementReply) int { return wire.Size(reply) }

func (placementDescriptor) changed(reply *placementReply) bool { return reply.GetChanged() }

func (placementDescriptor) warningCodes(reply *placementReply) []string {
	return codesOf(reply.GetWarnings())
}

func (placementDescriptor) rendered(reply *placementReply) *[]*umpirev1.RenderedObject {
	if reply == nil {
		return nil
	}
	return &reply.Rendered
}

func (placementDescriptor) holdsObjects() bool { return true }

func (placementDescriptor) clearExplained(*placementReply) {}

func (placementDescriptor) isExpensive(req *placementRequest, bytes int) bool {
	const maxCheapBytes = 128 << 10
	// Each cluster gets a copy of the request's template, and each copy patch can double it.
	return req.GetRender() && (bytes*countNamedClusters(req) > maxCheapBytes || hasCopyPatch(req))
}

// countNamedClusters counts a cluster once for each time that the request names it.
func countNamedClusters(req *placementRequest) int {
	count := 0
	for _, placement := range req.GetSpec().GetPlacements() {
		count += len(placement.GetPlacement())
	}
	for _, placement := range req.GetSetPlacements() {
		count += len(placement.GetClusters())
	}
	for _, leader := range req.GetFollow().GetLeaders() {
		count += len(leader.GetClusters())
	}
	return count
}

func hasCopyPatch(req *placementRequest) bool {
	for _, overrides := range slices.Concat(req.GetSpec().GetOverrides(), req.GetSetOverrides()) {
		for _, cluster := range overrides.GetClusters() {
			if slices.ContainsFunc(cluster.GetPatches(), func(p *umpirev1.Patch) bool { return p.GetOp() == "copy" }) {
				return true
			}
		}
	}
	return false
}

// clusters gives, for a refusal, every cluster that the request places or patches.
func (placementDescriptor) clusters(req *placementRequest, reply *placementReply) []string {
	if reply != nil {
		return slices.Concat(reply.GetClusters(), reply.GetRemoved())
	}
	var names []string
	for _, placement := range req.GetSpec().GetPlacements() {
		names = append(names, namesOf(placement.GetPlacement(), (*umpirev1.ClusterReference).GetCluster)...)
	}
	for _, placement := range req.GetSetPlacements() {
		names = append(names, placement.GetClusters()...)
	}
	for _, leader := range req.GetFollow().GetLeaders() {
		names = append(names, leader.GetClusters()...)
	}
	for _, overrides := range slices.Concat(req.GetSpec().GetOverrides(), req.GetSetOverrides()) {
		names = append(names, namesOf(overrides.GetClusters(), (*umpirev1.ClusterPatches).GetCluster)...)
	}
	return sets.Of(names)
}

func (placementDescriptor) mask(
	req *placementRequest, reply *placementReply,
) (*placementRequest, *placementReply, bool) {
	return secrets.MaskPlacement(req, reply)
}

func (placementDescriptor) summary(reply *placementReply) []string {
	var parts []string
	for _, cluster := range reply.GetClusters() {
		if sets.Has(reply.GetAdded(), cluster) {
			cluster = "+" + cluster
		}
		parts = append(parts, cluster)
	}
	for _, cluster := range reply.GetRemoved() {
		parts = append(parts, "−"+cluster)
	}
	return parts
}

func (placementDescriptor) digest(reply *placementReply) digest {
	sum := emptyDigest
	for _, cluster := range reply.GetClusters() {
		sum = sum.add(cluster, 0)
	}
	return sum
}

func (placementDescriptor) scope() Scope { return WholeSubject }

func (placementDescriptor) effect(reply *placementReply) Effect {
	e := Effect{Vacated: reply.GetRemoved()}
	for _, cluster := range reply.GetClusters() {
		e.Places = append(e.Places, Place{Cluster: cluster})
	}
	return e
}
