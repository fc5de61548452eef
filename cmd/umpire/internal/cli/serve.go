package cli

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/umpire/umpire/server"
)

type serveOptions struct {
	config              server.Config
	logLevel, logFormat string
	record, decisionLog string
	otlpEndpoint        string
	memoryLimit         int
	// flushTraces is set by listen.
	flushTraces func()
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
			defer o.flushTraces()
			return s.Run(cmd.Context())
		},
	}
	o.addFlags(cmd)
	return cmd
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
	o.tuneMemory()
	if o.flushTraces, err = o.startTracing(cmd.Context()); err != nil {
		return nil, err
	}
	s, err := server.New(cmd.Context(), o.config)
	if err != nil {
		return nil, err
	}
	scheme := "http"
	if o.config.TLS.CertFile != "" {
		scheme = "https"
	}
	fmt.Fprintf(out, "umpire is listening\n  gRPC  %s\n  HTTP  %s://%s\n", s.GRPCAddr(), scheme, s.HTTPAddr())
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
