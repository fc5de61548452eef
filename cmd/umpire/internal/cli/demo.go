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
	o := newServeOptions()
	o.logLevel = "error" // some of the fleet's requests are refused on purpose
	o.config.Notice = "This fleet is simulated. Its calls and their answers are real."
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve the dashboard with a simulated fleet",
		Long: `Run a server, and a simulated fleet of six clusters whose controllers call it.
Every 40 seconds it loses one of its three regions for 24 seconds.
SIGTERM or Ctrl-C stops both. Every subject starts with simulated/.

It takes the flags of serve. The fleet calls without TLS or a token.`,
		Example: "  umpire demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.serve(cmd, func(s *server.Server) error { return runDemo(cmd, s) })
		},
	}
	o.addFlags(cmd)
	return cmd
}

func runDemo(cmd *cobra.Command, s *server.Server) error {
	fmt.Fprintf(cmd.OutOrStdout(),
		"\nA simulated fleet is calling it. Ctrl-C stops both.\nOpen the dashboard at http://%s/\n", s.HTTPAddr())

	// If the server or the fleet stops, the other stops too.
	ctx, cancel := context.WithCancel(cmd.Context())
	fleetErr := make(chan error, 1)
	go func() {
		defer cancel()
		fleetErr <- demo.Run(ctx, s.GRPCAddr())
	}()
	err := s.Run(ctx)
	cancel()
	return errors.Join(err, <-fleetErr)
}
