package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type historyOptions struct {
	filter filter
	limit  int
	follow bool
	output string
	remote remote
}

func newHistory() *cobra.Command {
	o := &historyOptions{limit: 50}
	cmd := &cobra.Command{
		Use:   "history [ID]",
		Short: "List a server's past decisions, follow them, or show one",
		Long: `List a server's past decisions, newest first. Every filter that is given must hold.

With an ID, show that decision and why it was made.`,
		Example: `  umpire history --subject deployment/shop/web --outcome changed --since 2h
  umpire history --cluster east --follow`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			defer o.remote.close()
			return plainly(o.run(cmd, args))
		},
	}
	o.filter.addFlags(cmd)
	cmd.Flags().Var((*count)(&o.limit), "limit", "the most past decisions to list")
	cmd.Flags().BoolVar(&o.follow, "follow", false, "list oldest first, then print each new decision until Ctrl-C")
	addChoice(cmd, &o.output, "output", "o", "how to print decisions", "table", "json", "yaml")
	o.remote.addFlags(cmd, defaultServer, "the server's gRPC address")
	return cmd
}

func (o *historyOptions) run(cmd *cobra.Command, args []string) error {
	switch err := o.filter.check(); {
	case err != nil:
		return err
	case len(args) > 0 && (o.follow || o.filter != filter{}):
		return errors.New("an ID names one decision, so it goes with neither a filter nor --follow")
	case len(args) > 0:
		return o.show(cmd, args[0])
	case o.follow && o.filter.until.at != nil:
		return errors.New("--follow has no end, so it does not go with --until")
	case o.follow:
		return newFollower(cmd, o).run(cmd.Context())
	}
	return o.list(cmd)
}

func (o *historyOptions) list(cmd *cobra.Command) error {
	found, more, err := o.filter.newest(cmd.Context(), &o.remote, o.limit)
	if err != nil {
		return err
	}
	out := view.New(cmd.OutOrStdout())
	if o.output == "table" {
		err = out.Feed(o.output).Add(found...)
	} else {
		err = out.Message(&umpirev1.ListDecisionsResponse{Decisions: found}, o.output)
	}
	if more {
		fmt.Fprintf(cmd.ErrOrStderr(), "umpire: there are more than these %d; raise --limit to see them\n", o.limit)
	} else if len(found) == 0 && o.output == "table" {
		fmt.Fprintln(cmd.ErrOrStderr(), "umpire: no recorded decision matches")
	}
	return err
}

func (o *historyOptions) show(cmd *cobra.Command, id string) error {
	reply := &umpirev1.GetDecisionResponse{}
	if err := o.remote.call(cmd.Context(), umpirev1.HistoryService_GetDecision_FullMethodName, &umpirev1.GetDecisionRequest{Id: id}, reply); err != nil {
		return err
	}
	out := view.New(cmd.OutOrStdout())
	if o.output != "table" {
		return out.Message(reply, o.output)
	}
	return out.Record(reply)
}
