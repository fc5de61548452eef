// Package cli defines umpire's commands. They read flags and files, and print. They decide nothing.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/version"
)

// The exit statuses other than 0.
const (
	// exitFailed means that the command ran, and its answer is no.
	exitFailed = 1
	// exitUsage means that the command could not run: bad flags, unreadable input or no server.
	exitUsage = 2
	// exitBusy means that the server was too busy to answer in time. The same command may succeed later.
	exitBusy = 3
)

const environmentHelp = "Every flag can also be set by an environment variable, such as UMPIRE_GRPC_ADDR for\n" +
	"--grpc-addr."

// busyHelp is the line for exitBusy in a command's list of exit statuses.
const busyHelp = "\n  3  The server was too busy, or did not answer within --timeout."

// busyError ends a command with exitBusy.
type busyError struct{ error }

func (e busyError) Unwrap() error { return e.error }

// keepBusy gives the description of an error the exit status of a busy server, if the error has it.
func keepBusy(err, description error) error {
	if errors.As(err, new(busyError)) {
		return busyError{description}
	}
	return description
}

// failedError ends a command with exitFailed. An error of another type ends it with exitUsage.
type failedError string

func (e failedError) Error() string { return string(e) }

// These end a command whose output already has the cause, so they print nothing.
var (
	errFailed   = failedError("")
	errBadInput = errors.New("")
)

// Main runs the command line and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal kills the process
	return execute(ctx, newRoot())
}

func execute(ctx context.Context, root *cobra.Command) (status int) {
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		root.PrintErrln("umpire:", escape.Lines(err.Error()))
	}
	switch {
	case errors.As(err, new(failedError)):
		return exitFailed
	case errors.As(err, new(busyError)):
		return exitBusy
	}
	return exitUsage
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "umpire",
		Short: "Make the decisions of multi-cluster Kubernetes controllers",
		Long: `umpire decides who owns a resource, which remedies apply to a cluster, how many
replicas go where, and what each cluster receives.

` + environmentHelp,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			return readEnvironment(cmd.Flags())
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddGroup(&cobra.Group{ID: decisionGroup, Title: "Make one decision:"})
	for _, kind := range decision.All {
		root.AddCommand(newDecision(kind))
	}
	root.AddCommand(newPlan(), newServe(), newDemo(), newHistory(), newReplay(), newVersion())
	return root
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  umpire version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "umpire %s (%s, %s/%s)\n",
				version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

// readEnvironment sets each flag that was not given from its UMPIRE_ variable.
func readEnvironment(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		name := "UMPIRE_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(name)
		if value == "" || f.Changed || f.Name == "help" || f.Name == "version" {
			return
		}
		if err := flags.Set(f.Name, value); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		}
	})
	return errors.Join(errs...)
}

// noArguments is for a command that takes its file with -f.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q; give a file with -f, and see `%s --help`", args[0], cmd.CommandPath())
	}
	return nil
}

// oneLineError keeps only the message of an error, without the prefix that gRPC adds, on one line.
func oneLineError(err error) error {
	if err == nil || errors.As(err, new(failedError)) {
		return err
	}
	return keepBusy(err, errors.New(escape.Text(refusal.From(err).Message)))
}

// errorOfLines escapes each line, so that a line break in a caller's text cannot add a line.
func errorOfLines(lines []string) error {
	for i := range lines {
		lines[i] = escape.Text(lines[i])
	}
	return errors.New(strings.Join(lines, "\n"))
}
