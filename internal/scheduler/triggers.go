package scheduler

import "slices"

func (j *job) needsDecision() bool {
	switch {
	case j.problem != "":
		return false
	case j.isNews():
		return true
	case j.next.Outcome.Reason != Success:
		return !j.isStillWithoutRoom()
	case j.next.Outcome.Rebalancing && j.isAtRest() && j.mayMoveByChoice():
		return true
	case !j.needsCheck():
		return false
	case j.settings != nil:
		_, keeps := j.item(j.next.goal()).Keeps()
		return !keeps
	}
	// Karmada decides again for what it does not divide. What it divides stays, unless one of its clusters is gone.
	isMissing := func(name string) bool { return j.pass.snapshot.Find(name) == nil }
	return !j.isDivided() || slices.ContainsFunc(j.next.goal().names(), isMissing)
}

// isNews reports whether a decision is for something new, and not another try at the last one.
func (j *job) isNews() bool {
	return j.isTakeover || j.isDisturbed || j.isFresh() || j.isRuleChanged() || j.next.Inputs.Total != j.Replicas
}

// isFresh reports whether a request to reschedule is open.
func (j *job) isFresh() bool { return j.inputs.Trigger.After(j.next.Inputs.Trigger) }

// isRuleChanged reports whether the policy asks for something else than at the last decision.
func (j *job) isRuleChanged() bool {
	last := j.next.Inputs
	sameSplit := (last.Split == nil) == (j.inputs.Split == nil) && (last.Split == nil || *last.Split == *j.inputs.Split)
	return !sameSplit || last.Placement != j.inputs.Placement
}

// isAtRest reports whether its last decision is carried out, and all its replicas are ready.
func (j *job) isAtRest() bool {
	return j.next.Goal == nil && j.next.Growth == nil && j.ready.sum() == j.current.sum()
}

// isStillWithoutRoom reports whether another try would surely fail as the last one did.
// On a full hub thousands of bindings wait, and every event would decide them all again.
func (j *job) isStillWithoutRoom() bool {
	r := j.next
	waits := r.Outcome.Reason == Unschedulable && j.Status.Reason == Unschedulable && r.Outcome.Cause != causeRelease
	hasOtherWork := r.Goal != nil || len(j.Record.Caps) > 0 || r.Outcome.Rebalancing || j.pass.Recheck
	needsFreeRoom := j.canBeCapped() && j.pass.MaxMoves == 0
	return waits && !hasOtherWork && needsFreeRoom && j.pass.isFullFor(j.Binding)
}

// needsCheck reports whether the clusters, or what it may use of them, may have changed since its last decision.
// A binding whose status is behind may have missed a change, while it could not be decided.
func (j *job) needsCheck() bool {
	isBehind := j.Status.Reason != Success || j.Status.ObservedGeneration != j.Generation
	hasEndedCap := len(j.caps()) < len(j.Record.Caps)
	return j.pass.Recheck || isBehind || hasEndedCap || j.next.Outcome.BelowFloor
}
