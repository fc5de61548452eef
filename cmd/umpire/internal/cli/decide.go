package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

const groupDecide = "decide"

func decisionCommands() []*cobra.Command {
	return []*cobra.Command{
		newDecision(decision.Ownership, "Decide who owns a resource", `
holder: {kind: ClusterProfile, name: base, tier: 100}
claims:
- {kind: ClusterProfile, name: hotfix, tier: 50}`),
		newDecision(decision.Remedy, "Decide which remedies apply to each cluster", `
remedies:
- name: dns
  actions: [TrafficControl]
  decisionMatches:
    anyOf: [{conditionType: DNSReady, operator: Equal, conditionStatus: "False"}]
clusters:
- {name: east, conditions: [{type: DNSReady, status: "False"}]}`),
		newDecision(decision.Split, "Decide how many replicas go where", `
replicas: 10
targets:
- {name: east, weight: 2, capacity: 4}
- {name: west}
- {name: north, min: 20%}`),
		newDecision(decision.Placement, "Decide where an object goes and what each cluster receives", `
spec:
  template: {kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}
setPlacements: [{controller: scheduler, clusters: [east, west]}]
setOverrides:
- {controller: scheduler, clusters: [{cluster: east, patches: [{path: /spec/replicas, value: 4}]}]}
render: true`),
		newDecision(decision.Conditions, "Set and remove status conditions", `
conditions: [{type: Ready, status: "False", reason: Starting}]
set: [{type: Ready, status: "True", reason: Running}]`),
	}
}

type decideOptions struct {
	kind         *decision.Kind
	file, output string
	explain      bool
	compare      bool
	remote       remote
}

func newDecision(kind *decision.Kind, short, example string) *cobra.Command {
	o := &decideOptions{kind: kind}
	cmd := &cobra.Command{
		Use: kind.Name + " -f FILE", Short: short, GroupID: groupDecide, Args: noArguments,
		Long: short + ".\n\nThe file holds one " + kind.RPC() + ` request, as YAML or JSON.
Exit status: 0 decided, 1 the fleet cannot satisfy the request, 2 bad usage or input.`,
		// Not indented, so that it can be pasted: a here-document ends only at the margin.
		Example: fmt.Sprintf("umpire %s --explain -f - <<'EOF'%s\nEOF", kind.Name, example),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.Flags().StringVarP(&o.file, "file", "f", "", "the request; - for standard input")
	cobra.CheckErr(cmd.MarkFlagFilename("file", "yaml", "yml", "json"))
	addChoice(cmd, &o.output, "output", "o", "how to print the reply", "table", "json", "yaml")
	cmd.Flags().BoolVar(&o.explain, "explain", false, "say why")
	if kind == decision.Split {
		cmd.Flags().BoolVar(&o.compare, "compare", false, "show every strategy that can take the request, side by side")
	}
	o.remote.addFlags(cmd, "", "decide on the server at this gRPC address, not in process")
	return cmd
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q; give a file with -f, and see `%s --help`", args[0], cmd.CommandPath())
	}
	return nil
}

func (o *decideOptions) run(cmd *cobra.Command) error {
	source, err := readRequest(cmd, o.file)
	if err != nil {
		return err
	}
	req := o.kind.NewRequest()
	if unread := source.decode(req); unread != nil {
		_, err := o.kind.Decide(cmd.Context(), service.New(), req)
		return source.refused(refusal.Join(unread, err))
	}
	if o.explain {
		decision.SetExplain(req, true)
	}
	defer o.remote.close()
	if split, ok := req.(*umpirev1.SplitReplicasRequest); ok && o.compare {
		return o.runCompare(cmd, source, split)
	}
	reply, err := o.decide(cmd.Context(), req)
	if err != nil {
		return source.refused(err)
	}
	out := view.New(cmd.OutOrStdout())
	if o.output != "table" {
		return out.Message(reply, o.output)
	}
	out.Decision(req, reply)
	return out.Flush()
}

func (o *decideOptions) decide(ctx context.Context, req decision.Request) (decision.Reply, error) {
	if o.remote.address == "" {
		return o.kind.Decide(ctx, service.New(), req)
	}
	reply := o.kind.NewReply()
	return reply, o.remote.call(ctx, o.kind.Method, req, reply)
}

// refused words a refusal for the terminal, with the line of each bad field.
func (s requestSource) refused(err error) error {
	refused := refusal.From(err)
	if refused.Code == codes.FailedPrecondition {
		return &exit{exitProblem, view.Safe(refused.Message)}
	}
	if len(refused.Fields) == 0 {
		return &exit{exitUsage, view.Safe(refused.Message)}
	}
	lines := []string{"the request is invalid"}
	for _, field := range refused.Fields {
		lines = append(lines, view.Safe(fmt.Sprintf("  %s:%d: %s", s.name, s.document.LineOf(field.Path), field)))
	}
	return &exit{exitUsage, strings.Join(lines, "\n")}
}
