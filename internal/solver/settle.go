package solver

import "slices"

// maxOvertime is how many more passes settle makes with claims once the steps have run out, and then without.
// Claims can otherwise go on one replica at a time, when each gives back a few moves of the budget.
const maxOvertime = 16

// settle gives each workload a turn, and lets it claim room if it is still short, until no workload changes.
// The turn reports whether it changed the workload.
func (f *fleet) settle(workloads []*workload, turn func(*workload) bool) {
	overtime := 0
	for changed := true; changed && f.ctx.Err() == nil && overtime < 2*maxOvertime; {
		changed = false
		for c := range f.clusters {
			f.clusters[c].offered = nil // what a workload can give up also depends on its other clusters
		}
		for _, w := range workloads {
			changed = turn(w) || changed
			changed = overtime < maxOvertime && f.claim(w) || changed
		}
		if f.rebalanceSteps < 0 {
			overtime++
		}
	}
	f.unsettled = f.unsettled || overtime > maxOvertime
}

// rebalance settles the whole fleet, and lets each workload move replicas for its own goal.
func (f *fleet) rebalance() {
	for _, w := range f.workloads {
		w.settled = w.settled && (w.ownMoves == 0 || !w.hasRunning())
	}
	f.settle(f.workloads, func(w *workload) bool { return f.resplit(w, w.ownMoves) })
}

// grow gives a workload the replicas that it lacks, as far as there is room. Only its bounds move any.
func (f *fleet) grow(w *workload) bool { return f.resplit(w, 0) }

// meetFloors gives a workload the floors of its targets, before its peers can take that room for any replica.
func (f *fleet) meetFloors(w *workload) {
	if w.atStart.floors == 0 {
		return
	}
	f.adopt(w, f.split(w, w.home, 0, func(w *workload, slot int) int64 {
		return min(f.roomNow(w, slot), max(w.at[slot], w.limits.Targets[slot].Floor))
	}))
}

// resplit gives a workload its own answer in the room that the others leave, and reports whether that is a change.
// The split starts from the running replicas, so those that were moved aside go back if they can.
func (f *fleet) resplit(w *workload, maxMoves int64) bool {
	if f.isSettled(w) || f.ctx.Err() != nil {
		return false
	}
	current := w.home
	if !w.hasRunning() {
		// Of equally good answers this keeps the present one, so the others have no new room to react to.
		current, maxMoves = w.at, NoBudget
	}
	const stepsPerSplit = 20
	f.rebalanceSteps -= stepsPerSplit + int64(len(w.at))
	answer := f.split(w, current, maxMoves, f.roomNow)
	changed := !slices.Equal(answer, w.at) && f.accept(w, answer)
	f.markSettled(w)
	return changed
}

// accept changes a workload to a new answer of its own, unless a limit forbids that. It reports whether it did.
func (f *fleet) accept(w *workload, answer []int64) bool {
	var sum, kept int64
	for slot, n := range answer {
		sum += n
		kept += min(n, w.home[slot])
	}
	switch {
	case f.rebalanceSteps < 0 && sum <= w.sum && f.changed == nil:
		// Two workloads can trade places one replica at a time, for as many turns as they have replicas.
		f.unsettled = true
		return false
	case w.preempted() == 0 || sum >= w.sum:
		f.adopt(w, answer)
	case max(w.sum-sum, w.kept-kept) <= f.movesLeft():
		// Preemption has made some of its surplus useless. Those replicas count as preempted too.
		f.setAll(w, answer)
	default:
		return false
	}
	return true
}

func (f *fleet) markSettled(w *workload) {
	// These derive their bounds from the room, even from room that they do not use.
	lacksBestSurplus := w.Balanced.MinAvailable != nil && (w.sum != w.limits.Sum || w.isShort())
	w.settled = !lacksBestSurplus && !w.floorsAreCeilings
	w.full = w.full[:0]
	for slot, c := range w.Clusters {
		if w.at[slot] < w.limits.Targets[slot].Ceiling && !w.hasRoom(f.clusters[c].free) {
			w.full = append(w.full, slot)
		}
	}
}

// isSettled reports whether a workload is sure to keep its last answer.
func (f *fleet) isSettled(w *workload) bool {
	if !w.settled {
		return false
	}
	return !slices.ContainsFunc(w.full, func(slot int) bool { return w.hasRoom(f.clusters[w.Clusters[slot]].free) })
}

// adopt changes a workload to an answer of its own. The running replicas that this stops are its own moves.
func (f *fleet) adopt(w *workload, answer []int64) {
	before := w.placement
	before.at = slices.Clone(w.at)
	f.setAll(w, answer)
	f.stopped -= w.stopped()
	moved := max(0, before.kept-w.kept)
	unneededSurplus := max(0, min(w.held, before.sum)-w.sum)
	w.held = max(w.held-unneededSurplus, w.kept)
	w.keepable = min(max(w.keepable-moved, w.kept), w.held)
	if w.ownMoves != NoBudget {
		w.ownMoves = max(0, w.ownMoves-max(0, moved-unneededSurplus))
	}
	if moved > 0 {
		w.forgetHomes(before.at)
	}
	f.stopped += w.stopped()
}

// forgetHomes makes a workload's own moves final, so that its next split does not take them back.
// Only the replicas that others made it stop still have a home to go back to.
func (w *workload) forgetHomes(before []int64) {
	away := w.keepable - w.kept
	for slot, n := range w.at {
		if n >= w.home[slot] {
			continue
		}
		stays := max(0, min(away, w.home[slot]-max(n, before[slot])))
		w.home[slot] = n + stays
		away -= stays
	}
}
