package fleettest

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// This file checks the guarantees about who gets room.

func (j *Judge) fit() {
	for c := range j.capacity {
		j.require(!j.over(j.Placed, c), "%s is over its capacity", j.name(c))
		if j.over(j.Running(), c) {
			j.meet("over already", true)
			j.evictionOrder(c)
		}
	}
	for i, w := range j.Workloads {
		// With elastic, less room can lower the floors so far that they are no longer ceilings.
		inRoom := j.split(w, question{current: w.Running, room: j.roomOf(i), bounds: true})
		for c, count := range j.Placed[i] {
			ceiling := max(j.own[i].ceiling[c], j.alone[i].ceiling[c], inRoom.ceiling[c])
			j.meet("at a ceiling", count > 0 && count == j.alone[i].ceiling[c])
			j.require(count <= ceiling, "%s has %d on %s, over its ceiling of %d", w.GetName(), count, j.name(c), ceiling)
		}
		if Lost(j.own[i].floor, j.Placed[i]) > 0 {
			j.meet("floor lowered", true)
			j.require(len(j.Reply.GetWarnings()) > 0, "%s is below a floor, with no warning", w.GetName())
		}
	}
}

// evictionOrder checks that no replica is lost from a cluster that was over, if others should have gone first.
func (j *Judge) evictionOrder(c int) {
	for i, w := range j.Workloads {
		keepable := j.keepable(i, w.Running)
		lostHere := j.Placed[i][c] < keepable[c] && Sum(j.Placed[i]) < min(Sum(keepable), w.total())
		if !lostHere || j.Reply.GetWorkloads()[i].GetPreempted() > 0 || !j.needs(i, c) {
			continue
		}
		j.meet("evicted", true)
		first := make([]int64, len(j.Workloads))
		for k := range j.Workloads {
			first[k] = j.goesBefore(k, w, c)
		}
		j.require(!j.fitsWithout(i, c, first), "%s loses a replica on %s, but these of each workload should go first: %v",
			w.GetName(), j.name(c), first)
	}
}

// goesBefore counts the running replicas that workload k keeps on a cluster, and that must go before any of w.
func (j *Judge) goesBefore(k int, w *Workload, c int) int64 {
	other := j.Workloads[k]
	kept := min(other.Running[c], j.Placed[k][c])
	switch {
	case other.GetImmovable() != w.GetImmovable():
		if w.GetImmovable() {
			return kept
		}
	case other.GetPriority() < w.GetPriority():
		return kept
	case other.GetPriority() == w.GetPriority():
		keepable := j.keepable(k, other.Running)
		surplus := Sum(keepable) - Lost(keepable, j.Placed[k]) - other.total()
		return max(0, min(kept-j.alone[k].floor[c], surplus))
	}
	return 0
}

func (j *Judge) ownAnswersFit() bool {
	var own Placement
	for _, answer := range j.own {
		own = append(own, answer.placed)
	}
	return j.Fits(own)
}

func (j *Judge) asAlone() {
	if !j.ownAnswersFit() {
		return
	}
	j.meet("own answers fit", true)
	for i, w := range j.Workloads {
		own := j.own[i].placed
		j.require(slices.Equal(j.Placed[i], own), "all own answers fit, but %s does not get its own: %v", w.GetName(), own)
	}
}

func (j *Judge) settled() {
	if j.hitStepLimit() {
		return
	}
	for i, w := range j.Workloads {
		// A surplus that preemption has made useless stays, if there are no moves left to stop it.
		keepsSurplus := j.Request.MaxMoves != nil && j.Reply.GetWorkloads()[i].GetPreempted() > 0 &&
			j.Reply.GetWorkloads()[i].GetSurplus() > 0
		if keepsSurplus || j.floorsBecomeCeilings(i) {
			continue
		}
		j.meet("not its own answer", !slices.Equal(j.Placed[i], j.alone[i].placed))
		q := question{current: j.Placed[i], room: j.roomOf(i)}
		ownBudgetSpent := w.hasBudget() && j.Reply.GetWorkloads()[i].GetMoves() >= w.GetBalanced().GetMaxMoves()
		if ownBudgetSpent && slices.Equal(j.Placed[i], j.own[i].placed) {
			continue // As alone asks for this step, even if its next one will not fit
		}
		if ownBudgetSpent || j.budgetSpent() {
			// No budget holds back what the total or a bound forces.
			j.meet("budget spent", true)
			q.maxMoves = new(int32(0))
		}
		want := j.split(w, q).placed
		j.require(slices.Equal(j.Placed[i], want), "in the room %v, SplitReplicas gives %s %v", q.room, w.GetName(), want)
	}
}

