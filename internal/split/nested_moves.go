package split

import "slices"

// limitNestedMoves changes the best answer to the best one that moves at most maxMoves replicas by choice.
//
// That answer is between the best one and the start, which is the best answer with only forced moves.
// The first guess makes the best gains and then the worst losses, as limitMoves does. But with domains,
// a gain can depend on a loss in the same domain. So exchanges improve the guess until it is exact.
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
	n.fill(ranges, n.limits.Sum+maxMoves, false)
	for i, assigned := range n.assigned {
		ranges[i] = Range{min(assigned, best[i]), assigned}
	}
	n.fill(ranges, n.limits.Sum, true)
	n.improve(start, best)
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
