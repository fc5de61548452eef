package split

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
)

// Preference is the split of KubeAdmiral and KubeFed. It gives out shares that are rounded up, in rounds.
// A target also gets its overflow: the part of its share that is above its capacity. So the sum may
// exceed the total. It reads Current, Weight, Min, Max, Capacity and Limit.
type Preference struct {
	// AvoidDisruption leaves running replicas where they are, and only adds or removes the difference.
	AvoidDisruption bool
	// KeepUnschedulable keeps the overflow even if other targets have room for it.
	// It is always on without AvoidDisruption.
	KeepUnschedulable bool
}

// preferencePlan is a Preference in progress. Its slices have one element for each target.
type preferencePlan struct {
	*job
	planned []int64
	// overflow is nil until some target has any.
	overflow []int64
}

func (p Preference) assign(j job) error {
	plan := preferencePlan{job: &j, planned: j.assigned}
	unplaced := plan.divide()
	if p.AvoidDisruption && !p.KeepUnschedulable {
		for i := range plan.overflow {
			plan.overflow[i] = min(plan.overflow[i], unplaced)
		}
	}
	if p.AvoidDisruption {
		plan.planned = slices.Clone(j.assigned)
		plan.minimizeDisruption()
	}
	if j.Explain {
		plan.explainPlan()
	}
	for i, extra := range plan.overflow {
		j.assigned[i] += extra
	}
	return nil
}

// byWeight lists the indexes of all targets, in KubeAdmiral's order.
func (p *preferencePlan) byWeight() []int {
	return p.kubeAdmiralOrder(func(i int) int64 { return p.Targets[i].Weight })
}

// divide sets planned and overflow, and returns how many replicas are left.
func (p *preferencePlan) divide() (left int64) {
	left = p.Total
	// A target is open until it takes less than it is offered.
	open := p.byWeight()
	for _, i := range open {
		if floor := p.Targets[i].Min; floor > 0 {
			left -= p.take(i, min(floor, left))
		}
	}
	for left > 0 {
		var totalWeight uint128
		for _, i := range open {
			totalWeight.add(p.Targets[i].Weight)
		}
		if totalWeight == (uint128{}) {
			break
		}
		leftBefore := left
		stillOpen := open[:0]
		for _, i := range open {
			offer := min(totalWeight.portion(leftBefore, p.Targets[i].Weight), left)
			taken := p.take(i, offer)
			left -= taken
			if taken == offer {
				stillOpen = append(stillOpen, i)
			}
		}
		open = stillOpen
		if left == leftBefore {
			break
		}
	}
	return left
}

// take gives target i as much of an offer as its bounds allow, and returns that.
// What only the capacity refuses is overflow.
func (p *preferencePlan) take(i int, offer int64) (taken int64) {
	t := &p.Targets[i]
	allowed := min(p.planned[i]+offer, t.Max, t.Limit)
	if allowed > t.Capacity {
		if p.overflow == nil {
			p.overflow = make([]int64, len(p.Targets))
		}
		p.overflow[i] += allowed - t.Capacity
	}
	taken = min(allowed, t.Capacity) - p.planned[i]
	p.planned[i] += taken
	return taken
}

// minimizeDisruption starts from the current replicas, and only adds or removes enough to reach the plan's sum.
// It divides that difference by how far each target is from its planned count. The difference is at most the sum
// of those gaps, so no share is above its gap or a bound, and one round is enough.
func (p *preferencePlan) minimizeDisruption() {
	var difference int64
	for i := range p.Targets {
		t := &p.Targets[i]
		p.assigned[i] = min(t.Current, t.Limit, t.Capacity)
		difference += p.planned[i] - p.assigned[i]
	}
	if difference == 0 {
		return
	}
	direction := int64(cmp.Compare(difference, 0))
	gap := func(i int) int64 { return max(0, direction*(p.planned[i]-p.assigned[i])) }
	var allGaps uint128
	for i := range p.Targets {
		allGaps.add(gap(i))
	}
	total := direction * difference
	left := total
	for _, i := range p.kubeAdmiralOrder(gap) {
		change := min(allGaps.portion(total, gap(i)), left)
		p.assigned[i] += direction * change
		left -= change
	}
}

// explainPlan explains a plan whose overflow is not yet added to assigned.
func (p *preferencePlan) explainPlan() {
	order := p.byWeight()
	var totalWeight float64
	for _, i := range order {
		totalWeight += float64(p.Targets[i].Weight)
	}
	for rank, i := range order {
		t := &p.Targets[i]
		planned := p.planned[i]
		exact := decimal(float64(p.Total) * float64(t.Weight) / max(1, totalWeight))
		switch {
		case planned == min(t.Max, t.Limit, t.Capacity):
			p.explain(i, codeAtCeiling, "its share is %s, and %s", exact, t.DescribeCeiling())
		case planned > 0 && planned == t.Min:
			p.explain(i, codeAtFloor, "its share is %s, and its min is %d", exact, t.Min)
		default:
			p.explain(i, codeShare, "its share is %s; after the mins, each target in order takes its share of the rest, "+
				"rounded up, and it is number %d of %d in that order", exact, rank+1, len(order))
		}
		if p.assigned[i] != planned {
			p.explain(i, codeDisruptionAvoided, "%s; that gives %d, but it has %d now, "+
				"and avoidDisruption only adds or removes the difference in the total", p.reasons[i].text, planned, t.Current)
		}
		if p.overflow != nil && p.overflow[i] > 0 {
			p.explain(i, codeOverflow, "%s; it gets %d extra in case room appears", p.reasons[i].text, p.overflow[i])
		}
	}
}

// uint128 is a sum of int64 weights, which may need more than 64 bits.
type uint128 struct{ high, low uint64 }

func (sum *uint128) add(weight int64) {
	var carry uint64
	sum.low, carry = bits.Add64(sum.low, uint64(weight), 0)
	sum.high += carry
}

// portion is n·weight/sum, rounded up. The weight is part of the sum.
func (sum *uint128) portion(n, weight int64) int64 {
	if sum.high == 0 {
		high, low := bits.Mul64(uint64(n), uint64(weight))
		quotient, remainder := bits.Div64(high, low, sum.low)
		return int64(quotient + min(1, remainder))
	}
	divisor := new(big.Int).SetUint64(sum.high)
	divisor.Lsh(divisor, 64)
	divisor.Add(divisor, new(big.Int).SetUint64(sum.low))
	product := new(big.Int).Mul(big.NewInt(n), big.NewInt(weight))
	quotient, remainder := product.QuoRem(product, divisor, new(big.Int))
	return quotient.Int64() + int64(remainder.Sign())
}
