// Package batch holds the rules of a batch of decisions. The service and the server both use it.
//
// A decision's field in DecisionRequest and in DecisionResult has the name of its decision.Kind.
package batch

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var requestFields = new(umpirev1.DecisionRequest).ProtoReflect().Descriptor().Fields()

// ErrNoDecision refuses an entry of a batch that is not exactly one decision.
var ErrNoDecision = refusal.Invalid(nil, "the request needs one of %s", prose.Choices(decision.Names()))

// Limits bounds a batch.
type Limits struct {
	// Requests is the maximum number of requests.
	Requests int
	// ReplyBytes bounds the total size of the replies that can be much larger than their requests.
	ReplyBytes int
}

func (l Limits) tooManyRequests() error {
	return refusal.Limit(RequestsFlag, int64(l.Requests), "the batch holds too many requests")
}

// Outcome is what one entry of a batch gives. It needs Kind and Reply, or Err.
type Outcome struct {
	Kind  *decision.Kind
	Reply proto.Message
	Err   error
	// ID is the id of its history record, or "".
	ID string
}

// Run makes count decisions in order. A decision that fails gives an error in its place.
func Run(
	ctx context.Context, count int, limits Limits, decide func(i int) Outcome,
) ([]*umpirev1.DecisionResult, error) {
	if count > limits.Requests {
		return nil, limits.tooManyRequests()
	}
	results := make([]*umpirev1.DecisionResult, count)
	replyBytes := 0
	for i := range results {
		if err := ctx.Err(); err != nil {
			return nil, refusal.From(err)
		}
		var outcome Outcome
		if replyBytes <= limits.ReplyBytes {
			outcome = decide(i)
		} else {
			outcome.Err = refusal.Limit(replyBytesFlag, int64(limits.ReplyBytes),
				"this request was not decided, because the earlier replies of the batch are too large together")
		}
		results[i] = &umpirev1.DecisionResult{DecisionId: outcome.ID}
		if outcome.Err != nil {
			results[i].Result = &umpirev1.DecisionResult_Error{Error: refusal.From(outcome.Err).AsMessage()}
			continue
		}
		outcome.Kind.SetResult(results[i], outcome.Reply)
		replyBytes += outcome.Kind.ReplyBytes(outcome.Reply)
	}
	return results, nil
}

// Unwrap returns the decision that an entry holds. It returns nils unless the entry is exactly one decision.
func Unwrap(entry *umpirev1.DecisionRequest) (*decision.Kind, decision.Request) {
	m := entry.ProtoReflect()
	field := m.WhichOneof(m.Descriptor().Oneofs().ByName("request"))
	if field == nil || len(m.GetUnknown()) > 0 {
		return nil, nil
	}
	req, _ := m.Get(field).Message().Interface().(decision.Request) // true of every field
	return kindOf(field), req
}

// kindOf returns the decision of a field of DecisionRequest. It returns nil for a nil field.
func kindOf(field protoreflect.FieldDescriptor) *decision.Kind {
	if field == nil {
		return nil
	}
	return decision.Find(field.JSONName())
}
