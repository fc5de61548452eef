package solver

import (
	"cmp"
	"math"
	"slices"
)

// search removes the overload of clusters, on behalf of one priority.
//
// Each unit of overload has a price. The search moves replicas off overloaded clusters, as long as that lowers the
// cost. Where no move does, it raises the price of the resource that is over, until a move to another full cluster
// pays. So overload is passed on until it reaches a cluster with room. If there is none, the prices rise until it pays
// to leave replicas out.
type search struct {
	*fleet
	priority int32
	preempt  bool
	// doublings is how often a price must double before a replica is left out, while the budget is full.
	doublings int64
	prices    prices
	// grain is the worth that is moved at a time. It grows with the overload, so more replicas need no more turns.
	grain float64
	// stopCost is the cost of stopping a running replica.
	stopCost float64
	// steps counts up to the budget. The search is then quick to leave replicas out, and gives up at twice the budget.
	steps, budget int64
	// room is the fleet's free amount of each resource, less the overload. No move between clusters changes it.
	room []float64
	// mostRoom is what room was at the start, with all that the priority may preempt.
	mostRoom []float64
	lots     []lot // reused by each turn
}

// These values, and those of the prices, were tuned on random fleets with 3% to spare.
const (
	// stopWorth is the first cost of stopping a running replica, in typical replicas of overload.
	stopWorth = 10.0
	// lotsPerWorkload sets the grain: the lots that a typical workload's part of the overload is moved in.
	lotsPerWorkload = 8
	// almost is the share of a gain that counts as about as much.
	almost = 0.9
	// maxRest is the most turns for which a replica that overloads a cluster stays there. Otherwise it would go back.
	maxRest = 10
	// maxDoublings lets a search go on for long, if it may place everything.
	maxDoublings = 100
	// partDoublings replaces it if only a part can be placed. That part would fill the fleet, which seldom works.
	partDoublings = 12
	// hopelessDoublings replaces it while the whole fleet has too little of a resource.
	hopelessDoublings = 1
	// overtimeDoublings replaces it once the budget is spent. It makes leaving out a cheap move.
	overtimeDoublings = -4
)

// newSearch starts a search for the overload that some replicas cause.
func newSearch(f *fleet, priority int32, cause tally, preempt bool) *search {
	typical := cause.worth / cause.replicas
	grain := cause.worth / (lotsPerWorkload * cause.workloads)
	s := &search{
		fleet: f, priority: priority, prices: newPrices(f, max(typical, grain)),
		grain: grain, stopCost: stopWorth * typical,
		budget: f.searchSteps / 3, // later searches need steps too
		room:   f.wholeRoom(), mostRoom: f.wholeRoom(), preempt: preempt, doublings: maxDoublings,
	}
	if cause.isPart {
		s.doublings, s.budget = partDoublings, s.budget/8
	}
	if preempt {
		for c := range f.clusters {
			s.countPreemptible(c)
		}
	}
	return s
}

// wholeRoom adds up the free amount of each resource. One that is unlimited on any cluster is about that.
func (f *fleet) wholeRoom() []float64 {
	room := make([]float64, len(f.whole))
	for c := range f.clusters {
		for r, free := range f.clusters[c].free {
			room[r] += float64(free)
		}
	}
	return room
}

// fitWhole returns how many replicas fit in a sum of rooms.
func (w *workload) fitWhole(room []float64) int64 {
	n := float64(manyReplicas)
	for _, need := range w.needs {
		n = min(n, room[need.resource]/float64(need.amount))
	}
	return int64(max(0, n))
}

func (s *search) countPreemptible(c int) {
	for _, r := range s.residentsOf(c) {
		s.steps++
		if s.mayPreempt(r.workload) {
			r.addTo(s.mostRoom, r.at[r.slot])
		}
	}
}

func (s *search) mayPreempt(w *workload) bool {
	return s.preempt && w.Priority < s.priority && !w.Immovable
}

// run reports whether it has removed all overload.
func (s *search) run() bool {
	defer func() {
		s.searchSteps -= s.steps
		s.searchStepsUsed += s.steps
	}()
	for overloaded := true; overloaded; {
		overloaded = false
		for c := range s.clusters {
			s.steps++
			if s.fits(c) {
				continue
			}
			if s.steps > 2*s.budget || s.ctx.Err() != nil {
				s.outOfSteps = true
				return false
			}
			overloaded = true
			if !s.relieve(c) {
				return false
			}
		}
	}
	return true
}

