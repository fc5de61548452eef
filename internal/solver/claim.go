package solver

import (
	"slices"
	"sort"
)

// right says which replicas a workload may take the room of.
type right struct {
	// priority is the workload's. The new replicas of a lower one give way, and with preempt its running ones too.
	priority int32
	preempt  bool
	// starving says that it has no replica. Then the new replicas of its peers give way, except their first.
	starving bool
}

// offer is the room that a cluster would have if all replicas gave way that must.
type offer struct {
	right right
	room  Amounts
}

// claim takes room from other workloads for one that is short, and reports whether it did.
func (f *fleet) claim(w *workload) bool {
	lowest := f.workloads[len(f.workloads)-1].Priority
	if w.Priority == lowest && w.sum > 0 || f.ctx.Err() != nil || !w.isShort() {
		return false
	}
	f.rebalanceSteps-- // every pass must take steps, or the passes would have no limit
	// Room that stops no running replica comes first.
	rights := []right{{priority: w.Priority}}
	if f.Preempt {
		rights = append(rights, right{priority: w.Priority, preempt: true})
	}
	if w.Priority > lowest && slices.ContainsFunc(rights, func(r right) bool { return f.claimAll(w, r) }) {
		return true
	}
	return w.sum == 0 && slices.ContainsFunc(rights, func(r right) bool {
		r.starving = true
		return f.claimOne(w, r)
	})
}

// claimAll takes the room for all the replicas that a workload lacks and has a right to.
func (f *fleet) claimAll(w *workload, r right) bool {
	room := make([]int64, len(w.at))
	gains := false
	for slot, c := range w.Clusters {
		room[slot] = w.at[slot] + w.fit(f.offerOf(c, r))
		gains = gains || room[slot] > f.roomNow(w, slot)
	}
	lacks := w.shortfallOf(w.at).total()
	for gains {
		goal := f.split(w, w.at, 0, func(_ *workload, slot int) int64 { return room[slot] })
		if w.shortfallOf(goal).total() >= lacks {
			return false
		}
		f.begin()
		gains = false
		for slot, n := range goal {
			got := f.makeRoom(w, slot, n-w.at[slot], r)
			if got < n-w.at[slot] {
				// The moves ran out, or a workload gave its new replicas elsewhere. The next try leaves this room out.
				room[slot] = w.at[slot] + got
				gains = true
			}
		}
		answer := f.split(w, w.at, 0, f.roomNow)
		if f.keepIf(w.shortfallOf(answer).total() < lacks) {
			f.adopt(w, answer)
			return true
		}
	}
	return false
}

// claimOne takes the room for a workload's first replica.
func (f *fleet) claimOne(w *workload, r right) bool {
	for slot, c := range w.Clusters {
		// Elastic bounds depend on the room, so only a split can tell.
		isClosed := w.limits.Targets[slot].Ceiling == 0 && !w.Balanced.Elastic
		if isClosed || !w.hasRoom(f.offerOf(c, r)) {
			continue
		}
		f.begin()
		if f.makeRoom(w, slot, 1, r) == 1 {
			f.adopt(w, f.split(w, w.home, 0, f.roomNow))
		}
		if f.keepIf(w.sum > 0) {
			return true
		}
	}
	return false
}

// offerOf returns the room that a workload with this right could get on a cluster. Do not change it.
func (f *fleet) offerOf(c int, r right) Amounts {
	cluster := &f.clusters[c]
	if cluster.offered == nil || cluster.offered.right != r {
		cluster.offered = &offer{r, slices.Clone(cluster.free)}
		for _, resident := range f.residentsOf(c) {
			newReplicas, running := r.takes(resident)
			resident.take(cluster.offered.room, -newReplicas-running)
		}
	}
	return cluster.offered.room
}

// takes counts the replicas of a resident that give way.
func (r right) takes(other resident) (newReplicas, running int64) {
	switch {
	case other.Priority == r.priority && r.starving:
		return other.newIn(other.slot, 1), 0
	case other.Priority >= r.priority:
		return 0, 0
	}
	newReplicas = other.newIn(other.slot, 0)
	if r.preempt && !other.Immovable {
		running = other.at[other.slot] - newReplicas
	}
	return newReplicas, running
}

// makeRoom takes out other replicas, so that up to n more of the workload fit in a slot. It returns how many do.
func (f *fleet) makeRoom(w *workload, slot int, n int64, r right) int64 {
	c := w.Clusters[slot]
	if n <= w.fit(f.clusters[c].free) {
		return n
	}
	var groups []group
	room := slices.Clone(f.clusters[c].free)
	for _, resident := range f.residentsOf(c) {
		newReplicas, running := r.takes(resident)
		groups = appendGroups(groups, resident, newReplicas, running)
		resident.take(room, -newReplicas-running)
	}
	// leaving returns the replicas that make room for n, and whether there are enough moves for them.
	leaving := func(n int64) ([]group, bool) {
		left := slices.Clone(room)
		w.take(left, n)
		leavers := keepWhatFits(groups, left)
		return leavers, countRunning(leavers) <= f.movesLeft()
	}
	n = min(n, w.fit(room))
	slices.SortFunc(groups, keepingOrder)
	leavers, ok := leaving(n)
	if !ok {
		f.outOfMoves = true
		slices.SortFunc(groups, fewestStopsOrder)
		n = int64(sort.Search(int(n), func(i int) bool {
			_, ok := leaving(int64(i) + 1)
			return !ok
		}))
		leavers, _ = leaving(n)
	}
	for _, g := range leavers {
		f.set(g.workload, g.slot, g.at[g.slot]-g.replicas)
	}
	return n
}

func countRunning(groups []group) (running int64) {
	for _, g := range groups {
		if !g.isNew {
			running += g.replicas
		}
	}
	return running
}
