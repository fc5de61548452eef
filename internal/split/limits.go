package split

import "cmp"

// Domain is the weight and bounds of the targets that fail together.
type Domain struct {
	Name string
	// Weight is 0 if none is given.
	Weight int64
	// Min and Max bound the sum of its targets. Max is Unbounded if none is given.
	Min, Max int64
}

// Range is the fewest and the most replicas that something may get.
type Range struct{ Floor, Ceiling int64 }

func (r Range) clamp(n int64) int64 { return min(max(n, r.Floor), r.Ceiling) }

// Limits is the bounds that Balanced keeps for one request, after draining, Elastic and MinAvailable.
// Any counts that are within them, and that add up to Sum, are a valid answer.
type Limits struct {
	// Sum is the sum of the answer: the total plus any surplus, less what the ceilings cannot hold.
	Sum int64
	// Survivors is how many replicas the answer keeps after any one loss: MinAvailable, or what is possible of it.
	Survivors int64
	// ExcessFloors is the sum of the floors if Elastic made them ceilings, and otherwise 0.
	ExcessFloors int64
	// Targets has the range of each target, in the request's order.
	Targets []Range
	// Domains has the range of each domain, and DomainOf the index of each target's domain.
	// The domains are in the order of their first targets.
	// Both are nil if Balanced has neither Domains nor MinAvailable.
	Domains  []DomainRange
	DomainOf []int
}

// DomainRange is the range of the sum of one domain's targets.
type DomainRange struct {
	Name string
	Range
}

// Limits returns the bounds that the answer to a request keeps.
func (b Balanced) Limits(req Request) Limits {
	return b.newBounds(&req).Limits
}

// bounds is Limits, with what the split and its explanation need beside them.
type bounds struct {
	Limits
	// facts has an element for each of Domains.
	facts []domainFacts
	// isWeighted says that some domain has a weight.
	isWeighted bool
}

// domainFacts is what a domain's range is made from.
type domainFacts struct {
	// Domain is as the request gives it, but with a weight of at least 1.
	Domain
	// targets is the sum of its targets' ranges.
	targets Range
	// lasting is the sum of its targets' ceilings, with draining targets at their floors.
	lasting int64
	// ownCeiling is its ceiling before MinAvailable lowers it.
	ownCeiling int64
}

func (b Balanced) hasDomains() bool { return len(b.Domains) > 0 || b.MinAvailable != nil }

func (b Balanced) newBounds(req *Request) bounds {
	l := bounds{Limits: Limits{Targets: make([]Range, len(req.Targets))}}
	for i := range req.Targets {
		t := &req.Targets[i]
		if b.Elastic {
			adjusted := t.elastic()
			t = &adjusted
		}
		l.Targets[i] = t.balancedRange()
	}
	if b.hasDomains() {
		l.findDomains(req.Targets, b.Domains)
		l.sumTargets(req.Targets)
		l.boundDomains(b.Elastic)
	}
	all := l.sumRanges()
	if b.Elastic && all.Floor > req.Total {
		l.ExcessFloors = all.Floor
		l.makeFloorsCeilings(req.Targets)
		all = l.sumRanges()
	}
	l.Sum = all.clamp(req.Total)
	if b.MinAvailable != nil {
		l.survive(min(*b.MinAvailable, req.Total))
	}
	return l
}

// balancedRange is the target's bounds, with the ceiling of a draining target held to what it has.
func (t *Target) balancedRange() Range { return t.balancedRangeAt(t.Current) }

func (t *Target) balancedRangeAt(current int64) Range {
	var r Range
	r.Floor, r.Ceiling = t.Bounds()
	if t.isDraining() {
		r.Ceiling = r.clamp(current)
	}
	return r
}

// elastic returns the target with a Max that conflicts with neither its Min nor its Pin.
func (t *Target) elastic() Target {
	adjusted := *t
	adjusted.Max = max(t.Min, t.Max)
	if t.Pin != NoPin {
		adjusted.Min, adjusted.Max = 0, Unbounded
	}
	return adjusted
}

func (l *bounds) findDomains(targets []Target, given []Domain) {
	const usualCount = 8
	indexOf := make(map[string]int, usualCount)
	l.DomainOf = make([]int, len(targets))
	l.facts = make([]domainFacts, 0, min(len(targets), usualCount))
	for i := range targets {
		name := cmp.Or(targets[i].Domain, targets[i].Name)
		d, found := indexOf[name]
		if !found {
			d = len(l.facts)
			indexOf[name] = d
			l.facts = append(l.facts, domainFacts{Domain: Domain{Name: name, Weight: 1, Max: Unbounded}})
		}
		l.DomainOf[i] = d
	}
	for _, domain := range given {
		if d, found := indexOf[domain.Name]; found {
			l.isWeighted = l.isWeighted || domain.Weight > 0
			domain.Weight = max(1, domain.Weight)
			l.facts[d].Domain = domain
		}
	}
}

func (l *bounds) sumTargets(targets []Target) {
	for i, r := range l.Targets {
		f := &l.facts[l.DomainOf[i]]
		f.targets.Floor += r.Floor
		f.targets.Ceiling += r.Ceiling
		if targets[i].isDraining() {
			f.lasting += r.Floor
		} else {
			f.lasting += r.Ceiling
		}
	}
}

func (l *bounds) boundDomains(elastic bool) {
	l.Domains = make([]DomainRange, len(l.facts))
	for d := range l.facts {
		f := &l.facts[d]
		most := f.Max
		if elastic {
			most = max(f.Min, f.Max)
		}
		ceiling := f.targets.clamp(most)
		l.Domains[d] = DomainRange{f.Name, Range{f.targets.clamp(min(f.Min, ceiling)), ceiling}}
		f.ownCeiling = ceiling
	}
}

// sumRanges returns the range of the whole answer.
func (l *bounds) sumRanges() (all Range) {
	for _, d := range l.Domains {
		all.Floor += d.Floor
		all.Ceiling += d.Ceiling
	}
	if l.Domains == nil {
		for _, r := range l.Targets {
			all.Floor += r.Floor
			all.Ceiling += r.Ceiling
		}
	}
	return all
}

// makeFloorsCeilings is what Elastic does when the total cannot cover the floors.
func (l *bounds) makeFloorsCeilings(targets []Target) {
	for i, r := range l.Targets {
		// A domain whose own min sets its floor may put that floor on any of its targets.
		if l.Domains == nil || l.Domains[l.DomainOf[i]].Floor == l.facts[l.DomainOf[i]].targets.Floor {
			r.Ceiling = r.Floor
		}
		l.Targets[i] = Range{0, r.Ceiling}
	}
	for d := range l.Domains {
		floor := l.Domains[d].Floor
		l.Domains[d].Range = Range{0, floor}
		l.facts[d] = domainFacts{Domain: l.facts[d].Domain, ownCeiling: floor}
	}
	if l.Domains != nil {
		l.sumTargets(targets)
	}
}
