package sveltos

import (
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// LiveNeeds implements fleet.System. If there is a profile, it needs Cluster API's clusters,
// and the ConfigMaps and Secrets that have the profiles' objects, values and patches.
func (System) LiveNeeds(objects *manifest.Objects) []fleet.Need {
	l := newLoader(fleet.New(objects)) // the plan gives the warnings later
	if len(manifest.OfKinds(l.Objects, clusterProfileKind, profileKind)) == 0 {
		return nil
	}
	l.readProfiles()
	l.readClusters()
	for _, c := range l.clustersByID {
		c.unusable = "" // so that the objects and permissions needed do not depend on a cluster's status
	}
	l.findCoverage()

	needs := []fleet.Need{{GroupVersionKind: capiClusterKind.GroupKind().WithVersion("")}}
	seen := map[manifest.Key]bool{}
	for _, p := range l.profiles {
		refs := p.references()
		for _, c := range l.clustersCoveredBy(p) {
			for _, ref := range refs {
				key := ref.keyOn(c)
				if !isResolved(key) || seen[key] {
					continue
				}
				seen[key] = true
				needs = append(needs, fleet.Need{
					GroupVersionKind: key.GroupKind().WithVersion(""),
					Namespace:        key.Namespace,
					Name:             key.Name,
					GetByName:        true,
				})
			}
		}
	}
	return needs
}

// isResolved reports whether a key names one object. A need with an empty name or namespace would read many.
func isResolved(key manifest.Key) bool {
	return key.Namespace != "" && key.Name != "" && !hasTemplate(key.Namespace, key.Name)
}
