package pipeline

import (
	"context"
	"path"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/metrics"
)

// Policy says who may call a method, and within which limits.
type Policy struct {
	Permission auth.Permission
	Class      *admission.Class
	// MaxBytes is the largest request, and MaxBytesFlag is the name of that limit.
	MaxBytes     int
	MaxBytesFlag string
	// Timeout bounds a call, or each message of a stream of requests. It is 0 for a stream of replies only.
	Timeout time.Duration
}

// Method is one RPC.
type Method struct {
	// FullName is "/package.Service/Method".
	FullName                     string
	ServerStreams, ClientStreams bool
	NewRequest                   func() proto.Message
	// Handle answers a decoded request. A stream of replies calls send, and returns no reply.
	// Handle is nil for a batch, because the methods of its items handle them.
	Handle func(ctx context.Context, req proto.Message, send Sender) (proto.Message, error)
	// RecordAs is the method's kind in history, or nil if it is not recorded.
	RecordAs *decision.Recorded
	Policy

	serve handler
	calls *metrics.Calls
	// kind and decisions are nil unless the method is a decision.
	kind      *decision.Kind
	decisions *metrics.Decisions
}

// Sender sends one message of a stream.
type Sender = func(proto.Message) error

// Name is the method's name without its service.
func (m *Method) Name() string { return path.Base(m.FullName) }

// Add adds a method from Unary or ServerStream.
func (p *Pipeline) Add(m *Method, policy Policy) {
	m.Policy = policy
	m.calls = p.Metrics.ForCalls(m.Name(), GRPC, REST)
	if m.serve == nil {
		m.serve = p.single
	}
	p.Methods[m.FullName] = m
}

// AddDecisions adds a method for each decision. A schedule has the same policy, but a class of its own.
func (p *Pipeline) AddDecisions(decider umpirev1.DecisionServiceServer, shared Policy, schedules *admission.Class) {
	for _, kind := range decision.All {
		policy := shared
		if kind == decision.Schedule {
			policy.Class = schedules
		}
		p.Add(&Method{
			FullName:   kind.Method,
			NewRequest: func() proto.Message { return kind.NewRequest() },
			Handle: func(ctx context.Context, req proto.Message, _ Sender) (proto.Message, error) {
				return kind.Decide(ctx, decider, as[decision.Request](req))
			},
			RecordAs:  &kind.Recorded,
			kind:      kind,
			decisions: p.Metrics.ForDecisions(kind),
		}, policy)
	}
}

// Unary makes a method with one request and one reply.
func Unary[Req, Reply proto.Message](fullName string, handle func(context.Context, Req) (Reply, error)) *Method {
	return &Method{
		FullName:   fullName,
		NewRequest: newMessage[Req],
		Handle: func(ctx context.Context, req proto.Message, _ Sender) (proto.Message, error) {
			return handle(ctx, as[Req](req))
		},
	}
}

// ServerStream makes a method with one request and a stream of replies.
func ServerStream[Req proto.Message](fullName string, handle func(context.Context, Req, Sender) error) *Method {
	return &Method{
		FullName:      fullName,
		ServerStreams: true,
		NewRequest:    newMessage[Req],
		Handle: func(ctx context.Context, req proto.Message, send Sender) (proto.Message, error) {
			return nil, handle(ctx, as[Req](req), send)
		},
	}
}

func newMessage[M proto.Message]() proto.Message {
	var none M
	return none.ProtoReflect().New().Interface()
}

func as[M proto.Message](req proto.Message) M {
	return req.(M) //nolint:forcetypeassert // the method's NewRequest made it
}
