package split

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strings"
)

// mostSteps is the most steps that are ever priced together.
const mostSteps = 4

// step adds replicas to one target, or removes them. It has what that does to the goal, for each replica.
type step struct {
	target *Target
	// own is the change of replicas²/weight for the target, and domain for its domain. It is above 0 if the step adds.
	own, domain ratio
	seed        uint64 // of tieHash
	mover       int32  // in exchanger.movers
	// isGainer says that the replicas do not run yet.
	isGainer bool
}

// sign is 1 if the step adds, and -1 if it removes.
func (s *step) sign() int64 { return int64(cmp.Compare(s.own.count, 0)) }

// ratio is count/weight. The weight is above 0 unless the count is 0.
type ratio struct{ count, weight int64 }

// cheaperStep returns the cheaper of two steps of one kind. Nil is no step.
func cheaperStep(a, b *step) *step {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	// This is only a shortcut for the usual case.
	order := 0
	if a.target.Tier == b.target.Tier && a.target.isDraining() == b.target.isDraining() {
		order = a.domain.compare(b.domain)
		if order == 0 {
			order = a.own.compare(b.own)
		}
	}
	if order == 0 {
		order = costSign([]*step{a}, []*step{b})
	}
	if order <= 0 {
		return a
	}
	return b
}

func cheaperExchange(a, b exchange) exchange {
	if b.add == nil || a.add != nil && costSign([]*step{a.add, a.remove}, []*step{b.add, b.remove}) <= 0 {
		return a
	}
	return b
}

// costSign compares the cost of some steps with that of others, by the goals of Balanced in their order.
// It is 0 only if both change the same targets in the same way.
func costSign(steps, others []*step) int {
	var all [mostSteps]term
	for i, s := range steps {
		all[i] = term{s, 1}
	}
	for i, s := range others {
		all[len(steps)+i] = term{s, -1}
	}
	terms := all[:len(steps)+len(others)]

	var draining, moves int64
	var domains, squares, drainingSquares ratioSum
	sameTier := true
	for _, t := range terms {
		sameTier = sameTier && t.target.Tier == terms[0].target.Tier
		domains.add(t.domain, t.times)
		if t.target.isDraining() {
			draining += t.change()
			drainingSquares.add(t.own, t.times)
		} else {
			squares.add(t.own, t.times)
		}
		if t.isGainer {
			moves += t.change()
		}
	}
	order := cmp.Compare(draining, 0)
	if order == 0 && !sameTier {
		order = changeOfLast(terms, func(a, b *step) int { return cmp.Compare(a.target.Tier, b.target.Tier) })
	}
	if order == 0 {
		order = domains.sign()
	}
	if order == 0 {
		order = cmp.Or(squares.sign(), cmp.Compare(moves, 0))
	}
	if order == 0 {
		order = cmp.Or(drainingSquares.sign(), changeOfLast(terms, byHash))
	}
	return order
}

// term is a step whose cost is added, if times is 1, or subtracted, if it is -1.
type term struct {
	*step
	times int64
}

func (t term) change() int64 { return t.sign() * t.times }

func byHash(a, b *step) int {
	x, y := a.target.Name, b.target.Name
	return cmp.Or(cmp.Compare(tieHash(a.seed, x), tieHash(b.seed, y)), strings.Compare(x, y))
}

// changeOfLast groups the terms that compare as equal, and returns the sign of the last change that is not 0.
func changeOfLast(terms []term, compare func(a, b *step) int) int {
	var last *step
	var lastChange int64
	for _, t := range terms {
		if last != nil && compare(t.step, last) <= 0 {
			continue
		}
		var change int64
		for _, other := range terms {
			if compare(t.step, other.step) == 0 {
				change += other.change()
			}
		}
		if change != 0 {
			last, lastChange = t.step, change
		}
	}
	return cmp.Compare(lastChange, 0)
}

// compare compares two ratios exactly.
func (a ratio) compare(b ratio) int {
	if a.weight == b.weight || a.count == 0 || b.count == 0 || (a.count < 0) != (b.count < 0) {
		return cmp.Compare(a.count, b.count)
	}
	if a.count < 0 {
		a, b = ratio{-b.count, b.weight}, ratio{-a.count, a.weight}
	}
	aHigh, aLow := bits.Mul64(uint64(a.count), uint64(b.weight))
	bHigh, bLow := bits.Mul64(uint64(b.count), uint64(a.weight))
	if aHigh != bHigh {
		return cmp.Compare(aHigh, bHigh)
	}
	return cmp.Compare(aLow, bLow)
}

// ratioSum is a sum of a few ratios. Those with the same weight are added at once.
type ratioSum struct {
	ratios [mostSteps]ratio
	length int
}

func (s *ratioSum) add(r ratio, times int64) {
	if r.count == 0 {
		return
	}
	for i := range s.length {
		if s.ratios[i].weight == r.weight {
			s.ratios[i].count += r.count * times
			return
		}
	}
	s.ratios[s.length] = ratio{r.count * times, r.weight}
	s.length++
}

// sign is exact. Floats decide only if the sum is far larger than their error can be.
func (s *ratioSum) sign() int {
	if s.length <= 2 {
		return s.ratios[0].compare(ratio{-s.ratios[1].count, s.ratios[1].weight})
	}
	const relativeError = 0x1p-49
	var sum, size float64
	for _, r := range s.ratios[:s.length] {
		value := float64(r.count) / float64(r.weight)
		sum += value
		size += math.Abs(value)
	}
	if size == 0 || math.Abs(sum) > size*relativeError {
		return cmp.Compare(sum, 0)
	}
	var exact big.Rat
	for _, r := range s.ratios[:s.length] {
		exact.Add(&exact, big.NewRat(r.count, r.weight))
	}
	return exact.Sign()
}
