package scheduler

import (
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/prose"
)

// add puts a job's writes into the plan.
func (p *pass) add(j *job) {
	write := Write{Binding: j.Binding}
	var status StatusPatch
	if j.problem != "" {
		write.Spec = j.withoutDeletedClusters()
		status = StatusPatch{Reason: SchedulerError, Message: oneLine([]string{j.problem})}
	} else {
		write.Spec = j.specPatch(j.advance())
		write.Warnings = j.warnings
		status = j.status()
		j.wakeAtDeadlines()
	}
	changesSpec := write.Spec != nil && !slices.Equal(write.Spec.Clusters, j.Clusters)
	if !j.hasStatus(status) || status.Complete && changesSpec {
		write.Status = &status
	}
	if write.Spec != nil || write.Status != nil {
		p.plan.Writes = append(p.plan.Writes, write)
	}
}

// withoutDeletedClusters is the one change that is made in any case. A cluster that is being deleted has lost its
// Works already, and cannot go while a binding lists it.
func (j *job) withoutDeletedClusters() *SpecPatch {
	if len(j.current) == len(j.Clusters) {
		return nil
	}
	isGone := func(t karmada.TargetCluster) bool { return j.pass.isGone(t.Name) }
	return &SpecPatch{Clusters: slices.DeleteFunc(slices.Clone(j.Clusters), isGone)}
}

func (j *job) specPatch(next counts) *SpecPatch {
	patch := &SpecPatch{Clusters: j.Clusters}
	if !maps.Equal(next, countsOf(j.Clusters)) {
		patch.Clusters = next.list()
	}
	// Karmada's own scheduler would keep clusters that claim to follow the placement. But its taint manager
	// evicts nothing from a binding that has no such annotation at all.
	follows := j.next.Outcome.Reason == Success || j.next.Goal == nil && len(next.above(j.current)) > 0
	if (follows || j.Applied == "" && len(next) > 0) && j.Applied != string(j.Placement) {
		patch.Applied = string(j.Placement)
	}
	if patch.Applied == "" && slices.Equal(patch.Clusters, j.Clusters) && j.next.isWrittenAs(j.Record) {
		return nil
	}
	patch.Record = j.next.String()
	return patch
}

// status follows from the record alone, so it is the same after a restart between the two writes.
func (j *job) status() StatusPatch {
	outcome := j.next.Outcome
	status := StatusPatch{Reason: outcome.Reason, Message: outcome.Message, ScheduledAt: outcome.At, Term: outcome.Term}
	switch {
	case j.next.Goal != nil:
		status.Message += " " + j.describeWait()
		if j.isOverdue() || j.isHeldTooLong() {
			status.Reason = Unschedulable
		}
	case outcome.Reason != Success:
	case len(j.EvictedFrom) > 0 && len(j.next.Clusters.above(j.ready)) > 0:
		// Karmada would end the eviction, because it takes a cluster's last health for that of the new count.
		status.Message += fmt.Sprintf(" The eviction from %s goes on until all its replicas are ready.",
			prose.List(j.EvictedFrom))
	default:
		status.Complete = true
	}
	return status
}

func (j *job) hasStatus(want StatusPatch) bool {
	has := j.Status
	if has.Reason != want.Reason || has.Message != want.Message {
		return false
	}
	return !want.Complete ||
		has.ObservedGeneration == j.Generation && has.ScheduledAt.Equal(want.ScheduledAt) && has.Term == want.Term
}

func (j *job) wakeAtDeadlines() {
	if j.next.Growth != nil {
		j.pass.wakeAt(j.next.Growth.Deadline)
	}
	if j.next.Promise != nil {
		j.pass.wakeAt(j.next.Promise.ReportedAt.Add(j.pass.SummaryLag))
	}
	for _, c := range j.next.Caps {
		j.pass.wakeAt(c.Until)
	}
}