// relieve makes the best move off a cluster, or else raises its prices. It reports false if no price can help.
func (s *search) relieve(c int) bool {
	s.turn++
	residents := s.residentsOf(c)
	s.steps += int64(len(residents))
	s.lots = s.lots[:0]
	for _, r := range residents {
		l := s.lotOf(r)
		if l.saving > 0 {
			s.lots = append(s.lots, l)
		}
	}
	best := s.bestMove(s.lots)
	if best.gain == 0 {
		return s.prices.raise(c)
	}
	isCheap := s.isCheap(best)
	s.apply(best)
	if isCheap && !s.fits(c) {
		s.applyCheapMoves(c)
	}
	return true
}

func (s *search) fits(c int) bool { return slices.Min(s.clusters[c].free) >= 0 }

func (s *search) bestMove(lots []lot) (best move) {
	// Leaving out is quick to judge, and its gain rules out most moves before they are tried.
	for _, l := range lots {
		if l.saving > best.gain {
			s.considerLeavingOut(l, &best)
		}
	}
	for _, l := range lots {
		isResting := l.restSlot == l.slot && s.turn <= l.restsUntil
		if l.saving > best.gain && !isResting {
			s.considerMoving(l, &best)
		}
	}
	return best
}

// isCheap reports whether a move costs almost nothing beside what it saves.
func (s *search) isCheap(m move) bool {
	return m.gain >= almost*s.prices.saving(m.workload, m.Clusters[m.slot], m.n)
}

// applyCheapMoves goes through a cluster's lots once, from the largest. That is faster than a turn for each move.
func (s *search) applyCheapMoves(c int) {
	slices.SortStableFunc(s.lots, func(a, b lot) int { return cmp.Compare(b.saving, a.saving) })
	for _, l := range s.lots {
		if s.fits(c) {
			return
		}
		if l.at[l.slot] == 0 {
			continue
		}
		m := s.bestMove([]lot{s.lotOf(l.resident)})
		if m.gain > 0 && s.isCheap(m) {
			s.apply(m)
		}
	}
}

// leavingCost returns the cost of leaving out one replica of a resident, and how many may be left out for that cost.
// The priority's own replicas cost most, then its surplus, and then those of lower priorities.
func (s *search) leavingCost(r resident) (most int64, cost float64) {
	doublings := s.doublings * max(0, s.budget-s.steps) / max(1, s.budget)
	switch {
	case r.Priority == s.priority:
		most = r.notStarted()
		if s.isHopeless(r, s.mostRoom) {
			doublings = min(doublings, hopelessDoublings)
		}
		if r.sum > r.Total {
			most = min(most, r.sum-r.Total)
			doublings /= 2
		}
	case s.mayPreempt(r.workload):
		most, cost = s.stopping(r)
		doublings /= 20
		if s.MaxMoves == NoBudget && s.isHopeless(r, s.room) {
			return most, 0
		}
	}
	if s.steps > s.budget {
		doublings = overtimeDoublings
	}
	return most, cost + math.Ldexp(r.worth, int(doublings))
}

// isHopeless reports whether a resident's cluster is over a resource of which the whole fleet has too little.
func (s *search) isHopeless(r resident, room []float64) bool {
	free := s.clusters[r.Clusters[r.slot]].free
	return slices.ContainsFunc(r.needs, func(n need) bool { return room[n.resource] < 0 && free[n.resource] < 0 })
}

// notStarted counts the replicas of a resident that are new, or that the search under way has added.
func (r resident) notStarted() int64 {
	if r.saved == nil {
		return r.newIn(r.slot, 0)
	}
	running := min(r.home[r.slot], r.saved.at[r.slot])
	return min(r.at[r.slot]-running, r.sum-min(r.held, r.saved.sum))
}

// addTo adds what n replicas take to a sum for each resource.
func (w *workload) addTo(sums []float64, n int64) {
	for _, need := range w.needs {
		sums[need.resource] += times(float64(need.amount), n)
	}
}