// floorsBecomeCeilings reports whether an elastic workload's floors add up to more than its total. Less room lowers
// them, and can so lift its ceilings. Its own answer and its answer in the room that is left may then contradict.
func (j *Judge) floorsBecomeCeilings(i int) bool {
	w := j.Workloads[i]
	if !w.GetBalanced().GetElastic() {
		return false
	}
	floors := map[string]int64{}
	for _, c := range w.Allowed {
		fields := w.fields[j.name(c)]
		floors[cmp.Or(j.domain(w, c), j.name(c))] += w.roundUp(cmp.Or(fields.GetReplicas(), fields.GetMin()))
	}
	for _, d := range w.GetBalanced().GetDomains() {
		floors[d.GetName()] = max(floors[d.GetName()], w.roundUp(d.GetMin()))
	}
	return Sum(slices.Collect(maps.Values(floors))) > w.total()
}

func (w *Workload) hasBudget() bool { return w.GetBalanced() != nil && w.GetBalanced().MaxMoves != nil }

func (j *Judge) noWaste() {
	j.eachNeed(func(i, c int) {
		w := j.Workloads[i]
		j.meet("short of its total", Sum(j.Placed[i]) < w.total())
		j.meet("short of a floor or surplus", Sum(j.Placed[i]) >= w.total())
		j.require(!j.fitsWithout(i, c, nil), "another replica of %s fits on %s", w.GetName(), j.name(c))
	})
}

func (j *Judge) priority() {
	// Within a budget, the best choice of replicas to preempt can take a step for each replica.
	if j.Request.MaxMoves != nil && j.hitStepLimit() {
		return
	}
	j.eachNeed(func(i, c int) {
		w := j.Workloads[i]
		gains := make([]int64, len(j.Workloads))
		running := make([]int64, len(j.Workloads))
		for k, other := range j.Workloads {
			if other.GetPriority() >= w.GetPriority() {
				continue
			}
			gains[k] = j.newReplicas(k, c, 0)
			if j.Preemptable(other) {
				running[k] = j.Placed[k][c] - gains[k]
			}
		}
		j.meet("lower priority grows", Sum(gains) > 0)
		j.meet("lower priority runs", Sum(running) > 0)
		for start := range running {
			givenUp := j.withinBudget(gains, running, start)
			j.require(Sum(givenUp) == 0 || !j.fitsWithout(i, c, givenUp),
				"%s would fit on %s without these replicas of each lower priority: %v", w.GetName(), j.name(c), givenUp)
		}
	})
}

// withinBudget adds to gains as many running replicas as there are moves to spare, beginning with one workload.
func (j *Judge) withinBudget(gains, running []int64, start int) []int64 {
	spare := Sum(running)
	if j.Request.MaxMoves != nil {
		spare = max(0, int64(j.Request.GetMaxMoves())-j.Spent())
	}
	givenUp := slices.Clone(gains)
	for step := range running {
		k := (start + step) % len(running)
		count := min(spare, running[k])
		givenUp[k] += count
		spare -= count
	}
	return givenUp
}

func (j *Judge) noStarving() {
	j.eachNeed(func(i, c int) {
		if Sum(j.Placed[i]) > 0 {
			return
		}
		w := j.Workloads[i]
		gains := make([]int64, len(j.Workloads))
		for _, k := range j.withPriority(w.GetPriority()) {
			gains[k] = j.newReplicas(k, c, 1)
		}
		j.meet("no replica while an equal grows", Sum(gains) > 0)
		j.require(Sum(gains) == 0 || !j.fitsWithout(i, c, gains),
			"%s has no replica, and would fit on %s without these new ones of its equals: %v", w.GetName(), j.name(c), gains)
	})
}

