package solver

import "slices"

// placeAsAlone gives each workload its own answer, if all of them fit together. Otherwise it changes nothing.
func (f *fleet) placeAsAlone() bool {
	free := make([]Amounts, len(f.clusters))
	for c := range free {
		free[c] = slices.Clone(f.Capacity[c])
	}
	answers := make([][]int64, len(f.workloads))
	for i, w := range f.workloads {
		answers[i] = f.ownAnswer(w)
		for slot, n := range answers[i] {
			room := free[w.Clusters[slot]]
			if n > 0 && n > w.fit(room) || f.ctx.Err() != nil {
				return false
			}
			w.take(room, n)
		}
	}
	for i, w := range f.workloads {
		w.at = answers[i]
	}
	return true
}

// ownAnswer returns what a workload gets with no thought of room, or in an empty fleet if that could not hold it.
func (f *fleet) ownAnswer(w *workload) []int64 {
	answer := f.split(w, w.home, w.ownMoves, func(*workload, int) int64 { return manyReplicas })
	for slot, n := range answer {
		if n > 0 && n > f.roomAlone(w, slot) {
			return f.split(w, w.home, w.ownMoves, f.roomAlone)
		}
	}
	return answer
}

// keepRunning places the running replicas that neither their own bounds nor a cluster's capacity force out.
func (f *fleet) keepRunning() {
	wanted := make([][]resident, len(f.clusters))
	for _, w := range f.workloads {
		if !w.hasRunning() || f.ctx.Err() != nil {
			continue
		}
		// Only the workload counts them for now, because what they take together could overflow.
		for slot, n := range f.split(w, w.home, 0, f.roomAtHome) {
			if w.home[slot] > 0 {
				w.evict(slot, w.home[slot]-f.roomAlone(w, slot))
			}
			if n > 0 {
				w.count(slot, n)
				wanted[w.Clusters[slot]] = append(wanted[w.Clusters[slot]], resident{w, slot})
			}
		}
	}
	for c, residents := range wanted {
		f.admitRunning(c, residents)
	}
	for _, w := range f.workloads {
		if w.evicted != nil {
			// A lower total may have left out running replicas that can now take the place of those that had to go.
			f.setAll(w, f.split(w, w.home, 0, func(w *workload, slot int) int64 {
				return min(w.home[slot], f.roomNow(w, slot))
			}))
		}
		w.held, w.keepable = w.sum, w.kept
		f.canMoveAside = f.canMoveAside || w.sum > 0 && !w.Immovable && f.MaxMoves > 0
		w.atStart = w.shortfallOf(w.at)
	}
}

func (w *workload) hasRunning() bool {
	return slices.ContainsFunc(w.home, func(n int64) bool { return n > 0 })
}

func (f *fleet) roomAtHome(w *workload, slot int) int64 {
	if w.home[slot] == 0 {
		return 0
	}
	return min(w.home[slot], f.roomAlone(w, slot))
}

// evict records that a slot's cluster cannot hold n of the replicas that run there.
func (w *workload) evict(slot int, n int64) {
	if n <= 0 {
		return
	}
	if w.evicted == nil {
		w.evicted = map[int]int64{}
	}
	w.evicted[slot] += n
}

// admitRunning gives a cluster's room to the replicas that run there, and takes out those that it cannot hold.
func (f *fleet) admitRunning(c int, residents []resident) {
	var groups []group
	for _, r := range residents {
		r.listed[r.slot] = true
		groups = appendGroups(groups, r, 0, r.at[r.slot])
	}
	slices.SortFunc(groups, keepingOrder)
	f.clusters[c].residents = residents
	for _, g := range keepWhatFits(groups, f.clusters[c].free) {
		g.count(g.slot, g.at[g.slot]-g.replicas)
		g.evict(g.slot, g.replicas)
	}
}
