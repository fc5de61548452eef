package server

import (
	"context"
	"fmt"
	"path"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/auth"
)

// method is an RPC, as both transports know it.
type method struct {
	fullName string
	// kind is nil unless the method is one of the five decisions.
	kind *decision.Kind
	// recordAs is its kind in history, or nil if it is not recorded.
	recordAs                     *decision.Recorded
	serverStreams, clientStreams bool
	// batched says that its handler decodes the request, item by item.
	batched bool
	needs   auth.Permission
	// inFlight counts the calls of its class, and bulk, if set, the bytes of the large ones.
	inFlight, bulk *quota
	size           sizeLimit
	// timeout is for each message of a stream of requests, and 0 for a stream of replies alone.
	timeout    time.Duration
	newRequest func() proto.Message
	handle     handler
	metrics    *methodMetrics
}

// sizeLimit is the largest request of a method, and the flag that sets it.
type sizeLimit struct {
	name  string
	bytes int
}

func (m *method) name() string { return path.Base(m.fullName) }

func (s *Server) add(m *method) {
	m.metrics = s.metrics.forMethod(m)
	s.methods[m.fullName] = m
}

func (s *Server) addDecisions(decider umpirev1.DecisionServiceServer) {
	inFlight := s.newQuota("decision", "max-in-flight", s.config.Limits.InFlight)
	bulk := s.newQuota("bytes", "max-in-flight-bytes", s.config.Limits.InFlightBytes)
	for _, kind := range decision.All {
		s.add(&method{
			fullName: kind.Method, kind: kind, recordAs: &kind.Recorded, needs: auth.Decide, inFlight: inFlight, bulk: bulk,
			size: sizeLimit{"max-request-bytes", s.config.Limits.RequestBytes}, timeout: s.config.Limits.CallTimeout,
			newRequest: func() proto.Message { return kind.NewRequest() },
			handle: func(ctx context.Context, c *call) (proto.Message, error) {
				req, ok := c.request.(decision.Request)
				if !ok {
					return nil, fmt.Errorf("%T is not a decision's request", c.request)
				}
				req, filled := decision.WithDefaultTime(req, func() time.Time { return c.start })
				if filled {
					c.request, c.data = req, nil // no longer the request
				}
				return kind.Decide(ctx, decider, req)
			},
		})
	}
}

func (s *Server) addPlan(planner umpirev1.PlanServiceServer) {
	m := unary(umpirev1.PlanService_Plan_FullMethodName, planner.Plan)
	m.size, m.timeout = sizeLimit{"max-plan-request-bytes", s.config.Limits.PlanRequestBytes}, s.config.Limits.PlanTimeout
	m.recordAs, m.needs, m.inFlight = &decision.Plan, auth.Decide, s.newQuota("plan", "max-plans", s.config.Limits.Plans)
	s.add(m)
}

// unary makes a method of a handler. Its caller sets the limits.
func unary[Message any, Request interface {
	*Message
	proto.Message
}, Reply proto.Message](fullName string, handle func(context.Context, Request) (Reply, error)) *method {
	return &method{
		fullName:   fullName,
		newRequest: func() proto.Message { return Request(new(Message)) },
		handle: func(ctx context.Context, c *call) (proto.Message, error) {
			req, ok := c.request.(Request)
			if !ok {
				return nil, fmt.Errorf("%T is not a request of %s", c.request, fullName)
			}
			return handle(ctx, req)
		},
	}
}

// serverStream makes a method of a handler that sends many replies.
func serverStream[Message any, Request interface {
	*Message
	proto.Message
}](s *Server, fullName string, handle func(context.Context, Request, func(proto.Message) error) error) *method {
	return &method{
		fullName: fullName, serverStreams: true, inFlight: s.streams,
		newRequest: func() proto.Message { return Request(new(Message)) },
		handle: func(ctx context.Context, c *call) (proto.Message, error) {
			req, _ := c.request.(Request) // newRequest made it
			return nil, handle(ctx, req, func(m proto.Message) error {
				if err := s.reauthorize(ctx, c); err != nil {
					return err
				}
				return c.link.send(m)
			})
		},
	}
}
