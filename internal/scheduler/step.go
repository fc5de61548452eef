package scheduler

import "maps"

// step returns the clusters to write now, on the way to the goal.
func (j *job) step() counts {
	goal := j.next.goal()
	if !j.inputs.Workload {
		if j.DispatchSuspended {
			return j.current.zeroed().atLeast(goal) // the new clusters would get nothing
		}
		return j.besideWorkloads(goal).atLeast(goal)
	}
	leaving := j.current.above(goal)
	if len(leaving) == 0 {
		return goal
	}
	planned := goal.plus(j.bestOf(leaving, j.mustStay(goal)))
	next := j.keepReady(planned)
	j.isHeld = !maps.Equal(next, planned)
	return next
}

// keepReady is the last check of every step. It adds replicas that were to leave, so that the ready ones do not fall
// below the total, or any further below it. A replica that is not ready replaces nothing, however old it is.
func (j *job) keepReady(next counts) counts {
	if j.ready == nil {
		return next
	}
	mayBeReady := j.mayBeReady()
	missing := min(mayBeReady.sum()-j.preempted, int64(j.Replicas)) - j.ready.atMost(next).sum()
	leaving := j.ready.above(next)
	if missing <= leaving.sum() {
		return next.plus(leaving.first(missing))
	}
	// Some reports are in doubt, and any of them may be the true one.
	return next.atLeast(mayBeReady.mapped(func(_ string, n int32) int32 { return min(n, j.Replicas) }))
}

// mustStay returns how many of the replicas that leave must stay for now.
func (j *job) mustStay(goal counts) int64 {
	// Those that the goal has no place for stay, even if they never started: they may still do so.
	noPlace := max(0, j.next.Keep-goal.sum())
	awaited := j.awaited(goal)
	if awaited == 0 {
		return noPlace
	}
	// Those that never started protect nothing. All others stay until every replacement is ready.
	running := j.running().above(goal).sum() - j.preempted
	if j.Replicas < j.next.Inputs.Total || j.isTakeover && j.isAboveTotal() {
		running = min(running, awaited+noPlace) // a lower total needs no replacements
	}
	return max(noPlace, running)
}

// isAboveTotal reports whether it has more replicas than its total. On a takeover, the total may have been lowered.
func (j *job) isAboveTotal() bool { return j.isDivided() && j.current.sum() > int64(j.Replicas) }

// awaited counts the replicas of the goal that are new, and not ready yet.
func (j *job) awaited(goal counts) int64 {
	if j.ready == nil && !j.DispatchSuspended {
		return 0 // they will never be reported ready, so room for them has to be enough
	}
	return goal.above(j.current.above(j.starting())).sum()
}

// bestOf returns n of some of the current replicas: first those that are ready, and last those that never started.
// A cluster's replicas that leave are taken to be its least ready ones, since those are the pods that it would stop.
func (j *job) bestOf(replicas counts, n int64) counts {
	others := j.current.above(replicas)
	ready := j.ready.above(others).atMost(replicas)
	old := j.running().above(others).atMost(replicas)
	chosen := ready.first(n)
	chosen = chosen.plus(old.above(chosen).first(n - chosen.sum()))
	return chosen.plus(replicas.above(chosen).first(n - chosen.sum()))
}

// advance takes the step, and records it.
func (j *job) advance() counts {
	goal, next := j.next.goal(), j.step()
	j.noteLowered(next)
	j.noteGrowth(next)
	if j.next.Outcome.GivesWay && !maps.Equal(next, j.current) {
		j.next.GaveWayAt = j.pass.Now
	}
	j.next.Clusters, j.next.Goal = next, &goal
	if maps.Equal(next, goal) {
		j.next.Goal = nil
	}
	if j.decided {
		j.next.Inputs = j.inputs
	}
	j.next.Inputs.Policy = j.inputs.Policy
	return next
}
