package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/replay"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/plan"
)

type replayOptions struct {
	filter         filter
	file, strategy string
	remote         remote
}

func newReplay() *cobra.Command {
	o := &replayOptions{}
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Decide recorded requests again, and show those that differ",
		Long: `Decide recorded requests again with this binary, and show each answer that differs.
Run it with a new version before you upgrade. It changes and records nothing.

Exit status: 0 no answer differs, 1 some differ or none could be checked, 2 bad usage or input.`,
		Example: `  umpire replay --since 24h
  umpire replay -f decisions.jsonl --strategy balanced`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer o.remote.close()
			return plainly(o.run(cmd))
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&o.file, "file", "f", "", "read this decision log, not a server's history; - for standard input")
	addChoice(cmd, &o.strategy, "strategy", "", "replay only splits, and show what switching to this strategy would move", decision.Strategies()...)
	o.strategy, cmd.Flags().Lookup("strategy").DefValue = "", ""
	o.filter.addFlags(cmd)
	o.remote.addFlags(cmd, defaultServer, "the gRPC address of the server whose history to read")
	return cmd
}

func (o *replayOptions) run(cmd *cobra.Command) error {
	if err := o.filter.check(); err != nil {
		return err
	}
	if o.strategy != "" {
		if o.filter.kind != "" && o.filter.kind != decision.Split.Name {
			return fmt.Errorf("--strategy replays only splits, so it does not go with --kind %s", o.filter.kind)
		}
		o.filter.kind = decision.Split.Name
	}
	ctx := cmd.Context()
	records := o.filter.list(ctx, &o.remote, largestPage)
	if o.file != "" {
		records = o.filter.readLog(cmd, o.file)
	}
	report, decide := view.New(cmd.OutOrStdout()).Replay(o.strategy), o.decider()
	for d, err := range records {
		if err == nil {
			err = replayOne(ctx, d, decide, report)
		}
		if ctx.Err() != nil {
			return errors.New("stopped before every decision was replayed")
		} else if err != nil {
			return err
		}
	}
	// A gate that has checked nothing must not pass.
	if err := report.Close(); err != nil || report.Checked() && !report.Differs() {
		return err
	}
	return &exit{status: exitProblem}
}

func replayOne(ctx context.Context, d *umpirev1.Decision, decide replay.Decider, report *view.Replay) error {
	if why := replay.SkipReason(d); why != "" {
		report.LeaveOut(why)
		return nil
	}
	result, err := replay.Run(ctx, d, decide)
	if err != nil {
		// Leaving it out would pass a version that cannot decide it.
		return fmt.Errorf("cannot replay the decision %s: %w", d.GetId(), err)
	}
	return report.Add(d, result)
}

// decider decides every kind of record in process.
func (o *replayOptions) decider() replay.Decider {
	decisions, planner := replay.Decisions(service.New()), plan.New()
	return func(ctx context.Context, kind string, req proto.Message) (proto.Message, error) {
		switch typed := req.(type) {
		case *umpirev1.PlanRequest:
			return planner.Plan(ctx, typed)
		case *umpirev1.SplitReplicasRequest:
			if o.strategy != "" {
				req = decision.WithStrategy(typed, o.strategy)
			}
		}
		return decisions(ctx, kind, req)
	}
}
