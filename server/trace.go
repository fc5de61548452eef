package server

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// traced makes a span for each call, within the caller's trace. It adds nothing if tracing is off.
func (s *Server) traced(next handler) handler {
	if s.config.Tracing == nil {
		return next
	}
	tracer := s.config.Tracing.Tracer("github.com/umpire/umpire/server")
	return func(ctx context.Context, c *call) (proto.Message, error) {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": c.link.header("traceparent"), "tracestate": c.link.header("tracestate")})
		ctx, span := tracer.Start(ctx, c.method.fullName[1:], trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		reply, err := next(ctx, c)
		span.SetAttributes(attribute.Stringer("umpire.transport", c.link.transport()), attribute.String("umpire.caller", prose.Clip(c.caller)), attribute.String("umpire.decision_id", c.id))
		if err != nil {
			code := refusal.From(err).Code
			if span.SetAttributes(attribute.Int("rpc.grpc.status_code", int(code))); serverFault(code) {
				span.SetStatus(otelcodes.Error, code.String())
			}
		}
		return reply, err
	}
}
