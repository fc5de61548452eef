package solver

// move takes replicas from a resident's slot to another slot, or out of the fleet.
type move struct {
	resident
	to int
	// gain is how much it lowers the cost if n replicas make the move. Up to most may.
	n, most int64
	gain    float64
}

// lot is the replicas of a resident that are tried together, and how much their cluster's cost falls if they leave.
type lot struct {
	resident
	n      int64
	saving float64
}

// lotOf returns one replica of a resident, or as many as make up the search's grain and help its cluster.
func (s *search) lotOf(r resident) lot {
	c := r.Clusters[r.slot]
	n := int64(1)
	if 2*r.worth <= s.grain {
		var helpful int64
		for _, need := range r.needs {
			helpful = max(helpful, (need.amount-1-s.clusters[c].free[need.resource])/need.amount)
		}
		n = max(1, int64(min(s.grain/r.worth, float64(min(helpful, r.at[r.slot])))))
	}
	return lot{r, n, s.prices.saving(r.workload, c, n)}
}

// atMost returns a lot of at most n replicas.
func (s *search) atMost(l lot, n int64) lot {
	if n >= l.n {
		return l
	}
	return lot{l.resident, n, s.prices.saving(l.workload, l.Clusters[l.slot], n)}
}

// out is where a move takes the replicas that it leaves out.
const out = -1

// stopping returns how many replicas can leave a resident's slot in the same way as the next one, and what each costs.
func (s *search) stopping(r resident) (most int64, cost float64) {
	notRunning := r.at[r.slot] - r.home[r.slot]
	if notRunning > 0 {
		return notRunning, 0
	}
	if s.movesLeft() <= 0 && !r.Immovable {
		s.outOfMoves = true
	}
	return min(r.at[r.slot], s.movesLeft()), s.stopCost
}

// considerLeavingOut replaces best if it is better to leave out a lot.
func (s *search) considerLeavingOut(l lot, best *move) {
	most, cost := s.leavingCost(l.resident)
	if most <= 0 {
		return
	}
	l = s.atMost(l, most)
	gain := l.saving - times(cost, l.n)
	if gain > best.gain {
		*best = move{l.resident, out, l.n, most, gain}
	}
}

// considerMoving replaces best if there is a better move for a lot.
func (s *search) considerMoving(l lot, best *move) {
	most, stopCost := s.stopping(l.resident)
	most = min(most, l.canLeave(l.slot))
	if most <= 0 {
		return
	}
	l = s.atMost(l, most)
	var refund float64 // for a replica that goes back to where it runs
	if l.stopped() > 0 {
		refund = s.stopCost
	}
	bestPossible := l.saving + times(refund-stopCost, l.n)
	domainCeiling := l.domainCeiling()
	for i := range l.Clusters {
		if best.gain >= bestPossible {
			return
		}
		// Each turn starts at another cluster. The first ones would otherwise fill up, and be tried in vain.
		to := (i + int(s.turn%int64(len(l.Clusters)))) % len(l.Clusters)
		c := l.Clusters[to]
		s.steps++
		allowed, each := min(most, l.canArrive(l.slot, to, domainCeiling)), -stopCost
		if allowed <= 0 || to == l.slot {
			continue
		}
		if refund > 0 && l.at[to] < l.home[to] {
			allowed, each = min(allowed, l.home[to]-l.at[to]), refund-stopCost
		}
		part := s.atMost(l, allowed)
		gain := part.saving + times(each, part.n) - s.prices.cost(l.workload, c, part.n)
		if gain > best.gain && s.canOverload(l.workload, to) >= part.n {
			*best = move{l.resident, to, part.n, min(allowed, s.canOverload(l.workload, to)), gain}
		}
	}
}

// apply makes a move.
func (s *search) apply(m move) {
	n := s.size(m)
	s.set(m.workload, m.slot, m.at[m.slot]-n)
	if m.to == out {
		m.addTo(s.room, n)
		return
	}
	s.set(m.workload, m.to, m.at[m.to]+n)
	if s.prices.saving(m.workload, m.Clusters[m.to], 1) > 0 {
		// A rest of varying length stops the search from repeating itself. The constant scatters the turns.
		const scatter = 2654435761
		m.restSlot, m.restsUntil = m.to, s.turn+(s.turn*scatter>>16)%(maxRest+1)
	}
}

// size doubles the number of replicas in a move, as long as each gains about as much as the first ones.
func (s *search) size(m move) int64 {
	saving := func(n int64) float64 {
		left := s.prices.saving(m.workload, m.Clusters[m.slot], n)
		if m.to == out {
			return left
		}
		return left - s.prices.cost(m.workload, m.Clusters[m.to], n)
	}
	wanted := (saving(m.n) - float64((1-almost)*m.gain)) / float64(m.n)
	n := m.n
	for 2*n <= m.most && saving(2*n) >= times(wanted, 2*n) {
		n *= 2
	}
	return n
}

// canOverload returns how many more replicas a slot can be given before its cluster's room could overflow.
func (f *fleet) canOverload(w *workload, slot int) int64 {
	const maxOverload = 2 * MaxAmount
	n := int64(manyReplicas)
	for _, need := range w.needs {
		free := f.clusters[w.Clusters[slot]].free[need.resource]
		n = min(n, (free+maxOverload)/need.amount)
	}
	return n
}
