package history

import (
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// messagesOf returns nils for a kind that only a newer version knows.
func messagesOf(kind string) (request, reply proto.Message) {
	if k := decision.FindRecorded(kind); k != nil {
		return k.NewRequest(), k.NewReplyMessage()
	}
	return nil, nil
}

// present turns a stored record into the API's.
func present(r *store.Record) *umpirev1.Decision {
	d := &umpirev1.Decision{
		Id: r.ID.String(), Time: timestamppb.New(r.ID.Time()), Kind: r.Kind, Subject: r.Subject, Caller: r.Caller, Version: r.Version,
		Duration: durationpb.New(r.Duration), Status: code.Code(r.Code).String(), Outcome: r.Outcome, Changed: r.Outcome == store.Changed,
		Warnings: sets.Of(r.Warnings), Masked: r.Masked, Incomplete: r.Incomplete,
	}
	request, reply := messagesOf(r.Kind)
	pack := func(m proto.Message, data []byte) *anypb.Any {
		if m == nil || r.Incomplete && len(data) == 0 {
			d.Incomplete = true
			return nil
		}
		return &anypb.Any{TypeUrl: "type.googleapis.com/" + string(proto.MessageName(m)), Value: data}
	}
	d.Request = pack(request, r.Request)
	// A request may hold what JSON cannot, such as NaN, and one such record must not fail a whole page.
	if suspect := r.Code != 0 || r.Kind == decision.Ownership.Name || r.Kind == decision.Conditions.Name; suspect && d.GetRequest() != nil {
		if _, err := protojson.Marshal(d.GetRequest()); err != nil {
			d.Request, d.Incomplete = nil, true
		}
	}
	if r.Code != 0 {
		if d.Error = (&umpirev1.Refusal{}); proto.Unmarshal(r.Error, d.GetError()) != nil || len(r.Error) == 0 {
			d.Error, d.Incomplete = &umpirev1.Refusal{Code: r.Code}, true
		}
		d.Summary = d.GetError().GetMessage()
	} else if d.Reply = pack(reply, r.Reply); d.GetReply() != nil && proto.Unmarshal(r.Reply, reply) == nil {
		d.Summary = decision.FindRecorded(r.Kind).Summary(reply)
	}
	return d
}
