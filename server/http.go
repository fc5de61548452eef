package server

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/version"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/proto/umpire/v1/gateway"
	"github.com/umpire/umpire/server/internal/dashboard"
)

func (s *Server) newHTTP(ctx context.Context) (*http.Server, error) {
	rest, err := s.newREST(ctx)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/v1/", rest)
	mux.Handle("GET /v1/decisions:watch", s.serveRESTStream(s.methods[umpirev1.HistoryService_WatchDecisions_FullMethodName]))
	pages := dashboard.Handler()
	mux.Handle("GET /{$}", pages)
	mux.Handle("GET /assets/", pages)
	mux.HandleFunc("GET /session", s.serveSession)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { send(w, "text/plain; charset=utf-8", "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !s.ready.Load() {
			http.Error(w, "stopping", http.StatusServiceUnavailable)
			return
		}
		send(w, "text/plain; charset=utf-8", "ok\n")
	})
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { send(w, "application/json", gateway.OpenAPI) })
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	return &http.Server{
		Handler: mux, ErrorLog: zap.NewStdLog(s.log),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
	}, nil
}

// serveSession tells the dashboard whom it is showing what.
func (s *Server) serveSession(w http.ResponseWriter, _ *http.Request) {
	text, _ := json.Marshal(struct { // strings always encode
		Caller   string `json:"caller"`
		SignedIn bool   `json:"signedIn"`
		Notice   string `json:"notice"`
		Version  string `json:"version"`
	}{Notice: s.config.Notice, Version: version.String()})
	send(w, "application/json", string(text))
}

func send(w http.ResponseWriter, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, body) // a caller that has gone cannot be told
}
