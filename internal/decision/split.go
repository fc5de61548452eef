package decision

import (
	"context"
	"fmt"
	"slices"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Split decides how many replicas go where.
var Split = define[*splitRequest, *splitReply](splitDescriptor{})

type (
	splitDescriptor struct{}
	splitRequest    = umpirev1.SplitReplicasRequest
	splitReply      = umpirev1.SplitReplicasResponse
)

func (splitDescriptor) identity() Identity {
	return Identity{
		Name:   "split",
		Method: umpirev1.DecisionService_SplitReplicas_FullMethodName,
		Route:  "/v1/replicas:split",
	}
}

func (splitDescriptor) decide(
	ctx context.Context, server umpirev1.DecisionServiceServer, req *splitRequest,
) (*splitReply, error) {
	return server.SplitReplicas(ctx, req)
}

func (splitDescriptor) setResult(result *umpirev1.DecisionResult, reply *splitReply) {
	result.Result = &umpirev1.DecisionResult_Split{Split: reply}
}

func (splitDescriptor) isExpensive(*splitRequest, int) bool { return false }

func (splitDescriptor) replyBytes(*splitReply) int { return 0 }

func (splitDescriptor) warningCodes(reply *splitReply) []string { return codesOf(reply.GetWarnings()) }

func (splitDescriptor) rendered(*splitReply) *[]*umpirev1.RenderedObject { return nil }

func (splitDescriptor) holdsObjects() bool { return false }

func (splitDescriptor) clusters(req *splitRequest, _ *splitReply) []string {
	return namesOf(req.GetTargets(), (*umpirev1.Target).GetName)
}

func (splitDescriptor) changed(reply *splitReply) bool {
	return slices.ContainsFunc(reply.GetTargets(), func(t *umpirev1.Assignment) bool { return t.GetDelta() != 0 })
}

func (splitDescriptor) clearExplained(reply *splitReply) {
	for _, t := range reply.GetTargets() {
		t.Floor, t.Ceiling = nil, nil
	}
}

func (splitDescriptor) mask(*splitRequest, *splitReply) (*splitRequest, *splitReply, bool) {
	return nil, nil, false
}

func (splitDescriptor) summary(reply *splitReply) []string {
	var parts []string
	for _, t := range reply.GetTargets() {
		if t.GetDelta() != 0 {
			parts = append(parts, fmt.Sprintf("%s %d→%d", t.GetName(), t.GetReplicas()-t.GetDelta(), t.GetReplicas()))
		} else if t.GetReplicas() > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", t.GetName(), t.GetReplicas()))
		}
	}
	return parts
}

func (splitDescriptor) digest(reply *splitReply) digest {
	// Scaling up and down returns to earlier answers without flapping, so only a move counts.
	if reply.GetMoves() == 0 {
		return noDigest
	}
	sum := emptyDigest
	for _, t := range reply.GetTargets() {
		sum = sum.add(t.GetName(), uint64(t.GetReplicas()))
	}
	return sum
}

func (splitDescriptor) scope() Scope { return WholeSubject }

func (splitDescriptor) effect(reply *splitReply) (e Effect) {
	e.addReplicas("", reply.GetTargets())
	e.addWaiting(Waiting{Replicas: reply.GetUnplaced()})
	return e
}
