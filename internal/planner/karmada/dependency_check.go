package karmada

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// dependencyCheck finds the resources that a change leaves without an object that they refer to.
// It is the last unit, because it reads the items of all the others. It adds warnings to them, and has no item.
type dependencyCheck []*resource

// Plan implements fleet.Unit.
func (resources dependencyCheck) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	for _, r := range resources {
		item, before := s.Planned[itemKey(r.Key)], savedIn(s.Prior[itemKey(r.Key)])
		if item != nil && before != nil && before.source != nil && before.source.hub != r.hub {
			r.warnAboutLostDependencies(item, before.source.Object, s)
		}
	}
	return nil, ctx.Err()
}

func (r *resource) warnAboutLostDependencies(item *fleet.Item, earlier *manifest.Object, s *fleet.Scenario) {
	clusters := sets.Of(clustersOf(item, s))
	for _, key := range namedReferences(r.Object) {
		lacking := clusters
		if now := s.Planned[itemKey(key)]; now != nil {
			lacking = sets.Minus(clusters, sets.Of(clustersOf(now, s)))
		}
		sent := s.Prior[itemKey(key)]
		switch {
		case len(lacking) == 0:
		case sent != nil && slices.ContainsFunc(targetNames(sent.GetTargets()), isIn(lacking)):
			item.Warnings = append(item.Warnings, notes.Newf(dependencyLost, key.String(),
				"It refers to %s, which the change no longer sends to %s.", key, prose.List(lacking)))
		case isFollowed(item) && r.hub.Objects.Get(key) == nil && !slices.Contains(namedReferences(earlier), key):
			item.Warnings = append(item.Warnings, notes.Newf(dependencyLost, key.String(),
				"The change makes it refer to %s, which is not among the manifests.", key))
		}
	}
}

func isIn(sorted []string) func(string) bool {
	return func(name string) bool { return sets.Has(sorted, name) }
}

// namedReferences lists the objects that an object refers to by name.
func namedReferences(o *manifest.Object) []manifest.Key {
	var keys []manifest.Key
	for _, ref := range interpreterOf(o).References(o.Tree) {
		if ref.Label == "" {
			keys = append(keys, manifest.KeyOf(ref.APIVersion, ref.Kind, o.Namespace, ref.Name))
		}
	}
	return keys
}
