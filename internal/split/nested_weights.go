package split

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
