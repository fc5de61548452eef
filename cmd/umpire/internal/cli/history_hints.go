package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// explainNoMatch gives the likely reasons why no record matches a query. With a file, it asks no server.
func explainNoMatch(cmd *cobra.Command, query *umpirev1.ListDecisionsRequest, server *remote, file string) {
	hints := historyfilter.Names{
		Subject: query.GetSubject(), SubjectPrefix: query.GetSubjectPrefix(), Cluster: query.GetCluster(),
		Caller: query.GetCaller(), Warning: query.GetWarning(),
	}.Spaces()
	if subject := query.GetSubject(); file == "" && subject != "" {
		if schedule := scheduleOf(cmd.Context(), server, subject); schedule != "" {
			hints = append(hints, prose.Quote(subject)+" is a workload of a schedule. For its decisions, use --subject "+
				prose.Quote(schedule)+".")
		}
	}
	for _, hint := range hints {
		cmd.PrintErrln("umpire:", escape.Text(hint))
	}
}

// scheduleOf returns the subject of the schedule that has a workload, or "". It is only a hint, so errors are ignored.
func scheduleOf(ctx context.Context, server *remote, subject string) string {
	page := &umpirev1.ListPlacementsResponse{}
	req := &umpirev1.ListPlacementsRequest{Subject: subject}
	if server.call(ctx, umpirev1.HistoryService_ListPlacements_FullMethodName, req, page) != nil {
		return ""
	}
	for _, row := range page.GetPlacements() {
		if row.GetDecisionSubject() != subject {
			return row.GetDecisionSubject()
		}
	}
	// A workload with no replica placed has no row.
	summary := &umpirev1.SummarizePlacementsResponse{}
	one := &umpirev1.SummarizePlacementsRequest{PageSize: 1}
	if server.call(ctx, umpirev1.HistoryService_SummarizePlacements_FullMethodName, one, summary) != nil {
		return ""
	}
	for _, waits := range summary.GetWaiting() {
		if waits.GetSubject() == subject && waits.GetDecisionSubject() != subject {
			return waits.GetDecisionSubject()
		}
	}
	return ""
}
