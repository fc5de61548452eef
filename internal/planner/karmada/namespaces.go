package karmada

import (
	"context"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

const skipNamespaceLabel = "namespace.karmada.io/skip-auto-propagation"

// namespace is a Namespace, which Karmada sends to every cluster unless it has the label that says not to.
type namespace struct{ follower }

// loadNamespaces finds none if there is no Karmada cluster, as in the repository of another system.
func (h *hub) loadNamespaces() map[manifest.Key]*namespace {
	namespaces := map[manifest.Key]*namespace{}
	if len(h.clusters.all) == 0 {
		return namespaces
	}
	for _, o := range h.Objects.Of("", "Namespace") {
		h.Inputs[o.Key] = true
		if o.Name == "default" || isReservedNamespace(o.Name) || isSkippedByDefault(o.Name) || o.Deleting() {
			continue
		}
		n := &namespace{follower{Object: o, hub: h}}
		if !n.isSkipped() {
			n.loadTemplate()
		}
		namespaces[o.Key] = n
	}
	return namespaces
}

func (n *namespace) isSkipped() bool {
	return strings.EqualFold(n.Meta.Labels[skipNamespaceLabel], "true")
}

// Plan implements fleet.Unit.
func (n *namespace) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	item, hasPolicy, err := n.planOwn(ctx, s)
	if err != nil {
		return nil, err
	}
	log := &notes.Log{Explaining: s.Explain}
	if n.isSkipped() {
		n.keepEarlierCopies(item, s, log)
	} else {
		n.sendEverywhere(item, s, log)
	}
	if !hasPolicy && n.isSkipped() && len(item.GetTargets()) == 0 {
		return nil, ctx.Err()
	}
	item.AddNotes(log)
	return []*fleet.Item{item}, ctx.Err()
}

// sendEverywhere leaves out the clusters that its policy moves off. The policy and the namespace controller
// share one Work for each cluster, so that deletes the Work, and nothing makes the controller send it again.
func (n *namespace) sendEverywhere(item *fleet.Item, s *fleet.Scenario, log *notes.Log) {
	var all []string
	for _, c := range n.hub.clusters.all {
		if !c.Deleting && !s.Removed(c.Name) {
			all = append(all, c.Name)
		}
	}
	placed := targetNames(item.Current)
	if saved := savedIn(s.Prior[item.Key()]); saved != nil {
		placed = append(placed, namesOf(saved.Clusters)...)
	}
	deleted := sets.Minus(sets.Of(placed), sets.Of(clustersOf(item, s)))
	deleted = slices.DeleteFunc(deleted, func(name string) bool { return !sets.Has(all, name) || item.OrphanedOn[name] })
	if len(deleted) > 0 {
		log.Warnf(namespaceDeleted, n.String(), "Its policy moves off %s, so Karmada deletes it there with all that it "+
			"holds. Karmada sends it again only when the Namespace next changes.", prose.List(deleted))
	}
	if item.CurrentKnown {
		addCurrent(item, all)
	}
	log.Explainf(namespaceEverywhere, "", "Karmada sends a Namespace to every cluster, unless it has the label %s=true.",
		skipNamespaceLabel)
	n.sendTo(item, sets.Minus(all, deleted), s, log)
}

// keepEarlierCopies leaves it where it went before it had the label. Those copies get no more changes.
func (n *namespace) keepEarlierCopies(item *fleet.Item, s *fleet.Scenario, log *notes.Log) {
	before := s.Before(systemName, n.Key)
	if before == nil {
		return
	}
	placed := targetNames(item.GetTargets())
	if saved := savedIn(before); saved != nil {
		placed = append(placed, namesOf(saved.Clusters)...)
	}
	kept := slices.DeleteFunc(sets.Minus(targetNames(before.GetTargets()), sets.Of(placed)), s.Removed)
	if len(kept) == 0 {
		return
	}
	log.Explainf(namespaceEverywhere, "", "It stays on %s, because the label %s removes nothing.",
		prose.List(kept), skipNamespaceLabel)
	addTargets(item, namedTargets(kept), before.Render)
}
