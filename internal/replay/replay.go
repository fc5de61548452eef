// Package replay decides recorded requests again, and tells whether the answer is still the same.
package replay

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Obstacle says why a record cannot be decided again, or is "" if it can.
func Obstacle(d *umpirev1.Decision) string {
	switch code := codes.Code(d.GetError().GetCode()); {
	case d.GetMasked():
		return "a Secret's values are masked in it"
	case d.GetIncomplete():
		return "its request or reply was too large or unreadable to record whole"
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
	Refusal         *refusal.Error
	// Differs ignores warnings, explanations and wording.
	Differs bool
}

// Decider makes the decision that a request is for.
type Decider func(ctx context.Context, kind string, req proto.Message) (proto.Message, error)

// Decisions is a Decider for the five decisions.
func Decisions(server umpirev1.DecisionServiceServer) Decider {
	return func(ctx context.Context, kind string, req proto.Message) (proto.Message, error) {
		typed, ok := req.(decision.Request)
		if k := decision.Find(kind); k != nil && ok {
			return k.Decide(ctx, server, typed)
		}
		return nil, fmt.Errorf("this version cannot decide a record of the kind %q", kind)
	}
}

// Again decides a record that has no Obstacle. The Decider may change the request that it is given.
func Again(ctx context.Context, d *umpirev1.Decision, decide Decider) (*Result, error) {
	r := &Result{}
	var err error
	if r.Request, err = d.GetRequest().UnmarshalNew(); err != nil {
		return nil, err
	}
	if d.GetError() == nil {
		if r.Recorded, err = d.GetReply().UnmarshalNew(); err != nil {
			return nil, err
		}
	}
	reply, err := decide(ctx, d.GetKind(), r.Request)
	if err == nil {
		r.Reply, r.Differs = reply, r.Recorded == nil || !proto.Equal(substance(r.Recorded), substance(reply))
		return r, nil
	}
	if r.Refusal = refusal.From(err); r.Refusal.Reason == "" {
		return nil, err
	}
	r.Differs = int32(r.Refusal.Code) != d.GetError().GetCode()
	return r, nil
}

// substance is a reply without what only explains it.
func substance(reply proto.Message) proto.Message {
	reply = proto.Clone(reply)
	_ = protorange.Range(reply.ProtoReflect(), func(v protopath.Values) error { // nothing below fails
		m, ok := v.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok {
			return nil
		}
		switch typed := m.Interface().(type) {
		case *umpirev1.Note:
			code, target := typed.GetCode(), typed.GetTarget()
			proto.Reset(typed)
			typed.Code, typed.Target = code, target
		case *umpirev1.Assignment:
			typed.Floor, typed.Ceiling = nil, nil
		}
		for _, name := range []protoreflect.Name{"warnings", "explanation"} {
			if field := m.Descriptor().Fields().ByName(name); field != nil {
				m.Clear(field)
			}
		}
		return nil
	})
	return reply
}
