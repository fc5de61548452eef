package replicas

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

func checkDynamic(j *job, bad *refusal.Fields) {
	for i := range j.targets {
		if j.targets[i].Capacity == nil {
			bad.Addf(fieldpath.Parse(legacy.At("targets", i, "capacity")), "is required by this strategy")
		}
	}
}

func (j *job) fresh() bool {
	return j.req.GetDynamicWeight().GetFresh() || j.req.GetAggregated().GetFresh()
}

func (t *target) free() int64 { return max(0, t.capacity-t.current) }

// dynamic is a dynamicWeight or aggregated split being worked out.
type dynamic struct {
	*job
	why map[*target][2]string // code and reason, when explaining
}

// splitDynamic splits each tier on its own, for as much of what is left as it can hold.
func splitDynamic(j *job) error {
	byTier := func(a, b *target) int { return cmp.Compare(a.tier, b.tier) }
	all := make([]*target, len(j.targets))
	for i := range all {
		all[i] = &j.targets[i]
	}
	slices.SortFunc(all, func(a, b *target) int { return cmp.Or(byTier(a, b), cmp.Compare(a.index, b.index)) })
	d := dynamic{job: j}
	if j.log.Explaining {
		d.why = make(map[*target][2]string, len(all))
	}
	left := j.total
	for len(all) > 0 {
		tier := all[:leading(all, byTier)]
		var room int64
		for _, t := range tier {
			room += t.free() + t.current
		}
		if left == 0 && j.total > 0 {
			d.note(tier, "TIER_NOT_REACHED", "the earlier tiers hold everything")
		} else {
			d.splitTier(tier, min(left, room))
		}
		all, left = all[len(tier):], left-min(left, room)
	}
	if left > 0 {
		return refusal.Insufficient(left, "the targets have room for %d of %s: %d missing", j.total-left, prose.Count(j.total, "replica"), left)
	}
	if j.log.Explaining {
		for i := range j.targets {
			t := &j.targets[i]
			j.explain(t, d.why[t][0], "%s", d.why[t][1])
		}
	}
	return nil
}

func (d dynamic) note(targets []*target, code, reason string) {
	if d.log.Explaining {
		for _, t := range targets {
			d.why[t] = [2]string{code, reason}
		}
	}
}

func (d dynamic) splitTier(tier []*target, total int64) {
	var running int64
	for _, t := range tier {
		running += t.current
	}
	weight, basis, adding := func(t *target) int64 { return t.free() + t.current }, "room", false
	switch {
	case d.fresh():
	case running > total:
		weight, basis = func(t *target) int64 { return t.current }, "current replicas"
	default:
		weight, basis, adding, total = (*target).free, "free room", true, total-running
		for _, t := range tier {
			t.got = t.current
		}
	}
	if adding && total == 0 {
		d.note(tier, "UNCHANGED", "the current replicas already add up, so nothing moves")
		return
	}
	d.note(tier, "NO_ROOM", "it has no "+basis)
	parties := make([]party, 0, len(tier))
	for _, t := range tier {
		if w := weight(t); w > 0 {
			parties = append(parties, party{target: t, weight: w, hi: unbounded})
		}
	}
	if d.req.GetAggregated() != nil {
		n := fewest(parties, total, adding)
		for i := n; i < len(parties) && d.log.Explaining; i++ {
			d.why[parties[i].target] = [2]string{"NOT_NEEDED", fmt.Sprintf("the %s ahead of it can take all %d to hand out", prose.Count(n, "target"), total)}
		}
		parties = parties[:n]
	}
	for t, reason := range d.handOut(parties, total, basis) {
		if adding && t.current > 0 {
			reason = fmt.Sprintf("it keeps its %d, and %s", t.current, reason)
		}
		d.why[t] = [2]string{"SHARE", reason}
	}
}

// fewest puts the parties in aggregated's order, and counts how many it takes to cover total.
func fewest(parties []party, total int64, adding bool) int {
	slices.SortFunc(parties, func(a, b party) int {
		if aHolds, bHolds := a.target.current > 0, b.target.current > 0; adding && aHolds != bHolds {
			return order(aHolds)
		}
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.target.index, b.target.index))
	})
	n := 0
	for ; total > 0; n++ {
		total -= parties[n].weight
	}
	return n
}
