package split

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/prose"
)

// DynamicWeight is Karmada's split by AvailableReplicas. It scales up by free capacity,
// and scales down in proportion to the current replicas. It reads Current, Capacity and Tier.
type DynamicWeight struct {
	// Fresh splits the whole total again, by capacity.
	Fresh bool
}

func (d DynamicWeight) assign(j job) error {
	return dynamic{fresh: d.Fresh}.assign(j)
}

// Aggregated is Karmada's Aggregated. It is like DynamicWeight, but uses as few targets as it can.
// Among equal targets, it uses the earlier one first, but only if there are at most 12 targets.
type Aggregated struct {
	// Fresh splits the whole total again, by capacity.
	Fresh bool
}

func (a Aggregated) assign(j job) error {
	return dynamic{fresh: a.Fresh, fewestTargets: true}.assign(j)
}

// dynamic is the part that DynamicWeight and Aggregated have in common.
type dynamic struct{ fresh, fewestTargets bool }

// room is how many replicas the target can have. The current ones count even if they are above its capacity.
func (t *Target) room() int64 { return max(t.Capacity, t.Current) }

func (j *job) byTier(a, b share) int {
	return cmp.Compare(j.Targets[a.index].Tier, j.Targets[b.index].Tier)
}

// assign splits each tier separately. A tier takes as many of the remaining replicas as it has room for.
func (d dynamic) assign(j job) error {
	shares := j.newShares()
	slices.SortStableFunc(shares, j.byTier)
	left := j.Total
	for tier := range groups(shares, j.byTier) {
		if left > 0 || j.Total == 0 {
			left -= d.splitTier(&j, tier, left)
		} else if j.Explain {
			for _, s := range tier {
				j.reasons[s.index] = tierNotReached(&j.Targets[s.index])
			}
		}
	}
	if left > 0 {
		return &CapacityError{Total: j.Total, Missing: left}
	}
	return nil
}

// splitTier gives the tier as many of the remaining replicas as fit, and returns how many that is.
func (d dynamic) splitTier(j *job, tier []share, left int64) int64 {
	var running, room int64
	for _, s := range tier {
		running += j.Targets[s.index].Current
		room += j.Targets[s.index].room()
	}
	total := min(left, room)
	switch {
	case d.fresh:
		d.add(j, tier, total, (*Target).room, "it has room for")
	case running > total:
		// Karmada ranks only the targets that have replicas here, and that changes how ties fall.
		const basis = "its current count is"
		current := func(t *Target) int64 { return t.Current }
		j.setWeights(tier, current)
		d.add(j, j.dropZeroWeights(tier, codeNoRoom, basis), total, current, basis)
	default:
		for _, s := range tier {
			j.assigned[s.index] = j.Targets[s.index].Current
			if j.Explain {
				j.explain(s.index, codeUnchanged, "the current replicas already add up to the total, so nothing moves")
			}
		}
		if running < total {
			d.add(j, tier, total-running, func(t *Target) int64 { return t.room() - t.Current }, "its free capacity is")
		}
	}
	return total
}

// add adds count replicas to the tier, by weights that add up to at least count.
func (d dynamic) add(j *job, tier []share, count int64, weightOf func(*Target) int64, basis string) {
	j.setWeights(tier, weightOf)
	if d.fewestTargets {
		j.rankAsKarmada(tier)
	}
	shares := j.dropZeroWeights(tier, codeNoRoom, basis)
	if d.fewestTargets {
		shares = j.keepFewest(shares, count)
	}
	j.addByWeight(shares, count, basis)
}

func (j *job) setWeights(shares []share, weightOf func(*Target) int64) {
	for i, s := range shares {
		shares[i].weight = weightOf(&j.Targets[s.index])
	}
}

// rankAsKarmada puts first the targets that keep replicas, and in each part those with the largest weights.
func (j *job) rankAsKarmada(shares []share) {
	// This must be Go's unstable sort, with the zero weights still there, to break ties as Karmada does.
	slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(b.weight, a.weight) })
	slices.SortStableFunc(shares, func(a, b share) int {
		return trueFirst(j.assigned[a.index] > 0, j.assigned[b.index] > 0)
	})
}

// keepFewest returns the first shares whose weights add up to at least count.
func (j *job) keepFewest(shares []share, count int64) []share {
	needed := 0
	for left := count; left > 0; needed++ {
		left -= shares[needed].weight
	}
	if j.Explain {
		for _, s := range shares[needed:] {
			j.explain(s.index, codeNotNeeded, "the %s ranked before it can take the %d to assign",
				prose.Count(needed, "target"), count)
		}
	}
	return shares[:needed]
}
