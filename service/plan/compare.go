package plan

import (
	"context"
	"math"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// gone makes an item for each that only the first plan has. It is placed nowhere, unless there is reason to think that it stays.
func (j *job) gone(first, second []entry, after *fleet.Fleet) (entries []entry) {
	kept := index(second)
	for _, e := range first {
		if kept[e.Key()] != nil || len(e.GetTargets())+len(e.Now)+len(e.GetActions()) == 0 {
			continue
		}
		item := &umpirev1.PlanItem{System: e.GetSystem(), ApiVersion: e.GetApiVersion(), Kind: e.GetKind(), Namespace: e.GetNamespace(), Name: e.GetName()}
		switch name := e.Key().String(); {
		case e.Outlives && after.Objects.Get(e.Key().Key) != nil:
			item.Warnings = append(item.Warnings, notes.Newf("NO_POLICY", name, "No policy selects %s any more, so it stays where it is until it is deleted.", name))
		case len(j.reply.GetErrors()) > 0:
			item.Warnings = append(item.Warnings, notes.Newf("MAYBE_UNREADABLE", name, "%s is missing, but some input could not be read, so it is shown as it was.", name))
		default:
			item.RemovedActions = e.GetActions()
		}
		if item.Changed = true; len(item.GetWarnings()) > 0 {
			item.Actions = e.GetActions()
			for _, t := range e.GetTargets() {
				item.Targets = append(item.Targets, &umpirev1.PlanTarget{Name: t.GetName(), Replicas: t.Replicas, Owner: t.GetOwner()})
			}
		}
		entries = append(entries, entry{Item: &fleet.Item{PlanItem: item}})
	}
	return entries
}

// finish sets an item against its current state, and renders what was asked for.
func (j *job) finish(ctx context.Context, item *fleet.Item, s *fleet.Scenario) error {
	now, known, prior := item.Now, item.Known, s.Prior[item.Key()]
	switch {
	case prior != nil && prior.GetError() == nil:
		now, known = prior.GetTargets(), true
	case prior != nil && !known:
		now, known = prior.Now, true
	case s.Prior != nil:
		known = true // if the first plan lacks it, it is new
	}
	if known {
		markMoves(item, now, prior, s)
	}
	if s.Prior != nil && (prior == nil || prior.GetError().GetCode() != item.GetError().GetCode()) && len(item.GetTargets())+len(item.GetError().GetCode()) > 0 {
		item.Changed = true
	}
	item.Changed = item.GetChanged() || len(item.GetAddedActions())+len(item.GetRemovedActions()) > 0
	if err := j.renderTargets(item, prior); err != nil {
		return err
	}
	return ctx.Err()
}

func byName(targets []*umpirev1.PlanTarget) map[string]*umpirev1.PlanTarget {
	named := make(map[string]*umpirev1.PlanTarget, len(targets))
	for _, t := range targets {
		named[t.GetName()] = t
	}
	return named
}

// currentOf is absent, not 0, where there are none.
func currentOf(was *umpirev1.PlanTarget) *int32 {
	if n := was.GetReplicas(); n > 0 {
		return &n
	}
	return nil
}

func markMoves(item *fleet.Item, now []*umpirev1.PlanTarget, prior *fleet.Item, s *fleet.Scenario) {
	left := byName(now)
	for _, t := range item.GetTargets() {
		was := left[t.GetName()]
		delete(left, t.GetName())
		t.Current, t.CurrentOwner, t.Added = currentOf(was), was.GetOwner(), was == nil
		if t.GetAdded() || t.GetReplicas() != was.GetReplicas() || t.GetOwner() != was.GetOwner() || (t.GetError() == nil) != (was.GetError() == nil) && prior != nil {
			item.Changed = true
		}
	}
	var lost int64
	var lingering []string
	for _, was := range now {
		name := was.GetName()
		if s.Removed(name) {
			lost += int64(was.GetReplicas())
		}
		switch {
		case left[name] == nil:
		case item.GetError() != nil && !s.Removed(name): // what cannot be placed stays where it is
		case !s.Removed(name) && (item.Lingers[name] || prior != nil && prior.Lingers[name]):
			lingering = append(lingering, name)
		default:
			item.Leaving = append(item.Leaving, &umpirev1.PlanTarget{Name: name, Current: currentOf(was), CurrentOwner: was.GetOwner()})
		}
	}
	if len(lingering) > 0 {
		item.Warnings = append(item.Warnings, notes.Newf("LEFT_BEHIND", item.Key().String(), "%s stays on %s with no owner, as its last one leaves its policies behind.", item.Key(), prose.List(lingering)))
	}
	item.Lost, item.Changed = int32(min(lost, math.MaxInt32)), item.GetChanged() || len(item.GetLeaving())+len(lingering) > 0
}
