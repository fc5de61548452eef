package view

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/umpire/umpire/internal/planner/fleet"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// checkMark shows where an item with no replicas is.
	checkMark = "✓"
	// diffMark marks a target whose diff is printed below.
	diffMark = "*"
)

// target is an item on one cluster or subset. Either the item will be there, or it is leaving.
type target struct {
	*umpirev1.PlanTarget
	leaving bool
}

func targetsOf(item *umpirev1.PlanItem) iter.Seq[target] {
	return func(yield func(target) bool) {
		for i, t := range slices.Concat(item.GetTargets(), item.GetLeaving()) {
			if !yield(target{PlanTarget: t, leaving: i >= len(item.GetTargets())}) {
				return
			}
		}
	}
}

// A plan from an older version has no effective replicas, so each count falls back on the scheduled one.

func (t target) hasReplicas() bool {
	return cmp.Or(t.EffectiveReplicas, t.Replicas) != nil || t.hasCurrent() && (t.leaving || t.current() > 0)
}

func (t target) hasCurrent() bool { return cmp.Or(t.CurrentEffectiveReplicas, t.Current) != nil }

// replicas is what runs there after overrides.
func (t target) replicas() int32 {
	if t.leaving {
		return 0
	}
	return fleet.EffectiveReplicas(t.PlanTarget)
}

func (t target) current() int32 {
	if t.CurrentEffectiveReplicas != nil {
		return t.GetCurrentEffectiveReplicas()
	}
	return t.GetCurrent()
}

// delta is positive for replicas that start, and negative for those that stop.
// It is 0 if the current replicas are unknown.
func (t target) delta() int32 {
	if !t.hasReplicas() || !t.hasCurrent() && !t.GetAdded() {
		return 0
	}
	return t.replicas() - t.current()
}

// needsDiff reports whether the target's diff shows more than its cell does.
func (t target) needsDiff() bool {
	return t.GetDiff() != "" && (!t.GetDiffIsReplicasOnly() || t.delta() == 0)
}

func (t target) isClaimed() bool {
	return t.GetOwner() != "" || t.GetCurrentOwner() != "" || len(t.GetRefused()) > 0
}

func (t target) changesOwner() bool {
	return !t.leaving && t.GetCurrentOwner() != "" && t.GetCurrentOwner() != t.GetOwner()
}

// cell shows what the item will have here, and how that changes. Its text starts with prefix.
// For an item that is only present, the text is ifPresent.
func (t target) cell(prefix, ifPresent string) cell {
	c := text(ifPresent)
	switch delta := t.delta(); {
	case t.GetError() != nil:
		c = styled(red, prefix+"error")
	case delta > 0:
		c = styled(green, prefix+fromTo(t.current(), t.replicas()))
	case delta < 0:
		c = styled(red, prefix+fromTo(t.current(), t.replicas()))
	case t.leaving:
		c = styled(red, prefix+"leaves")
	case t.hasReplicas():
		c = text(prefix + fmt.Sprint(t.replicas()))
	case t.GetAdded():
		c = styled(green, prefix+"new")
	}
	if t.needsDiff() {
		c.text += diffMark
		c.style = cmp.Or(c.style, yellow)
	}
	return c
}

func fromTo[N int32 | int64](before, after N) string { return fmt.Sprintf("%d→%d", before, after) }

func (t target) ownerCell() cell {
	owner := cmp.Or(t.GetOwner(), "nobody")
	lastOwner := cmp.Or(t.GetCurrentOwner(), t.GetOwner())
	switch {
	case t.leaving && lastOwner != "":
		return styled(red, lastOwner+" → removed")
	case t.leaving:
		return styled(red, "removed")
	case t.changesOwner():
		return styled(yellow, t.GetCurrentOwner()+" → "+owner)
	case t.GetAdded():
		return styled(green, owner+" (new)")
	}
	return text(owner)
}

// targetList gives an item's targets as cells such as "east 3".
// With changesFirst, the targets that change come first, so that a shortened list still has them.
func targetList(item *umpirev1.PlanItem, changesFirst bool) []cell {
	var first, rest []cell
	for t := range targetsOf(item) {
		c := t.cell(t.GetName()+" ", t.GetName())
		if changesFirst && (c.style != plain || t.GetAdded()) {
			first = append(first, c)
		} else {
			rest = append(rest, c)
		}
	}
	return append(first, rest...)
}

// totalCell shows the replicas of an item on all its targets.
func totalCell(item *umpirev1.PlanItem) cell {
	var replicas, delta int64
	hasReplicas := false
	for t := range targetsOf(item) {
		replicas += int64(t.replicas())
		delta += int64(t.delta())
		hasReplicas = hasReplicas || t.hasReplicas()
	}
	switch {
	case item.GetError() != nil:
		return styled(red, "error").right()
	case !hasReplicas:
		return dash.right()
	case delta != 0:
		return text(fromTo(replicas-delta, replicas)).right()
	}
	return number(replicas)
}
