package split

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

// Limits is the bounds that Balanced keeps for one request, after draining, Elastic and MinAvailable.
// Any counts that are within them, and that add up to Sum, are a valid answer.
type Limits struct {
	// Sum is the sum of the answer: the total plus any surplus, less what the ceilings cannot hold.
	Sum int64
	// Survivors is how many replicas the answer keeps after any one loss: MinAvailable, or what is possible of it.
	Survivors int64
	// Targets has the range of each target, in the request's order.
	Targets []Range
	// Domains has the range of each domain, and DomainOf the index of each target's domain.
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
	limits := Limits{Targets: make([]Range, len(req.Targets))}
	for i := range req.Targets {
		t := &req.Targets[i]
		floor, ceiling := t.Bounds()
		if t.isDraining() {
			ceiling = min(max(t.Current, floor), ceiling)
		}
		limits.Targets[i] = Range{floor, ceiling}
		limits.Sum += ceiling
	}
	limits.Sum = min(limits.Sum, req.Total)
	return limits
}
