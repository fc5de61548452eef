package kubeadmiral

import (
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// System plans KubeAdmiral.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return system }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return []fleet.Kind{
		{Group: "core.kubeadmiral.io", Kind: "FederatedCluster", ClusterScoped: true},
		{Group: "core.kubeadmiral.io", Kind: "FederatedTypeConfig", ClusterScoped: true},
		{Group: "core.kubeadmiral.io", Kind: "FederatedObject"},
		{Group: "core.kubeadmiral.io", Kind: "ClusterFederatedObject", ClusterScoped: true},
		{Group: "core.kubeadmiral.io", Kind: "PropagationPolicy"},
		{Group: "core.kubeadmiral.io", Kind: "ClusterPropagationPolicy", ClusterScoped: true},
		{Group: "core.kubeadmiral.io", Kind: "OverridePolicy"},
		{Group: "core.kubeadmiral.io", Kind: "ClusterOverridePolicy", ClusterScoped: true},
		{Group: "core.kubeadmiral.io", Kind: "SchedulingProfile", ClusterScoped: true, Ignored: true},
	}
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(string) bool { return false }

// Load implements fleet.System.
func (System) Load(f *fleet.Fleet) { load(f) }

// LiveNeeds implements fleet.System.
func (System) LiveNeeds(*manifest.Objects) []fleet.Need { return nil }
