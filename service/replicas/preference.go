package replicas

import (
	"cmp"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strings"
)

// wish is a target's terms in one of KubeAdmiral's plans, and what the plan gives it.
type wish struct {
	target                            *target
	weight, min, max, limit, capacity int64
	hash                              uint32
	planned, overflow                 int64
}

func splitPreference(j *job) error {
	options := j.req.GetPreference()
	wishes := make([]wish, len(j.targets))
	for i := range j.targets {
		t := &j.targets[i]
		wishes[i] = wish{target: t, weight: t.weight, min: t.min, max: t.max, limit: t.limit, capacity: t.capacity, hash: fnv1(t.GetName(), j.req.GetKey())}
	}
	left := plan(wishes, j.total)
	for i := range wishes {
		w := &wishes[i]
		if w.target.got = w.planned; options.GetAvoidDisruption() && !options.GetKeepUnschedulable() {
			w.overflow = min(w.overflow, left)
		}
	}
	if options.GetAvoidDisruption() {
		approach(wishes)
	}
	for _, w := range wishes {
		w.target.got += w.overflow
	}
	if j.log.Explaining {
		explainPreference(j, wishes)
	}
	return nil
}

// plan shares out n replicas, leaving the wishes in KubeAdmiral's order, and returns how many are left.
func plan(wishes []wish, n int64) (left int64) {
	slices.SortFunc(wishes, func(a, b wish) int {
		if a.weight != b.weight || a.hash != b.hash {
			return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.hash, b.hash))
		}
		return strings.Compare(a.target.GetName(), b.target.GetName())
	})
	left = n
	open := make([]*wish, len(wishes))
	for i := range wishes {
		open[i] = &wishes[i]
		left -= open[i].raise(min(open[i].min, left))
	}
	for gave := true; gave && left > 0; {
		var weight wideSum
		for _, w := range open {
			weight.add(w.weight)
		}
		if weight == (wideSum{}) {
			break
		}
		round, stillOpen := left, open[:0]
		for _, w := range open {
			offer := min(weight.portion(round, w.weight), left)
			taken := w.raise(offer)
			if left -= taken; taken == offer {
				stillOpen = append(stillOpen, w)
			}
		}
		open, gave = stillOpen, left < round
	}
	return left
}

// raise adds what it can of an offer, and returns that. What only capacity refuses is overflow.
func (w *wish) raise(offer int64) (taken int64) {
	allowed := min(w.planned+offer, w.max, w.limit)
	w.overflow += max(0, allowed-w.capacity)
	taken = min(allowed, w.capacity) - w.planned
	w.planned += taken
	return taken
}

// approach starts from what runs now, and adds or removes only the difference from the plan's sum.
func approach(wishes []wish) {
	var short int64
	for _, w := range wishes {
		w.target.got = min(w.target.current, w.limit, w.capacity)
		short += w.planned - w.target.got
	}
	direction := int64(cmp.Compare(short, 0))
	var steps []wish
	for _, w := range wishes {
		step := wish{target: w.target, hash: w.hash, weight: direction * (w.planned - w.target.got), max: w.target.got, limit: unbounded, capacity: unbounded}
		if direction > 0 {
			step.max = w.max - w.target.got
		}
		if step.weight > 0 {
			steps = append(steps, step)
		}
	}
	plan(steps, direction*short)
	for _, step := range steps {
		step.target.got += direction * step.planned
	}
}

// wideSum is a sum of int64 weights, which may need more than 64 bits.
type wideSum struct{ hi, lo uint64 }

func (s *wideSum) add(weight int64) {
	var carry uint64
	s.lo, carry = bits.Add64(s.lo, uint64(weight), 0)
	s.hi += carry
}

// portion is ⌈n·weight/s⌉, for a weight that is part of s.
func (s wideSum) portion(n, weight int64) int64 {
	if s.hi == 0 {
		hi, lo := bits.Mul64(uint64(n), uint64(weight))
		quotient, rest := bits.Div64(hi, lo, s.lo)
		return int64(quotient + min(1, rest))
	}
	var sum, product, rest big.Int
	sum.Lsh(sum.SetUint64(s.hi), 64).Add(&sum, rest.SetUint64(s.lo))
	product.Mul(big.NewInt(n), big.NewInt(weight)).QuoRem(&product, &sum, &rest)
	return product.Int64() + int64(rest.Sign())
}

func explainPreference(j *job, wishes []wish) {
	var weight float64
	place := make(map[*target]int, len(wishes))
	for i, w := range wishes {
		weight, place[w.target] = weight+float64(w.weight), i
	}
	for i := range j.targets {
		t := &j.targets[i]
		w, code := wishes[place[t]], "SHARE"
		reason := "its share is " + decimal(float64(j.total)*float64(w.weight)/max(1, weight))
		switch _, ceiling := t.bounds(); {
		case w.planned == ceiling:
			code, reason = "AT_CEILING", reason+", and "+t.tightest()
		case w.planned > 0 && w.planned == w.min:
			code, reason = "AT_FLOOR", fmt.Sprintf("%s, and its min is %d", reason, w.min)
		default:
			reason += fmt.Sprintf("; mins go first, then shares of the rest are rounded up in turn, and its turn is %d of %d", place[t]+1, len(wishes))
		}
		if t.got-w.overflow != w.planned {
			code, reason = "DISRUPTION_AVOIDED", fmt.Sprintf("%s; that makes %d, but it has %d now and only the difference in the total may move", reason, w.planned, t.current)
		}
		if w.overflow > 0 {
			code, reason = "OVERFLOW", fmt.Sprintf("%s; it is asked for %d more in case room appears", reason, w.overflow)
		}
		j.explain(t, code, "%s", reason)
	}
}
