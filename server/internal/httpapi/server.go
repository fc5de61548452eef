// Package httpapi serves the HTTP port: the pipeline's methods as REST, the dashboard, health and metrics.
package httpapi

import (
	"context"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/proto/umpire/v1/gateway"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/dashboard"
	"github.com/umpire/umpire/server/internal/pipeline"
)

// sendTimeout is how long a caller may take to read a page, or one message of a stream.
const sendTimeout = 30 * time.Second

// Options sets up an HTTP server.
type Options struct {
	// Pipeline must already have all its methods.
	Pipeline *pipeline.Pipeline
	// IsStopping makes /readyz fail.
	IsStopping func() bool
	// LoopbackOnly refuses a request whose Host is not a loopback name.
	LoopbackOnly bool
	// OpenMetrics serves /metrics to anyone, and Profiling serves /debug/pprof/.
	OpenMetrics, Profiling bool
	// Notice is shown at the top of the dashboard.
	Notice string
	// ReadTimeout is how long a caller may take to send a request. A REST body has its method's timeout instead.
	ReadTimeout time.Duration
	// MaxCallTimeout is the longest time that a decision or a plan may take.
	MaxCallTimeout time.Duration
}

// New returns a server.
func New(ctx context.Context, o Options) (*http.Server, error) {
	rest, err := newGateway(ctx, o.Pipeline)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/v1/", rest)
	for pattern, handler := range o.Routes() {
		mux.Handle(pattern, handler)
	}
	return &http.Server{
		Handler:        o.checkHostAndOrigin(mux),
		ErrorLog:       zap.NewStdLog(o.Pipeline.Logger),
		MaxHeaderBytes: pipeline.MaxHeaderBytes,
		ReadTimeout:    o.ReadTimeout,
		WriteTimeout:   o.MaxCallTimeout + sendTimeout, // a stream sets its own deadline for each message
		IdleTimeout:    2 * time.Minute,
		// The unread body of a call that waits uses the connection's window. That window is larger than those
		// of all its streams together, so that such calls cannot block the others. It must be under 4 MiB.
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams: 60, MaxReceiveBufferPerStream: 64 << 10, MaxReceiveBufferPerConnection: 4<<20 - 1,
		},
	}, nil
}

// Routes is what the server has beside the gateway's routes, by pattern.
func (o Options) Routes() map[string]http.Handler {
	pages := dashboard.Handler()
	metrics := o.Pipeline.Metrics.Handler
	if !o.OpenMetrics {
		metrics = o.require(auth.Known, metrics)
	}
	routes := map[string]http.Handler{
		"GET /healthz": healthy,
		"GET /readyz":  http.HandlerFunc(o.serveReady),
		"GET /metrics": metrics,

		"GET /v1/decisions:watch": serveStream(o.Pipeline, umpirev1.HistoryService_WatchDecisions_FullMethodName),
		"GET /openapi.json":       o.require(auth.Known, serveText("application/json", gateway.OpenAPI)),
		"GET /openapi.v3.json":    o.require(auth.Known, serveText("application/json", gateway.OpenAPI3)),

		"GET /{$}":     o.offerSignIn(pages),
		"POST /{$}":    http.HandlerFunc(o.signIn),
		"POST /logout": http.HandlerFunc(signOut),
		"GET /assets/": o.require(auth.Known, pages),
		"GET /session": http.HandlerFunc(o.serveSession),
	}
	if o.Profiling {
		routes["GET /debug/pprof/{name}"] = o.require(auth.History, http.HandlerFunc(serveProfile))
	}
	return routes
}

// checkHostAndOrigin keeps the pages of other sites from reaching the server through a browser.
func (o Options) checkHostAndOrigin(next http.Handler) http.HandlerFunc {
	origins := http.NewCrossOriginProtection()
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch {
		// Without authentication, a site could point its own name at 127.0.0.1 and read everything.
		case o.LoopbackOnly && !loopback.Is(r.Host):
			writeError(w, &refusal.Error{
				Code: codes.PermissionDenied, Reason: reasonForeignHost,
				Message: "with no authentication the server answers only to localhost, not to " +
					prose.Quote(r.Host) + "; see --insecure",
			})
		case origins.Check(r) != nil:
			writeError(w, &refusal.Error{
				Code: codes.PermissionDenied, Reason: reasonCrossSite,
				Message: "a request from another site's page is not accepted",
			})
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// require authorizes a route that does not pass through the pipeline.
func (o Options) require(permission auth.Permission, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := o.authorize(r, permission); err != nil {
			writeError(w, err)
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (o Options) authorize(r *http.Request, permission auth.Permission) (caller string, err error) {
	return o.Pipeline.Guard.Check(r.Context(), credentialsOf(r), permission)
}

var healthy = serveText("text/plain; charset=utf-8", "ok\n")

func (o Options) serveReady(w http.ResponseWriter, r *http.Request) {
	if o.IsStopping() {
		http.Error(w, "stopping", http.StatusServiceUnavailable)
		return
	}
	healthy(w, r)
}

func serveText(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body) // it fails only if the caller has gone
	}
}
