package solver

import (
	"math"
	"slices"

	"github.com/umpire/umpire/internal/split"
)

// workload is a Workload and where its replicas are so far. A slot is an index into its Clusters.
type workload struct {
	*Workload
	index int // in the Problem
	needs []need
	// worth is what one replica counts for: its largest share of any of the fleet's resources.
	worth float64
	// choice is the worth of all the replicas that its clusters could hold.
	choice float64
	// limits is its bounds in an empty fleet.
	limits split.Limits
	// floorsAreCeilings says that it is elastic, and that its floors exceed its total in an empty fleet.
	floorsAreCeilings bool
	// atStart is what it lacks with only its running replicas.
	atStart shortfall
	// evicted counts, by slot, the running replicas that an overfull cluster could not hold.
	evicted map[int]int64

	placement
	// domainSums has the sum of each of limits.Domains.
	domainSums []int64
	// listed says, for each slot, whether the cluster's residents include it.
	listed []bool
	// full has the slots that had no room at its last split. Only room there can change its answer.
	// It is valid while settled is set.
	full    []int
	settled bool
	// No search moves replicas out of restSlot before the turn restsUntil.
	restSlot   int
	restsUntil int64
	// saved is its placement before the search that is under way, if that search has changed it.
	saved *placement
}

// placement is the part of a workload that a search may have to undo.
type placement struct {
	// at has the replicas in each slot, and home the running replicas that have no reason of their own to leave.
	at, home []int64
	// sum is the sum of at, and kept counts the replicas that are at home.
	sum, kept int64
	// keepable is what kept would be if no other workload needed room.
	keepable int64
	// held is the total that runs. Only preemption takes the sum below it. Replicas above it are new.
	held int64
	// ownMoves is what is left of Balanced.MaxMoves.
	ownMoves int64
}

// need is a resource of which a replica takes something.
type need struct {
	resource int
	amount   int64
}

// manyReplicas is more than a target can be given.
const manyReplicas = split.Unbounded

// fit returns how many replicas the room can hold.
func (w *workload) fit(room Amounts) int64 {
	n := int64(manyReplicas)
	for _, need := range w.needs {
		free := room[need.resource]
		if free < need.amount {
			return 0
		}
		if free != Unlimited {
			n = min(n, free/need.amount)
		}
	}
	return n
}

// take removes n replicas' requests from the room. A negative n gives them back.
func (w *workload) take(room Amounts, n int64) {
	for _, need := range w.needs {
		if room[need.resource] != Unlimited {
			room[need.resource] -= n * need.amount
		}
	}
}

// count sets the replicas of a slot, and all that follows from them in the workload.
func (w *workload) count(slot int, n int64) {
	change := n - w.at[slot]
	w.kept += min(n, w.home[slot]) - min(w.at[slot], w.home[slot])
	w.sum += change
	if w.domainSums != nil {
		w.domainSums[w.limits.DomainOf[slot]] += change
	}
	w.at[slot] = n
}

// stopped counts its running replicas that are moved aside or preempted.
func (p *placement) stopped() int64 { return max(p.keepable-p.kept, p.preempted()) }

func (p *placement) preempted() int64 { return max(0, p.held-p.sum) }

func (p *placement) movedAside() int64 { return p.stopped() - p.preempted() }

// newIn counts the replicas in a slot that it can lose and still have as many as it runs, and at least keep.
func (w *workload) newIn(slot int, keep int64) int64 {
	return max(0, min(w.at[slot]-w.home[slot], w.sum-max(w.held, keep)))
}

// shortfall counts the replicas that a workload lacks, compared with its answer in an empty fleet.
type shortfall struct {
	// replicas is of its total, floors of the floors of its targets and domains, and survivors of MinAvailable.
	replicas, floors, survivors int64
}

func (s shortfall) total() int64 { return s.replicas + s.floors + s.survivors }

func (s shortfall) isAnyAbove(other shortfall) bool {
	return s.replicas > other.replicas || s.floors > other.floors || s.survivors > other.survivors
}

// shortfallOf returns what the workload would lack with these replicas in its slots.
func (w *workload) shortfallOf(at []int64) shortfall {
	var s shortfall
	var sum, largest int64
	domainSums := make([]int64, len(w.limits.Domains))
	for slot, n := range at {
		sum += n
		s.floors += max(0, w.limits.Targets[slot].Floor-n)
		if len(domainSums) > 0 {
			domainSums[w.limits.DomainOf[slot]] += n
		}
	}
	for d, n := range domainSums {
		largest = max(largest, n)
		s.floors += max(0, w.limits.Domains[d].Floor-n)
	}
	s.replicas = max(0, min(w.Total, w.limits.Sum)-sum)
	s.survivors = max(0, w.limits.Survivors-(sum-largest))
	return s
}

func (w *workload) isShort() bool { return w.shortfallOf(w.at).total() > 0 }

// canLeave returns how many replicas can leave a slot for another cluster, as far as that slot is concerned.
func (w *workload) canLeave(slot int) int64 {
	stay := w.limits.Targets[slot].Floor
	if w.Immovable {
		stay = max(stay, w.home[slot])
	}
	return w.at[slot] - stay
}

// domainCeiling returns the most replicas that a move may bring a domain to, so that no fewer survive its loss.
func (w *workload) domainCeiling() int64 {
	if w.limits.Survivors == 0 {
		return math.MaxInt64
	}
	return max(w.sum-w.limits.Survivors, slices.Max(w.domainSums))
}

// canArrive returns how many replicas can come from one slot to another within the bounds of the second
// and of both domains.
func (w *workload) canArrive(from, to int, domainCeiling int64) int64 {
	n := w.limits.Targets[to].Ceiling - w.at[to]
	if w.domainSums == nil {
		return n
	}
	source, goal := w.limits.DomainOf[from], w.limits.DomainOf[to]
	if source == goal {
		return n
	}
	ceiling := min(w.limits.Domains[goal].Ceiling, domainCeiling)
	return min(n, w.domainSums[source]-w.limits.Domains[source].Floor, ceiling-w.domainSums[goal])
}

// hasRoom reports whether the room can hold one replica. It is faster than fit.
func (w *workload) hasRoom(room Amounts) bool {
	for _, need := range w.needs {
		if room[need.resource] < need.amount {
			return false
		}
	}
	return true
}
