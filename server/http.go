package server

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/proto/umpire/v1/gateway"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/dashboard"
)

// httpRoutes is every pattern that the HTTP port serves. Those under /v1/ are authorised by the chain.
func (s *Server) httpRoutes(rest http.Handler) map[string]http.Handler {
	pages := dashboard.Handler()
	routes := map[string]http.Handler{
		"GET /healthz": text("text/plain; charset=utf-8", "ok\n"),
		"GET /readyz":  http.HandlerFunc(s.serveReady),
		"GET /metrics": promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}),

		"/v1/":                    rest,
		"GET /v1/decisions:watch": s.serveRESTStream(s.methods[umpirev1.HistoryService_WatchDecisions_FullMethodName]),
		"GET /openapi.json":       s.require(auth.Known, text("application/json", gateway.OpenAPI)),

		"GET /{$}":     s.offerSignIn(pages),
		"POST /{$}":    http.HandlerFunc(s.signIn),
		"POST /logout": http.HandlerFunc(signOut),
		"GET /assets/": s.require(auth.Known, pages),
		"GET /session": http.HandlerFunc(s.serveSession),
	}
	if !s.config.Auth.OpenMetrics {
		routes["GET /metrics"] = s.require(auth.Known, routes["GET /metrics"])
	}
	if s.config.Profiling {
		routes["GET /debug/pprof/{name}"] = s.require(auth.History, http.HandlerFunc(serveProfile))
	}
	return routes
}

func (s *Server) newHTTP(ctx context.Context) (*http.Server, error) {
	rest, err := s.newREST(ctx)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for pattern, handler := range s.httpRoutes(rest) {
		mux.Handle(pattern, handler)
	}
	limits := s.config.Limits
	return &http.Server{
		Handler: s.screen(mux), ErrorLog: zap.NewStdLog(s.log), MaxHeaderBytes: largestHeaders,
		// A call sets its own deadline to read its body, and a stream its own to write.
		ReadTimeout: limits.CallTimeout, WriteTimeout: max(limits.CallTimeout, limits.PlanTimeout) + sendTimeout, IdleTimeout: 2 * time.Minute,
	}, nil
}

// screen keeps other sites' pages from using a browser to reach the server.
func (s *Server) screen(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	forbid := func(w http.ResponseWriter, reason, message string) {
		writeError(w, &refusal.Error{Code: codes.PermissionDenied, Reason: notes.Code(reason), Message: message})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Content-Type-Options"] = nosniff
		switch {
		// With no authentication, a site that points its own name at 127.0.0.1 could otherwise read everything.
		case s.guard == nil && !s.config.Auth.Insecure && !loopback.Is(r.Host):
			forbid(w, "FOREIGN_HOST", "with no authentication the server answers only to localhost, not to "+prose.Quote(r.Host)+"; see --insecure")
		case origins.Check(r) != nil:
			forbid(w, "CROSS_SITE", "a request from another site's page is not accepted")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

var nosniff = []string{"nosniff"}

// require guards a route that is no RPC.
func (s *Server) require(need auth.Permission, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.checkHTTP(r, need); err != nil {
			writeError(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) checkHTTP(r *http.Request, need auth.Permission) (caller string, err error) {
	if s.guard == nil {
		return "", nil
	}
	return s.guard.Check(r.Context(), httpCredentials(r), need)
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	if !s.ready.Load() {
		http.Error(w, "stopping", http.StatusServiceUnavailable)
		return
	}
	text("text/plain; charset=utf-8", "ok\n")(w, r)
}

func text(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body) // a caller that has gone cannot be told
	}
}
