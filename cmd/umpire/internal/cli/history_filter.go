package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// addFilterFlags adds the flags that select records. They set the fields of the query.
func addFilterFlags(cmd *cobra.Command, query *umpirev1.ListDecisionsRequest) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&query.Subject, "subject", "", "only this subject")
	f.StringVar(&query.SubjectPrefix, "subject-prefix", "", "only subjects that start with this text")
	addChoice(cmd, &query.Kind, "kind", "", "only this kind", decision.RecordedNames()...)
	f.StringVar(&query.Cluster, "cluster", "", "only decisions that involve this cluster or target")
	f.StringVar(&query.Caller, "caller", "", "only this caller")
	addChoice(cmd, &query.Outcome, "outcome", "", "only this outcome", decision.Outcomes...)
	f.StringVar(&query.Warning, "warning", "", "only decisions with a warning of this `CODE`")
	f.Var(timeFlag{&query.Since}, "since", "only at or after this time: a duration before now, such as 2h, or RFC 3339")
	f.Var(timeFlag{&query.Until}, "until", "only before this time, written as for --since")
}

// readFilter checks the query, and returns the filter that a server would make of it.
func readFilter(query *umpirev1.ListDecisionsRequest) (historyfilter.Filter, error) {
	since, until := query.GetSince(), query.GetUntil()
	if since != nil && until != nil && !since.AsTime().Before(until.AsTime()) {
		return historyfilter.Filter{},
			fmt.Errorf("--since (%s) must be before --until (%s)", timeFlag{&since}, timeFlag{&until})
	}
	var bad refusal.Fields
	filter := historyfilter.FromRequest(query, &bad)
	return filter, bad.Err()
}
