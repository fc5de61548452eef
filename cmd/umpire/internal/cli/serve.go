package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/server"
)

type serveOptions struct {
	config              server.Config
	logLevel, logFormat string
	record, decisionLog string
	otlpEndpoint        string
	memoryLimit         int
}

func newServeOptions() *serveOptions {
	return &serveOptions{config: server.DefaultConfig(), logLevel: "info", logFormat: "json", record: "all"}
}

func newServe() *cobra.Command {
	o := newServeOptions()
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the decisions over gRPC and REST",
		Long: `Serve the decisions over gRPC and REST. On SIGTERM or Ctrl-C, the server finishes
the calls in flight and then stops. SIGHUP reopens the decision log.

` + environmentHelp,
		Example: "  umpire serve",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.serve(cmd, func(s *server.Server) error { return s.Run(cmd.Context()) })
		},
	}
	o.addFlags(cmd)
	return cmd
}

// serve opens the server's ports, prints their addresses, and calls run.
func (o *serveOptions) serve(cmd *cobra.Command, run func(*server.Server) error) error {
	var err error
	o.config.Logger, err = o.newLogger(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	o.config.History.ChangesOnly = o.record == "changes"
	if err := o.openDecisionLog(cmd); err != nil {
		return fmt.Errorf("--decision-log: %w", err)
	}
	o.tuneMemory()
	flushTraces, err := o.startTracing(cmd)
	if err != nil {
		return err
	}
	s, err := server.New(cmd.Context(), o.config)
	if err != nil {
		return err
	}
	defer flushTraces()
	scheme := "http"
	if o.config.TLS.CertFile != "" {
		scheme = "https"
	}
	fmt.Fprintf(cmd.OutOrStdout(), "umpire is listening\n  gRPC  %s\n  HTTP  %s://%s\n",
		s.GRPCAddr(), scheme, s.HTTPAddr())
	return run(s)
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
	core := zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(escape.LogWriter{Out: out})), level)
	if level > zapcore.DebugLevel {
		// Writing a line takes longer than a decision, so a busy server logs only a sample.
		const firstEachSecond, thenOneIn = 10, 1000
		core = zapcore.NewSamplerWithOptions(core, time.Second, firstEachSecond, thenOneIn)
	}
	return zap.New(core), nil
}
