// Package tracing exports spans as the OpenTelemetry specification's environment variables say.
package tracing

import (
	"context"
	"io"
	"os"

	"github.com/go-logr/zapr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/version"
)

// Options are the settings that do not come from the environment.
type Options struct {
	// Endpoint is the URL of an OTLP/gRPC collector. It overrides the endpoint and protocol variables.
	Endpoint string
	// Console is where the console exporter writes.
	Console io.Writer
	Logger  *zap.Logger
}

// Start returns nil if nothing is to be exported. A bad variable is logged, and is not an error.
func Start(ctx context.Context, o Options) (*sdktrace.TracerProvider, error) {
	env := environment{o.Logger}
	names := env.exporters(o.Endpoint != "")
	if len(names) == 0 {
		return nil, nil
	}
	otel.SetLogger(zapr.NewLogger(o.Logger))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { o.Logger.Warn("tracing fails", zap.Error(err)) }))

	var options []sdktrace.TracerProviderOption
	for _, name := range names {
		exporter, err := o.newExporter(ctx, name, env)
		switch {
		case err == nil:
			options = append(options, sdktrace.WithBatcher(exporter))
		case o.Endpoint != "":
			return nil, err
		default:
			o.Logger.Warn("an exporter of traces is off", zap.String("exporter", name), zap.Error(err))
		}
	}
	if len(options) == 0 {
		return nil, nil
	}
	env.discardBadAttributes()
	attributes := resource.WithAttributes(
		attribute.String("service.name", "umpire"), attribute.String("service.version", version.String()))
	service, err := resource.New(ctx, attributes, resource.WithFromEnv())
	if err != nil {
		otel.Handle(err) // the resource has all that could be read
	}
	options = append(options, sdktrace.WithResource(service))
	if os.Getenv("OTEL_TRACES_SAMPLER") == "" {
		// A span takes longer than a decision, so a call gets one only if its caller traces it.
		options = append(options, sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.NeverSample())))
	}
	return sdktrace.NewTracerProvider(options...), nil
}

// newExporter chooses the exporter. It reads the endpoint, headers, certificates and timeout by itself.
func (o Options) newExporter(ctx context.Context, name string, env environment) (sdktrace.SpanExporter, error) {
	if name == console {
		return stdouttrace.New(stdouttrace.WithWriter(escape.LogWriter{Out: o.Console}))
	}
	if o.Endpoint != "" {
		return otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(o.Endpoint))
	}
	protocol := env.protocol()
	if err := prepareEndpoint(protocol); err != nil {
		return nil, err
	}
	switch protocol {
	case overGRPC:
		return otlptracegrpc.New(ctx)
	case overJSON:
		return otlptracehttp.New(ctx, otlptracehttp.WithEncoding(otlptracehttp.EncodingJSON))
	default:
		return otlptracehttp.New(ctx, otlptracehttp.WithEncoding(otlptracehttp.EncodingProtobuf))
	}
}
