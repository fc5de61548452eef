// Package replay decides recorded requests again, and reports whether the answer is still the same.
package replay

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// SkipReason says why a record cannot be decided again. It is "" if the record can be.
func SkipReason(d *umpirev1.Decision) string {
	switch code := codes.Code(d.GetError().GetCode()); {
	case d.GetMasked():
		return "a Secret's values are masked in it"
	case d.GetIncomplete() && d.GetRenderedDigest() == "":
		return "its request or reply was too large or unreadable, and was not fully recorded"
	case code != codes.OK && code != codes.InvalidArgument && code != codes.FailedPrecondition:
		return "the server did not decide it"
	}
	return ""
}

// Result is a recorded request, decided again.
type Result struct {
	Request proto.Message
	// Recorded and Reply are the old and the new reply. Each is nil for a refusal.
	Recorded, Reply proto.Message
	// Refusal is the new refusal, if there is one.
	Refusal *refusal.Error
	// Differs ignores warnings, explanations and wording.
	Differs bool
}

// Decider answers a request of the named kind. It may modify the request.
type Decider func(ctx context.Context, kind string, req proto.Message) (proto.Message, error)

// Decisions is a Decider for every decision, but not for a plan.
func Decisions(server umpirev1.DecisionServiceServer) Decider {
	return func(ctx context.Context, name string, req proto.Message) (proto.Message, error) {
		typed, ok := req.(decision.Request)
		if kind := decision.Find(name); kind != nil && ok {
			return kind.Decide(ctx, server, typed)
		}
		return nil, unknownKind(name)
	}
}

func unknownKind(name string) error {
	return fmt.Errorf("this version cannot decide a record of the kind %q", name)
}

// Run decides a record again. The record must have no SkipReason.
func Run(ctx context.Context, d *umpirev1.Decision, decide Decider) (*Result, error) {
	kind := decision.FindRecorded(d.GetKind())
	if kind == nil {
		return nil, unknownKind(d.GetKind())
	}
	r := &Result{Request: kind.NewRequest()}
	if err := d.GetRequest().UnmarshalTo(r.Request); err != nil {
		return nil, fmt.Errorf("request: %w", err)
	}
	if d.GetError() == nil {
		r.Recorded = kind.NewReplyMessage()
		if err := d.GetReply().UnmarshalTo(r.Recorded); err != nil {
			return nil, fmt.Errorf("reply: %w", err)
		}
	}

	reply, err := decide(ctx, kind.Name, r.Request)
	if err == nil {
		r.Reply = reply
		var digest string
		if d.GetRenderedDigest() != "" {
			reply, digest = kind.OmitRendered(reply, 0)
		}
		r.Differs = r.Recorded == nil || digest != d.GetRenderedDigest() ||
			!proto.Equal(answerOnly(kind, r.Recorded), answerOnly(kind, reply))
		return r, nil
	}
	r.Refusal = refusal.From(err)
	if r.Refusal.Reason == "" {
		return nil, err // it is not an answer of umpire, but a failure such as a timeout
	}
	r.Differs = int32(r.Refusal.Code) != d.GetError().GetCode()
	return r, nil
}
