package planner

import (
	"cmp"
	"math"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// removedItems makes an entry for each item that only the first plan has.
func (j *job) removedItems(first, second []entry, after *manifest.Objects) []entry {
	var removed []entry
	remaining := itemsByKey(second)
	for _, old := range first {
		if remaining[old.Key()] != nil || len(old.GetTargets())+len(old.Current)+len(old.GetActions()) == 0 {
			continue
		}
		item := fleet.NewItem(old.GetSystem(), old.GetAnswer(), old.GetApiVersion(), old.Key().Key)
		item.Changed = true
		if why := j.whyItMayStay(old.Item, after); why != nil {
			item.Warnings = []*umpirev1.Note{why}
			item.Actions = old.GetActions()
			for _, t := range old.GetTargets() {
				kept := &umpirev1.PlanTarget{
					Name: t.GetName(), Replicas: t.Replicas, EffectiveReplicas: t.EffectiveReplicas, Owner: t.GetOwner(),
				}
				item.Targets = append(item.Targets, kept)
			}
		} else {
			item.RemovedActions = old.GetActions()
		}
		removed = append(removed, entry{Item: item})
	}
	return removed
}

// whyItMayStay returns nil if an item that the second plan lacks is really deleted.
func (j *job) whyItMayStay(item *fleet.Item, after *manifest.Objects) *umpirev1.Note {
	name := item.Key().String()
	switch {
	case item.KeptWithoutPolicy && after.Get(item.Key().Key) != nil:
		return notes.Newf(fleet.NoPolicy, name, "No policy selects it any more, so it stays where it is until it is deleted.")
	case len(j.reply.GetErrors()) > 0:
		return notes.Newf(maybeUnreadable, name, "It is missing, but some input could not be read, so it is shown as it was.")
	}
	return nil
}

// compare marks how an item differs from its current state.
func compare(item *fleet.Item, s *fleet.Scenario) {
	prior := s.Prior[item.Key()]
	if current, known := currentState(item, s); known {
		markTargets(item, current, prior != nil)
		markLeaving(item, current, s)
		markDeletedEverywhere(item, current, s)
		warnIfAllReplicasStop(item, s)
	}
	for _, t := range item.GetTargets() {
		t.EffectiveReplicas = cmp.Or(t.EffectiveReplicas, t.Replicas)
	}
	isNew := s.Prior != nil && prior == nil
	errorChanged := prior != nil && prior.GetError().GetCode() != item.GetError().GetCode()
	hasResult := len(item.GetTargets()) > 0 || item.GetError() != nil
	if (isNew || errorChanged) && hasResult || len(item.GetAddedActions())+len(item.GetRemovedActions()) > 0 {
		item.Changed = true
	}
}

// currentState is where the item is now: the first plan's result, or else what the manifests show.
func currentState(item *fleet.Item, s *fleet.Scenario) (targets []*umpirev1.PlanTarget, known bool) {
	prior := s.Prior[item.Key()]
	switch {
	case prior != nil && prior.HasResult():
		return prior.GetTargets(), true
	case prior != nil && prior.RemovedOnError:
		return nil, true
	case prior != nil && !item.CurrentKnown:
		return prior.Current, true
	}
	// If there was a first plan and it lacks the item, the item is new.
	return item.Current, item.CurrentKnown || s.Prior != nil
}

// setCurrent copies a target's current state. Its replicas are absent, and not 0, where there are none.
func setCurrent(t, was *umpirev1.PlanTarget) {
	t.CurrentOwner = was.GetOwner()
	if n := was.GetReplicas(); n > 0 {
		t.Current = &n
	}
	if n := fleet.EffectiveReplicas(was); n > 0 || t.Current != nil {
		t.CurrentEffectiveReplicas = &n
	}
}

// markTargets gives each target its current state. Only an earlier plan shows whether a target had an error.
func markTargets(item *fleet.Item, current []*umpirev1.PlanTarget, plannedBefore bool) {
	byName := targetsByName(current)
	for _, t := range item.GetTargets() {
		was := byName[t.GetName()]
		t.Added = was == nil
		setCurrent(t, was)
		replicasChanged := t.GetReplicas() != was.GetReplicas() || fleet.EffectiveReplicas(t) != fleet.EffectiveReplicas(was)
		errorChanged := plannedBefore && (t.GetError() == nil) != (was.GetError() == nil)
		if t.GetAdded() || replicasChanged || t.GetOwner() != was.GetOwner() || errorChanged {
			item.Changed = true
		}
	}
}

// markLeaving finds the targets that have the item now and will not have it, and counts the replicas that are lost.
func markLeaving(item *fleet.Item, current []*umpirev1.PlanTarget, s *fleet.Scenario) {
	planned := targetsByName(item.GetTargets())
	prior := s.Prior[item.Key()]
	var lost int64
	var orphaned []string
	for _, was := range current {
		name := was.GetName()
		removed := s.Removed(name)
		if slices.Contains(s.Without, name) {
			lost += int64(fleet.EffectiveReplicas(was))
		}
		switch {
		case planned[name] != nil:
		case !removed && !item.HasResult() && !item.RemovedOnError: // what cannot be placed stays where it is
		case !removed && (item.OrphanedOn[name] || prior != nil && prior.OrphanedOn[name]):
			orphaned = append(orphaned, name)
			item.Changed = true
		default:
			leaving := &umpirev1.PlanTarget{Name: name}
			setCurrent(leaving, was)
			item.Leaving = append(item.Leaving, leaving)
			item.Changed = true
		}
	}
	item.Lost = int32(min(lost, math.MaxInt32))
	if len(orphaned) > 0 {
		item.Warnings = append(item.Warnings, notes.Newf(leftBehind, item.Key().String(),
			"It stays on %s with no owner, because its last owner is set to leave what it deployed.", prose.List(orphaned)))
	}
}
