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
		for d := range n.limits.Domains {
			n.narrow(n.members(d), n.limits.Domains[d].Range, total)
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
func (n *nested) narrow(members []share, domain Range, total int64) {
	floors, ceilings := sumBounds(members)
	if domain.Ceiling < min(ceilings, total) {
		n.fillClasses(members, domain.Ceiling, n.tie)
		for i := range members {
			members[i].ceiling = members[i].assigned
		}
	}
	if domain.Floor > floors {
		n.fillClasses(members, domain.Floor, n.tie)
		for i := range members {
			members[i].floor = members[i].assigned
		}
	}
}

// fillByDomainWeight fills whole classes while the total lasts. The class in which it runs out is divided.
func (n *nested) fillByDomainWeight(total int64) {
	left := total
	for _, s := range n.ranked {
		n.assigned[s.index] = s.floor
		left -= s.floor
	}
	for class := range groups(n.ranked, n.byClass) {
		floors, ceilings := sumBounds(class)
		if left < ceilings-floors {
			n.divideClass(class[0], total)
			return
		}
		left -= ceilings - floors
		for _, s := range class {
			n.assigned[s.index] = s.ceiling
		}
	}
}

// divideClass apportions the total among the domains, and then inside each. Only one class, the example's, changes.
func (n *nested) divideClass(example share, total int64) {
	parts := make([]domainPart, len(n.limits.Domains))
	shares := make([]share, len(n.limits.Domains))
	for d := range parts {
		part := &parts[d]
		*part = domainPart{sum: unassigned}
		for class := range groups(n.members(d), n.byClass) {
			if n.byClass(class[0], example) == 0 {
				part.members = class
				continue
			}
			for _, s := range class {
				part.others += n.assigned[s.index]
			}
		}
		floors, ceilings := sumBounds(part.members)
		shares[d] = share{index: d, weight: n.limits.facts[d].Weight}
		shares[d].setRange(Range{part.others + floors, part.others + ceilings})
	}
	tie := n.tie
	apportion(shares, total, func(a, b replica) int {
		isFirst := parts[a.index].next(a.held, tie).before(parts[b.index].next(b.held, tie), tie)
		return trueFirst(isFirst, !isFirst)
	})
	for d := range parts {
		parts[d].fill(shares[d].assigned, tie)
		for _, s := range parts[d].members {
			n.assigned[s.index] = s.assigned
		}
	}
}

// domainPart is the targets of one class in one domain. It keeps its last split, because ties ask for it again.
type domainPart struct {
	members []share
	// others is what the domain has in other classes.
	others int64
	// sum is the sum of the domain for which the members are assigned.
	sum int64
	// gainer is the member that gets the next replica, or nil if that is not known yet.
	gainer *share
}

func (p *domainPart) fill(sum int64, tie tieBreak) {
	switch {
	case sum == p.sum:
		return
	case sum == p.sum+1 && p.gainer != nil:
		p.gainer.assigned++
	default:
		apportion(p.members, sum-p.others, tie)
	}
	p.sum = sum
	p.gainer = nil
}

// next returns the replica that the domain adds when it has sum replicas. It must have room for one.
func (p *domainPart) next(sum int64, tie tieBreak) replica {
	p.fill(sum, tie)
	if p.gainer == nil {
		for i := range p.members {
			s := &p.members[i]
			if s.assigned < s.ceiling && (p.gainer == nil || s.next().before(p.gainer.next(), tie)) {
				p.gainer = s
			}
		}
	}
	return p.gainer.next()
}

func (s *share) next() replica { return replica{s, s.assigned} }
