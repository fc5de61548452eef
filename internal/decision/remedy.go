package decision

import (
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Remedy decides which remedies apply to each cluster.
var Remedy = define[*remedyRequest, *remedyReply](remedyDescriptor{})

type (
	remedyDescriptor struct{}
	remedyRequest    = umpirev1.CalculateRemedyActionsRequest
	remedyReply      = umpirev1.CalculateRemedyActionsResponse
)

func (remedyDescriptor) identity() Identity {
	return Identity{
		Name:   "remedy",
		Method: umpirev1.DecisionService_CalculateRemedyActions_FullMethodName,
		Route:  "/v1/remedies:calculate",
	}
}

func (remedyDescriptor) decide(
	ctx context.Context, server umpirev1.DecisionServiceServer, req *remedyRequest,
) (*remedyReply, error) {
	return server.CalculateRemedyActions(ctx, req)
}

func (remedyDescriptor) setResult(result *umpirev1.DecisionResult, reply *remedyReply) {
	result.Result = &umpirev1.DecisionResult_Remedy{Remedy: reply}
}

func (remedyDescriptor) warningCodes(reply *remedyReply) []string {
	return codesOf(reply.GetWarnings())
}

func (remedyDescriptor) rendered(*remedyReply) *[]*umpirev1.RenderedObject { return nil }

func (remedyDescriptor) holdsObjects() bool { return false }

func (remedyDescriptor) clearExplained(*remedyReply) {}

func (remedyDescriptor) isExpensive(req *remedyRequest, _ int) bool {
	const maxCheapPairs = 1000
	return len(req.GetRemedies())*len(req.GetClusters()) > maxCheapPairs
}

// replyBytes is an estimate, because most of these replies are too small to be worth measuring.
func (remedyDescriptor) replyBytes(reply *remedyReply) int {
	const bytesPerName, bytesPerNote = 32, 200
	size := bytesPerNote * (len(reply.GetExplanation()) + len(reply.GetWarnings()))
	for _, cluster := range reply.GetClusters() {
		size += bytesPerName * (len(cluster.GetMatchedRemedies()) + len(cluster.GetActions()))
	}
	return size
}

func (remedyDescriptor) clusters(req *remedyRequest, _ *remedyReply) []string {
	return namesOf(req.GetClusters(), (*umpirev1.ClusterState).GetName)
}

func (remedyDescriptor) changed(reply *remedyReply) bool {
	return slices.ContainsFunc(reply.GetClusters(), func(cluster *umpirev1.ClusterActions) bool {
		return len(cluster.GetAdded())+len(cluster.GetRemoved()) > 0
	})
}

func (remedyDescriptor) mask(*remedyRequest, *remedyReply) (*remedyRequest, *remedyReply, bool) {
	return nil, nil, false
}

func (remedyDescriptor) summary(reply *remedyReply) []string {
	var parts []string
	for _, cluster := range reply.GetClusters() {
		if actions := cluster.GetActions(); len(actions) > 0 {
			parts = append(parts, cluster.GetName()+" under "+strings.Join(actions, "+"))
		} else if removed := cluster.GetRemoved(); len(removed) > 0 {
			parts = append(parts, cluster.GetName()+" off "+strings.Join(removed, "+"))
		}
	}
	return parts
}

func (remedyDescriptor) digest(reply *remedyReply) digest {
	sum := emptyDigest
	for _, cluster := range reply.GetClusters() {
		for _, action := range cluster.GetActions() {
			sum = sum.add(cluster.GetName(), xxhash.Sum64String(action))
		}
	}
	return sum
}

// scope lets a controller ask about one cluster at a time under one subject.
func (remedyDescriptor) scope() Scope { return NamedClusters }

func (remedyDescriptor) effect(reply *remedyReply) Effect {
	return Effect{Remedies: reply.GetClusters()}
}
