package tracing

import (
	"slices"
	"testing"

	"go.uber.org/zap"
)

// The other cases are in test/cli, with a collector. These start no exporter, as it would send to the default endpoint.
func TestOnlyARequestToExportUsesTheDefaultEndpoint(t *testing.T) {
	for _, variable := range []string{"SDK_DISABLED", "EXPORTER_OTLP_ENDPOINT", "EXPORTER_OTLP_TRACES_ENDPOINT"} {
		t.Setenv("OTEL_"+variable, "")
	}
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
	for value, want := range map[string][]string{"": nil, "zipkin": nil, "console": {console}, "otlp, OTLP": {otlp}} {
		t.Setenv("OTEL_TRACES_EXPORTER", value)
		if got := (environment{zap.NewNop()}).exporters(false); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}

func TestABadEndpointIsRefused(t *testing.T) {
	for _, c := range []struct{ protocol, endpoint string }{
		{overProtobuf, "collector:4318"}, {overProtobuf, "127.0.0.1:4318"}, {overJSON, "http://:4318"},
		{overGRPC, "http://"}, {overGRPC, "http://a b"}, {overGRPC, ":4317"},
	} {
		t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", c.endpoint)
		if prepareEndpoint(c.protocol) == nil {
			t.Errorf("%+v is accepted", c)
		}
	}
}
