// Package decision describes each decision to the code that treats all of them alike:
// the server, history, batches, the client and the command line.
//
// A decision is one file here, and one entry in All. Its descriptor is a type that implements an
// interface, so a forgotten part does not compile.
package decision

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// All is every decision. A test fails if an RPC of DecisionService is missing.
var All = []*Kind{Ownership, Remedy, Split, Placement, Conditions, Schedule}

// Request is what the request of every decision has, and that of a plan.
type Request interface {
	proto.Message
	GetSubject() string
	GetExplain() bool
	GetDryRun() bool
}

// Reply is what the reply of every decision has.
type Reply interface {
	proto.Message
	GetWarnings() []*umpirev1.Note
	GetExplanation() []*umpirev1.Note
}

// descriptor is everything that shared code must know about one decision.
type descriptor[Req Request, Rep Reply] interface {
	recordedDescriptor[Req, Rep]
	decide(context.Context, umpirev1.DecisionServiceServer, Req) (Rep, error)
	// setResult puts a reply in its field of a batch's result.
	setResult(*umpirev1.DecisionResult, Rep)
	// isExpensive reports whether a request of this many bytes may take much more memory than that to answer.
	isExpensive(req Req, bytes int) bool
	// replyBytes estimates the size of a reply. It is 0 if a reply is never much larger than its request.
	replyBytes(Rep) int
}

// Kind is one decision.
type Kind struct {
	Recorded
	// NewReply returns an empty reply.
	NewReply func() Reply
	// Decide asks the server to make the decision.
	Decide func(context.Context, umpirev1.DecisionServiceServer, Request) (Reply, error)
	// SetResult puts a reply in its field of a batch's result.
	SetResult func(result *umpirev1.DecisionResult, reply proto.Message)
	// IsExpensive reports whether a request of this many bytes may take much more memory than that to answer.
	IsExpensive func(req proto.Message, bytes int) bool
	// ReplyBytes estimates what a reply adds to the size of a batch, beyond the size of its request.
	ReplyBytes func(reply proto.Message) int
}

func define[Req Request, Rep Reply](d descriptor[Req, Rep]) *Kind {
	return &Kind{
		Recorded: defineRecorded[Req, Rep](d),
		NewReply: func() Reply { return newMessage[Rep]() },
		Decide: func(ctx context.Context, server umpirev1.DecisionServiceServer, req Request) (Reply, error) {
			typed, ok := req.(Req)
			if !ok {
				return nil, fmt.Errorf("%T is not a %s request", req, d.identity().Name)
			}
			reply, err := d.decide(ctx, server, typed)
			if err != nil {
				return nil, err
			}
			return reply, nil
		},
		SetResult:   func(result *umpirev1.DecisionResult, reply proto.Message) { d.setResult(result, as[Rep](reply)) },
		IsExpensive: func(req proto.Message, bytes int) bool { return d.isExpensive(as[Req](req), bytes) },
		ReplyBytes:  func(reply proto.Message) int { return d.replyBytes(as[Rep](reply)) },
	}
}

// Find returns the decision with this name or RPC name, or nil.
func Find(name string) *Kind {
	i := slices.IndexFunc(All, func(k *Kind) bool { return k.Name == name || k.RPC() == name })
	if i < 0 {
		return nil
	}
	return All[i]
}

// Names lists the decisions by name.
func Names() []string { return namesOf(All, func(k *Kind) string { return k.Name }) }

func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}
