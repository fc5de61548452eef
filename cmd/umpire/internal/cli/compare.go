package cli

import (
	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// runCompare decides a split under every strategy.
func (o *decideOptions) runCompare(cmd *cobra.Command, source requestSource, req *umpirev1.SplitReplicasRequest) error {
	var results []view.Contender
	answered := false
	for _, name := range decision.Strategies() {
		reply, err := o.decide(cmd.Context(), decision.WithStrategy(req, name))
		result := view.Contender{Strategy: name}
		if err == nil {
			result.Reply, _ = reply.(*umpirev1.SplitReplicasResponse)
			answered = true
		} else if result.Refusal = refusal.From(err); result.Refusal.Code != codes.InvalidArgument && result.Refusal.Code != codes.FailedPrecondition {
			return source.refused(err)
		}
		results = append(results, result)
	}
	if !answered {
		_, err := o.decide(cmd.Context(), req)
		return source.refused(err)
	}
	return view.New(cmd.OutOrStdout()).Comparison(req, results, o.output)
}
