package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/plan"
)

type planOptions struct {
	planInput
	byCluster bool
	output    string
	request   umpirev1.PlanRequest
	remote    remote
	// inputErrors and inputWarnings are about input that could not be put into the request.
	inputErrors, inputWarnings []*umpirev1.Note
}

func newPlan() *cobra.Command {
	o := &planOptions{}
	cmd := &cobra.Command{
		Use:   "plan -f PATH...",
		Short: "Preview a fleet's decisions from its manifests",
		Long: "Show what " + prose.Choices(planner.SystemNames()) + ` would decide from these
manifests, and why. It needs no control plane. With --kubeconfig or --context it
reads a control plane, and plans the manifests as a change to what runs there.

Exit status:
  0  The plan passes.
  1  Something cannot be placed or rendered, or would not survive.
  2  A flag is wrong, or some input could not be read.` + busyHelp,
		Example: `  # Where does everything go?
  umpire plan -f examples/fleet
  # What does this pull request move?
  umpire plan -f examples/fleet-change --base examples/fleet -o markdown
  # Why is web not on west?
  umpire plan -f examples/fleet --only Deployment/web --explain
  # What if north is removed, or api grows?
  umpire plan -f examples/fleet --without north --scale Deployment/api=20
  # How full is each cluster if a region is lost?
  umpire plan -f examples/fleet --without region=eu-north --by-cluster
  # What would applying these files move?
  umpire plan --context hub -f examples/fleet-change`,
		Args: noArguments,
		RunE: o.run,
	}
	o.addFlags(cmd)
	return cmd
}

func (o *planOptions) addFlags(cmd *cobra.Command) {
	r := &o.request
	f := cmd.Flags()
	f.SortFlags = false
	o.addInputFlags(cmd)
	f.StringVarP(&r.Namespace, "namespace", "n", "",
		`the namespace for objects that have none (default: that of the context, or "default")`)
	addOutput(cmd, &o.output, view.Table, view.Markdown, view.JSON, view.YAML)
	f.StringSliceVar(&r.Only, "only", nil, "show only this `KIND/NAME` or KIND/NAMESPACE/NAME, in full")
	f.BoolVar(&o.byCluster, "by-cluster", false, "show how full each cluster is, and what runs there")
	f.BoolVar(&r.Explain, "explain", false, "explain each answer")
	f.BoolVar(&r.Render, "render", false, "show the object that each cluster receives")
	f.BoolVar(&r.ShowSecrets, "show-secrets", false, "do not mask the values of Secrets")
	f.BoolVar(&r.Strict, "strict", false, "exit 1 if there is a warning")
	f.StringSliceVar(&r.Allow, "allow", nil, "with --strict, do not fail on warnings with this `CODE`")
	f.StringSliceVar(&r.Without, "without", nil,
		"simulate losing this `CLUSTER` or subset, or all with a region, zone, provider or label, as region=eu")
	f.StringSliceVar(&r.Scale, "scale", nil,
		"simulate scaling, as `KIND/NAME=N`; a range N..M tries every total in it")
	f.StringSliceVar(&r.Condition, "condition", nil, "simulate a cluster's condition, as `CLUSTER:TYPE=STATUS`")
	f.BoolVar(&r.Survive, "survive", false, "simulate losing each cluster; exit 1 if a workload would not survive")
	f.StringVar(&r.SurviveBy, "survive-by", "",
		"as --survive, but lose together the clusters with the same `KEY`: region, zone, provider or a label")
	addDryRunFlag(cmd, &r.DryRun)
	o.remote.addFlags(cmd, "", "plan on the server at this gRPC address, instead of locally")
}

