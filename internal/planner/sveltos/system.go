package sveltos

import (
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// System plans Sveltos.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return system }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return []fleet.Kind{
		{Group: configGroup, Kind: "ClusterProfile", ClusterScoped: true, HoldsTemplates: true},
		{Group: configGroup, Kind: "Profile", HoldsTemplates: true},
		{Group: configGroup, Kind: "ClusterSummary", HoldsTemplates: true},
		{Group: "lib.projectsveltos.io", Kind: "SveltosCluster"},
		{Group: "lib.projectsveltos.io", Kind: "ClusterSet", ClusterScoped: true, Ignored: true},
	}
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(string) bool { return false }

// Load implements fleet.System.
func (System) Load(f *fleet.Fleet) { load(f) }

// LiveNeeds implements fleet.System.
func (System) LiveNeeds(*manifest.Objects) []fleet.Need { return nil }
