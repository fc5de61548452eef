package cli

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/umpire/umpire/server"
)

type serveOptions struct {
	config              server.Config
	logLevel, logFormat string
	record, decisionLog string
}

func newServe() *cobra.Command {
	o := &serveOptions{config: server.DefaultConfig()}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the decisions over gRPC and REST",
		Long: `Serve the decisions over gRPC and REST until SIGTERM or Ctrl-C, which lets calls in flight finish.

Every flag can also be set by a variable: --grpc-addr by UMPIRE_GRPC_ADDR, and so on.`,
		Example: "  umpire serve",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.listen(cmd)
			if err != nil {
				return err
			}
			return s.Run(cmd.Context())
		},
	}
	o.addFlags(cmd)
	return cmd
}

func (o *serveOptions) addFlags(cmd *cobra.Command) {
	f, c := cmd.Flags(), &o.config
	f.SortFlags = false
	f.StringVar(&c.GRPCAddr, "grpc-addr", c.GRPCAddr, "where to serve gRPC")
	f.StringVar(&c.HTTPAddr, "http-addr", c.HTTPAddr, "where to serve REST, health and metrics")
	addChoice(cmd, &o.logLevel, "log-level", "", "the least that is logged", "info", "debug", "warn", "error")
	addChoice(cmd, &o.logFormat, "log-format", "", "how logs are written to standard error", "json", "console")
	f.Var((*span)(&c.ShutdownTimeout), "shutdown-timeout", "how long a stop may take")
	f.StringVar(&c.History.Store, "history", c.History.Store, "where decisions are recorded: memory, off, or a postgres:// URL")
	addChoice(cmd, &o.record, "history-record", "", "what is recorded (changes includes warnings and refusals)", "all", "changes")
	f.Var((*size)(&c.History.MemoryBytes), "history-memory-bytes", "how much the memory store keeps")
	f.Var((*span)(&c.History.Retention), "history-retention", "how long PostgreSQL keeps a record")
	f.Var((*size)(&c.History.QueueBytes), "history-queue-bytes", "how much may wait for a store or log that is slow or down")
	f.StringVar(&o.decisionLog, "decision-log", "", "also append each record to this file as a line of JSON; - for standard output")
	addLimitFlags(f, &c.Limits)
}

func addLimitFlags(f *pflag.FlagSet, l *server.Limits) {
	f.Var((*span)(&l.CallTimeout), "call-timeout", "the longest that a decision may take")
	f.Var((*size)(&l.RequestBytes), "max-request-bytes", "the largest decision request")
	f.Var((*count)(&l.Decision.Items), "max-items", "the most entries in any list of a request")
	f.Var((*size)(&l.Decision.NameBytes), "max-name-bytes", "the longest name, key, subject or path")
	f.Var((*count)(&l.Decision.Depth), "max-depth", "how deep a template or value may nest")
	f.Var((*size)(&l.Decision.RenderBytes), "max-render-bytes", "the most that one request renders for all clusters")
	f.Var((*count)(&l.Decision.RemedyTests), "max-remedy-tests", "the most clusters × size of remedies in one request")
	f.Var((*span)(&l.PlanTimeout), "plan-timeout", "the longest that a plan may take")
	f.Var((*size)(&l.PlanRequestBytes), "max-plan-request-bytes", "the largest plan request")
	f.Var((*size)(&l.Plan.ReplyBytes), "max-plan-reply-bytes", "the largest plan reply, roughly")
	f.Var((*count)(&l.Plan.SweepSteps), "max-sweep-steps", "the most totals that one plan sweeps")
}

// listen opens the server's ports and says where they are.
func (o *serveOptions) listen(cmd *cobra.Command) (*server.Server, error) {
	logger, err := o.newLogger(cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	o.config.Logger, o.config.History.ChangesOnly = logger, o.record == "changes"
	out := cmd.OutOrStdout()
	if o.decisionLog == "-" {
		// Standard output is then the log's alone, and a reader that goes away must not end the process.
		o.config.History.Log, out = out, cmd.ErrOrStderr()
		signal.Ignore(syscall.SIGPIPE)
	} else if o.decisionLog != "" {
		// Writes are not buffered, so the file needs no closing before the process ends.
		if o.config.History.Log, err = os.OpenFile(o.decisionLog, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return nil, fmt.Errorf("--decision-log: %w", err)
		}
	}
	s, err := server.New(cmd.Context(), o.config)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(out, "umpire is listening\n  gRPC  %s\n  HTTP  http://%s\n", s.GRPCAddr(), s.HTTPAddr())
	return s, nil
}

func (o *serveOptions) newLogger(out io.Writer) (*zap.Logger, error) {
	level, err := zapcore.ParseLevel(o.logLevel)
	if err != nil {
		return nil, err
	}
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	encoder := zapcore.NewJSONEncoder(format)
	if o.logFormat == "console" {
		encoder = zapcore.NewConsoleEncoder(format)
	}
	core := zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(out)), level)
	if level > zapcore.DebugLevel {
		// A line costs more than a decision, so a busy server logs a sample.
		const firstEachSecond, thenOneIn = 10, 1000
		core = zapcore.NewSamplerWithOptions(core, time.Second, firstEachSecond, thenOneIn)
	}
	return zap.New(core), nil
}
