package tracing

import (
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/testkit"
)

func TestTheConsoleGetsEscapedSpans(t *testing.T) {
	t.Setenv("OTEL_SDK_DISABLED", "")
	t.Setenv("OTEL_TRACES_EXPORTER", "console")
	t.Setenv("OTEL_TRACES_SAMPLER", "always_on")
	var out strings.Builder
	provider, err := Start(t.Context(), Options{Console: &out, Logger: zap.NewNop()})
	testkit.Must(t, err)
	_, span := provider.Tracer("test").Start(t.Context(), "a\u202eb")
	span.End()
	testkit.Must(t, provider.Shutdown(t.Context()))
	testkit.Contains(t, out.String(), `"Name":"a\u202eb"`)
}
