package karmada

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Karmada acts on events. This file finds the events of a change, by comparing the manifests of its two plans.

// earlierHub returns the manifests that the first plan read. It returns nil if that plan placed nothing.
func earlierHub(s *fleet.Scenario) *hub {
	for _, item := range s.Prior {
		saved := savedIn(item)
		if saved != nil && saved.source != nil {
			return saved.source.hub
		}
	}
	return nil
}

// clustersChangedSince returns the sorted names of the clusters that are new, are gone, or have other labels or spec.
func (h *hub) clustersChangedSince(earlier *hub) []string {
	names, known := h.changedClusters[earlier]
	if known {
		return names
	}
	now, before := manifest.OfKinds(h.Objects, clusterKind), manifest.OfKinds(earlier.Objects, clusterKind)
	for _, o := range slices.Concat(now, before) {
		was, is := earlier.Objects.Get(o.Key), h.Objects.Get(o.Key)
		if was == nil || is == nil || was.Deleting() != is.Deleting() || !maps.Equal(was.Meta.Labels, is.Meta.Labels) ||
			!sameField(was, is, "spec") {
			names = append(names, o.Name)
		}
	}
	h.changedClusters[earlier] = sets.Of(names)
	return h.changedClusters[earlier]
}

func sameField(a, b *manifest.Object, name string) bool {
	x, y := a.Tree.Get(name), b.Tree.Get(name)
	return x == y || x != nil && y != nil && jsontree.Equal(x, y)
}

// refusedUpdate returns an error if the change gives a policy another scheduler, and otherwise nil.
func (c *cycle) refusedUpdate(p *policy) *umpirev1.Note {
	if c.before.source == nil {
		return nil
	}
	was := c.before.source.hub.policies.byKey[p.Key]
	if was == nil || was.refused != nil || was.Meta.UID != p.Meta.UID ||
		was.options.SchedulerName == p.options.SchedulerName {
		return nil
	}
	return p.Notef(policyRefused, fieldpath.New("spec", "schedulerName"),
		"Karmada would refuse this: it cannot be changed from %s. Make a new policy instead.",
		prose.Quote(was.options.SchedulerName))
}

func (c *cycle) changesAnyCluster() bool {
	return c.before.source != nil && len(c.hub.clustersChangedSince(c.before.source.hub)) > 0
}

// changesOnlyStatus reports whether a change leaves the binding as it is, and of the clusters at most their status.
func (c *cycle) changesOnlyStatus() bool {
	earlier := c.before.source
	if earlier == nil || earlier.hub == c.hub || c.scenario.Before(systemName, c.Key) == nil {
		return false
	}
	// A binding that the scheduler has not yet seen is still to be scheduled.
	wasScheduled := c.before.AppliedPlacement == c.before.placement && !c.before.schedulingSuspended
	return wasScheduled && !c.changesAnyCluster() && c.keepsItsDemand()
}

// keepsItsDemand reports whether the resource and its policy leave the earlier plan's binding as it was.
func (c *cycle) keepsItsDemand() bool {
	was, is := c.before, c.next
	if c.policy == nil {
		return true
	}
	return was.bound && was.placement != nil && was.replicas == is.replicas && was.propagatesDeps == is.propagatesDeps &&
		reflect.DeepEqual(was.options, is.options) && samePlacement(is.placement, was.placement) &&
		was.sent != nil && !isEdited(was.sent.Object, c.Object)
}

// isEdited reports whether a user has changed an object. The status and Karmada's own metadata do not count.
func isEdited(was, is *manifest.Object) bool {
	if was.Tree == is.Tree {
		return false
	}
	for _, o := range []*manifest.Object{was, is} {
		for name := range o.Tree.All() {
			if name != "metadata" && name != "status" && !sameField(was, is, name) {
				return true
			}
		}
	}
	return !maps.Equal(userKeys(was.Meta.Labels), userKeys(is.Meta.Labels)) ||
		!maps.Equal(userKeys(was.Meta.Annotations), userKeys(is.Meta.Annotations))
}

func userKeys(all map[string]string) map[string]string {
	own := maps.Clone(all)
	maps.DeleteFunc(own, func(key, _ string) bool {
		return strings.Contains(key, ".karmada.io") || key == secrets.LastApplied
	})
	return own
}

// sameOverrides reports whether the same override policies select two versions of a resource.
func sameOverrides(a, b *template) bool {
	if a.selection == nil || b.selection == nil {
		return a.selection == b.selection
	}
	same := func(p, q *override.Policy) bool {
		x, y := a.overrides.sources[p].Object, b.overrides.sources[q].Object
		return x.Key == y.Key && sameField(x, y, "spec")
	}
	return slices.EqualFunc(a.selection.ClusterWide, b.selection.ClusterWide, same) &&
		slices.EqualFunc(a.selection.Namespaced, b.selection.Namespaced, same)
}

// warnAboutStaleOverrides warns of objects that differ only because a cluster has changed. Karmada does not send them.
func (c *cycle) warnAboutStaleOverrides() {
	prior := c.scenario.Before(systemName, c.Key)
	if c.selection == nil || prior == nil || prior.Render == nil {
		return
	}
	changed := c.hub.clustersChangedSince(c.before.source.hub)
	var stale []string
	for _, t := range c.item.GetTargets() {
		if !sets.Has(changed, t.GetName()) {
			continue
		}
		was, is := prior.Render(t).Object, c.item.Render(t).Object
		if was != is && (was == nil || is == nil || !jsontree.Equal(was, is)) {
			stale = append(stale, t.GetName())
		}
	}
	if len(stale) > 0 {
		c.log.Warnf(overridesDelayed, c.String(), "Other overrides now apply on %s, but a change of a cluster renders "+
			"nothing again. Karmada sends the object that is shown when the resource, its binding or an override next changes.",
			prose.List(stale))
	}
}
