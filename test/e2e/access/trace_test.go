//go:build e2e

package access_test

import (
	"context"
	"encoding/hex"
	"net"
	"net/http"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type span struct{ Name, Trace, Parent, Transport, Caller string }

// collector keeps the spans that it is sent, in order.
type collector struct {
	collectorpb.UnimplementedTraceServiceServer
	mu    sync.Mutex
	spans []span
}

func (c *collector) Export(
	_ context.Context, req *collectorpb.ExportTraceServiceRequest,
) (*collectorpb.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range req.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				attributes := map[string]string{}
				for _, a := range s.GetAttributes() {
					attributes[a.GetKey()] = a.GetValue().GetStringValue()
				}
				c.spans = append(c.spans, span{
					s.GetName(), hex.EncodeToString(s.GetTraceId()), hex.EncodeToString(s.GetParentSpanId()),
					attributes["umpire.transport"], attributes["umpire.caller"],
				})
			}
		}
	}
	return &collectorpb.ExportTraceServiceResponse{}, nil
}

func listen(t *testing.T) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestTracesJoinTheCallers(t *testing.T) {
	t.Parallel()
	collected := &collector{}
	server := grpc.NewServer()
	listener := listen(t)
	collectorpb.RegisterTraceServiceServer(server, collected)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	c := newTokenCaller()
	p := testkit.Serve(t, "--otlp-endpoint", "http://"+listener.Addr().String(),
		"--token-file", write(t, c.line("scheduler", "decide")))

	own := tracetest.NewSpanRecorder()
	testkit.Must(t, c.decide(t, p, client.WithTracing(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(own)))))
	const trace, parent = "000102030405060708090a0b0c0d0e0f", "1011121314151617"
	// Neither a call that its caller does not sample, nor one with no trace, gets a span.
	for _, sampled := range []string{"01", "00"} {
		testkit.HTTP(t, "POST", p.URL+splitPath, splitJSON,
			"Authorization", "Bearer "+c.token, "Traceparent", "00-"+trace+"-"+parent+"-"+sampled)
	}
	c.expect(t, p, http.StatusOK)
	testkit.Must(t, p.Stop()) // which flushes the spans

	name := umpirev1.DecisionService_SplitReplicas_FullMethodName[1:]
	from := own.Ended()[0].SpanContext()
	collected.mu.Lock()
	defer collected.mu.Unlock()
	if diff := cmp.Diff([]span{
		{name, from.TraceID().String(), from.SpanID().String(), "grpc", "scheduler"},
		{name, trace, parent, "rest", "scheduler"},
	}, collected.spans); diff != "" {
		t.Errorf("spans (-want +got):\n%s", diff)
	}
}
