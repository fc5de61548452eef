package schedule

import (
	"fmt"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/split"
)

// warn warns where a workload does not get what it asked for.
func (o *outcome) warn() {
	name := o.w.GetName()
	if o.sum < o.total && o.log.admit(split.Unplaced) {
		o.log.Warnf(split.Unplaced, name, "%s gets %d of %s, and leaves %d unplaced%s.",
			o.name, o.sum, prose.Count(o.total, "replica"), o.total-o.sum, o.cause(o.limits.Sum < o.total))
	}
	floors := o.newDetails()
	o.findLoweredTargets(floors)
	o.findLoweredDomains(floors)
	if floors.count > 0 {
		o.log.warnf(bounds.FloorLowered, name, "%s gets less than a pin or min asks for.%s", o.name, floors.join("floor"))
	}
	wanted := o.w.balanced.MinAvailable
	if wanted != nil && o.survivors() < *wanted && o.log.admit(bounds.CannotSurvive) {
		o.log.Warnf(bounds.CannotSurvive, name, "%s has a minAvailable of %d, but keeps only %d if %s is lost%s.",
			o.name, *wanted, o.survivors(), o.worstDomain(), o.cause(o.canSurvive < *wanted))
	}
	if o.placed.Preempted > 0 {
		o.log.warnf(bounds.Preempted, name, "%s loses %s to a higher priority.",
			o.name, prose.Count(o.placed.Preempted, "running replica"))
	}
}

// cause is the end of a sentence about missing replicas. It is empty if the cause is not known.
func (o *outcome) cause(ownBoundsAreShort bool) string {
	switch {
	case len(o.waitsFor) > 0:
		return ": " + listNames(o.waitsFor) + " ran out"
	case len(o.targets) == 0:
		return ": it may use no cluster"
	case ownBoundsAreShort:
		return ": its own bounds and clusters allow no more"
	default:
		return ""
	}
}

func (o *outcome) worstDomain() string {
	if o.sum == 0 {
		return "a domain"
	}
	return prose.Clip(o.limits.Domains[o.worst].Name)
}

func addFloor(floors *details, place string, wanted int64, cause func() string) {
	floors.add(func() string { return fmt.Sprintf("It asks for at least %d %s, but %s.", wanted, place, cause()) })
}

func (o *outcome) findLoweredTargets(floors *details) {
	for slot, replicas := range o.placed.Replicas {
		t := &o.targets[slot]
		wanted := max(t.Min, t.Pin)
		if replicas >= wanted {
			continue
		}
		floor, _ := t.Bounds()
		if replicas < o.limits.Targets[slot].Floor {
			addFloor(floors, "on "+prose.Clip(t.Name), wanted, onlyRoomFor(replicas))
		} else if floor < wanted {
			addFloor(floors, "on "+prose.Clip(t.Name), wanted, t.DescribeCeiling)
		}
	}
	var resolved split.Target
	for _, t := range o.unusable {
		o.w.resolve(t, &resolved)
		wanted := max(resolved.Min, resolved.Pin)
		if wanted > 0 {
			addFloor(floors, "on "+prose.Clip(t.fields.Name), wanted, t.whyUnusable)
		}
	}
}

func (o *outcome) findLoweredDomains(floors *details) {
	reported := map[string]bool{}
	for d, sum := range o.domainSums {
		name := o.limits.Domains[d].Name
		if o.isBelowOwnFloor(d) {
			addFloor(floors, "in the domain "+prose.Clip(name), o.domainMins[d], onlyRoomFor(sum))
			reported[name] = true
		}
	}
	for _, d := range bounds.LoweredDomains(o.w.balanced.Domains, o.targets) {
		if !reported[d.Name] {
			addFloor(floors, "in the domain "+prose.Clip(d.Name), d.Min, func() string {
				return fmt.Sprintf("the targets that it may use there can hold only %d", d.Max)
			})
		}
	}
}

func onlyRoomFor(replicas int64) func() string {
	return func() string { return fmt.Sprintf("there is room for only %d", replicas) }
}

func (t *target) whyUnusable() string {
	if t.cluster == noCluster {
		return "that cluster is not in the request"
	}
	return "its clusterAffinity does not select that cluster"
}