func (j *Judge) noTheft() {
	for i, w := range j.Workloads {
		safe := j.safe(w)
		keepable := j.keepable(i, safe)
		least := min(Sum(keepable), Sum(j.alone[i].placed), w.total())
		preempted := int64(j.Reply.GetWorkloads()[i].GetPreempted())
		j.meet("runs while another waits", least > 0 && j.anyShort())
		j.require(Sum(j.Placed[i])+preempted >= least, "%s could keep %d, but has fewer and %d are preempted",
			w.GetName(), least, preempted)
		if j.Preemptable(w) {
			continue
		}
		j.require(preempted == 0, "%s is preempted, but nothing may preempt it", w.GetName())
		for c, floor := range j.alone[i].floor {
			j.meet("keeps a floor", min(floor, safe[c]) > 0)
			j.require(j.Placed[i][c] >= min(floor, safe[c]), "%s is taken below its floor on %s", w.GetName(), j.name(c))
		}
		if j.floorsBecomeCeilings(i) {
			continue
		}
		survivors := min(minAvailable(w), j.survivors(w, j.drained(i, keepable)), j.survivors(w, j.alone[i].placed))
		j.meet("keeps survivors", survivors > 0)
		j.require(j.survivors(w, j.Placed[i]) >= survivors, "%s loses some of its %d survivors", w.GetName(), survivors)
	}
}

// drained lowers a workload's draining targets to their floors, which is all that survive may count on there.
func (j *Judge) drained(i int, placed []int64) []int64 {
	result := slices.Clone(placed)
	for c := range result {
		fields := j.Workloads[i].fields[j.name(c)]
		if fields != nil && fields.Weight != nil && fields.GetWeight() == 0 {
			result[c] = min(result[c], j.alone[i].floor[c])
		}
	}
	return result
}

func (j *Judge) maxMoves() {
	if j.Request.MaxMoves != nil {
		j.meet("waits with no move left", j.budgetSpent() && j.anyShort())
		j.require(j.Spent() <= int64(j.Request.GetMaxMoves()), "%d replicas are moved aside or preempted", j.Spent())
	}
	for i, w := range j.Workloads {
		reply := j.Reply.GetWorkloads()[i]
		counted := int64(reply.GetMovedAside()) + int64(reply.GetPreempted())
		j.require(counted == 0 || !w.GetImmovable(), "%s is immovable, but is moved aside or preempted", w.GetName())
		own, known := j.mostOwnStops(i)
		if !known || counted >= math.MaxInt32 { // the reply cannot hold a larger count
			continue
		}
		j.meet("immovable", w.GetImmovable() && Sum(w.Running) > 0)
		j.meet("own budget", own > 0)
		stops := Lost(w.Running, j.Placed[i])
		j.require(stops <= own+counted, "%d replicas of %s stop, but at most %d for its own reasons and %d are counted",
			stops, w.GetName(), own, counted)
	}
}

// mostOwnStops returns how many running replicas a workload may stop for its own reasons, if the request shows that.
// It keeps a reply from hiding a move aside as rebalancing.
func (j *Judge) mostOwnStops(i int) (count int64, known bool) {
	w, own := j.Workloads[i], j.alone[i].placed
	boundsFollowRoom := w.GetBalanced().GetSurvive() != nil || w.GetBalanced().GetElastic()
	switch {
	case !slices.Equal(j.safe(w), w.Running) || j.floorsBecomeCeilings(i):
		return 0, false
	case boundsFollowRoom:
		return 0, slices.Equal(own, w.Running)
	case Lost(w.Running, own) == 0:
		return 0, true
	}
	forced := j.split(w, question{current: w.Running, maxMoves: new(int32(0))})
	return int64(w.GetBalanced().GetMaxMoves()), w.hasBudget() && Lost(w.Running, forced.placed) == 0
}
