package split

import (
	"cmp"
	"container/heap"
	"math"
	"math/bits"
)

// share is one part of an apportionment. It ends with floor ≤ assigned ≤ ceiling.
type share struct {
	index          int // of its target
	weight         int64
	floor, ceiling int64
	assigned       int64
}

// clamp returns the count within the share's bounds that is nearest to n.
func (s *share) clamp(n int64) int64 { return min(max(n, s.floor), s.ceiling) }

// replica is the next replica of a share that already has held replicas.
type replica struct {
	*share
	held int64
}

// tieBreak orders two replicas that have equal quotients. It is negative if a is assigned first, and never 0.
type tieBreak func(a, b replica) int

// before reports whether a is assigned before b. The larger quotient weight/(2·held+1) goes first.
func (a replica) before(b replica, tie tieBreak) bool {
	if order := compareQuotients(a.weight, a.held, b.weight, b.held); order != 0 {
		return order > 0
	}
	return tie(a, b) < 0
}

// compareQuotients compares aWeight/(2·aHeld+1) with bWeight/(2·bHeld+1).
func compareQuotients(aWeight, aHeld, bWeight, bHeld int64) int {
	aHigh, aLow := bits.Mul64(uint64(aWeight), uint64(2*bHeld+1))
	bHigh, bLow := bits.Mul64(uint64(bWeight), uint64(2*aHeld+1))
	low, borrow := bits.Sub64(aLow, bLow, 0)
	high, borrow := bits.Sub64(aHigh, bHigh, borrow)
	return int(min(1, high|low)) - 2*int(borrow)
}

// apportion divides total by Webster's method, as far as the bounds allow. Every weight is above 0.
// The result is the same as starting each share at its floor and assigning one replica at a time.
//
// Its cost does not depend on total. For any rate, rounding weight×rate assigns exactly the replicas
// whose quotient is above some threshold. With a rate that is about right, the sum is wrong by at
// most half a replica for each share, and that is corrected one replica at a time.
// Floats only guess the rate. A worse guess would be slower, but would give the same result.
func apportion(shares []share, total int64, tie tieBreak) {
	floors, ceilings := sumBounds(shares)
	if total <= floors || total >= ceilings {
		for i := range shares {
			s := &shares[i]
			s.assigned = s.floor
			if total > floors {
				s.assigned = s.ceiling
			}
		}
		return
	}
	rate := toFraction(guessRate(shares, total))
	for i := range shares {
		s := &shares[i]
		s.assigned = s.clamp(rate.times(s.weight))
		total -= s.assigned
	}
	if total != 0 {
		correct(shares, total, tie)
	}
}

func sumBounds(shares []share) (floors, ceilings int64) {
	for i := range shares {
		floors += shares[i].floor
		ceilings += shares[i].ceiling
	}
	return floors, ceilings
}

// unassigned is the count of a share that guessRate has not fixed at one of its bounds.
const unassigned = -1

// guessRate finds the replicas per unit of weight at which the unrounded shares, kept within
// their bounds, add up to about total. It uses Bitran and Hax's method. If the shares are further
// above their ceilings than below their floors, the rate must rise, so those above stay above.
// They are fixed at their ceilings, and the next round divides the rest. The reverse holds for floors.
func guessRate(shares []share, total int64) float64 {
	for i := range shares {
		shares[i].assigned = unassigned
	}
	var rate float64
	for {
		rest, weight := remaining(shares, total)
		if weight == 0 {
			return rate
		}
		rate = float64(max(0, rest)) / weight
		var excess float64
		for i := range shares {
			excess += shares[i].excess(rate)
		}
		if math.Abs(excess) < 1 {
			return rate
		}
		for i := range shares {
			s := &shares[i]
			switch own := s.excess(rate); {
			case excess > 0 && own > 0:
				s.assigned = s.ceiling
			case excess < 0 && own < 0:
				s.assigned = s.floor
			}
		}
	}
}

// remaining returns the replicas that the unassigned shares must divide, and the sum of their weights.
func remaining(shares []share, total int64) (rest int64, weight float64) {
	for _, s := range shares {
		if s.assigned == unassigned {
			weight += float64(s.weight)
		} else {
			total -= s.assigned
		}
	}
	return total, weight
}

// excess is how far an unassigned share would be above its ceiling at this rate. It is negative below the floor.
func (s *share) excess(rate float64) float64 {
	switch exact := rate * float64(s.weight); {
	case s.assigned != unassigned:
		return 0
	case exact > float64(s.ceiling):
		return exact - float64(s.ceiling)
	case exact < float64(s.floor):
		return exact - float64(s.floor)
	default:
		return 0
	}
}

// fraction is mantissa / 2^shift. Every float64 can be written so without loss.
type fraction struct {
	mantissa uint64
	shift    uint
}

// toFraction converts a rate, which is below 2^52.
func toFraction(rate float64) fraction {
	const mantissaBits = 53
	f, exponent := math.Frexp(rate)
	return fraction{uint64(math.Ldexp(f, mantissaBits)), uint(mantissaBits - exponent)}
}

// times multiplies the fraction by weight exactly, and rounds half up.
func (f fraction) times(weight int64) int64 {
	high, low := bits.Mul64(f.mantissa, uint64(weight))
	// Shift by one bit too few. The result counts halves, and its last bit decides the rounding.
	shift := f.shift - 1
	var halves uint64
	if shift < 64 {
		halves = low>>shift | high<<(64-shift)
	} else {
		halves = high >> (shift - 64)
	}
	if high>>shift != 0 || halves > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64((halves + 1) / 2)
}

// correct assigns the next missing replicas. If missing is negative, it takes back the last ones.
func correct(shares []share, missing int64, tie tieBreak) {
	q := queue{step: int64(cmp.Compare(missing, 0)), tie: tie, shares: make([]*share, 0, len(shares))}
	for i := range shares {
		if q.canStep(&shares[i]) {
			q.shares = append(q.shares, &shares[i])
		}
	}
	heap.Init(&q)
	for ; missing != 0; missing -= q.step {
		top := q.shares[0]
		top.assigned += q.step
		if q.canStep(top) {
			heap.Fix(&q, 0)
		} else {
			heap.Pop(&q)
		}
	}
}

// queue is a heap of shares. On top is the next share to gain a replica if step is 1, or to lose one if it is -1.
type queue struct {
	shares []*share
	step   int64
	tie    tieBreak
}

func (q *queue) canStep(s *share) bool { return s.clamp(s.assigned+q.step) != s.assigned }

func (q *queue) Less(i, j int) bool {
	a, b := q.shares[i], q.shares[j]
	if q.step > 0 {
		return replica{a, a.assigned}.before(replica{b, b.assigned}, q.tie)
	}
	return replica{b, b.assigned - 1}.before(replica{a, a.assigned - 1}, q.tie)
}

func (q *queue) Len() int      { return len(q.shares) }
func (q *queue) Swap(i, j int) { q.shares[i], q.shares[j] = q.shares[j], q.shares[i] }
func (*queue) Push(any)        { panic("split: the queue only shrinks") }

func (q *queue) Pop() any {
	q.shares = q.shares[:len(q.shares)-1]
	return nil
}
