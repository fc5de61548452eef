package split

import "math"

// relaxed is the problem of limitNestedMoves with counts that need not be whole.
// Floats only guess here. A worse guess would be slower to improve, but would give the same result.
//
// A target has weight × rate replicas, as far as its start and its best count allow. All domains have the same rate,
// except those that their range holds back. A limit on moves acts as a price: targets that lose have a rate that
// is higher by that price, so they lose less, and the others gain less. Newton's method finds the price and the rates.
type relaxed struct {
	domains []relaxedDomain
	total   float64
	// rate is that of the domains that are inside their range. At topRate, every target has all that it can.
	rate, topRate float64
}

type relaxedDomain struct {
	gainers, losers []ramp
	// start is its sum before any move.
	start          float64
	floor, ceiling float64
	rate           float64
	// gains is the result for the last price.
	gains float64
}

// ramp is a target's change from its start. It is weight × (rate − offset), kept from low to high.
type ramp struct{ weight, offset, low, high float64 }

// line is a function's value and slope at one point.
type line struct{ value, slope float64 }

func sumRamps(ramps []ramp, rate float64) (sum line) {
	for _, r := range ramps {
		switch change := r.weight * (rate - r.offset); {
		case change < r.low:
			sum.value += r.low
		case change > r.high:
			sum.value += r.high
		default:
			sum.value += change
			sum.slope += r.weight
		}
	}
	return sum
}

func (d *relaxedDomain) sum(rate, price float64) line {
	gains, losses := sumRamps(d.gainers, rate), sumRamps(d.losers, rate+price)
	return line{d.start + gains.value + losses.value, gains.slope + losses.slope}
}

// relax makes the problem for the answers from start to best. Each domain is kept in its range of sums.
func (n *nested) relax(start, best []int64, sums []Range) relaxed {
	r := relaxed{domains: make([]relaxedDomain, len(sums)), total: float64(n.limits.Sum)}
	var classSpan float64
	for _, s := range n.ranked {
		if start[s.index] != best[s.index] {
			classSpan = max(classSpan, float64(max(start[s.index], best[s.index]))/float64(s.weight))
		}
	}
	// Each class starts at a rate so far above the one before that a change of class outweighs all smaller ones.
	const classFactor, mostClasses = 3, 20
	classStart := make([]float64, len(start))
	classes := 0
	for class := range groups(n.ranked, n.byClass) {
		from := classSpan * (math.Pow(classFactor, float64(min(classes, mostClasses))) - 1)
		for _, s := range class {
			classStart[s.index] = from
		}
		r.topRate = from + classSpan
		classes++
	}
	ramps := make([]ramp, 0, len(start))
	for d := range r.domains {
		domain := &r.domains[d]
		domain.floor, domain.ceiling = float64(sums[d].Floor), float64(sums[d].Ceiling)
		rampsOf := func(direction int64) []ramp {
			first := len(ramps)
			for _, s := range n.members(d) {
				if change := best[s.index] - start[s.index]; change*direction > 0 {
					offset := classStart[s.index] + float64(start[s.index])/float64(s.weight)
					ramps = append(ramps, ramp{float64(s.weight), offset, float64(min(0, change)), float64(max(0, change))})
				}
			}
			return ramps[first:]
		}
		domain.gainers = rampsOf(1)
		domain.losers = rampsOf(-1)
		for _, s := range n.members(d) {
			domain.start += float64(start[s.index])
		}
	}
	return r
}

// solve sets each domain's gains, so that they add up to about moves.
func (r *relaxed) solve(moves int64) {
	findRoot(0, r.topRate, 0, func(price float64) line {
		gains := r.gainsAt(price)
		return line{float64(moves) - gains.value, -gains.slope}
	})
}

// gainsAt finds the rates for a price, and returns the sum of the gains.
func (r *relaxed) gainsAt(price float64) (all line) {
	r.rate = findRoot(-price, r.topRate, r.rate, func(rate float64) line {
		excess := line{value: -r.total}
		for d := range r.domains {
			domain := &r.domains[d]
			sum := domain.sum(rate, price)
			excess.value += min(max(sum.value, domain.floor), domain.ceiling)
			if domain.floor < sum.value && sum.value < domain.ceiling {
				excess.slope += sum.slope
			}
		}
		return excess
	})
	var freeGains, freeLosses float64
	for d := range r.domains {
		domain := &r.domains[d]
		sum := domain.sum(r.rate, price).value
		allowed := min(max(sum, domain.floor), domain.ceiling)
		if allowed == sum {
			domain.rate = r.rate
		} else {
			domain.rate = findRoot(-price, r.topRate, domain.rate, func(rate float64) line {
				own := domain.sum(rate, price)
				return line{own.value - allowed, own.slope}
			})
		}
		gains, losses := sumRamps(domain.gainers, domain.rate), sumRamps(domain.losers, domain.rate+price)
		domain.gains = gains.value
		all.value += gains.value
		if allowed == sum {
			freeGains += gains.slope
			freeLosses += losses.slope
		} else {
			all.slope += priceSlope(gains.slope, losses.slope)
		}
	}
	all.slope += priceSlope(freeGains, freeLosses)
	return all
}

// priceSlope is how the gains of targets with a fixed sum follow the price. The slopes are how they follow the rate.
func priceSlope(gains, losses float64) float64 {
	if gains == 0 {
		return 0
	}
	return -gains * losses / (gains + losses)
}

// findRoot looks between low and high for where a rising function is about 0, and returns the last point that it tried.
// It uses Newton's method, and halves the interval where that would leave it.
func findRoot(low, high, first float64, f func(float64) line) float64 {
	const mostTries, tolerance = 24, 0.3
	x := first
	for tries := 1; ; tries++ {
		if x <= low || x >= high {
			x = (low + high) / 2
		}
		at := f(x)
		if math.Abs(at.value) < tolerance || tries == mostTries {
			return x
		}
		if at.value < 0 {
			low = x
		} else {
			high = x
		}
		x -= at.value / at.slope
	}
}
