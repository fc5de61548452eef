package replicas

import (
	"cmp"
	"container/heap"
	"math"
	"math/bits"
)

// party is a contender in an apportionment. It ends with lo ≤ got ≤ hi.
type party struct {
	target      *target
	weight      int64 // above 0
	lo, hi, got int64
}

// tieBreak orders two replicas of equal quotient: the one that a would get when
// it holds aHeld, and likewise b's. It is negative if a's goes first, and never 0.
type tieBreak func(a *target, aHeld int64, b *target, bHeld int64) int

// apportion shares out total by Webster's method, as far as the bounds allow. The
// result is that of starting each party at lo and handing out one replica at a
// time, to the largest weight/(2·held+1).
//
// Its cost does not depend on total. Rounding weight×rate for every party takes
// exactly the replicas whose quotient is above some threshold, whatever the rate.
// A rate that is about right therefore leaves at most half a replica for each
// party to add or take back, which is done one at a time. Floats only guess the
// rate: a worse guess would be slower, but would give the same result.
func apportion(parties []party, total int64, tie tieBreak) {
	var least, most int64
	for i := range parties {
		least, most = least+parties[i].lo, most+parties[i].hi
	}
	if total <= least || total >= most {
		for i := range parties {
			p := &parties[i]
			if p.got = p.hi; total <= least {
				p.got = p.lo
			}
		}
		return
	}
	rate := exactly(guessRate(parties, total))
	for i := range parties {
		p := &parties[i]
		p.got = min(max(rate.times(p.weight), p.lo), p.hi)
		total -= p.got
	}
	if total != 0 {
		settle(parties, total, tie)
	}
}

// guessRate finds the replicas per unit of weight at which the unrounded shares,
// cut to their bounds, come close to total. Each round fixes at their bounds the
// parties on the side that is further out, since the answer can only push them
// further (Bitran and Hax's method).
func guessRate(parties []party, total int64) float64 {
	rest, rate := float64(total), 0.0
	// A fixed party is marked by its got, which apportion sets afterwards.
	const open, fixed = 0, 1
	for i := range parties {
		parties[i].got = open
	}
	for {
		var weight, over, under float64
		for i := range parties {
			if p := &parties[i]; p.got == open {
				weight += float64(p.weight)
			}
		}
		if weight == 0 {
			return rate
		}
		rate = max(0, rest) / weight
		for i := range parties {
			p := &parties[i]
			if share := rate * float64(p.weight); p.got == open && share > float64(p.hi) {
				over += share - float64(p.hi)
			} else if p.got == open && share < float64(p.lo) {
				under += float64(p.lo) - share
			}
		}
		if math.Abs(over-under) < 1 {
			return rate
		}
		for i := range parties {
			switch p, share := &parties[i], rate*float64(parties[i].weight); {
			case p.got == fixed:
			case over > under && share > float64(p.hi):
				p.got, rest = fixed, rest-float64(p.hi)
			case under > over && share < float64(p.lo):
				p.got, rest = fixed, rest-float64(p.lo)
			}
		}
	}
}

// fraction is mantissa / 2^shift, which is what a float64 is.
type fraction struct {
	mantissa uint64
	shift    uint
}

// exactly converts a rate, which is below 2^52.
func exactly(rate float64) fraction {
	const mantissaBits = 53
	f, exponent := math.Frexp(rate)
	return fraction{uint64(math.Ldexp(f, mantissaBits)), uint(mantissaBits - exponent)}
}

// times is the fraction of weight, rounded half up with no error.
func (f fraction) times(weight int64) int64 {
	hi, lo := bits.Mul64(f.mantissa, uint64(weight))
	// Keep one bit below the point, to round by.
	if s := f.shift - 1; s >= 64 {
		hi, lo = 0, hi>>(s-64)
	} else {
		hi, lo = hi>>s, lo>>s|hi<<(64-s)
	}
	if hi != 0 || lo > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64((lo + 1) >> 1)
}

// settle adds the best replicas not yet given, or if left is negative takes back the worst given.
func settle(parties []party, left int64, tie tieBreak) {
	q := queue{step: 1, tie: tie, parties: make([]*party, 0, len(parties))}
	if left < 0 {
		q.step = -1
	}
	for i := range parties {
		if q.movable(&parties[i]) {
			q.parties = append(q.parties, &parties[i])
		}
	}
	heap.Init(&q)
	for ; left != 0; left -= q.step {
		p := q.parties[0]
		if p.got += q.step; q.movable(p) {
			heap.Fix(&q, 0)
		} else {
			heap.Pop(&q)
		}
	}
}

// queue is a heap of parties, with the next to gain (step 1) or to lose (step -1) on top.
type queue struct {
	parties []*party
	step    int64
	tie     tieBreak
}

func (q *queue) movable(p *party) bool { return p.lo <= p.got+q.step && p.got+q.step <= p.hi }

func (q *queue) Less(i, j int) bool {
	a, b := q.parties[i], q.parties[j]
	if q.step > 0 {
		return before(a, a.got, b, b.got, q.tie)
	}
	return before(b, b.got-1, a, a.got-1, q.tie)
}

func (q *queue) Len() int      { return len(q.parties) }
func (q *queue) Swap(i, j int) { q.parties[i], q.parties[j] = q.parties[j], q.parties[i] }
func (*queue) Push(any)        { panic("replicas: the queue only shrinks") }

func (q *queue) Pop() any {
	q.parties = q.parties[:len(q.parties)-1]
	return nil
}

// before reports whether a's replica after aHeld is handed out before b's after bHeld.
func before(a *party, aHeld int64, b *party, bHeld int64, tie tieBreak) bool {
	aHi, aLo := bits.Mul64(uint64(a.weight), uint64(2*bHeld+1))
	bHi, bLo := bits.Mul64(uint64(b.weight), uint64(2*aHeld+1))
	if order := cmp.Or(cmp.Compare(bHi, aHi), cmp.Compare(bLo, aLo)); order != 0 {
		return order < 0
	}
	return tie(a.target, aHeld, b.target, bHeld) < 0
}
