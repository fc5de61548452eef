package solver

// move takes replicas from a resident's slot to another slot, or out of the fleet.
type move struct {
	resident
	to int
	// most is how many replicas may make this move, and gain how much the first one lowers the cost.
	most int64
	gain float64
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

// considerLeavingOut replaces best if it is better to leave out a replica, which saves this much on its cluster.
func (s *search) considerLeavingOut(r resident, saving float64, best *move) {
	most, cost := s.leavingCost(r)
	if most > 0 && saving-cost > best.gain {
		*best = move{r, out, most, saving - cost}
	}
}

// considerMoving replaces best if there is a better move for a replica, which saves this much on its cluster.
func (s *search) considerMoving(r resident, saving float64, best *move) {
	most, stopCost := s.stopping(r)
	most = min(most, r.canLeave(r.slot))
	if most <= 0 {
		return
	}
	saving -= stopCost
	var refund float64 // for a replica that goes back to where it runs
	if r.stopped() > 0 {
		refund = s.stopCost
	}
	domainCeiling := r.domainCeiling()
	for to, c := range r.Clusters {
		if best.gain >= saving+refund {
			return
		}
		s.steps++
		m := move{r, to, most, saving - s.prices.cost(r.workload, c, 1)}
		if refund > 0 && r.at[to] < r.home[to] {
			m.gain += refund
			m.most = min(most, r.home[to]-r.at[to])
		}
		if m.gain <= best.gain || to == r.slot {
			continue
		}
		m.most = min(m.most, r.canArrive(r.slot, to, domainCeiling), s.canOverload(r.workload, to))
		if m.most > 0 {
			*best = m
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

// size doubles the number of replicas in a move, as long as each gains about as much as the first.
func (s *search) size(m move) int64 {
	saving := func(n int64) float64 {
		left := s.prices.saving(m.workload, m.Clusters[m.slot], n)
		if m.to == out {
			return left
		}
		return left - s.prices.cost(m.workload, m.Clusters[m.to], n)
	}
	const almost = 0.9
	wanted := saving(1) - float64((1-almost)*m.gain)
	n := int64(1)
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
