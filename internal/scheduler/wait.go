package scheduler

import (
	"fmt"

	"github.com/umpire/umpire/internal/prose"
)

// isHeldTooLong reports whether a move has waited for old replicas for as long as new ones may take.
func (j *job) isHeldTooLong() bool {
	return j.isHeld && !j.DispatchSuspended && !j.pass.waitsUntil(j.next.Outcome.At.Add(j.pass.ReadyTimeout))
}

// describeWait says why a binding is not at its goal.
func (j *job) describeWait() string {
	leaving := j.next.Clusters.above(*j.next.Goal)
	notReady := j.next.Goal.above(j.ready).names()
	switch {
	case j.DispatchSuspended:
		return "Dispatch is suspended, so it leaves no cluster for now."
	case !j.inputs.Workload:
		return fmt.Sprintf("It stays on %s as well, while a workload of its policy has replicas there.",
			prose.List(j.besideWorkloads(*j.next.Goal).names()))
	case j.isHeld && len(notReady) > 0:
		return fmt.Sprintf("It keeps %s as well, until the replicas on %s are ready.", leaving, prose.List(notReady)) +
			j.describeShortReports(notReady)
	case j.next.Growth == nil:
		return fmt.Sprintf("It keeps %s as well, until they have another place.", leaving)
	}
	growing := j.next.Growth.From.names()
	if j.isOverdue() {
		return fmt.Sprintf("It keeps %s as well, because the new replicas on %s are not ready after %s.",
			leaving, prose.List(growing), j.pass.ReadyTimeout) + j.describeShortReports(growing)
	}
	return fmt.Sprintf("It keeps %s as well, until the new replicas on %s are ready.", leaving, prose.List(growing))
}

// describeShortReports has a sentence, after a space, if a late cluster runs fewer replicas than it was given and all
// of those are ready. That cannot count as done: a member that is stuck or out of quota reports the same.
func (j *job) describeShortReports(clusters []string) string {
	if !j.isOverdue() && !j.isHeldTooLong() {
		return ""
	}
	for _, name := range clusters {
		exist, given := j.Reports[name].Replicas, j.next.Clusters[name]
		if exist != nil && *exist > 0 && *exist < given && *exist == j.reportedReady(name) {
			return fmt.Sprintf(" The cluster %s was given %d replicas but reports only %d. "+
				"Look for an OverridePolicy that sets the replicas, or a quota in that cluster.", name, given, *exist)
		}
	}
	return ""
}
