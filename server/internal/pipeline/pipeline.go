// Package pipeline is the one chain of middleware that every call passes through, over gRPC and over REST.
//
// A call goes in by value. A stage may add to its own copy, which the later stages see.
// A result comes back, and holds the call as the last stage saw it.
package pipeline

import (
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/metrics"
)

// Options is what the stages need.
type Options struct {
	Logger  *zap.Logger
	Metrics *metrics.Metrics
	// Tracing is nil if tracing is off.
	Tracing trace.TracerProvider
	// Guard is nil if authentication is off.
	Guard    *auth.Guard
	Recorder *history.Recorder
	// Draining ends when open streams must close.
	Draining context.Context
	// MaxValues is the maximum number of values in a request.
	MaxValues   int
	BatchLimits batch.Limits
}

// Pipeline serves the methods that are added to it.
type Pipeline struct {
	Options
	// Methods is every method, by its full name. It does not change after the first call.
	Methods map[string]*Method

	// Every call starts in entry, which ends in the chain of its method. Each item of a batch starts in batchItem.
	entry, single, batchItem handler

	open openCalls
}

// New returns a Pipeline with no methods.
func New(options Options) *Pipeline {
	p := &Pipeline{Options: options, Methods: map[string]*Method{}}
	// The first recoverPanic covers the stages. The last one lets history record a request whose handler panics.
	p.entry = chain{p.trace, p.observe, p.recoverPanic, p.authorize, p.trackOpen, admit, p.endOnDrain}.then(serveMethod)
	p.single = chain{
		sendReply, countDecision, p.record, p.receive, awaitSlot, decode, defaultNow, p.recoverPanic,
	}.then(p.invoke)
	p.batchItem = chain{
		p.recoverPanic, releaseScheduleSlot, countDecision, p.record, awaitSlot, decode, defaultNow, p.recoverPanic,
	}.then(p.invoke)
	return p
}

// Serve answers one call. The request is a message from method.NewRequest, which Serve decodes into.
func (p *Pipeline) Serve(ctx context.Context, method *Method, conn Conn, req proto.Message) Response {
	c := call{method: method, conn: conn, start: time.Now(), request: request{message: req}}
	c.evicted = conn.Header(decision.EvictedHeader)
	return p.entry(ctx, c).Response
}

// Response is how a call ended. Unless Err is set, the reply has been sent.
type Response struct {
	Err error
	// ID is the id of the call's history record, or "".
	ID string
}

// call is the input of a stage.
type call struct {
	method *Method
	conn   Conn
	start  time.Time
	// evicted is the value of decision.EvictedHeader. It is read once for all the items of a batch.
	evicted string
	// caller is set by authorize.
	caller string
	// ticket is set by admit, and for each request of a stream. The items of a batch share the batch's ticket.
	ticket  *admission.Ticket
	request request
}

type request struct {
	// data is the message as it was sent. It is set by receive.
	data []byte
	// items is set by splitBatch, for some batches.
	items []batch.Item
	// message is filled in by decode, which also sets the next two fields.
	message   proto.Message
	isDecoded bool
	// decodeErr names the fields that could not be decoded. The message holds the others.
	decodeErr error
}

// result is the output of a stage.
type result struct {
	Response
	// reply is nil if Err is set, at the end of a stream, and after it is sent.
	reply proto.Message
	// encodedReply is reply in binary form, if history has already encoded it.
	encodedReply []byte
	call         call
}

func (c call) fail(err error) result { return result{Response: Response{Err: err}, call: c} }

func (c call) answer(reply proto.Message, err error) result {
	if err != nil {
		return c.fail(err)
	}
	return result{reply: reply, call: c}
}

type handler func(context.Context, call) result

// chain is middleware in the order that a call passes through it.
type chain []func(next handler) handler

func (c chain) then(last handler) handler {
	for _, stage := range slices.Backward(c) {
		last = stage(last)
	}
	return last
}

func serveMethod(ctx context.Context, c call) result { return c.method.serve(ctx, c) }
