package cli_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/testkit"
)

// collector takes OTLP over gRPC and over HTTP on one port.
type collector struct {
	collectorpb.UnimplementedTraceServiceServer
	url string

	mu sync.Mutex
	// routes says how each export came. bodies has their bytes, in which strings can be searched for.
	routes, bodies string
}

func startCollector(t *testing.T) *collector {
	c := &collector{}
	overGRPC := grpc.NewServer()
	collectorpb.RegisterTraceServiceServer(overGRPC, c)
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 {
			overGRPC.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		c.keep(r.URL.Path+" "+r.Header.Get("Content-Type"), body)
	}))
	s.Config.Protocols = new(http.Protocols)
	s.Config.Protocols.SetHTTP1(true)
	s.Config.Protocols.SetUnencryptedHTTP2(true)
	s.Start()
	t.Cleanup(s.Close)
	c.url = s.URL
	return c
}

func (c *collector) Export(
	_ context.Context, req *collectorpb.ExportTraceServiceRequest,
) (*collectorpb.ExportTraceServiceResponse, error) {
	body, err := proto.Marshal(req)
	c.keep("grpc", body)
	return &collectorpb.ExportTraceServiceResponse{}, err
}

func (c *collector) keep(route string, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.routes += route
	c.bodies += string(body)
}

// exported is what a server has sent and logged about one traced call.
type exported struct{ routes, bodies, log string }

// traceOneCall runs a server with only these variables. In them, URL and ADDR stand for the collector's.
func traceOneCall(t *testing.T, variables string) exported {
	c := startCollector(t)
	cmd := exec.Command(testkit.Binary(t), "serve",
		"--grpc-addr="+testkit.ReserveAddr(t), "--http-addr="+testkit.ReserveAddr(t),
		"--log-level=warn")
	cmd.Env = strings.Fields(strings.NewReplacer(
		"URL", c.url, "ADDR", strings.TrimPrefix(c.url, "http://"), "*", "OTEL_EXPORTER_OTLP").Replace(variables))
	p := testkit.Launch(t, cmd)
	testkit.HTTP(t, "POST", p.URL+"/v1/conditions:update", "{}",
		"Traceparent", "00-000102030405060708090a0b0c0d0e0f-1011121314151617-01")
	testkit.Must(t, p.Stop()) // which flushes the span
	c.mu.Lock()
	defer c.mu.Unlock()
	return exported{c.routes, c.bodies, p.Log(t)}
}

func TestTracingVariables(t *testing.T) {
	const (
		overHTTP = "/v1/traces application/x-protobuf"
		flag     = "UMPIRE_OTLP_ENDPOINT=URL "
	)
	for _, c := range []struct{ variables, route, warning string }{
		{"*_ENDPOINT=URL", overHTTP, ""},
		{"*_ENDPOINT=URL/base/", "/base" + overHTTP, ""},
		{"*_ENDPOINT=URL *_TRACES_ENDPOINT=URL/own", "/own application/x-protobuf", ""},
		{"*_TRACES_ENDPOINT=URL", "/ application/x-protobuf", ""},
		{"*_ENDPOINT=URL *_TRACES_ENDPOINT= *_PROTOCOL= OTEL_TRACES_EXPORTER= OTEL_SDK_DISABLED=", overHTTP, ""},
		{"*_ENDPOINT=URL *_PROTOCOL=GRPC", "grpc", ""},
		{"*_ENDPOINT=ADDR *_PROTOCOL=grpc *_INSECURE=true", "grpc", ""},
		{"*_ENDPOINT=URL *_PROTOCOL=grpc *_TRACES_PROTOCOL=HTTP/JSON", "/v1/traces application/json", ""},
		{"*_ENDPOINT=URL *_PROTOCOL=grpc *_TRACES_PROTOCOL=udp", "grpc", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"},
		{"*_ENDPOINT=URL OTEL_SDK_DISABLED=True", "", ""},
		{"*_ENDPOINT=URL OTEL_SDK_DISABLED=false", overHTTP, ""},
		{"*_ENDPOINT=URL OTEL_SDK_DISABLED=1", overHTTP, "OTEL_SDK_DISABLED"},
		{"*_ENDPOINT=URL OTEL_TRACES_EXPORTER=None", "", ""},
		{"*_ENDPOINT=URL OTEL_TRACES_EXPORTER=console", "", ""},
		{"*_ENDPOINT=URL OTEL_TRACES_EXPORTER=console,otlp", overHTTP, ""},
		{"*_ENDPOINT=URL OTEL_TRACES_EXPORTER=zipkin", overHTTP, "OTEL_TRACES_EXPORTER"},
		{"*_ENDPOINT=URL *_TRACES_ENDPOINT=ADDR", "", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be http://HOST"},
		{flag + "*_ENDPOINT=URL *_PROTOCOL=http/protobuf", "grpc", ""},
		{flag + "OTEL_SDK_DISABLED=true", "", ""},
		{flag + "OTEL_TRACES_EXPORTER=none", "", ""},
	} {
		got := traceOneCall(t, c.variables)
		if got.routes != c.route || (c.route != "") != strings.Contains(got.bodies, "UpdateConditions") {
			t.Errorf("%s: want a span over %q, got %q", c.variables, c.route, got)
		}
		if !strings.Contains(got.log, c.warning) || c.warning == "" && got.log != "" {
			t.Errorf("%s: want the warning %q, got %q", c.variables, c.warning, got.log)
		}
	}
}

func TestBadResourceAttributesAreDiscarded(t *testing.T) {
	const variables = "UMPIRE_OTLP_ENDPOINT=URL OTEL_SERVICE_NAME=referee OTEL_RESOURCE_ATTRIBUTES=team=blue%20sky"
	testkit.Contains(t, traceOneCall(t, variables).bodies, "referee", "blue sky")
	for _, bad := range []string{",alone", ",=x", ",a=%zz", ",a=%ff"} {
		got := traceOneCall(t, variables+bad)
		testkit.Contains(t, got.bodies, "referee", "UpdateConditions")
		testkit.Contains(t, got.log, "OTEL_RESOURCE_ATTRIBUTES is ignored", `"entry":2`)
		if strings.Contains(got.bodies, "blue") {
			t.Errorf("%s: a part of the variable is kept", bad)
		}
	}
}
