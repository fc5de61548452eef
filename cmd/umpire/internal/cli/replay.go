package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/replay"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/placement"
	"github.com/umpire/umpire/service/plan"
)

// replayer is the flags of replay, and what it has found so far.
type replayer struct {
	query          umpirev1.ListDecisionsRequest
	file, strategy string
	limits         service.Limits
	planLimits     plan.Limits
	remote         remote

	counts  view.ReplayCounts
	effects replay.StrategyEffects
	bad     badRecords
}

func newReplay() *cobra.Command {
	r := &replayer{
		limits:     service.DefaultLimits(),
		planLimits: plan.DefaultLimits(),
		counts:     view.ReplayCounts{Skipped: map[string]int{}},
		effects:    replay.StrategyEffects{},
	}
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Decide recorded requests again, and show the answers that differ",
		Long: `Decide recorded requests again with this binary, and show each answer that differs.
Run it with a new version before you upgrade. It changes nothing and records nothing.

If the server has raised a --max flag, give the same flag here. A record that is
over a limit is skipped.

Exit status:
  0  No answer differs.
  1  An answer differs, or no record could be checked.
  2  A flag is wrong, or a record cannot be read. The other records are replayed.` + busyHelp,
		Example: `  umpire replay --since 24h
  umpire replay -f decisions.jsonl --strategy balanced`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return oneLineError(r.run(cmd)) },
	}
	cmd.Flags().StringVarP(&r.file, "file", "f", "",
		"read this decision log instead of a server's history; - for standard input")
	addChoice(cmd, &r.strategy, "strategy", "",
		"replay only splits, and show what this strategy would move", decision.Strategies()...)
	addFilterFlags(cmd, &r.query)
	r.remote.addFlags(cmd, defaultServer, "read the history of the server at this gRPC address")
	addWorkLimitFlags(cmd.Flags(), &r.limits, &r.planLimits)
	return cmd
}

func (r *replayer) run(cmd *cobra.Command) error {
	defer r.remote.close()
	filter, err := r.filter()
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	r.bad.cmd = cmd
	history := &serverHistory{server: &r.remote, query: &r.query}
	records := history.records(ctx, maxPageSize)
	if r.file != "" {
		records = logRecords(cmd, r.file, filter, &r.bad)
	}
	out := view.New(cmd.OutOrStdout())
	for d, err := range records {
		if err == nil {
			err = r.replayOne(ctx, d, out)
		}
		if ctx.Err() != nil {
			return errors.New("stopped before every decision was replayed")
		}
		if err != nil {
			return err
		}
	}
	if err := out.ReplaySummary(r.counts, r.strategy, r.effects); err != nil {
		return err
	}
	if r.counts.Same+r.counts.Different+len(r.counts.Skipped) == 0 {
		explainNoMatch(cmd, &r.query, &r.remote, r.file)
	}
	history.reportStart(cmd, filter.Since)
	if err := r.bad.err(); err != nil {
		return err
	}
	// A replay that has checked nothing must not pass.
	if r.counts.Different > 0 || r.counts.Same == 0 {
		return errFailed
	}
	return nil
}

func (r *replayer) filter() (historyfilter.Filter, error) {
	if r.strategy != "" {
		if kind := r.query.GetKind(); kind != "" && kind != decision.Split.Name {
			return historyfilter.Filter{},
				fmt.Errorf("--strategy replays only splits, so it cannot be used with --kind %s", kind)
		}
		r.query.Kind = decision.Split.Name
	}
	return readFilter(&r.query)
}

func (r *replayer) replayOne(ctx context.Context, d *umpirev1.Decision, out *view.Printer) error {
	if reason := replay.SkipReason(d); reason != "" {
		r.counts.Skipped[reason]++
		return nil
	}
	result, err := replay.Run(ctx, d, r.decide)
	if err != nil {
		if ctx.Err() == nil {
			// Do not count it as skipped. That would pass a version that cannot decide it.
			r.bad.report(fmt.Errorf("cannot replay the decision %s: %w", d.GetId(), err))
		}
		return ctx.Err()
	}
	if reason := overLimit(result); reason != "" {
		r.counts.Skipped[reason]++
		return nil
	}
	differs := result.Differs
	if r.strategy != "" {
		differs = r.effects.Add(d, result)
	}
	if !differs {
		r.counts.Same++
		return nil
	}
	r.counts.Different++
	if r.strategy != "" {
		return nil // the summary has a row for each subject
	}
	return out.ReplayDifference(d, result)
}

// overLimit says which flag to raise if a limit kept the record from being decided. Otherwise it is "".
func overLimit(result *replay.Result) string {
	if refused := result.Refusal; refused != nil && refused.Reason == refusal.ReasonLimit {
		return fmt.Sprintf("it is over the limit of %s; raise --%s", refused.Metadata["value"], refused.Metadata["limit"])
	}
	// In a plan, an object that is over a limit fails only its own item.
	reply, _ := result.Reply.(*umpirev1.PlanResponse)
	for _, item := range reply.GetItems() {
		if result.Differs && refusal.ReasonLimit.Is(item.GetError()) {
			return "an object in the plan is over a limit; raise --max-depth or --max-render-bytes"
		}
	}
	return ""
}

// decide is a replay.Decider for every kind of record.
func (r *replayer) decide(ctx context.Context, kind string, req proto.Message) (proto.Message, error) {
	if planRequest, ok := req.(*umpirev1.PlanRequest); ok {
		render := placement.Limits{RenderBytes: r.limits.RenderBytes, Depth: r.limits.Depth}
		return plan.New(plan.WithLimits(r.planLimits), plan.WithRenderLimits(render)).Plan(ctx, planRequest)
	}
	if split, ok := req.(*umpirev1.SplitReplicasRequest); ok && r.strategy != "" {
		req = decision.WithStrategy(split, r.strategy)
	}
	return replay.Decisions(service.New(service.WithLimits(r.limits)))(ctx, kind, req)
}
