package solver

import "slices"

// attempt says what one search may try.
type attempt struct {
	// bounds adds the replicas that floors and survive lack. Otherwise only totals count.
	bounds bool
	// contested adds replicas even if the fleet as a whole has no room for them, so that they compete with the new
	// replicas of their peers, and with what they may preempt.
	contested bool
}

// improve searches for room for what the workloads of one priority lack.
func (f *fleet) improve(peers []*workload) {
	stopped := f.stopped
	// Totals come first, so that a surplus does not keep the search from placing them.
	attempts := []attempt{{contested: true}, {}, {bounds: true, contested: true}, {bounds: true}}
	if f.Preempt {
		attempts = slices.Insert(attempts, 0, attempt{}) // to preempt only what moving aside cannot spare
	}
	for _, a := range attempts {
		if !a.contested && !f.canMoveAside {
			continue // the contested attempt has tried all that costs no move
		}
		for improved := true; improved; {
			improved = f.placeMissing(peers, a)
		}
	}
	for improved := true; improved && f.stopped > stopped; {
		improved = f.reduceMoves(peers)
	}
}

// addMissing gives workloads what they lack, where it would go in an empty fleet. That overloads clusters.
func (f *fleet) addMissing(peers []*workload, a attempt) (added tally) {
	room := f.wholeRoom()
	for _, w := range peers {
		lacks := w.shortfallOf(w.at)
		left := lacks.replicas
		if a.bounds && lacks.total() > left {
			left = manyReplicas
		} else if a.bounds {
			continue
		}
		if !a.contested {
			fitting := w.fitWhole(room)
			added.isPart = added.isPart || fitting < min(left, lacks.total())
			left = min(left, fitting)
		}
		if left == 0 || !f.spendSearchSteps(w) {
			continue
		}
		for slot, n := range f.split(w, w.at, 0, f.roomAlone) {
			n = max(0, min(n-w.at[slot], left, f.canOverload(w, slot)))
			f.set(w, slot, w.at[slot]+n)
			w.addTo(room, -n)
			added.add(w, n)
			left -= n
		}
	}
	return added
}

// placeMissing makes one attempt. It keeps the result, and reports true, only if the workloads then lack less.
func (f *fleet) placeMissing(peers []*workload, a attempt) bool {
	before := lossOf(peers)
	if before == (loss{}) {
		return false
	}
	f.begin()
	added := f.addMissing(peers, a)
	preempt := f.Preempt && a.contested
	if added.replicas == 0 || !f.search(peers, added, preempt) || !lossOf(peers).isBelow(before) {
		return f.keepIf(false)
	}
	isComplete := lossOf(peers).replicas == 0 && (!a.bounds || lossOf(peers).bounds == 0)
	if isComplete || f.movedInTrial() <= 0 {
		return f.keepIf(true)
	}
	// A search that has to leave replicas out tries many moves first. Those that it kept may need far fewer.
	ok := f.search(peers, f.sendHome(f.changed), false)
	after := lossOf(peers)
	gain := max(before.replicas-after.replicas, before.bounds-after.bounds)
	return f.keepIf(ok && after.isBelow(before) && times(added.least, f.movedInTrial()) <= maxMovesPerReplica*gain)
}

// maxMovesPerReplica is how many running replicas may be moved aside for each of the smallest that this places,
// unless everything is placed. Otherwise a full fleet would move dozens to use its last fraction of a core.
const maxMovesPerReplica = 4

// movedInTrial returns by how many the replicas that are moved aside have grown since the trial began.
func (f *fleet) movedInTrial() (moved int64) {
	for _, w := range f.changed {
		moved += w.movedAside() - w.saved.movedAside()
	}
	return moved
}

// reduceMoves sends the replicas that were moved aside back, and keeps a second search if it needs fewer moves.
func (f *fleet) reduceMoves(peers []*workload) bool {
	before, stopped := lossOf(peers), f.stopped
	f.begin()
	ok := f.search(peers, f.sendHome(f.workloads), false)
	return f.keepIf(ok && f.stopped < stopped && !before.isBelow(lossOf(peers)))
}

