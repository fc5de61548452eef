// Package batch holds the rules of a batch of decisions, for the service and the server alike.
package batch

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Limits bounds a batch.
type Limits struct {
	// Requests is the most that it holds.
	Requests int
	// ReplyBytes bounds its placements' and remedies' replies together, which can far outgrow their requests.
	ReplyBytes int
}

// TooMany refuses a batch that is past its limit.
func (l Limits) TooMany() error {
	return refusal.Limit("max-batch", int64(l.Requests), "the batch holds too many requests")
}

// ErrEmpty refuses a request that is none of the five.
var ErrEmpty = refusal.Invalid(nil, "the request needs one of ownership, remedy, split, placement or conditions")

// Run makes n decisions in order. One that fails gives an error in its place.
func Run(ctx context.Context, n int, limits Limits, decide func(i int) (reply proto.Message, id string, err error)) ([]*umpirev1.DecisionResult, error) {
	if n > limits.Requests {
		return nil, limits.TooMany()
	}
	block, results, left := make([]umpirev1.DecisionResult, n), make([]*umpirev1.DecisionResult, n), limits.ReplyBytes
	for i := range results {
		if err := ctx.Err(); err != nil {
			return nil, refusal.From(err)
		}
		r := &block[i]
		var reply proto.Message
		var err error
		if results[i] = r; left < 0 {
			err = refusal.Limit("max-render-bytes", int64(limits.ReplyBytes), "the earlier replies of the batch are too large together, so this request was not decided")
		} else {
			reply, r.DecisionId, err = decide(i)
		}
		switch typed := reply.(type) {
		case *umpirev1.ResolveOwnershipResponse:
			r.Result = &umpirev1.DecisionResult_Ownership{Ownership: typed}
		case *umpirev1.CalculateRemedyActionsResponse:
			r.Result, left = &umpirev1.DecisionResult_Remedy{Remedy: typed}, left-remedySize(typed)
		case *umpirev1.SplitReplicasResponse:
			r.Result = &umpirev1.DecisionResult_Split{Split: typed}
		case *umpirev1.MergePlacementResponse:
			r.Result, left = &umpirev1.DecisionResult_Placement{Placement: typed}, left-proto.Size(typed)
		case *umpirev1.UpdateConditionsResponse:
			r.Result = &umpirev1.DecisionResult_Conditions{Conditions: typed}
		}
		if err != nil {
			r.Result = &umpirev1.DecisionResult_Error{Error: refusal.From(err).AsMessage()}
		}
	}
	return results, nil
}

// remedySize is an estimate, since most of these replies are too small to be worth measuring.
func remedySize(reply *umpirev1.CalculateRemedyActionsResponse) int {
	const perName, perNote = 32, 200
	size := perNote * (len(reply.GetExplanation()) + len(reply.GetWarnings()))
	for _, c := range reply.GetClusters() {
		size += perName * (len(c.GetMatchedRemedies()) + len(c.GetActions()))
	}
	return size
}

// Unwrap returns the decision that a request holds, or nils.
func Unwrap(req *umpirev1.DecisionRequest) (*decision.Kind, decision.Request) {
	switch r := req.GetRequest().(type) {
	case *umpirev1.DecisionRequest_Ownership:
		return decision.Ownership, r.Ownership
	case *umpirev1.DecisionRequest_Remedy:
		return decision.Remedy, r.Remedy
	case *umpirev1.DecisionRequest_Split:
		return decision.Split, r.Split
	case *umpirev1.DecisionRequest_Placement:
		return decision.Placement, r.Placement
	case *umpirev1.DecisionRequest_Conditions:
		return decision.Conditions, r.Conditions
	}
	return nil, nil
}
