package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel"

	"github.com/umpire/umpire/cmd/umpire/internal/tracing"
)

// startTracing exports spans, if the flag or the environment asks for it. Call flush before the process ends.
func (o *serveOptions) startTracing(cmd *cobra.Command) (flush func(), err error) {
	if o.otlpEndpoint != "" && !isHTTPURL(o.otlpEndpoint) {
		return nil, fmt.Errorf("--otlp-endpoint must start with http:// or https://, as in http://%s", o.otlpEndpoint)
	}
	provider, err := tracing.Start(cmd.Context(), tracing.Options{
		Endpoint: o.otlpEndpoint, Console: cmd.OutOrStdout(), Logger: o.config.Logger,
	})
	if err != nil {
		return nil, fmt.Errorf("--otlp-endpoint: %w", err)
	}
	if provider == nil {
		return func() {}, nil
	}
	o.config.Tracing = provider
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(cmd.Context()), 2*time.Second)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}
