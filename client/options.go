package client

import (
	"crypto/tls"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	"github.com/umpire/umpire/internal/dial"
)

const defaultTimeout = 5 * time.Second

// Option changes a default of [New].
type Option func(*settings)

type settings struct {
	dial           dial.Config
	timeout        time.Duration
	useFallback    bool
	reportFallback func(Fallback)
	tracer         trace.Tracer
}

// WithTimeout sets how long a call may take, including retries. The default is 5 s.
// If the context's deadline is sooner, that deadline applies.
func WithTimeout(d time.Duration) Option { return func(s *settings) { s.timeout = d } }

// WithTLS connects over TLS. A nil config trusts the system's roots. For a client
// certificate that is renewed, set the config's GetClientCertificate.
func WithTLS(config *tls.Config) Option {
	if config == nil {
		config = &tls.Config{}
	}
	return func(s *settings) { s.dial.TLS = config }
}

// WithTokenFile sends the bearer token in a file, which is read again as it changes.
// New refuses to send it to an address other than loopback without [WithTLS] or [WithPlaintextToken].
func WithTokenFile(path string) Option { return func(s *settings) { s.dial.TokenFile = path } }

// WithPlaintextToken allows a token without TLS, for a network that a service mesh encrypts.
func WithPlaintextToken() Option { return func(s *settings) { s.dial.PlaintextToken = true } }

// WithTracing makes a span for each call, and passes it to the server as W3C trace context.
func WithTracing(provider trace.TracerProvider) Option {
	return func(s *settings) { s.tracer = provider.Tracer("github.com/umpire/umpire/client") }
}

// WithFallback decides in process when no server answers. Later calls skip the servers
// until a health check succeeds, so they do not wait. A request that a server refuses
// does not fall back, unless the server is only too busy.
//
// A decision in process uses this library's version of the rules, and is in no server's
// history. [Client.Fallbacks] counts these decisions. The start of each outage is logged
// to the default slog logger, unless [WithFallbackReport] is given.
func WithFallback() Option { return func(s *settings) { s.useFallback = true } }

// WithFallbackReport is [WithFallback] with a function to call for each decision
// that falls back. It runs on the caller's goroutine, so it must be quick.
func WithFallbackReport(report func(Fallback)) Option {
	return func(s *settings) {
		s.useFallback = true
		s.reportFallback = report
	}
}

// WithDialOptions adds gRPC options, which take precedence over the client's own.
func WithDialOptions(options ...grpc.DialOption) Option {
	return func(s *settings) { s.dial.Extra = append(s.dial.Extra, options...) }
}
