package server

import (
	"context"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/server/internal/auth"
)

// call is one RPC on its way through the chain.
type call struct {
	method *method
	link   link
	start  time.Time
	caller string
	// id is that of its record, once it has one.
	id string
	// within is the batch that it is part of, if any.
	within *call
	// data is the request as it was sent, and encoded the reply in binary once history has made that.
	data, encoded []byte
	// request is empty until it is received.
	request  proto.Message
	received bool
	// unread names the fields that could not be decoded; request holds the others.
	unread error
	// reserved and hasTurn are what receive has taken for it.
	reserved int
	hasTurn  bool
}

// countDecision counts the call's outcome if it came to a decision, as one that was denied or shed did not.
func (c *call) countDecision(reply proto.Message, err error) {
	if c.method.kind != nil && c.received && !wasShed(err) {
		answer, _ := reply.(decision.Reply)
		c.method.metrics.decided(c.method.kind, answer, err)
	}
}

// link is a call's connection to its caller, over either transport.
type link interface {
	transport() transport
	credentials() auth.Credentials
	// read returns the request's bytes, once call.expect has allowed their size.
	read(context.Context, *call) ([]byte, error)
	countValues(data []byte, of proto.Message, most int) int
	decode(data []byte, into proto.Message) error
	header(name string) string
	// announce gives the caller the id of its call's record.
	announce(id string)
	// send sends one message of a stream.
	send(proto.Message) error
}

// decisionID names the gRPC trailer and the HTTP header. A gRPC header would stop the client's retries.
const decisionID = "x-decision-id"

type transport int

const (
	overGRPC transport = iota
	overREST
	transports
)

func (t transport) String() string { return [...]string{"grpc", "rest"}[t] }

type handler func(context.Context, *call) (proto.Message, error)

// observe counts and logs every call, and gives every error its status.
func (s *Server) observe(next handler) handler {
	return func(ctx context.Context, c *call) (proto.Message, error) {
		c.start = time.Now()
		reply, err := next(ctx, c)
		elapsed := time.Since(c.start)
		code := codes.OK
		if err != nil {
			refused := refusal.From(err)
			code, reply, err = refused.Code, nil, refused
		}
		c.method.metrics.called(c.link.transport(), code, elapsed)
		c.countDecision(reply, err)
		s.logCall(c, code, elapsed, err)
		return reply, err
	}
}

// logCall logs no part of a request but its subject, since the rest may be secret.
func (s *Server) logCall(c *call, code codes.Code, elapsed time.Duration, err error) {
	level, message := zap.InfoLevel, "call answered"
	if serverFault(code) {
		level, message = zap.ErrorLevel, "call failed"
	} else if err != nil {
		message = "call refused"
	}
	entry := s.log.Check(level, message)
	if entry == nil {
		return
	}
	fields := []zap.Field{
		zap.String("method", c.method.name()), zap.Stringer("transport", c.link.transport()),
		zap.Stringer("code", code), zap.Duration("duration", elapsed), zap.String("caller", prose.Clip(c.caller)),
	}
	if c.id != "" {
		fields = append(fields, zap.String("id", c.id))
	}
	if req, ok := c.request.(decision.Request); ok && req.GetSubject() != "" {
		fields = append(fields, zap.String("subject", prose.Clip(req.GetSubject())))
	}
	if serverFault(code) {
		fields = append(fields, zap.Error(err))
	} else if err != nil {
		fields = append(fields, zap.String("reason", string(refusal.From(err).Reason)))
	}
	entry.Write(fields...)
}

func serverFault(code codes.Code) bool {
	return code == codes.Internal || code == codes.Unknown || code == codes.DataLoss
}

// contain turns a panic into the failure of one call.
func (s *Server) contain(next handler) handler {
	return func(ctx context.Context, c *call) (reply proto.Message, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.log.Error("panic", zap.String("method", c.method.name()), zap.Any("cause", cause), zap.Stack("stack"))
				reply, err = nil, &refusal.Error{Code: codes.Internal, Reason: refusal.ReasonInternal, Message: "the server failed on this request; its log has the cause"}
			}
		}()
		return next(ctx, c)
	}
}

// endStreams closes each stream when the server drains, since a graceful stop would wait for it for ever.
func (s *Server) endStreams(next handler) handler {
	return func(ctx context.Context, c *call) (proto.Message, error) {
		if !c.method.serverStreams {
			return next(ctx, c)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if abort, ok := ctx.Value(abortKey{}).(context.CancelFunc); ok {
			defer context.AfterFunc(s.draining, abort)()
		}
		defer context.AfterFunc(s.draining, cancel)()
		_, err := next(ctx, c)
		if err != nil && s.draining.Err() != nil {
			err = &refusal.Error{Code: codes.Unavailable, Reason: "STOPPING", Message: "the server is stopping; call again"}
		}
		return nil, err
	}
}

// invoke ends the chain. A decision runs even on a request that was only partly
// readable, so that its caller learns of every bad field at once.
func invoke(ctx context.Context, c *call) (proto.Message, error) {
	if c.unread == nil {
		return c.method.handle(ctx, c)
	}
	if c.method.kind == nil {
		return nil, c.unread
	}
	_, err := c.method.handle(ctx, c)
	return nil, refusal.Join(c.unread, err)
}
