package split

import "slices"

// nested is a balanced split whose targets are in domains.
//
// A domain takes its replicas in the same order as the whole split does. So its floor is met by its replicas of
// the highest rank, and its ceiling rules out those of the lowest. That turns a domain's range into narrower
// ranges for its targets, and the usual split of those is the answer.
//
// With domain weights, a replica's rank has one more part after its class: Webster's quotient of its domain.
type nested struct {
	job
	limits bounds
	tie    tieBreak
	// ranked has a share for each target, sorted by class.
	ranked []share
	// grouped has the same shares, sorted by domain and then by class. ranked[k] is at grouped[position[k]].
	grouped  []share
	position []int
	// starts has the place of each domain in grouped, and then the length of grouped.
	starts []int
}

func (b Balanced) assignNested(j job) {
	n := nested{job: j, limits: b.newBounds(&j.Request), tie: balancedTie(j.Targets, j.Key)}
	n.ranked = j.newShares()
	n.rankShares(n.ranked)
	ranges := n.limits.Targets
	setRanges(n.ranked, ranges)
	if n.limits.Domains == nil {
		n.fillClasses(n.ranked, n.limits.Sum, n.tie)
	} else {
		n.group()
		n.fill(ranges, n.limits.Sum, true)
	}
	var best []share
	if j.Explain {
		best = slices.Clone(n.ranked)
		setRanges(best, ranges)
		for i := range best {
			best[i].assigned = j.assigned[best[i].index]
		}
	}
	switch {
	case b.MaxMoves == nil:
	case n.limits.Domains == nil:
		n.limitMoves(n.ranked, int64(*b.MaxMoves), n.tie)
	default:
		n.limitNestedMoves(int64(*b.MaxMoves))
	}
	if j.Explain {
		b.explainNested(&n, best)
	}
}

func setRanges(shares []share, ranges []Range) {
	for i := range shares {
		shares[i].setRange(ranges[shares[i].index])
	}
}

// group sorts the shares by domain, with a counting sort that keeps the order of the classes.
func (n *nested) group() {
	n.starts = make([]int, len(n.limits.Domains)+1)
	for _, d := range n.limits.DomainOf {
		n.starts[d]++
	}
	for d := range n.limits.Domains {
		n.starts[d+1] += n.starts[d]
	}
	n.grouped = make([]share, len(n.ranked))
	n.position = make([]int, len(n.ranked))
	for k := len(n.ranked) - 1; k >= 0; k-- {
		d := n.limits.DomainOf[n.ranked[k].index]
		n.starts[d]--
		n.position[k] = n.starts[d]
		n.grouped[n.starts[d]] = n.ranked[k]
	}
}

func (n *nested) members(d int) []share { return n.grouped[n.starts[d]:n.starts[d+1]] }

// fill assigns the best answer that has this total and these ranges for the targets.
func (n *nested) fill(ranges []Range, total int64, keepDomainRanges bool) {
	setRanges(n.grouped, ranges)
	if keepDomainRanges {
		floors, ceilings := sumBounds(n.grouped)
		for d := range n.limits.Domains {
			n.narrow(n.members(d), n.limits.Domains[d].Range, total-floors, ceilings-total)
		}
	}
	for k, position := range n.position {
		n.ranked[k] = n.grouped[position]
	}
	if n.limits.isWeighted {
		n.fillByDomainWeight(total)
	} else {
		n.fillClasses(n.ranked, total, n.tie)
	}
}

// narrow changes the ranges of a domain's members so that their sum cannot leave the domain's range.
// The total is aboveFloors more than the floors of all targets, and belowCeilings less than their ceilings.
// A bound that the domain cannot pass with that total needs no work.
func (n *nested) narrow(members []share, domain Range, aboveFloors, belowCeilings int64) {
	floors, ceilings := sumBounds(members)
	if domain.Ceiling < min(ceilings, floors+aboveFloors) {
		n.fillClasses(members, domain.Ceiling, n.tie)
		for i := range members {
			members[i].ceiling = members[i].assigned
		}
	}
	if domain.Floor > max(floors, ceilings-belowCeilings) {
		n.fillClasses(members, domain.Floor, n.tie)
		for i := range members {
			members[i].floor = members[i].assigned
		}
	}
}
