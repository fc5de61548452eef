package replicas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/refusal"
)

// Balanced ranks every replica that any target could hold: first by the target's
// class (draining or not, then tier), then by Webster's quotient, then running
// before new, then by hash. A target's later replicas always rank below its earlier
// ones, so the best answer is the floors plus the best-ranked replicas, and the best
// within a budget of moves gains the best that it lacks and loses the worst that it has.

func checkBalanced(j *job, bad *refusal.Fields) {
	var floors int64
	for i := range j.targets {
		t := &j.targets[i]
		if t.pin != unpinned && t.pin < t.min {
			bad.Addf(fieldpath.Parse(legacy.At("targets", i, "replicas")), "is %d, below the min of %d", t.pin, t.min)
		} else if t.pin > t.max {
			bad.Addf(fieldpath.Parse(legacy.At("targets", i, "replicas")), "is %d, above the max of %d", t.pin, t.max)
		}
		floor, _ := t.bounds()
		floors += floor
	}
	if j.hasTotal() && floors > j.total {
		bad.Addf(fieldpath.New("replicas"), "is %d, but the targets' pins and mins add up to %d: %d missing", j.total, floors, floors-j.total)
	}
	if moves := j.req.GetBalanced().GetMaxMoves(); moves < 0 {
		bad.Addf(fieldpath.New("balanced", "maxMoves"), "must not be negative, but is %d", moves)
	}
}

func splitBalanced(j *job) error {
	budget := int64(unbounded)
	if options := j.req.GetBalanced(); options != nil && options.MaxMoves != nil {
		budget = int64(options.GetMaxMoves())
	}
	for i := range j.targets {
		t := &j.targets[i]
		if floor, _ := t.bounds(); floor < max(t.min, t.pin) {
			j.log.Warnf("FLOOR_LOWERED", t.GetName(), "%s asks for at least %d, but %s.", t.GetName(), max(t.min, t.pin), t.tightest())
		}
	}
	b := j.balance(budget)
	if j.log.Explaining {
		b.explain(j, budget)
	}
	return nil
}

// balance is a balanced split being worked out.
type balance struct {
	parties []party // by class
	best    []int64 // what each party gets with no budget; nil if that is what it gets
	tie     tieBreak
}

// balance sets each target's got, relocating at most budget replicas beyond those that the bounds force.
func (j *job) balance(budget int64) balance {
	seed := scramble(0, j.req.GetKey())
	b := balance{parties: make([]party, len(j.targets)), tie: func(a *target, aHeld int64, b *target, bHeld int64) int {
		if aRuns, bRuns := aHeld < a.current, bHeld < b.current; aRuns != bRuns {
			return order(aRuns)
		}
		return cmp.Or(cmp.Compare(scramble(seed, a.GetName()), scramble(seed, b.GetName())), strings.Compare(a.GetName(), b.GetName()))
	}}
	for i := range j.targets {
		t := &j.targets[i]
		floor, ceiling := t.bounds()
		if t.weight == 0 {
			ceiling = min(ceiling, max(floor, t.current))
		}
		// Draining targets rank among themselves as equals.
		b.parties[i] = party{target: t, weight: max(1, t.weight), lo: floor, hi: ceiling}
	}
	if !slices.IsSortedFunc(b.parties, byClass) {
		slices.SortFunc(b.parties, byClass)
	}
	b.fill(b.parties, j.total)
	if budget < unbounded {
		b.restrain(budget)
	}
	for i := range b.parties {
		b.parties[i].target.got = b.parties[i].got
	}
	return b
}

// order is the result of a comparison in which the first goes first if it is true.
func order(first bool) int {
	if first {
		return -1
	}
	return 1
}

func byClass(a, b party) int {
	if aDrains, bDrains := a.target.weight == 0, b.target.weight == 0; aDrains != bDrains {
		return order(bDrains)
	}
	return cmp.Compare(a.target.tier, b.target.tier)
}

// leading is how many of the items, from the first, are alike.
func leading[T any](items []T, compare func(a, b T) int) int {
	n := 1
	for n < len(items) && compare(items[0], items[n]) == 0 {
		n++
	}
	return n
}

// fill gives every party its lo, then each class in turn as much of total as it can hold.
func (b *balance) fill(parties []party, total int64) {
	for i := range parties {
		total -= parties[i].lo
	}
	for len(parties) > 0 {
		n := leading(parties, byClass)
		var floors, room int64
		for i := range parties[:n] {
			floors, room = floors+parties[i].lo, room+parties[i].hi-parties[i].lo
		}
		taken := min(total, room)
		apportion(parties[:n], floors+taken, b.tie)
		parties, total = parties[n:], total-taken
	}
}

// restrain pulls the best answer back towards what runs now, until it is within the budget.
func (b *balance) restrain(budget int64) {
	// The bounds force each party from current to start; the rest of the way is a choice.
	start := func(p *party) int64 { return min(max(p.target.current, p.lo), p.hi) }
	var gains, losses int64
	for i := range b.parties {
		p := &b.parties[i]
		gains, losses = gains+max(0, p.got-start(p)), losses+max(0, start(p)-p.got)
	}
	// A gain that no loss pays for is scaling, not a move, and likewise a loss.
	excess := min(gains, losses) - budget
	if excess <= 0 {
		return
	}
	b.best = make([]int64, len(b.parties))
	for i := range b.parties {
		b.best[i] = b.parties[i].got
	}
	side := make([]party, 0, len(b.parties))
	for _, direction := range [...]int64{1, -1} {
		moves := func(i int) bool { return (b.best[i]-start(&b.parties[i]))*direction > 0 }
		total := -direction * excess
		side = side[:0]
		for i, p := range b.parties {
			if moves(i) {
				p.lo, p.hi = min(start(&p), p.got), max(start(&p), p.got)
				side, total = append(side, p), total+p.got
			}
		}
		b.fill(side, total)
		for i, next := 0, 0; next < len(side); i++ {
			if moves(i) {
				b.parties[i].got = side[next].got
				next++
			}
		}
	}
}
