package scheduler

import (
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/karmada"
)

// base returns the replicas that a new decision starts from.
func (j *job) base() counts {
	if j.next.Goal == nil || !j.inputs.Workload {
		return j.current
	}
	if j.isRuleChanged() || j.isFresh() {
		// The move under way may no longer be wanted, so its replicas count only if they are ready.
		return j.current.above(j.starting())
	}
	base := j.next.Goal.atMost(j.current)
	if j.isDisturbed {
		base = base.above(j.starting().atMost(j.capped()))
	}
	// Replicas that were about to leave can stay in the place of those that are lost, did not start or have no room.
	missing := max(j.next.Goal.sum(), j.next.Keep) - base.sum()
	return base.plus(j.bestOf(j.current.above(*j.next.Goal), missing))
}

// request returns the binding for Karmada's rules, as if it had these clusters.
func (j *job) request(base counts) *karmada.Binding {
	var clusters []karmada.TargetCluster
	for _, t := range j.Clusters { // their order decides Karmada's ties
		n, stays := base[t.Name]
		if stays {
			clusters = append(clusters, karmada.TargetCluster{Name: t.Name, Replicas: n})
		}
	}
	return &karmada.Binding{
		API: j.API, UID: j.UID, Replicas: j.Replicas, Requirements: j.Requirements, Running: j.current, Caps: j.caps(),
		State: karmada.State{
			Clusters: clusters, ObservedTerm: j.next.Outcome.Term, EvictedFrom: j.EvictedFrom,
			Fresh: j.isFresh() && j.mayMoveByChoice(),
		},
	}
}

// setGoal records a decision, and takes the room that it needs.
func (j *job) setGoal(goal counts, outcome Outcome) {
	j.decided = true
	for name, n := range goal.above(j.current) {
		j.pass.promise(j.Binding, name, n)
	}
	last := j.next.Outcome
	outcome.At = j.pass.Now
	if outcome.At.Before(j.inputs.Trigger) {
		outcome.At = j.inputs.Trigger // an earlier time would look like no answer, if our clock is behind
	}
	// The same answer again is no reason to write, even if its figures of free room or its id differ.
	isSame := !j.isNews() && maps.Equal(goal, j.next.goal()) && outcome.Reason == last.Reason &&
		outcome.Cause == last.Cause && outcome.Term == last.Term
	if isSame {
		outcome.At, outcome.Message, j.warnings = last.At, last.Message, nil
	}
	j.next.Keep = j.keep(goal, outcome)
	j.next.Goal, j.next.Outcome = &goal, outcome
}

// keep returns how many replicas must stay while a goal lacks some.
func (j *job) keep(goal counts, outcome Outcome) int64 {
	if outcome.Reason == Success {
		return 0
	}
	keep := min(j.totalWithSurplus(), j.current.sum()) - j.preempted
	if keep <= goal.sum() {
		return 0
	}
	return keep
}

// totalWithSurplus returns the total, with the surplus of the last decision unless the total is lower now.
func (j *job) totalWithSurplus() int64 {
	if j.Replicas < j.next.Inputs.Total {
		return int64(j.Replicas)
	}
	return max(int64(j.Replicas), j.next.Keep, j.next.goal().sum())
}

// hold records that nothing can be placed. What runs stays where it is, except for a lower total.
func (j *job) hold(reason Reason, cause, message string) {
	goal := j.current
	switch {
	case !j.inputs.Workload:
		goal = goal.zeroed()
	case !j.isDivided():
		goal = goal.mapped(func(_ string, n int32) int32 { return min(n, j.Replicas) })
	case j.next.Goal != nil || j.isTakeover || j.Replicas < j.next.Inputs.Total:
		goal = j.bestOf(j.current, j.totalWithSurplus())
	}
	j.setGoal(goal, Outcome{Reason: reason, Cause: cause, Message: message, Term: j.next.Outcome.Term})
}

// fail records that Karmada's rules find no place.
func (j *job) fail(err *karmada.UnschedulableError) {
	reason := SchedulerError
	switch {
	case slices.ContainsFunc(err.Failures, func(f *karmada.Failure) bool { return f.Reason == karmada.InsufficientRoom }):
		reason = Unschedulable
	case err.EmptiesBinding():
		reason = NoClusterFit
	}
	caps, start := counts(j.caps()), "It cannot be placed, so it stays as it is"
	if len(caps) > 0 && reason == Unschedulable {
		start = describeCaps(caps) + "Within those caps it cannot be placed, so it stays as it is"
	}
	message := sentence(start, err) + j.placement.unknownNames()
	// The count of missing replicas changes with every summary, so that is no cause.
	cause := strings.Join(append([]string{"no place"}, caps.names()...), " ")
	if reason != Unschedulable {
		cause = digestOf(message)
	}
	j.hold(reason, cause, message)
}
