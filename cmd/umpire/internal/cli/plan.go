package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/plan"
)

type planOptions struct {
	files, base []string
	output      string
	request     umpirev1.PlanRequest
	remote      remote
	live        controlPlane
}

func newPlan() *cobra.Command {
	o := &planOptions{}
	cmd := &cobra.Command{
		Use:   "plan -f PATH...",
		Short: "Preview a fleet's decisions from its manifests",
		Long: `Show what Karmada, OpenKruise, KubeAdmiral or Sveltos would decide from these
manifests, and why. It needs no control plane. With --kubeconfig or --context it
reads one, and plans any manifests as a change to what is live.

Exit status: 0 fine, 1 something cannot be placed or rendered or would not
survive, 2 bad usage or input that could not be read.`,
		Example: `  # Where does everything go?
  umpire plan -f examples/fleet
  # What does this pull request move?
  umpire plan -f examples/fleet-change --base examples/fleet -o markdown
  # Why is web not on west?
  umpire plan -f examples/fleet --only Deployment/web --explain
  # What if north is removed, or api grows?
  umpire plan -f examples/fleet --without north --scale Deployment/api=20
  # What would applying these files move?
  umpire plan --context karmada -f examples/fleet-change`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.addFlags(cmd)
	return cmd
}

func (o *planOptions) addFlags(cmd *cobra.Command) {
	f, r := cmd.Flags(), &o.request
	f.SortFlags = false
	f.StringArrayVarP(&o.files, "file", "f", nil, "a `PATH` of manifests: a file, a folder, or - for standard input; repeatable")
	f.StringArrayVar(&o.base, "base", nil, "a `PATH` of the manifests before the change; shows what differs")
	cobra.CheckErr(errors.Join(cmd.MarkFlagFilename("file", manifestExtensions...), cmd.MarkFlagFilename("base", manifestExtensions...)))
	o.live.addFlags(cmd)
	f.StringVarP(&r.Namespace, "namespace", "n", "", `the namespace of objects that give none (default the context's, or "default")`)
	addChoice(cmd, &o.output, "output", "o", "how to print the plan", "table", "markdown", "json", "yaml")
	f.StringSliceVar(&r.Only, "only", nil, "show only this `KIND/NAME` or KIND/NAMESPACE/NAME, in full")
	f.BoolVar(&r.Explain, "explain", false, "say why")
	f.BoolVar(&r.Render, "render", false, "show the object that each cluster receives")
	f.BoolVar(&r.ShowSecrets, "show-secrets", false, "leave Secrets' values unmasked")
	f.BoolVar(&r.Strict, "strict", false, "exit 1 on a warning")
	f.StringSliceVar(&r.Without, "without", nil, "suppose that this `CLUSTER` or subset is removed")
	f.StringSliceVar(&r.Scale, "scale", nil, "suppose `KIND/NAME=N` replicas; N..M tries every total in the range")
	f.StringSliceVar(&r.Condition, "condition", nil, "suppose a cluster's condition, as `CLUSTER:TYPE=STATUS`")
	f.BoolVar(&r.Survive, "survive", false, "try losing each cluster in turn; exit 1 if a workload would not survive")
	o.remote.addFlags(cmd, "", "plan on the server at this gRPC address, not in process")
}

func (o *planOptions) run(cmd *cobra.Command) error {
	unread, err := o.readFiles(cmd)
	if err != nil {
		return err
	}
	progress := view.StartProgress(cmd.ErrOrStderr())
	gaps, err := o.live.read(cmd, &o.request, o.remote.timeout, progress)
	if err != nil {
		progress.Stop()
		return err
	}
	reply, err := o.plan(cmd.Context(), progress)
	progress.Stop()
	if err != nil {
		// What was not read may be why a flag names nothing.
		return &exit{exitUsage, strings.Join(slices.Concat(messages(unread), messages(gaps.Errors), messages(gaps.Warnings), o.refused(err)), "\n")}
	}
	reply.Errors = slices.Concat(unread, gaps.Errors, reply.GetErrors())
	reply.Warnings = append(gaps.Warnings, reply.GetWarnings()...)
	planner.Conclude(reply, o.request.GetStrict())
	if err := view.New(cmd.OutOrStdout()).Plan(reply, o.output, len(o.request.GetOnly()) > 0); err != nil {
		return err
	}
	switch n := len(reply.GetErrors()); {
	case n > 0 && o.output == "table":
		return &exit{status: exitUsage}
	case n > 0:
		// The output is on its way to a program or a comment, and whoever reads the log needs the cause.
		heading := "the plan is incomplete, with " + prose.Count(n, "error") + " in the input"
		return &exit{exitUsage, strings.Join(append([]string{heading}, messages(reply.GetErrors())...), "\n  ")}
	case reply.GetFailed():
		return &exit{status: exitProblem}
	}
	return nil
}

func messages(list []*umpirev1.Note) []string {
	var lines []string
	for _, note := range list {
		lines = append(lines, view.Safe(note.GetMessage()))
	}
	return lines
}

// readFiles fills in the request's files, and returns an error note for each that is not text.
func (o *planOptions) readFiles(cmd *cobra.Command) (unread []*umpirev1.Note, err error) {
	if len(o.files) == 0 && len(o.base) > 0 && o.live.given(cmd) {
		return nil, errors.New("--base needs -f PATH, the manifests after the change")
	}
	if len(o.files) == 0 && !o.live.given(cmd) {
		return nil, errors.New("give the manifests with -f PATH, or -f - for standard input, or read a control plane with --context; `umpire plan --help` has examples")
	}
	paths := slices.Concat(o.files, o.base)
	if i := slices.Index(paths, "-"); i >= 0 && slices.Contains(paths[i+1:], "-") {
		return nil, errors.New("- is given twice, but standard input can be read only once")
	}
	if slices.Contains(paths, "") {
		return nil, errors.New("-f and --base need a path, and one is empty")
	}
	in := manifests{cmd: cmd, emptyFolders: len(o.base) > 0}
	if o.request.Files, err = in.read(o.files); err != nil {
		return nil, err
	}
	o.request.Base, err = in.read(o.base)
	return in.errors, err
}

func (o *planOptions) plan(ctx context.Context, progress *view.Progress) (*umpirev1.PlanResponse, error) {
	if o.remote.address == "" {
		return plan.New(plan.WithProgress(progress.Report)).Plan(ctx, &o.request)
	}
	defer o.remote.close()
	progress.Report("waiting for "+o.remote.address, 0, 0)
	reply := &umpirev1.PlanResponse{}
	return reply, o.remote.call(ctx, umpirev1.PlanService_Plan_FullMethodName, &o.request, reply)
}

var requestField = regexp.MustCompile(`^(\w+)(?:\[(\d+)\])?`)

// refused words a refusal as lines that name flags, not the request's fields.
func (o *planOptions) refused(err error) []string {
	refused := refusal.From(err)
	if len(refused.Fields) == 0 {
		return []string{view.Safe(refused.Message)}
	}
	r := &o.request
	given := map[string][]string{
		"only": r.GetOnly(), "without": r.GetWithout(), "scale": r.GetScale(), "condition": r.GetCondition(),
		"files": nil, "base": nil, "namespace": nil, "survive": nil,
	}
	var lines []string
	for _, field := range refused.Fields {
		if m := requestField.FindStringSubmatch(field.Path.String()); m != nil {
			if values, isFlag := given[m[1]]; isFlag {
				field.Path = fieldpath.New("--" + strings.Replace(m[1], "files", "file", 1))
				if i, err := strconv.Atoi(m[2]); err == nil && i < len(values) {
					field.Path = fieldpath.New(fmt.Sprintf("%s %s", field.Path, prose.Clip(values[i])))
				}
			}
		}
		lines = append(lines, view.Safe(field.String()))
	}
	return lines
}
