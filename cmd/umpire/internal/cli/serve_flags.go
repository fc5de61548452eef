package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/umpire/umpire/server"
)

func (o *serveOptions) addFlags(cmd *cobra.Command) {
	f, c := cmd.Flags(), &o.config
	f.SortFlags = false
	f.StringVar(&c.GRPCAddr, "grpc-addr", c.GRPCAddr, "where to serve gRPC")
	f.StringVar(&c.HTTPAddr, "http-addr", c.HTTPAddr, "where to serve REST, the dashboard, health and metrics")
	addAccessFlags(f, &c.TLS, &c.Auth)

	f.StringVar(&c.History.Store, "history", c.History.Store, "where decisions are recorded: memory, off, or a postgres:// URL")
	addChoice(cmd, &o.record, "history-record", "", "what is recorded (changes includes warnings and refusals)", "all", "changes")
	f.Var((*size)(&c.History.MemoryBytes), "history-memory-bytes", "how much the memory store keeps")
	f.Var((*span)(&c.History.Retention), "history-retention", "how long PostgreSQL keeps a record")
	f.Var((*size)(&c.History.QueueBytes), "history-queue-bytes", "how much may wait for a store or log that is slow or down")
	f.StringVar(&o.decisionLog, "decision-log", "", "also append each record to this file as a line of JSON; - for standard output")

	addChoice(cmd, &o.logLevel, "log-level", "", "the least that is logged", "info", "debug", "warn", "error")
	addChoice(cmd, &o.logFormat, "log-format", "", "how logs are written to standard error", "json", "console")
	f.StringVar(&o.otlpEndpoint, "otlp-endpoint", "", "send traces to this OTLP/gRPC collector, such as http://collector:4317")
	f.BoolVar(&c.Profiling, "pprof", false, "serve Go's profiles under /debug/pprof/")
	f.DurationVar(&c.ShutdownDelay, "shutdown-delay", 0, "how long a stop goes on serving while unready, so that traffic can move")
	f.Var((*span)(&c.ShutdownTimeout), "shutdown-timeout", "how long a stop may take in all")
	f.Var((*size)(&o.memoryLimit), "memory-limit", "the memory that the garbage collector aims to stay under (default: the memory store's, and 128Mi)")
	addLimitFlags(f, &c.Limits)
}

func addAccessFlags(f *pflag.FlagSet, t *server.TLS, a *server.Auth) {
	f.StringVar(&t.CertFile, "tls-cert", "", "the certificate for both ports")
	f.StringVar(&t.KeyFile, "tls-key", "", "its key")
	f.StringVar(&t.ClientCAFile, "tls-client-ca", "", "know callers by client certificates that these authorities sign")
	f.StringVar(&a.TokenFile, "token-file", "", "know callers by the bearer tokens in this file of lines NAME TOKEN [decide,history]")
	f.BoolVar(&a.TokenReview, "token-review", false, "know callers by their Kubernetes ServiceAccount tokens")
	f.StringVar(&a.Audience, "token-review-audience", a.Audience, "the audience that those tokens must have")
	f.StringVar(&a.Kubeconfig, "token-review-kubeconfig", "", "the API server that reviews them (default: the pod's own)")
	f.StringSliceVar(&a.Deciders, "allow-decide", nil, "callers who may decide and plan; a trailing * matches any rest")
	f.StringSliceVar(&a.HistoryReaders, "allow-history", nil, "callers who may read history")
	f.BoolVar(&a.OpenMetrics, "open-metrics", false, "serve /metrics with no authentication")
	f.BoolVar(&a.Insecure, "insecure", false, "allow listening beyond loopback with no authentication")
}

func addLimitFlags(f *pflag.FlagSet, l *server.Limits) {
	f.Var((*span)(&l.CallTimeout), "call-timeout", "the longest that a decision may take")
	f.Var((*size)(&l.RequestBytes), "max-request-bytes", "the largest decision request")
	f.Var((*count)(&l.Values), "max-values", "the most values in a request, nested ones included")
	f.Var((*count)(&l.Decision.Items), "max-items", "the most entries in any list of a request")
	f.Var((*count)(&l.Decision.BatchRequests), "max-batch", "the most requests in a batch")
	f.Var((*size)(&l.Decision.NameBytes), "max-name-bytes", "the longest name, key, subject or path")
	f.Var((*count)(&l.Decision.Depth), "max-depth", "how deep a template or value may nest")
	f.Var((*size)(&l.Decision.RenderBytes), "max-render-bytes", "the most that one request renders for all clusters")
	f.Var((*count)(&l.Decision.RemedyTests), "max-remedy-tests", "the most clusters × size of remedies in one request")
	f.Var((*count)(&l.InFlight), "max-in-flight", "the most decisions at once; more are shed")
	f.Var((*size)(&l.InFlightBytes), "max-in-flight-bytes", "the most bytes of large decision requests at once")
	f.Var((*count)(&l.HistoryReads), "max-history-reads", "the most reads of history at once")
	f.Var((*count)(&l.Streams), "max-streams", "the most open streams")
	f.Var((*count)(&l.Connections), "max-connections", "the most connections to each port; more wait")
	f.Var((*count)(&l.Plans), "max-plans", "the most plans at once")
	f.Var((*span)(&l.PlanTimeout), "plan-timeout", "the longest that a plan may take")
	f.Var((*size)(&l.PlanRequestBytes), "max-plan-request-bytes", "the largest plan request")
	f.Var((*size)(&l.Plan.ReplyBytes), "max-plan-reply-bytes", "the largest plan reply, roughly")
	f.Var((*count)(&l.Plan.SweepSteps), "max-sweep-steps", "the most totals that one plan sweeps")
}
