package split

import (
	"cmp"
	"slices"
	"strings"
)

// Balanced keeps every bound, and follows tiers and weights within them. It reads all fields but the pod state.
// The sum is below the total if the ceilings are too low, and above it only if the floors are too high.
//
// It ranks every replica that any target could have:
//
//  1. by the target's class: draining targets last, and otherwise by tier;
//  2. by Webster's quotient;
//  3. running replicas before new ones;
//  4. by a hash of the key and the name.
//
// A target's later replicas always rank below its earlier ones. So the best answer is the
// floors plus the replicas of the highest rank, and no search is needed. nested.go adds failure domains.
type Balanced struct {
	// MaxMoves limits the moves beyond those that the bounds force. Nil means no limit.
	MaxMoves *int32
	// Domains have unique names. One that no target is in has no effect.
	Domains []Domain
	// MinAvailable is how many replicas must still run after any one domain is lost. Nil asks for nothing.
	MinAvailable *int64
	// Elastic adjusts the bounds that the total would make invalid. The caller has rounded the percentages.
	Elastic bool
}

func (b Balanced) assign(j job) error {
	if b.hasDomains() || b.Elastic {
		b.assignNested(j)
		return nil
	}
	best := make([]share, len(j.Targets))
	isOneClass := true
	for i := range best {
		t := &j.Targets[i]
		r := t.balancedRange()
		best[i] = share{index: i, weight: max(1, t.Weight), floor: r.Floor, ceiling: r.Ceiling}
		isOneClass = isOneClass && t.Tier == j.Targets[0].Tier && t.isDraining() == j.Targets[0].isDraining()
	}
	if !isOneClass {
		j.rankShares(best)
	}
	tie := balancedTie(j.Targets, j.Key)
	j.fillClasses(best, j.Total, tie)
	if b.MaxMoves != nil {
		j.limitMoves(best, int64(*b.MaxMoves), tie)
	}
	if j.Explain {
		b.explain(&j, best)
	}
	return nil
}

// rankShares sorts the shares by class, and makes draining targets equal among themselves.
func (j *job) rankShares(shares []share) {
	for i := range shares {
		shares[i].weight = max(1, shares[i].weight)
	}
	if !slices.IsSortedFunc(shares, j.byClass) {
		slices.SortFunc(shares, j.byClass)
	}
}

func (s *share) setRange(r Range) { s.floor, s.ceiling = r.Floor, r.Ceiling }

func (t *Target) isDraining() bool { return t.Weight == 0 }

func (j *job) byClass(a, b share) int {
	return compareClasses(&j.Targets[a.index], &j.Targets[b.index])
}

func compareClasses(x, y *Target) int {
	if x.isDraining() != y.isDraining() {
		return trueFirst(y.isDraining(), x.isDraining())
	}
	return cmp.Compare(x.Tier, y.Tier)
}

func balancedTie(targets []Target, key string) tieBreak {
	seed := tieHash(0, key)
	return func(a, b replica) int {
		x, y := &targets[a.index], &targets[b.index]
		if runningFirst := trueFirst(a.held < x.Current, b.held < y.Current); runningFirst != 0 {
			return runningFirst
		}
		if byHash := cmp.Compare(tieHash(seed, x.Name), tieHash(seed, y.Name)); byHash != 0 {
			return byHash
		}
		return strings.Compare(x.Name, y.Name)
	}
}

// fillClasses gives every share its floor. Then each class in order takes as much of the rest as it can.
// The shares are sorted by class.
func (j *job) fillClasses(shares []share, total int64, tie tieBreak) {
	allFloors, allCeilings := sumBounds(shares)
	left := total - allFloors
	for class := range groups(shares, j.byClass) {
		floors, ceilings := allFloors, allCeilings
		if len(class) < len(shares) {
			floors, ceilings = sumBounds(class)
		}
		taken := min(left, ceilings-floors)
		j.fillClass(class, floors+taken, tie)
		left -= taken
	}
	for i := range shares {
		j.assigned[shares[i].index] = shares[i].assigned
	}
}

// fillClass apportions total within one class. Draining targets have no weight to follow, so fewer moves come first.
// That matters only with Elastic, where a floor that became a ceiling can be above a draining target's current count.
func (j *job) fillClass(class []share, total int64, tie tieBreak) {
	canGain := func(s share) bool { return s.clamp(j.Targets[s.index].Current) < s.ceiling }
	if len(class) == 0 || !j.Targets[class[0].index].isDraining() || !slices.ContainsFunc(class, canGain) {
		apportion(class, total, tie)
		return
	}
	var running int64
	for _, s := range class {
		running += s.clamp(j.Targets[s.index].Current)
	}
	narrowed := slices.Clone(class)
	for i := range narrowed {
		s := &narrowed[i]
		if total <= running {
			s.ceiling = s.clamp(j.Targets[s.index].Current)
		} else {
			s.floor = s.clamp(j.Targets[s.index].Current)
		}
	}
	apportion(narrowed, total, tie)
	for i, s := range narrowed {
		class[i].assigned = s.assigned
	}
}

// limitMoves gives up part of the best answer, so that at most maxMoves replicas move by choice.
// It keeps the gains of the highest rank and the losses of the lowest. It does not change best.
func (j *job) limitMoves(best []share, maxMoves int64, tie tieBreak) {
	// The bounds force each target to the allowed count that is nearest its current one. The rest is a choice.
	chosenChange := func(s *share) int64 { return s.assigned - s.clamp(j.Targets[s.index].Current) }
	var gains, losses int64
	for i := range best {
		change := chosenChange(&best[i])
		gains += max(0, change)
		losses += max(0, -change)
	}
	// A move is one gain and one loss. Any other gain or loss only changes the total.
	excess := min(gains, losses) - maxMoves
	if excess <= 0 {
		return
	}
	// Split again among the targets that gain, with excess fewer replicas,
	// and then among those that lose, with excess more.
	changing := make([]share, 0, len(best))
	for _, direction := range []int64{1, -1} {
		changing = changing[:0]
		total := -direction * excess
		for _, s := range best {
			if change := chosenChange(&s); change*direction > 0 {
				s.floor = s.assigned - max(0, change)
				s.ceiling = s.assigned + max(0, -change)
				changing = append(changing, s)
				total += s.assigned
			}
		}
		j.fillClasses(changing, total, tie)
	}
}
