package split

import (
	"math"
	"slices"
)

// limitNestedMoves changes the best answer to the best one that moves at most maxMoves replicas by choice.
//
// That answer is between the best one and the start, which is the best answer with only forced moves.
// It makes the best gains and then the worst losses, as limitMoves does. But a domain's range or weight can tie
// a gain to a loss in the same domain. Then the gains are only a guess, and exchanges improve it until it is exact.
func (n *nested) limitNestedMoves(maxMoves int64) {
	// The forced moves are not known yet, but few moves in all are also few moves by choice.
	var gains, losses int64
	for i, assigned := range n.assigned {
		change := assigned - n.limits.Targets[i].clamp(n.Targets[i].Current)
		gains += max(0, change)
		losses += max(0, -change)
	}
	if min(gains, losses) <= maxMoves {
		return
	}
	best := slices.Clone(n.assigned)
	ranges := make([]Range, len(best))
	n.makeForcedMoves(ranges)
	start := slices.Clone(n.assigned)
	var wanted int64
	for i := range best {
		wanted += max(0, best[i]-start[i])
	}
	if wanted <= maxMoves {
		copy(n.assigned, best)
		return
	}
	if maxMoves == 0 {
		return
	}
	for i := range ranges {
		ranges[i] = Range{start[i], max(start[i], best[i])}
	}
	shifts := n.newShifts(start, best)
	sums := n.heldSums(shifts, maxMoves)
	if sums == nil {
		n.fill(ranges, n.limits.Sum+maxMoves, false)
	} else {
		guess := n.relax(start, best, sums)
		guess.solve(maxMoves)
		n.fillGains(ranges, guess.domains, maxMoves, wanted)
	}
	// Whichever gains were made, there are as many losses that keep every domain in its range.
	for i, assigned := range n.assigned {
		ranges[i] = Range{min(assigned, best[i]), assigned}
	}
	n.fill(ranges, n.limits.Sum, true)
	if sums != nil || n.limits.isWeighted {
		n.improve(start, best)
	}
}

// shift is how a domain changes from the start to the best answer.
type shift struct{ start, gains, losses int64 }

func (n *nested) newShifts(start, best []int64) []shift {
	shifts := make([]shift, len(n.limits.Domains))
	for i, d := range n.limits.DomainOf {
		shifts[d].start += start[i]
		shifts[d].gains += max(0, best[i]-start[i])
		shifts[d].losses += max(0, start[i]-best[i])
	}
	return shifts
}

// heldSums returns the range that each domain's sum is likely to stay in, if that can tie a gain to a loss.
// Otherwise it returns nil.
func (n *nested) heldSums(shifts []shift, maxMoves int64) []Range {
	sums := make([]Range, len(shifts))
	isHeld := false
	var between int64
	for d, s := range shifts {
		sums[d] = n.limits.Domains[d].Range
		isHeld = isHeld || s.start+s.gains > sums[d].Ceiling || s.start-s.losses < sums[d].Floor
		between += max(0, s.gains-s.losses)
		if n.limits.isWeighted {
			sums[d] = Range{s.start + s.gains - s.losses, s.start + s.gains - s.losses}
		}
	}
	if n.limits.isWeighted {
		// The moves between domains come first. Any others keep each domain at its best sum.
		isHeld = between < maxMoves
	}
	if !isHeld {
		return nil
	}
	return sums
}

// fillGains makes exactly moves of the wanted gains, with about as many in each domain as the guess has.
func (n *nested) fillGains(ranges []Range, guess []relaxedDomain, moves, wanted int64) {
	setRanges(n.grouped, ranges)
	var roundedOff float64
	for d := range guess {
		members := n.members(d)
		floors, ceilings := sumBounds(members)
		wanted -= ceilings - floors
		possible := Range{max(0, moves-wanted), min(moves, ceilings-floors)}
		gains := possible.clamp(int64(math.Round(guess[d].gains + roundedOff)))
		roundedOff += guess[d].gains - float64(gains)
		moves -= gains
		n.fillClasses(members, floors+gains, n.tie)
	}
}

// makeForcedMoves assigns the best of the valid answers that are nearest to the current replicas.
// It brings each target into its range, then each domain, and then the sum. It overwrites ranges.
func (n *nested) makeForcedMoves(ranges []Range) {
	var total int64
	for d, domain := range n.limits.Domains {
		members := n.members(d)
		var sum int64
		for _, s := range members {
			n.assigned[s.index] = n.limits.Targets[s.index].clamp(n.Targets[s.index].Current)
			sum += n.assigned[s.index]
		}
		allowed := domain.clamp(sum)
		if allowed != sum {
			for i, s := range members {
				members[i].setRange(n.oneWay(s.index, allowed > sum))
			}
			n.fillClasses(members, allowed, n.tie)
		}
		total += allowed
	}
	if total == n.limits.Sum {
		return
	}
	for i := range ranges {
		ranges[i] = n.oneWay(i, n.limits.Sum > total)
	}
	n.fill(ranges, n.limits.Sum, true)
}

// oneWay returns the counts that a target can reach from its assigned one by only gaining, or by only losing.
func (n *nested) oneWay(i int, gains bool) Range {
	if gains {
		return Range{n.assigned[i], n.limits.Targets[i].Ceiling}
	}
	return Range{n.limits.Targets[i].Floor, n.assigned[i]}
}
