package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/version"
)

// tuneMemory makes the garbage collector run rarely while the heap is small, and sets a soft limit.
// GOMEMLIMIT and GOGC take precedence.
func (o *serveOptions) tuneMemory() {
	const headroom = 128 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(cmp.Or(o.memoryLimit, o.config.History.MemoryBytes+headroom)))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
}

// startTracing sends spans to the collector, if there is one. Call flush before the process ends.
func (o *serveOptions) startTracing(ctx context.Context) (flush func(), err error) {
	if o.otlpEndpoint == "" {
		return func() {}, nil
	}
	if !isHTTPURL(o.otlpEndpoint) {
		return nil, fmt.Errorf("--otlp-endpoint must start with http:// or https://, as in http://%s", o.otlpEndpoint)
	}
	exporter, err := otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(o.otlpEndpoint))
	if err != nil {
		return nil, fmt.Errorf("--otlp-endpoint: %w", err)
	}
	attributes := resource.WithAttributes(
		attribute.String("service.name", "umpire"), attribute.String("service.version", version.String()))
	service, err := resource.New(ctx, attributes, resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	options := []sdktrace.TracerProviderOption{sdktrace.WithBatcher(exporter), sdktrace.WithResource(service)}
	if os.Getenv("OTEL_TRACES_SAMPLER") == "" {
		// A span takes longer than a decision, so a call gets one only if its caller traces it.
		options = append(options, sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.NeverSample())))
	}
	provider := sdktrace.NewTracerProvider(options...)
	o.config.Tracing = provider
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		o.config.Logger.Warn("tracing fails", zap.Error(err))
	}))
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}
