// Package cli defines umpire's commands: flags in, printing out, and no decisions of its own.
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

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/version"
)

// The exit statuses besides 0.
const (
	// exitProblem means that the command ran, and the answer is no.
	exitProblem = 1
	// exitUsage means that it could not run: bad flags, unreadable input, no server.
	exitUsage = 2
)

// exit ends a command with a status. Its message, if any, is printed.
type exit struct {
	status  int
	message string
}

func (e *exit) Error() string { return e.message }

// Main runs the command line and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal kills the process.
	context.AfterFunc(ctx, stop)

	err := newRoot().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "umpire:", view.SafeLines(err.Error()))
	}
	if e := (*exit)(nil); errors.As(err, &e) {
		return e.status
	}
	return exitUsage
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "umpire",
		Short: "The decisions of multi-cluster Kubernetes controllers",
		Long: `umpire decides who owns a resource, which remedies apply to a cluster, how many
replicas go where, and what each cluster receives.

Every flag can also be set by a variable: --grpc-addr by UMPIRE_GRPC_ADDR, and so on.`,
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
	root.AddGroup(&cobra.Group{ID: groupDecide, Title: "Make one decision:"})
	root.AddCommand(decisionCommands()...)
	root.AddCommand(newPlan(), newServe(), newDemo(), newHistory(), newReplay(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs, Example: "  umpire version",
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "umpire %s (%s, %s/%s)\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	})
	return root
}

// readEnvironment gives each flag that was not set the value of its UMPIRE_ variable.
func readEnvironment(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		name := "UMPIRE_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && f.Name != "help" && f.Name != "version" {
			if err := flags.Set(f.Name, value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
	})
	return errors.Join(errs...)
}
