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

// toDecision converts a stored record to the form that the API and the decision log use.
func toDecision(r *store.Record) *umpirev1.Decision {
	d := &umpirev1.Decision{
		Id:             r.ID.String(),
		Time:           timestamppb.New(r.ID.Time()),
		Kind:           r.Kind,
		Subject:        r.Subject,
		Caller:         r.Caller,
		Version:        r.Version,
		Duration:       durationpb.New(r.Duration),
		Status:         code.Code(r.Code).String(),
		Outcome:        r.Outcome,
		Changed:        r.Outcome == decision.Changed,
		Warnings:       sets.Of(r.Warnings),
		Masked:         r.Masked,
		Incomplete:     r.Incomplete,
		Clusters:       sets.Of(r.Clusters),
		RenderedDigest: r.RenderedDigest,
	}
	if r.Code != 0 {
		setRefusal(d, r)
	}
	if kind := decision.FindRecorded(r.Kind); kind != nil {
		setMessages(d, r, kind)
	} else {
		d.Incomplete = true // a newer version wrote it
	}
	return d
}

func setRefusal(d *umpirev1.Decision, r *store.Record) {
	d.Error = &umpirev1.Refusal{}
	if len(r.Error) == 0 || proto.Unmarshal(r.Error, d.Error) != nil {
		d.Error = &umpirev1.Refusal{Code: r.Code}
		d.Incomplete = true
	}
	d.Summary = d.GetError().GetMessage()
}

func setMessages(d *umpirev1.Decision, r *store.Record, kind *decision.Recorded) {
	pack := func(of proto.Message, data []byte) *anypb.Any {
		if r.Incomplete && len(data) == 0 {
			return nil // in a complete record, no data is an empty message
		}
		return &anypb.Any{TypeUrl: "type.googleapis.com/" + string(proto.MessageName(of)), Value: data}
	}
	d.Request = pack(kind.NewRequest(), r.Request)
	if r.Code != 0 {
		return
	}
	reply := kind.NewReplyMessage()
	d.Reply = pack(reply, r.Reply)
	if d.Reply != nil && proto.Unmarshal(r.Reply, reply) == nil {
		d.Summary = kind.Summary(reply)
	}
}

// toJSONSafeDecision is toDecision without a request that JSON cannot hold, such as one with NaN.
// One such record would otherwise fail a whole page.
func toJSONSafeDecision(r *store.Record) *umpirev1.Decision {
	d := toDecision(r)
	if _, err := protojson.Marshal(d.GetRequest()); err != nil {
		d.Request = nil
		d.Incomplete = true
		d.RenderedDigest = ""
	}
	return d
}
