package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/demo"
	"github.com/umpire/umpire/server"
)

func newDemo() *cobra.Command {
	o := &serveOptions{config: server.DefaultConfig()}
	o.config.Notice = "This fleet is simulated. Its calls and their answers are real."
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve the dashboard with a simulated fleet",
		Long: `Run a server, and a simulated fleet of four clusters whose controllers call it,
until SIGTERM or Ctrl-C. Every subject starts with simulated/.

It takes the flags of serve. The fleet calls without TLS or a token.`,
		Example: "  umpire demo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDemo(cmd, o) },
	}
	o.addFlags(cmd)
	o.logLevel = "error" // the fleet is refused on purpose
	cmd.Flags().Lookup("log-level").DefValue = o.logLevel
	return cmd
}

func runDemo(cmd *cobra.Command, o *serveOptions) error {
	s, err := o.listen(cmd)
	if err != nil {
		return err
	}
	defer o.flushTraces()
	fmt.Fprintf(cmd.OutOrStdout(), "\nA simulated fleet is calling it. Ctrl-C stops both.\nOpen the dashboard at http://%s/\n", s.HTTPAddr())
	// Whichever ends first ends the other.
	ctx, cancel := context.WithCancel(cmd.Context())
	fleet := make(chan error, 1)
	go func() {
		defer cancel()
		fleet <- demo.Run(ctx, s.GRPCAddr())
	}()
	err = s.Run(ctx)
	cancel()
	return errors.Join(err, <-fleet)
}
