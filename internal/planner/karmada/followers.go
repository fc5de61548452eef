package karmada

import (
	"context"
	"maps"
	"slices"
	"strings"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// addUnits gives a unit to each resource, and to each object that goes to clusters with no policy of its own.
// A unit comes after those whose clusters it reads.
func (h *hub) addUnits(resources []*resource) {
	dependencies := h.loadDependencies(resources)
	namespaces := h.loadNamespaces()
	surroundings := h.loadSurroundings(resources, dependencies)
	var first, rest []fleet.Unit
	for _, r := range resources {
		unit := &checkedResource{r, surroundings}
		switch {
		case dependencies.byKey[r.Key] != nil:
			dependencies.byKey[r.Key].own = unit
		case namespaces[r.Key] != nil:
			namespaces[r.Key].own = unit
		case actsOnWorkloads(r.Object):
			first = append(first, unit)
		default:
			rest = append(rest, unit)
		}
	}
	h.Units = slices.Concat(h.Units, first, rest)
	for _, key := range slices.SortedFunc(maps.Keys(namespaces), manifest.Key.Compare) {
		h.Units = append(h.Units, namespaces[key])
	}
	for _, key := range slices.SortedFunc(maps.Keys(dependencies.byKey), manifest.Key.Compare) {
		h.Units = append(h.Units, dependencies.byKey[key])
	}
	if len(resources) > 0 {
		h.Units = append(h.Units, dependencyCheck(resources))
	}
}

// follower is an object that goes to more clusters than those of its own policy, if it has one.
type follower struct {
	*manifest.Object
	hub *hub
	// own is nil if no policy can place it.
	own fleet.Unit
	// template is nil until loadTemplate, which marks the object's override policies as used.
	template *template
}

func (f *follower) loadTemplate() *template {
	if f.template == nil {
		f.template = f.hub.newTemplate(f.Object)
	}
	return f.template
}

// planOwn plans it under its own policy. If it has none, the item has no targets.
func (f *follower) planOwn(ctx context.Context, s *fleet.Scenario) (item *fleet.Item, hasPolicy bool, err error) {
	if f.own != nil {
		items, err := f.own.Plan(ctx, s)
		if err != nil {
			return nil, false, err
		}
		if len(items) > 0 {
			return items[0], true, nil
		}
	}
	return fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, f.APIVersion, f.Key), false, nil
}

// sendTo adds the clusters that the item does not have yet, and renders its object for them.
func (f *follower) sendTo(item *fleet.Item, clusters []string, s *fleet.Scenario, log *notes.Log) {
	added := sets.Minus(sets.Of(clusters), sets.Of(targetNames(item.GetTargets())))
	added = slices.DeleteFunc(added, s.Removed)
	if len(added) == 0 {
		return
	}
	tm := f.loadTemplate()
	if item.GetError() == nil && tm.overrideErr != nil {
		item.Error = tm.overrideErr
		return
	}
	extra := fleet.NewItem(systemName, item.GetAnswer(), f.APIVersion, f.Key)
	extra.Policy, extra.Targets = item.GetPolicy(), namedTargets(added)
	renderLog := notes.Log{Explaining: log.Explaining}
	tm.setRender(extra, nil, s, &renderLog)
	for _, warning := range renderLog.Warnings {
		if !slices.Contains(item.GetWarnings(), warning) {
			log.Warn(warning)
		}
	}
	log.Explanation = append(log.Explanation, renderLog.Explanation...)
	addTargets(item, extra.GetTargets(), extra.Render)
}

// addTargets adds targets that have a way of their own to be rendered.
func addTargets(item *fleet.Item, targets []*umpirev1.PlanTarget, render func(*umpirev1.PlanTarget) fleet.Content) {
	own, renderOwn := targetNames(item.GetTargets()), item.Render
	item.Render = func(t *umpirev1.PlanTarget) fleet.Content {
		if sets.Has(own, t.GetName()) {
			return renderOwn(t)
		}
		return render(t)
	}
	item.Targets = slices.Concat(item.GetTargets(), targets)
	slices.SortFunc(item.Targets, func(a, b *umpirev1.PlanTarget) int { return strings.Compare(a.GetName(), b.GetName()) })
}

// addCurrent records more clusters that have the item now.
func addCurrent(item *fleet.Item, clusters []string) {
	item.SetCurrent(namedTargets(sets.Of(append(targetNames(item.Current), clusters...))))
}

func targetNames(targets []*umpirev1.PlanTarget) []string {
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = t.GetName()
	}
	return names
}

func namedTargets(names []string) []*umpirev1.PlanTarget {
	clusters := make([]core.TargetCluster, len(names))
	for i, name := range names {
		clusters[i].Name = name
	}
	return planTargets(clusters, false)
}

func namesOf(clusters []core.TargetCluster) []string {
	names := make([]string, len(clusters))
	for i, c := range clusters {
		names[i] = c.Name
	}
	return names
}

// clustersOf is where a resource's item will be. After an error, that is where its binding still has it.
func clustersOf(item *fleet.Item, s *fleet.Scenario) []string {
	saved := savedIn(item)
	if item.GetError() == nil || item.RemovedOnError || saved == nil {
		return targetNames(item.GetTargets())
	}
	return slices.DeleteFunc(namesOf(saved.Clusters), s.Removed)
}

func itemKey(key manifest.Key) fleet.ItemKey { return fleet.ItemKey{Key: key, System: systemName} }

// savedIn returns nil if the item is nil or has no saved state.
func savedIn(item *fleet.Item) *savedState {
	if item == nil {
		return nil
	}
	saved, _ := item.State.(*savedState)
	return saved
}
