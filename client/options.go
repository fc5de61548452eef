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
	dial      dial.Config
	timeout   time.Duration
	fallsBack bool
	report    func(Fallback)
	tracer    trace.Tracer
}

// WithTimeout sets how long a call may take, retries included, if its context allows that long. The default is 5 s.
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
// New refuses to send it beyond loopback without [WithTLS] or [WithPlaintextToken].
func WithTokenFile(path string) Option { return func(s *settings) { s.dial.TokenFile = path } }

// WithPlaintextToken allows a token without TLS, for a network that a service mesh encrypts.
func WithPlaintextToken() Option { return func(s *settings) { s.dial.PlaintextToken = true } }

// WithTracing makes a span for each call, and passes it to the server as W3C trace context.
func WithTracing(provider trace.TracerProvider) Option {
	return func(s *settings) { s.tracer = provider.Tracer("github.com/umpire/umpire/client") }
}

// WithFallback decides in process when no server answers. From then until a health
// check succeeds, calls do not try the server, so they do not wait for it. A refusal
// never falls back.
//
// Such a decision uses this library's version of the rules, and is in no server's
// history. [Client.Fallbacks] counts them, and the default slog logger is told of
// the start of each outage, unless [WithFallbackReport] is given.
func WithFallback() Option { return func(s *settings) { s.fallsBack = true } }

// WithFallbackReport is [WithFallback] with a function to call for each decision
// that falls back. It runs on the caller's goroutine, so it must be quick.
func WithFallbackReport(report func(Fallback)) Option {
	return func(s *settings) { s.fallsBack, s.report = true, report }
}

// WithDialOptions adds gRPC options, which take precedence over the client's own.
func WithDialOptions(options ...grpc.DialOption) Option {
	return func(s *settings) { s.dial.Extra = append(s.dial.Extra, options...) }
}