func (o *planOptions) run(cmd *cobra.Command, _ []string) error {
	if err := o.readManifests(cmd); err != nil {
		return err
	}
	reply, err := o.planWithProgress(cmd)
	if err != nil {
		return err
	}
	reply.Errors = append(reply.Errors, o.inputErrors...)
	reply.Warnings = append(reply.Warnings, o.inputWarnings...)
	planner.Finalize(reply, &o.request)

	options := view.PlanOptions{Full: len(o.request.GetOnly()) > 0, ByCluster: o.byCluster}
	if err := view.New(cmd.OutOrStdout()).Plan(reply, o.output, options); err != nil {
		return err
	}
	if codes := planner.StrictFailures(reply, &o.request); len(codes) > 0 {
		cmd.PrintErrln(escape.Text("--strict fails on " + strings.Join(codes, ", ") + ". To accept one, add --allow CODE."))
	}
	return o.exitError(reply)
}

func (o *planOptions) planWithProgress(cmd *cobra.Command) (*umpirev1.PlanResponse, error) {
	progress := view.StartProgress(cmd.ErrOrStderr())
	defer progress.Stop()
	if usesControlPlane(cmd) {
		if err := o.readControlPlane(cmd, progress); err != nil {
			return nil, err
		}
	}
	reply, err := o.plan(cmd.Context(), progress)
	if err != nil {
		return nil, keepBusy(err, o.describeRefusal(err))
	}
	return reply, nil
}

func (o *planOptions) plan(ctx context.Context, progress *view.Progress) (*umpirev1.PlanResponse, error) {
	if o.remote.address == "" {
		return plan.New(plan.WithProgress(progress.Report)).Plan(ctx, &o.request)
	}
	defer o.remote.close()
	progress.Report("waiting for "+o.remote.address, 0, 0)
	reply := &umpirev1.PlanResponse{}
	return reply, o.remote.decide(ctx, umpirev1.PlanService_Plan_FullMethodName, &o.request, reply)
}

// exitError gives the exit status of a plan that has been printed.
func (o *planOptions) exitError(reply *umpirev1.PlanResponse) error {
	errs := reply.GetErrors()
	switch {
	case len(errs) > 0 && o.output == view.Table:
		return errBadInput
	case len(errs) > 0:
		// The output goes to a program or a comment, so repeat the errors for whoever reads the log.
		lines := []string{"the plan is incomplete, with " + prose.Count(len(errs), "error") + " in the input"}
		for _, note := range errs {
			lines = append(lines, "  "+note.GetMessage())
		}
		return errorOfLines(lines)
	case reply.GetFailed():
		return errFailed
	}
	return nil
}

// describeRefusal gives the error to print for a refused plan. It names flags instead of the request's fields.
func (o *planOptions) describeRefusal(err error) error {
	// Also print the read errors. They may explain an unknown name in --only or --without.
	var lines []string
	for _, note := range slices.Concat(o.inputErrors, o.inputWarnings) {
		lines = append(lines, note.GetMessage())
	}
	refused := refusal.From(err)
	if len(refused.Fields) == 0 {
		lines = append(lines, refused.Message)
	}
	for _, field := range refused.Fields {
		if flag := flagOf(field.Path, &o.request); flag != "" {
			lines = append(lines, flag+": "+field.Cause)
		} else {
			lines = append(lines, field.String())
		}
	}
	return errorOfLines(lines)
}

// flagOf gives the flag that set a field of the request, as in "--without east". It is "" if no flag did.
func flagOf(path fieldpath.Path, req *umpirev1.PlanRequest) string {
	for _, f := range []struct {
		field, flag string
		values      []string
	}{
		{"files", "--file", nil},
		{"base", "--base", nil},
		{"namespace", "--namespace", nil},
		{"survive", "--survive", nil},
		{"surviveBy", "--survive-by", nil},
		{"only", "--only", req.GetOnly()},
		{"without", "--without", req.GetWithout()},
		{"scale", "--scale", req.GetScale()},
		{"condition", "--condition", req.GetCondition()},
	} {
		field := fieldpath.New(f.field)
		if i, _, found := path.CutElement(field); found && i < len(f.values) {
			return f.flag + " " + prose.Clip(f.values[i])
		}
		if _, found := path.CutPrefix(field); found {
			return f.flag
		}
	}
	return ""
}
