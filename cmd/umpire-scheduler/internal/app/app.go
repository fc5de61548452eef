// Package app is the command line of umpire-scheduler, and connects its parts.
package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/zapr"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/version"
)

const program = "umpire-scheduler"

const usage = `umpire-scheduler schedules the Karmada bindings whose policy says schedulerName: umpire.

Usage:
  umpire-scheduler --kubeconfig FILE [flags]

Flags:
`

// The exit codes.
const (
	exitOK       = 0
	exitFailed   = 1
	exitBadFlags = 2
)

// Main runs the command until it is told to stop, and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	var o options
	flags := o.flags()
	err := flags.Parse(args)
	switch {
	case err != nil:
	case o.help:
		fmt.Fprint(stdout, usage, flags.FlagUsages())
		return exitOK
	case o.version:
		fmt.Fprintln(stdout, program, version.String())
		return exitOK
	case flags.NArg() > 0:
		err = fmt.Errorf("it takes only flags, not %s", prose.Quote(flags.Arg(0)))
	default:
		err = o.check()
	}
	if err != nil {
		fmt.Fprintf(stderr, "%s: %s\nSee %s --help.\n", program, escape.Lines(err.Error()), program)
		return exitBadFlags
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err = o.run(ctx, o.newLogger(stderr))
	if err != nil && ctx.Err() == nil {
		fmt.Fprintf(stderr, "%s: %s\n", program, escape.Lines(err.Error()))
		return exitFailed
	}
	return exitOK
}

// newLogger also receives the logs of controller-runtime and client-go.
func (o *options) newLogger(out io.Writer) *zap.Logger {
	config := zap.NewProductionEncoderConfig()
	config.EncodeTime = zapcore.ISO8601TimeEncoder
	config.EncodeDuration = zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(config)
	if o.logFormat == "console" {
		encoder = zapcore.NewConsoleEncoder(config)
	}
	level, _ := zapcore.ParseLevel(o.logLevel) // it has been checked
	log := zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(escape.LogWriter{Out: out})), level))
	ctrllog.SetLogger(zapr.NewLogger(log))
	klog.SetLogger(zapr.NewLogger(log))
	return log
}
