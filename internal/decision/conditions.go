package decision

import (
	"context"

	"github.com/cespare/xxhash/v2"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Conditions decides which status conditions to store.
var Conditions = define[*conditionsRequest, *conditionsReply](conditionsDescriptor{})

type (
	conditionsDescriptor struct{}
	conditionsRequest    = umpirev1.UpdateConditionsRequest
	conditionsReply      = umpirev1.UpdateConditionsResponse
)

func (conditionsDescriptor) identity() Identity {
	return Identity{
		Name:   "conditions",
		Method: umpirev1.DecisionService_UpdateConditions_FullMethodName,
		Route:  "/v1/conditions:update",
	}
}

func (conditionsDescriptor) decide(
	ctx context.Context, server umpirev1.DecisionServiceServer, req *conditionsRequest,
) (*conditionsReply, error) {
	return server.UpdateConditions(ctx, req)
}

func (conditionsDescriptor) setResult(result *umpirev1.DecisionResult, reply *conditionsReply) {
	result.Result = &umpirev1.DecisionResult_Conditions{Conditions: reply}
}

func (conditionsDescriptor) isExpensive(*conditionsRequest, int) bool { return false }

func (conditionsDescriptor) replyBytes(*conditionsReply) int { return 0 }

func (conditionsDescriptor) clusters(*conditionsRequest, *conditionsReply) []string { return nil }

func (conditionsDescriptor) changed(reply *conditionsReply) bool { return reply.GetChanged() }

func (conditionsDescriptor) warningCodes(reply *conditionsReply) []string {
	return codesOf(reply.GetWarnings())
}

func (conditionsDescriptor) rendered(*conditionsReply) *[]*umpirev1.RenderedObject { return nil }

func (conditionsDescriptor) holdsObjects() bool { return false }

func (conditionsDescriptor) clearExplained(*conditionsReply) {}

func (conditionsDescriptor) mask(*conditionsRequest, *conditionsReply) (*conditionsRequest, *conditionsReply, bool) {
	return nil, nil, false
}

func (conditionsDescriptor) summary(reply *conditionsReply) []string {
	return namesOf(reply.GetConditions(), func(c *umpirev1.Condition) string {
		return c.GetType() + "=" + c.GetStatus()
	})
}

func (conditionsDescriptor) digest(reply *conditionsReply) digest {
	sum := emptyDigest
	for _, condition := range reply.GetConditions() {
		sum = sum.add(condition.GetType(), xxhash.Sum64String(condition.GetStatus()))
	}
	return sum
}

func (conditionsDescriptor) scope() Scope { return NoScope }

func (conditionsDescriptor) effect(*conditionsReply) Effect { return Effect{} }
