package schedule

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/solver"
	"github.com/umpire/umpire/internal/split"
)

// describeOwnMoves says why running replicas move, if they neither must leave a cluster nor make room for others.
// Each sentence follows a space.
func (o *outcome) describeOwnMoves() string {
	targets := o.afterStops()
	moves, kept := o.countOwnMoves(targets)
	if moves == 0 {
		return ""
	}
	// forcedBy counts the moves that no answer within the limits can avoid.
	forcedBy := func(b split.Balanced) int64 {
		limits := b.Limits(split.Request{Total: o.total, Targets: targets})
		return max(0, moves-max(0, mostKept(targets, limits, o.sum)-kept))
	}
	balanced, withoutSurvive := o.w.balanced, o.w.balanced
	withoutSurvive.MinAvailable = nil
	forBounds := forcedBy(withoutSurvive)
	o.limitToRoom(targets)
	forRoom := max(0, forcedBy(withoutSurvive)-forBounds)
	forSurvive := max(0, forcedBy(balanced)-forBounds-forRoom)
	forced := forBounds + forRoom + forSurvive
	text := describeMoves(forBounds, "to meet the bounds of its targets or domains") +
		describeMoves(forRoom, "for lack of room") +
		describeMoves(forSurvive, "to meet survive") +
		describeMoves(moves-forced, "to rebalance")
	switch {
	case forced == 0 || balanced.MaxMoves == nil:
		return text
	case forSurvive > 0:
		return text + " Its balanced.maxMoves limits only rebalancing, and survive is a bound."
	default:
		return text + " Its balanced.maxMoves limits only rebalancing, and not what a bound forces."
	}
}

func describeMoves(moves int64, purpose string) string {
	if moves == 0 {
		return ""
	}
	return fmt.Sprintf(" It moves %s %s.", prose.Count(moves, "running replica"), purpose)
}

// afterStops copies the targets, without the current replicas that the solver stops.
func (o *outcome) afterStops() []split.Target {
	targets := slices.Clone(o.targets)
	for _, stop := range o.placed.Stops {
		slot, found := slices.BinarySearch(o.w.clusters, stop.Cluster)
		if found {
			targets[slot].Current -= stop.Replicas
		}
	}
	return targets
}

// countOwnMoves counts the moves that no other note explains, and the running replicas that stay.
// Gains go first to the replicas that had to leave. A loss with no gain left is not a move.
func (o *outcome) countOwnMoves(afterStops []split.Target) (moves, kept int64) {
	gains, losses := o.placed.Preempted, int64(0) // a preempted replica stops, but takes no gain
	for slot, replicas := range o.placed.Replicas {
		before, left := o.targets[slot].Current, afterStops[slot].Current
		gains += max(0, replicas-before) - (before - left)
		losses += max(0, left-replicas)
		kept += min(left, replicas)
	}
	for _, t := range o.unusable {
		gains -= t.fields.Current
	}
	return max(0, min(gains, losses)), kept
}

// limitToRoom lowers each target's capacity to the room that the other workloads leave.
func (o *outcome) limitToRoom(targets []split.Target) {
	for slot, c := range o.w.clusters {
		for r, need := range o.request {
			room := o.problem.Capacity[c][r]
			if need > 0 && room != solver.Unlimited {
				free := room - int64(o.usage[c].after[r].low)
				targets[slot].Capacity = min(targets[slot].Capacity, o.placed.Replicas[slot]+free/need)
			}
		}
	}
}

// mostKept is the most current replicas that stay in any answer that has this sum and keeps the limits.
func mostKept(targets []split.Target, limits split.Limits, sum int64) int64 {
	// floors is the sum of a domain's targets' floors, and above is their current replicas that may stay beyond those.
	groups := make([]struct{ floors, above int64 }, max(1, len(limits.Domains)))
	var kept, optional int64
	for slot, r := range limits.Targets {
		group := &groups[0]
		if len(limits.Domains) > 0 {
			group = &groups[limits.DomainOf[slot]]
		}
		current := targets[slot].Current
		kept += min(current, r.Floor)
		group.floors += r.Floor
		group.above += max(0, min(current, r.Ceiling)-r.Floor)
	}
	for d, group := range groups {
		floor, above := group.floors, group.above
		if len(limits.Domains) > 0 {
			floor = max(floor, limits.Domains[d].Floor)
			above = min(above, max(floor, limits.Domains[d].Ceiling)-group.floors)
		}
		withinFloor := min(above, floor-group.floors)
		kept += withinFloor
		optional += above - withinFloor
		sum -= floor
	}
	return kept + min(optional, max(0, sum))
}
