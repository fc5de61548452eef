package history

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/version"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// maxRestoredBytes is the largest reply of GetDecision that has objects which were rendered again.
const maxRestoredBytes = 3 << 20

// Get answers GetDecision.
func (s *Service) Get(ctx context.Context, req *umpirev1.GetDecisionRequest) (*umpirev1.GetDecisionResponse, error) {
	db, err := s.storeFor(ctx, req, &refusal.Fields{})
	if err != nil {
		return nil, err
	}
	id, ok := store.ParseID(req.GetId())
	if !ok {
		return nil, notFound(req.GetId())
	}
	record, err := db.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound(req.GetId())
	} else if err != nil {
		return nil, s.storeError(ctx, err)
	}
	reply := &umpirev1.GetDecisionResponse{Decision: toJSONSafeDecision(record)}
	return reply, s.explain(ctx, reply)
}

func notFound(id string) error {
	return &refusal.Error{
		Code:   codes.NotFound,
		Reason: noSuchDecision,
		Message: "there is no decision " + prose.Quote(id) +
			"; it may have expired or been dropped, or it may be in another replica's memory",
	}
}

// explain decides the recorded request again, and adds the explanation to the reply.
func (s *Service) explain(ctx context.Context, reply *umpirev1.GetDecisionResponse) error {
	addNote := func(code notes.Code, format string, args ...any) {
		reply.Explanation = append(reply.Explanation, notes.Newf(code, "", format, args...))
	}
	d := reply.GetDecision()
	skipReason := replay.SkipReason(d)
	if skipReason == "" && decision.Find(d.GetKind()) == nil {
		skipReason = "a plan is too much work to repeat on every read; run it again with explain"
	}
	if skipReason != "" {
		addNote(notExplained, "It is not decided again: %s.", skipReason)
		return nil
	}

	result, err := replay.Run(ctx, d, s.decideWithExplain)
	if err != nil {
		return err
	}
	if result.Refusal != nil && result.Refusal.Reason == refusal.ReasonOverloaded {
		addNote(notExplained, "It is not decided again: %s.", result.Refusal.Message)
		return nil
	}
	if result.Refusal != nil && result.Refusal.Code == codes.ResourceExhausted {
		addNote(notExplained, "It is too large to explain: %s.", result.Refusal.Message)
		return nil
	}
	reply.Differs = result.Differs
	if result.Differs {
		addNote(answerDiffers, "This version, %s, would answer differently from %s. The next notes explain the new answer.",
			version.String(), d.GetVersion())
	}
	explained, ok := result.Reply.(decision.Reply)
	if !ok {
		addNote(result.Refusal.Reason, "It is refused: %s.", result.Refusal.Message)
		return nil
	}
	reply.Explanation = append(reply.Explanation, explained.GetExplanation()...)
	return addReplies(reply, result)
}

// addReplies adds this version's reply, and gives the record its rendered objects back if they are the same.
func addReplies(reply *umpirev1.GetDecisionResponse, result *replay.Result) (err error) {
	d := reply.GetDecision()
	current := result.Reply
	if d.GetRenderedDigest() != "" {
		kind := decision.FindRecorded(d.GetKind())
		// The objects would be in the message twice, and gRPC clients accept 4 MiB by default.
		if proto.Size(d.GetRequest())+2*proto.Size(current) > maxRestoredBytes {
			current, _ = kind.OmitRendered(current, 0)
			reply.Explanation = append(reply.Explanation, notes.Newf(objectsLeftOut, "",
				"The rendered objects are too large to show here. Send the request again to get them."))
		} else if !result.Differs {
			kind.RestoreRendered(result.Recorded, current)
			d.Incomplete, d.RenderedDigest = false, ""
			d.Reply, err = anypb.New(result.Recorded)
			if err != nil {
				return err
			}
		}
	}
	reply.CurrentReply, err = anypb.New(current)
	return err
}

func (s *Service) decideWithExplain(ctx context.Context, kind string, req proto.Message) (proto.Message, error) {
	if typed, ok := req.(decision.Request); ok {
		decision.SetExplain(typed, true)
	}
	return replay.Decisions(s.Decider)(ctx, kind, req)
}
