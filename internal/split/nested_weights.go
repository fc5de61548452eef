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
	apportion(shares, total, func(a, b replica) int {
		isFirst := n.gainsFirst(n.nextGainer(&parts[a.index], a.held), n.nextGainer(&parts[b.index], b.held))
		return trueFirst(isFirst, !isFirst)
	})
	for d := range parts {
		n.fillPart(&parts[d], shares[d].assigned)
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

func (n *nested) fillPart(p *domainPart, sum int64) {
	switch {
	case sum == p.sum:
		return
	case sum == p.sum+1 && p.gainer != nil:
		p.gainer.assigned++
	default:
		n.fillClass(p.members, sum-p.others, n.tie)
	}
	p.sum = sum
	p.gainer = nil
}

// nextGainer returns the member that gains when the domain grows from sum replicas. It must have room for one.
func (n *nested) nextGainer(p *domainPart, sum int64) *share {
	n.fillPart(p, sum)
	if p.gainer == nil {
		for i := range p.members {
			s := &p.members[i]
			if s.assigned < s.ceiling && (p.gainer == nil || n.gainsFirst(s, p.gainer)) {
				p.gainer = s
			}
		}
	}
	return p.gainer
}

// gainsFirst reports whether fillClass gives a its next replica before b.
func (n *nested) gainsFirst(a, b *share) bool {
	x, y := &n.Targets[a.index], &n.Targets[b.index]
	isRunning := a.assigned < x.Current
	if x.isDraining() && isRunning != (b.assigned < y.Current) {
		return isRunning
	}
	return replica{a, a.assigned}.before(replica{b, b.assigned}, n.tie)
}
