package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const stateHelp = `

This is what was last decided, not what was observed. If rows may be missing or
out of date, standard error says why.`

// stateOptions is what the commands that read the current state share.
type stateOptions struct {
	// limit is 0 for no limit.
	limit  int
	output string
	remote remote
}

func (o *stateOptions) addFlags(cmd *cobra.Command, plural string) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var((*countFlag)(&o.limit), "limit", "the maximum number of "+plural+" to list (default: all)")
	addOutput(cmd, &o.output, view.Table, view.JSON, view.YAML)
	o.remote.addFlags(cmd, defaultServer, "the server's gRPC address")
}

func newPlacements() *cobra.Command {
	o := &stateOptions{}
	query := &umpirev1.ListPlacementsRequest{}
	cmd := &cobra.Command{
		Use:   "placements",
		Short: "List where each subject's latest answer put it",
		Long: `List a row for each cluster where a subject's latest split, placement or schedule
put it. A row must match every filter.` + stateHelp,
		Example: `  umpire history placements --cluster east
  umpire history placements --subject deployment/shop/web`,
		Args: onlyFlags,
		RunE: func(cmd *cobra.Command, _ []string) error { return oneLineError(o.listPlacements(cmd, query)) },
	}
	f := cmd.Flags()
	f.StringVar(&query.Cluster, "cluster", "", "only this cluster or target")
	f.StringVar(&query.Subject, "subject", "", "only this subject, or the workloads of this schedule")
	f.StringVar(&query.SubjectPrefix, "subject-prefix", "", "only subjects that start with this text")
	addChoice(cmd, &query.Kind, "kind", "", "only this kind", decision.PlacingNames()...)
	o.addFlags(cmd, "rows")
	cmd.SetFlagErrorFunc(stateFlagError)
	return cmd
}

func newClusters() *cobra.Command {
	o := &stateOptions{}
	query := &umpirev1.SummarizePlacementsRequest{}
	cmd := &cobra.Command{
		Use:   "clusters",
		Short: "Show what is on each cluster, and what needs attention",
		Long: `Show each cluster's subjects, replicas and remedy actions, what each schedule uses
of it, the replicas that wait for a place, the subjects whose latest call was
refused, and the warnings of the latest answers.` + stateHelp,
		Example: "  umpire history clusters",
		Args:    onlyFlags,
		RunE:    func(cmd *cobra.Command, _ []string) error { return oneLineError(o.listClusters(cmd, query)) },
	}
	cmd.Flags().StringVar(&query.Cluster, "cluster", "", "only this cluster or target")
	o.addFlags(cmd, "clusters")
	cmd.SetFlagErrorFunc(stateFlagError)
	return cmd
}

func onlyFlags(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q; filters are flags, see `%s --help`", args[0], cmd.CommandPath())
	}
	return nil
}

// stateFlagError explains a flag that only `umpire history` itself has.
func stateFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		flag := cmd.Parent().Flags().Lookup(name)
		if len(name) == 1 {
			flag = cmd.Parent().Flags().ShorthandLookup(name)
		}
		if flag != nil {
			err = fmt.Errorf("--%s cannot be used with `%s`, which is about the current state", flag.Name, cmd.Name())
		}
	}
	return cmd.Root().FlagErrorFunc()(cmd, err)
}

func (o *stateOptions) listPlacements(cmd *cobra.Command, query *umpirev1.ListPlacementsRequest) error {
	defer o.remote.close()
	all := &umpirev1.ListPlacementsResponse{}
	for more := true; more; more = o.needsPage(query.GetPageToken(), len(all.GetPlacements())) {
		query.PageSize = o.pageSize(len(all.GetPlacements()))
		page := &umpirev1.ListPlacementsResponse{}
		err := o.remote.callState(cmd.Context(), umpirev1.HistoryService_ListPlacements_FullMethodName, query, page)
		if err != nil {
			return err
		}
		all.Placements = append(all.Placements, page.GetPlacements()...)
		all.Warnings = addWarnings(all.GetWarnings(), page.GetWarnings())
		all.NextPageToken = page.GetNextPageToken()
		query.PageToken = page.GetNextPageToken()
	}
	// Only a summary says since when the server has the state. That of one cluster takes the least work.
	one := &umpirev1.SummarizePlacementsRequest{Cluster: query.GetCluster(), PageSize: 1}
	if rows := all.GetPlacements(); len(rows) > 0 {
		one.Cluster = rows[0].GetCluster()
	}
	summary, err := o.summarize(cmd.Context(), one)
	if err != nil {
		return err
	}
	if err := view.New(cmd.OutOrStdout()).Placements(all, o.output); err != nil {
		return err
	}
	o.reportCount(cmd, "row", len(all.GetPlacements()), all.GetNextPageToken())
	reportState(cmd, summary, all.GetWarnings())
	return nil
}

