package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/plan"
)

func (o *serveOptions) addFlags(cmd *cobra.Command) {
	c := &o.config
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&c.GRPCAddr, "grpc-addr", c.GRPCAddr, "the address for gRPC")
	f.StringVar(&c.HTTPAddr, "http-addr", c.HTTPAddr, "the address for REST, the dashboard, health checks and metrics")
	addAccessFlags(f, &c.TLS, &c.Auth)

	h := &c.History
	f.StringVar(&h.Store, "history", h.Store, "where to record decisions: memory, off, or a postgres:// URL")
	addChoice(cmd, &o.record, "history-record", "",
		"which decisions to record (changes includes warnings and refusals)", "all", "changes")
	f.Var((*sizeFlag)(&h.MemoryBytes), "history-memory-bytes", "the size of the history in memory")
	f.Var((*durationFlag)(&h.Retention), "history-retention", "how long PostgreSQL keeps a record")
	f.Var((*sizeFlag)(&h.StateMemoryBytes), "state-memory-bytes", "the size of the current state in memory")
	f.Var((*durationFlag)(&h.StateRetention), "state-retention",
		"how long the current state keeps an answer (default: 720h, or --history-retention if that is longer)")
	f.Var((*sizeFlag)(&h.QueueBytes), "history-queue-bytes",
		"the size of the queue for records while a store or log is slow or down")
	f.StringVar(&o.decisionLog, "decision-log", "",
		"also append each record to this file as a line of JSON; - for standard output")

	addChoice(cmd, &o.logLevel, "log-level", "", "the lowest level to log", "debug", "info", "warn", "error")
	addChoice(cmd, &o.logFormat, "log-format", "", "the format of the log on standard error", "json", "console")
	f.StringVar(&o.otlpEndpoint, "otlp-endpoint", "",
		"send traces to this OTLP/gRPC collector, such as http://collector:4317")
	f.BoolVar(&c.Profiling, "pprof", false, "serve Go's profiles under /debug/pprof/")
	f.DurationVar(&c.ShutdownDelay, "shutdown-delay", 0,
		"on shutdown, how long to keep serving while not ready, so that traffic can move away")
	f.Var((*durationFlag)(&c.ShutdownTimeout), "shutdown-timeout", "the time limit for the whole shutdown")
	f.Var((*sizeFlag)(&o.memoryLimit), "memory-limit",
		"the garbage collector's soft memory limit (default: --history-memory-bytes + --state-memory-bytes + 64Mi)")

	addServerLimitFlags(f, &c.Limits)
	addWorkLimitFlags(f, &c.Limits.Decision, &c.Limits.Plan)
}

func addAccessFlags(f *pflag.FlagSet, t *server.TLS, a *server.Auth) {
	f.StringVar(&t.CertFile, "tls-cert", "", "the certificate file for both ports")
	f.StringVar(&t.KeyFile, "tls-key", "", "the key file for --tls-cert")
	f.StringVar(&t.ClientCAFile, "tls-client-ca", "",
		"authenticate callers with client certificates that the CAs in this file have signed")
	f.StringVar(&a.TokenFile, "token-file", "",
		"authenticate callers with the bearer tokens in this file; each line is NAME TOKEN [decide,history]")
	f.BoolVar(&a.TokenReview, "token-review", false, "authenticate callers with Kubernetes ServiceAccount tokens")
	f.StringVar(&a.Audience, "token-review-audience", a.Audience, "the audience that a ServiceAccount token must have")
	f.StringVar(&a.Kubeconfig, "token-review-kubeconfig", "",
		"the kubeconfig of the API server that reviews tokens (default: the pod's own API server)")
	f.StringSliceVar(&a.Deciders, "allow-decide", nil,
		"the callers that may decide and plan; a name that ends in * matches by prefix")
	f.StringSliceVar(&a.HistoryReaders, "allow-history", nil, "the callers that may read history")
	f.BoolVar(&a.OpenMetrics, "open-metrics", false, "serve /metrics without authentication")
	f.BoolVar(&a.Insecure, "insecure", false, "allow listening on a non-loopback address without authentication")
}

// addServerLimitFlags adds the limits that only a server applies.
func addServerLimitFlags(f *pflag.FlagSet, l *server.Limits) {
	f.Var((*durationFlag)(&l.CallTimeout), "call-timeout", "the time limit for a decision")
	f.Var((*durationFlag)(&l.PlanTimeout), "plan-timeout", "the time limit for a plan")
	f.Var((*sizeFlag)(&l.RequestBytes), "max-request-bytes", "the maximum size of a decision request")
	f.Var((*sizeFlag)(&l.PlanRequestBytes), "max-plan-request-bytes", "the maximum size of a plan request")
	f.Var((*countFlag)(&l.Values), "max-values", "the maximum number of values in a request, at any depth")
	f.Var((*countFlag)(&l.Decision.BatchRequests), "max-batch", "the maximum number of requests in a batch")
	f.Var((*countFlag)(&l.InFlight), "max-in-flight", "the maximum number of concurrent small decisions; more wait")
	f.Var((*sizeFlag)(&l.InFlightBytes), "max-in-flight-bytes",
		"the maximum total size of the large decision requests in flight")
	f.Var((*countFlag)(&l.Schedules), "max-schedules", "the maximum number of schedules that run at once; more wait")
	f.Var((*countFlag)(&l.Plans), "max-plans", "the maximum number of concurrent plans; more wait")
	f.Var((*countFlag)(&l.HistoryReads), "max-history-reads", "the maximum number of concurrent reads of history")
	f.Var((*countFlag)(&l.Streams), "max-streams", "the maximum number of open streams")
	f.Var((*countFlag)(&l.Connections), "max-connections", "the maximum number of connections to each port; more wait")
}

// addWorkLimitFlags adds the limits on one decision or plan. Both serve and replay have them.
func addWorkLimitFlags(f *pflag.FlagSet, d *service.Limits, p *plan.Limits) {
	f.Var((*countFlag)(&d.Items), "max-items", "the maximum number of entries in any list of a request")
	f.Var((*sizeFlag)(&d.NameBytes), "max-name-bytes", "the maximum length of a name, key, subject or path")
	f.Var((*countFlag)(&d.Depth), "max-depth", "the maximum nesting depth of a template or value")
	f.Var((*sizeFlag)(&d.RenderBytes), "max-render-bytes",
		"the maximum size of what one request renders for all its clusters")
	f.Var((*countFlag)(&d.RemedyTests), "max-remedy-tests",
		"the maximum for a request's number of clusters times the size of its remedies")
	f.Var((*countFlag)(&d.SchedulePairs), "max-schedule-pairs",
		"the maximum for a schedule's number of workloads times its number of clusters")
	f.Var((*sizeFlag)(&p.ReplyBytes), "max-plan-reply-bytes", "the maximum estimated size of a plan's reply")
	f.Var((*countFlag)(&p.SweepSteps), "max-sweep-steps", "the maximum number of totals that one plan sweeps")
}
