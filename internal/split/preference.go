package split

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
	"strings"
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

// preference is what one target asks of a plan, and what the plan gives it.
type preference struct {
	index                      int // of its target
	hash                       uint32
	weight, min, max, capacity int64
	planned, overflow          int64
}

func (p Preference) assign(j job) error {
	preferences := make([]preference, len(j.Targets))
	for i := range preferences {
		t := &j.Targets[i]
		preferences[i] = preference{
			index: i, hash: kubeAdmiralHash(t.Name, j.Key),
			weight: t.Weight, min: t.Min, max: min(t.Max, t.Limit), capacity: t.Capacity,
		}
	}
	unplaced := j.plan(preferences, j.Total)
	for i, pref := range preferences {
		j.assigned[pref.index] = pref.planned
		if p.AvoidDisruption && !p.KeepUnschedulable {
			preferences[i].overflow = min(pref.overflow, unplaced)
		}
	}
	if p.AvoidDisruption {
		j.minimizeDisruption(preferences)
	}
	if j.Explain {
		j.explainPreferences(preferences)
	}
	for _, pref := range preferences {
		j.assigned[pref.index] += pref.overflow
	}
	return nil
}

// plan divides total, and returns how many replicas are left. It sorts the preferences into KubeAdmiral's order.
func (j *job) plan(preferences []preference, total int64) (left int64) {
	slices.SortFunc(preferences, func(a, b preference) int {
		if order := cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.hash, b.hash)); order != 0 {
			return order
		}
		return strings.Compare(j.Targets[a.index].Name, j.Targets[b.index].Name)
	})
	left = total
	// A target is open until it takes less than it is offered.
	open := make([]*preference, len(preferences))
	for i := range preferences {
		open[i] = &preferences[i]
		left -= open[i].take(min(open[i].min, left))
	}
	for left > 0 {
		var totalWeight uint128
		for _, p := range open {
			totalWeight.add(p.weight)
		}
		if totalWeight == (uint128{}) {
			break
		}
		leftBefore := left
		stillOpen := open[:0]
		for _, p := range open {
			offer := min(totalWeight.portion(leftBefore, p.weight), left)
			taken := p.take(offer)
			left -= taken
			if taken == offer {
				stillOpen = append(stillOpen, p)
			}
		}
		open = stillOpen
		if left == leftBefore {
			break
		}
	}
	return left
}

// take adds as much of an offer as the bounds allow, and returns that. What only the capacity refuses is overflow.
func (p *preference) take(offer int64) (taken int64) {
	allowed := min(p.planned+offer, p.max)
	p.overflow += max(0, allowed-p.capacity)
	taken = min(allowed, p.capacity) - p.planned
	p.planned += taken
	return taken
}

// minimizeDisruption starts from the current replicas, and only adds or removes enough to reach the plan's sum.
// A second plan divides that difference, by how far each target is from its planned count.
func (j *job) minimizeDisruption(preferences []preference) {
	var difference int64
	for _, p := range preferences {
		t := &j.Targets[p.index]
		j.assigned[p.index] = min(t.Current, t.Limit, t.Capacity)
		difference += p.planned - j.assigned[p.index]
	}
	direction := int64(cmp.Compare(difference, 0))
	var changes []preference
	for _, p := range preferences {
		start := j.assigned[p.index]
		gap := direction * (p.planned - start)
		if gap <= 0 {
			continue
		}
		maxChange := start
		if direction > 0 {
			maxChange = j.Targets[p.index].Max - start
		}
		changes = append(changes, preference{index: p.index, hash: p.hash, weight: gap, max: maxChange, capacity: Unbounded})
	}
	j.plan(changes, direction*difference)
	for _, change := range changes {
		j.assigned[change.index] += direction * change.planned
	}
}

// explainPreferences explains sorted preferences whose overflow is not yet added to j.assigned.
func (j *job) explainPreferences(preferences []preference) {
	var totalWeight float64
	for _, p := range preferences {
		totalWeight += float64(p.weight)
	}
	for rank, p := range preferences {
		i := p.index
		t := &j.Targets[i]
		exact := decimal(float64(j.Total) * float64(p.weight) / max(1, totalWeight))
		switch {
		case p.planned == min(p.max, p.capacity):
			j.explain(i, codeAtCeiling, "its share is %s, and %s", exact, t.DescribeCeiling())
		case p.planned > 0 && p.planned == p.min:
			j.explain(i, codeAtFloor, "its share is %s, and its min is %d", exact, p.min)
		default:
			j.explain(i, codeShare, "its share is %s; after the mins, each target in order takes its share of the rest, "+
				"rounded up, and it is number %d of %d in that order", exact, rank+1, len(preferences))
		}
		if j.assigned[i] != p.planned {
			j.explain(i, codeDisruptionAvoided, "%s; that gives %d, but it has %d now, "+
				"and avoidDisruption only adds or removes the difference in the total", j.reasons[i].text, p.planned, t.Current)
		}
		if p.overflow > 0 {
			j.explain(i, codeOverflow, "%s; it gets %d extra in case room appears", j.reasons[i].text, p.overflow)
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