func (o *stateOptions) listClusters(cmd *cobra.Command, query *umpirev1.SummarizePlacementsRequest) error {
	defer o.remote.close()
	all := &umpirev1.SummarizePlacementsResponse{}
	for more := true; more; more = o.needsPage(query.GetPageToken(), len(all.GetClusters())) {
		query.PageSize = o.pageSize(len(all.GetClusters()))
		page, err := o.summarize(cmd.Context(), query)
		if err != nil {
			return err
		}
		// The other fields are about the whole fleet, so the last page has their newest values.
		page.Clusters = slices.Concat(all.GetClusters(), page.GetClusters())
		page.Warnings = addWarnings(all.GetWarnings(), page.GetWarnings())
		all = page
		query.PageToken = page.GetNextPageToken()
	}
	if err := view.New(cmd.OutOrStdout()).Clusters(all, o.output); err != nil {
		return err
	}
	o.reportCount(cmd, "cluster", len(all.GetClusters()), all.GetNextPageToken())
	reportState(cmd, all, all.GetWarnings())
	return nil
}

func (o *stateOptions) summarize(
	ctx context.Context, req *umpirev1.SummarizePlacementsRequest,
) (*umpirev1.SummarizePlacementsResponse, error) {
	reply := &umpirev1.SummarizePlacementsResponse{}
	return reply, o.remote.callState(ctx, umpirev1.HistoryService_SummarizePlacements_FullMethodName, req, reply)
}

func (o *stateOptions) needsPage(token string, listed int) bool {
	return token != "" && (o.limit == 0 || listed < o.limit)
}

// pageSize ends the last page at the limit, so that its token says whether there are more.
func (o *stateOptions) pageSize(listed int) int32 {
	if o.limit == 0 {
		return maxPageSize
	}
	return int32(min(o.limit-listed, maxPageSize))
}

// addWarnings keeps one warning for each code, because every page repeats them.
func addWarnings(kept, added []*umpirev1.Note) []*umpirev1.Note {
	for _, note := range added {
		kept = slices.DeleteFunc(kept, func(old *umpirev1.Note) bool { return old.GetCode() == note.GetCode() })
		kept = append(kept, note)
	}
	return kept
}

func (o *stateOptions) reportCount(cmd *cobra.Command, noun string, listed int, nextPageToken string) {
	if nextPageToken != "" {
		cmd.PrintErrf("umpire: the list is cut after %s; raise --limit to see more\n", prose.Count(listed, noun))
	} else if listed == 0 && o.output == view.Table {
		cmd.PrintErrf("umpire: no %s of the current state matches\n", noun)
	}
}

// reportState says what the state is, and why it may be incomplete.
func reportState(cmd *cobra.Command, summary *umpirev1.SummarizePlacementsResponse, warnings []*umpirev1.Note) {
	cmd.PrintErrln("umpire: this is what was last decided, not what was observed")
	if since := summary.GetSince(); since != nil {
		cmd.PrintErrf("umpire: the server keeps it in memory, and has only its own answers since %s\n", timeFlag{&since})
	}
	for _, note := range warnings {
		cmd.PrintErrln(escape.Text("umpire: warning: " + note.GetMessage() + " [" + note.GetCode() + "]"))
	}
}

// callState makes a call that older servers do not have.
func (r *remote) callState(ctx context.Context, method string, req, reply proto.Message) error {
	err := r.call(ctx, method, req, reply)
	if status.Code(err) == codes.Unimplemented {
		return fmt.Errorf("the server at %s is too old to keep the current state; upgrade it, "+
			"or list its past decisions with `umpire history`", r.address)
	}
	return err
}