// sendHome moves replicas that were moved aside back to where they run, even if there is no room.
func (f *fleet) sendHome(workloads []*workload) (sent tally) {
	for _, w := range workloads {
		if w.movedAside() == 0 || !f.spendSearchSteps(w) {
			continue
		}
		for to := range w.at {
			for from := 0; from < len(w.at) && w.at[to] < w.home[to]; from++ {
				n := min(w.home[to]-w.at[to], w.at[from]-w.home[from], w.canLeave(from))
				n = max(0, min(n, w.canArrive(from, to, w.domainCeiling()), f.canOverload(w, to)))
				f.set(w, from, w.at[from]-n)
				f.set(w, to, w.at[to]+n)
				sent.add(w, n)
			}
		}
	}
	return sent
}

// spendSearchSteps counts the steps of one split, and reports whether there were any left.
func (f *fleet) spendSearchSteps(w *workload) bool {
	const stepsPerSlot = 4 // a split takes longer than a look at a cluster
	f.searchSteps -= stepsPerSlot * int64(len(w.at))
	f.outOfSteps = f.outOfSteps || f.searchSteps < 0
	return f.searchSteps >= 0 && f.ctx.Err() == nil
}

// tally counts replicas, their worth and their workloads. Add the replicas of one workload after another.
type tally struct {
	replicas, worth, workloads float64
	last                       *workload
	// least is the worth of the smallest replica.
	least float64
	// isPart says that more are missing, for which the fleet has no room.
	isPart bool
}

func (t *tally) add(w *workload, n int64) {
	if n == 0 {
		return
	}
	if t.last == nil || w.worth < t.least {
		t.least = w.worth
	}
	if t.last != w {
		t.last = w
		t.workloads++
	}
	t.replicas += float64(n)
	t.worth += times(w.worth, n)
}

// search removes the overload that some replicas cause, and reports whether the result is allowed.
func (f *fleet) search(peers []*workload, cause tally, preempt bool) bool {
	priority := peers[0].Priority
	if cause.replicas > 0 && !newSearch(f, priority, cause, preempt).run() {
		return false
	}
	// The search may have left room, and may have put a workload above its total to meet a floor.
	for _, w := range slices.Concat(f.changed, peers) {
		if w.Priority >= priority {
			f.grow(w)
		}
	}
	isHarmed := func(w *workload) bool { return f.isHarmed(w, priority) }
	return f.movesLeft() >= 0 && !slices.ContainsFunc(f.changed, isHarmed)
}

// isHarmed reports whether a search for this priority has taken from a workload what it may not.
func (f *fleet) isHarmed(w *workload, priority int32) bool {
	now, before := w.shortfallOf(w.at), w.shortfallOf(w.saved.at)
	switch {
	case w.Priority == priority:
		return now.isAnyAbove(w.atStart) && now.isAnyAbove(before)
	case w.Priority < priority && f.Preempt && w.sum < w.held:
		return false
	default:
		return now.isAnyAbove(before)
	}
}

// loss is the worth of what workloads lack: first of their totals, and then of their floors and survivors.
type loss struct{ replicas, bounds float64 }

func lossOf(workloads []*workload) loss {
	var l loss
	for _, w := range workloads {
		s := w.shortfallOf(w.at)
		l.replicas += times(w.worth, s.replicas)
		l.bounds += times(w.worth, s.floors+s.survivors)
	}
	return l
}

func (l loss) isBelow(other loss) bool {
	const roundingError = 1e-9
	if l.replicas < other.replicas*(1-roundingError) {
		return true
	}
	return l.replicas <= other.replicas*(1+roundingError) && l.bounds < other.bounds*(1-roundingError)
}

// times multiplies. The conversion stops a processor from fusing it with an addition, which would round differently.
func times(x float64, n int64) float64 { return float64(x * float64(n)) }
