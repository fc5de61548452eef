package view

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxLossRows is the most clusters for which each gets a row. With more, only those with a problem do.
const maxLossRows = 20

func (r *report) lossTable() *table {
	t := newTable("IF LOST", "WORKLOADS THERE", "REPLICAS LOST", "RESULT")
	for _, loss := range r.GetLosses() {
		result := styled(green, "all survive")
		switch {
		case len(loss.GetCasualties()) > 0:
			result = styled(red, fmt.Sprintf("%d would not survive", countFailedWorkloads(loss)))
		case len(loss.GetWarnings()) > 0:
			result = styled(yellow, "all survive, if there is room")
		case len(r.GetLosses()) > maxLossRows && !r.full:
			continue
		}
		t.add(text(loss.GetCluster()), number(loss.GetWorkloads()), number(loss.GetLost()), result)
	}
	return t
}

// countFailedWorkloads counts a workload once, even if it fails in two ways.
func countFailedWorkloads(loss *umpirev1.Loss) int {
	workloads := map[string]bool{}
	for _, note := range loss.GetCasualties() {
		workloads[note.GetTarget()] = true
	}
	return len(workloads)
}

func (r *report) lossSummary() string {
	var failed []string
	hasWarnings := false
	for _, loss := range r.GetLosses() {
		if len(loss.GetCasualties()) > 0 {
			failed = append(failed, loss.GetCluster())
		}
		hasWarnings = hasWarnings || len(loss.GetWarnings()) > 0
	}
	tried := len(r.GetLosses())
	switch {
	case len(failed) > 0:
		return fmt.Sprintf("Some workloads would not survive losing %s (%d of %d tried).",
			prose.List(failed), len(failed), tried)
	case hasWarnings:
		return fmt.Sprintf("Every workload survives each single loss (%d tried), if there is room.", tried)
	case slices.ContainsFunc(r.GetItems(), func(item *umpirev1.PlanItem) bool { return item.GetError() != nil }):
		return fmt.Sprintf("Every workload that can be placed survives each single loss (%d tried).", tried)
	}
	return fmt.Sprintf("Every workload survives each single loss (%d tried).", tried)
}

// casualtyLines gives each cause once, with the workloads that have it.
func (r *report) casualtyLines(loss *umpirev1.Loss) []string {
	var lines []string
	var byCause groups[string]
	for _, note := range loss.GetCasualties() {
		if namesItem(note, note.GetTarget()) {
			lines = append(lines, note.GetMessage())
		} else {
			byCause.add(note.GetMessage(), note.GetTarget())
		}
	}
	for cause, workloads := range byCause.all {
		lines = append(lines, r.shortList(workloads)+": "+cause)
	}
	return lines
}
