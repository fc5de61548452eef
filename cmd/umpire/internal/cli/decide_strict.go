package cli

import (
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// strictError fails a schedule that has an unplaced replica or a warning.
func strictError(reply *umpirev1.ScheduleFleetResponse) error {
	var unplaced int64
	for _, w := range reply.GetWorkloads() {
		unplaced += int64(w.GetUnplaced())
	}
	var causes []string
	if unplaced > 0 {
		causes = append(causes, prose.Count(unplaced, "unplaced replica"))
	}
	causes = append(causes, decision.Schedule.WarningCodes(reply)...)
	if len(causes) == 0 {
		return nil
	}
	return failedError(escape.Text("--strict fails on " + prose.List(causes)))
}
