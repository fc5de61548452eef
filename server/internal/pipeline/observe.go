package pipeline

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/history"
)

// trace makes a span for each call, within the caller's trace.
func (p *Pipeline) trace(next handler) handler {
	if p.Tracing == nil {
		return next
	}
	tracer := p.Tracing.Tracer("github.com/umpire/umpire/server")
	return func(ctx context.Context, c call) result {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{
			"traceparent": c.conn.Header("traceparent"),
			"tracestate":  c.conn.Header("tracestate"),
		})
		ctx, span := tracer.Start(ctx, c.method.FullName[1:], trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		r := next(ctx, c)
		span.SetAttributes(
			attribute.String("umpire.transport", c.conn.Transport()),
			attribute.String("umpire.caller", prose.Clip(r.call.caller)),
			attribute.String("umpire.decision_id", r.ID),
		)
		code := status.Code(r.Err)
		if code != codes.OK {
			span.SetAttributes(attribute.Int("rpc.grpc.status_code", int(code)))
		}
		if isServerError(code) {
			span.SetStatus(otelcodes.Error, code.String())
		}
		return r
	}
}

// observe counts and logs every call. It also gives every error a gRPC status.
func (p *Pipeline) observe(next handler) handler {
	return func(ctx context.Context, c call) result {
		r := next(ctx, c)
		elapsed := time.Since(c.start)
		code := codes.OK
		if r.Err != nil {
			refused := refusal.From(r.Err)
			r.Err = refused
			code = refused.Code
		}
		if code == codes.Canceled && isAtDeadline(ctx) {
			code = codes.DeadlineExceeded
		}
		c.method.calls.Count(c.conn.Transport(), code, elapsed)
		p.logCall(&r, code, elapsed)
		return r
	}
}

// isAtDeadline reports whether the call's time is over, or nearly. A gRPC client cancels a call at its deadline.
// That can arrive just before the server's own deadline, which is counted from the call's arrival.
func isAtDeadline(ctx context.Context) bool {
	const margin = 20 * time.Millisecond
	deadline, hasDeadline := ctx.Deadline()
	return hasDeadline && time.Until(deadline) < margin
}

// logCall logs only the subject of a request, because the rest may be secret.
func (p *Pipeline) logCall(r *result, code codes.Code, elapsed time.Duration) {
	level := zap.InfoLevel
	message := "call answered"
	cause := zap.Skip()
	if isServerError(code) {
		level = zap.ErrorLevel
		message = "call failed"
		cause = zap.Error(r.Err)
	} else if r.Err != nil {
		message = "call refused"
		cause = zap.String("reason", string(refusal.From(r.Err).Reason))
	}
	entry := p.Logger.Check(level, message)
	if entry == nil {
		return
	}
	fields := []zap.Field{
		zap.String("method", r.call.method.Name()),
		zap.String("transport", r.call.conn.Transport()),
		zap.Stringer("code", code),
		zap.Duration("duration", elapsed),
		zap.String("caller", prose.Clip(r.call.caller)),
	}
	if ticket := r.call.ticket; ticket != nil && ticket.Waited > 0 {
		fields = append(fields, zap.Duration("waited", ticket.Waited))
	}
	if r.ID != "" {
		fields = append(fields, zap.String("id", r.ID))
	}
	if req, ok := r.call.request.message.(decision.Request); ok && req.GetSubject() != "" {
		fields = append(fields, zap.String("subject", prose.Clip(req.GetSubject())))
	}
	entry.Write(append(fields, cause)...)
}

func isServerError(code codes.Code) bool {
	return code == codes.Internal || code == codes.Unknown || code == codes.DataLoss
}

func isInterrupted(err error) bool {
	if err == nil {
		return false
	}
	code := refusal.From(err).Code
	return code == codes.Canceled || code == codes.DeadlineExceeded
}

// countDecision counts the outcome of a decision. A request that was shed, interrupted or never decoded has none.
func countDecision(next handler) handler {
	return func(ctx context.Context, c call) result {
		r := next(ctx, c)
		if c.method.kind != nil && r.call.request.isDecoded && !admission.IsShed(r.Err) && !isInterrupted(r.Err) {
			reply, _ := r.reply.(decision.Reply)
			c.method.decisions.Count(reply)
		}
		return r
	}
}

// record passes each decision, plan and refusal to history, unless it was shed or is a dry run.
func (p *Pipeline) record(next handler) handler {
	return func(ctx context.Context, c call) result {
		r := next(ctx, c)
		if c.method.RecordAs == nil || admission.IsShed(r.Err) || r.call.isUndecodedDryRun() {
			return r
		}
		req := r.call.request
		finished := history.Call{
			Kind: c.method.RecordAs, Caller: c.caller, Start: c.start, End: time.Now(),
			Request: req.message, Incomplete: req.isIncomplete(), Reply: r.reply, Err: r.Err,
			Evicted: c.evicted,
		}
		if c.conn.Transport() == GRPC {
			finished.EncodedRequest = req.data
		}
		r.ID = p.Recorder.Record(&finished)
		r.encodedReply = finished.EncodedReply
		return r
	}
}

// isIncomplete reports whether the message lacks some or all of what was sent.
func (r request) isIncomplete() bool { return !r.isDecoded || r.decodeErr != nil }

// isUndecodedDryRun looks for the flag in the request's bytes, because an incomplete message may have lost it.
func (c call) isUndecodedDryRun() bool {
	if !c.request.isIncomplete() {
		return false
	}
	flag := c.request.message.ProtoReflect().Descriptor().Fields().ByName(decision.DryRunField)
	if c.conn.Transport() == REST {
		return wire.SetsFlagJSON(c.request.data, flag)
	}
	return wire.SetsFlag(c.request.data, flag)
}
