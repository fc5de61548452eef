package karmada

import (
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// System plans Karmada.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return system }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return []fleet.Kind{
		{Group: clusterGroup, Kind: "Cluster", ClusterScoped: true},
		{Group: policyGroup, Kind: "PropagationPolicy"},
		{Group: policyGroup, Kind: "ClusterPropagationPolicy", ClusterScoped: true},
		{Group: policyGroup, Kind: "OverridePolicy"},
		{Group: policyGroup, Kind: "ClusterOverridePolicy", ClusterScoped: true},
		{Group: policyGroup, Kind: "ClusterTaintPolicy", ClusterScoped: true},
		{Group: workGroup, Kind: "ResourceBinding"},
		{Group: workGroup, Kind: "ClusterResourceBinding", ClusterScoped: true},
		{Group: remedyGroup, Kind: "Remedy", ClusterScoped: true},
	}
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(key string) bool {
	return strings.HasPrefix(key, "propagationpolicy.karmada.io/") ||
		strings.HasPrefix(key, "clusterpropagationpolicy.karmada.io/")
}

// Load implements fleet.System.
func (System) Load(f *fleet.Fleet) { load(f) }

// LiveNeeds implements fleet.System.
func (System) LiveNeeds(*manifest.Objects) []fleet.Need { return nil }
