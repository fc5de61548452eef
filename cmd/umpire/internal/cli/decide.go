package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

const decisionGroup = "decide"

type decideOptions struct {
	kind                     *decision.Kind
	file, output             string
	explain, compare, strict bool
	dryRun                   bool
	remote                   remote
}

func newDecision(kind *decision.Kind) *cobra.Command {
	o := &decideOptions{kind: kind}
	help := decisionHelp[kind]
	failure := "The request is valid, but the fleet cannot satisfy it."
	if kind == decision.Schedule {
		failure = "With --strict, a replica is unplaced or there is a warning."
	}
	cmd := &cobra.Command{
		Use:     kind.Name + " -f FILE",
		Short:   help.summary,
		GroupID: decisionGroup,
		Long: help.summary + ".\n\nThe file holds one " + kind.RPC() + ` request, as YAML or JSON.

Exit status:
  0  The request was decided.
  1  ` + failure + `
  2  A flag or the input is wrong.` + busyHelp,
		// The example is not indented, because a shell would not see an indented EOF.
		Example: fmt.Sprintf("umpire %s --explain -f - <<'EOF'%s\nEOF", kind.Name, help.example),
		Args:    noArguments,
		RunE:    o.run,
	}
	cmd.Flags().StringVarP(&o.file, "file", "f", "", "the file with the request, or - for standard input")
	cobra.CheckErr(cmd.MarkFlagFilename("file", manifestExtensions...))
	addOutput(cmd, &o.output, view.Table, view.JSON, view.YAML)
	cmd.Flags().BoolVar(&o.explain, "explain", false, "explain the answer")
	if kind == decision.Split {
		cmd.Flags().BoolVar(&o.compare, "compare", false, "compare the answers of all strategies, as dry runs")
	}
	if kind == decision.Schedule {
		cmd.Flags().BoolVar(&o.strict, "strict", false, "exit 1 if a replica is unplaced or there is a warning")
	}
	addDryRunFlag(cmd, &o.dryRun)
	o.remote.addFlags(cmd, "", "decide on the server at this gRPC address, instead of locally")
	return cmd
}

func (o *decideOptions) run(cmd *cobra.Command, _ []string) error {
	defer o.remote.close()
	file, err := readRequestFile(cmd, o.file)
	if err != nil {
		return err
	}
	req := o.kind.NewRequest()
	if decodeErr := wire.DecodeJSON(file.JSON, req); decodeErr != nil {
		// Also check the fields that were decoded, so that the user sees every mistake at once.
		_, decideErr := o.kind.Decide(cmd.Context(), service.New(), req)
		return file.describeRefusal(refusal.Join(decodeErr, decideErr))
	}
	if o.explain {
		decision.SetExplain(req, true)
	}
	if o.dryRun {
		decision.SetDryRun(req, true)
	}

	out := view.New(cmd.OutOrStdout())
	if split, ok := req.(*umpirev1.SplitReplicasRequest); ok && o.compare {
		results, err := o.compareStrategies(cmd.Context(), split)
		if err != nil {
			return file.describeRefusal(err)
		}
		return out.Comparison(split.GetTargets(), results, o.output)
	}
	reply, err := o.decide(cmd.Context(), req)
	if err != nil {
		return file.describeRefusal(err)
	}
	if err := out.Decision(req, reply, o.output); err != nil {
		return err
	}
	if schedule, ok := reply.(*umpirev1.ScheduleFleetResponse); ok && o.strict {
		return strictError(schedule)
	}
	return nil
}

func (o *decideOptions) decide(ctx context.Context, req decision.Request) (decision.Reply, error) {
	if o.remote.address == "" {
		return o.kind.Decide(ctx, service.New(), req)
	}
	reply := o.kind.NewReply()
	return reply, o.remote.decide(ctx, o.kind.Method, req, reply)
}

// compareStrategies leaves no trace on the request's subject.
func (o *decideOptions) compareStrategies(
	ctx context.Context, req *umpirev1.SplitReplicasRequest,
) ([]view.StrategyResult, error) {
	experiment := proto.CloneOf(req)
	experiment.DryRun = true
	results, err := o.tryEveryStrategy(ctx, experiment)
	if !errors.Is(err, errNoDryRun) || req.GetDryRun() {
		return results, err
	}
	// An older server records every call. Without a subject, those records belong to no workload.
	experiment.DryRun = false
	experiment.Subject = ""
	return o.tryEveryStrategy(ctx, experiment)
}

// tryEveryStrategy returns the refusal of the request's own strategy if all of them refuse.
func (o *decideOptions) tryEveryStrategy(
	ctx context.Context, req *umpirev1.SplitReplicasRequest,
) ([]view.StrategyResult, error) {
	var results []view.StrategyResult
	for _, name := range decision.Strategies() {
		result := view.StrategyResult{Strategy: name}
		reply, err := o.decide(ctx, decision.WithStrategy(req, name))
		if err == nil {
			result.Reply, _ = reply.(*umpirev1.SplitReplicasResponse)
		} else {
			result.Refusal = refusal.From(err)
			if code := result.Refusal.Code; code != codes.InvalidArgument && code != codes.FailedPrecondition {
				return nil, err // the strategy is not the cause
			}
		}
		results = append(results, result)
	}
	if slices.ContainsFunc(results, func(r view.StrategyResult) bool { return r.Reply != nil }) {
		return results, nil
	}
	_, err := o.decide(ctx, req)
	return results, err
}
