package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/historyfilter"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type historyOptions struct {
	query  umpirev1.ListDecisionsRequest
	limit  int
	follow bool
	output string
	file   string
	remote remote
}

func newHistory() *cobra.Command {
	o := &historyOptions{limit: 50}
	cmd := &cobra.Command{
		Use:   "history [ID]",
		Short: "Show a server's past decisions, or its current state",
		Long: `List a server's past decisions, newest first. A decision must match every filter.

With an ID, show that decision and why it was made.

With -f, read a decision log instead. A bad line is reported, the other lines are
listed, and the exit status is 2.

For what is on each cluster now, use the commands placements and clusters.`,
		Example: `  umpire history --subject deployment/shop/web --outcome changed --since 2h
  umpire history --cluster east --follow`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return oneLineError(o.run(cmd, args)) },
	}
	addFilterFlags(cmd, &o.query)
	cmd.Flags().Var((*countFlag)(&o.limit), "limit", "the maximum number of past decisions to list")
	cmd.Flags().BoolVar(&o.follow, "follow", false, "list oldest first, then print each new decision until Ctrl-C")
	cmd.Flags().StringVarP(&o.file, "file", "f", "",
		"read this decision log instead of a server's history; - for standard input")
	addOutput(cmd, &o.output, view.Table, view.JSON, view.YAML)
	o.remote.addFlags(cmd, defaultServer, "the server's gRPC address")
	cmd.AddCommand(newPlacements(), newClusters(), newForget())
	return cmd
}

func (o *historyOptions) run(cmd *cobra.Command, args []string) error {
	defer o.remote.close()
	filter, err := readFilter(&o.query)
	if err != nil {
		return err
	}
	hasFilter := proto.Size(&o.query) > 0
	switch {
	case len(args) > 0 && (o.follow || hasFilter):
		return errors.New("an ID names one decision, so it cannot be used with a filter or --follow")
	case o.follow && o.file != "":
		return errors.New("--follow needs a server, so it cannot be used with --file")
	case len(args) > 0:
		return o.show(cmd, args[0])
	case o.follow && o.query.GetUntil() != nil:
		return errors.New("--follow has no end, so it cannot be used with --until")
	case o.follow:
		feed := view.New(cmd.OutOrStdout()).Feed(o.output)
		f := follower{historyOptions: o, cmd: cmd, filter: filter, feed: feed, recent: map[string]time.Time{}}
		return f.run(cmd.Context())
	case o.file != "":
		return o.listFile(cmd, filter)
	}
	return o.list(cmd, filter)
}

func (o *historyOptions) list(cmd *cobra.Command, filter historyfilter.Filter) error {
	history := &serverHistory{server: &o.remote, query: &o.query}
	records, more, err := history.newest(cmd.Context(), o.limit)
	if err != nil {
		return err
	}
	err = o.printList(cmd, &umpirev1.ListDecisionsResponse{Decisions: records, Start: history.start}, more)
	history.reportStart(cmd, filter.Since)
	return err
}

func (o *historyOptions) printList(cmd *cobra.Command, list *umpirev1.ListDecisionsResponse, more bool) (err error) {
	records := list.GetDecisions()
	out := view.New(cmd.OutOrStdout())
	if o.output == view.Table {
		err = out.Feed(view.Table).Add(records...)
	} else {
		err = out.Message(list, o.output)
	}
	if more {
		cmd.PrintErrf("umpire: more than %d decisions match; raise --limit to see them\n", o.limit)
	} else if len(records) == 0 && o.output == view.Table {
		cmd.PrintErrln("umpire: no recorded decision matches")
	}
	if len(records) == 0 {
		explainNoMatch(cmd, &o.query, &o.remote, o.file)
	}
	return err
}

func (o *historyOptions) show(cmd *cobra.Command, id string) error {
	if o.file != "" {
		return o.showFromFile(cmd, id)
	}
	req := &umpirev1.GetDecisionRequest{Id: id}
	reply := &umpirev1.GetDecisionResponse{}
	if err := o.remote.call(cmd.Context(), umpirev1.HistoryService_GetDecision_FullMethodName, req, reply); err != nil {
		return err
	}
	return view.New(cmd.OutOrStdout()).Record(reply, o.output)
}
