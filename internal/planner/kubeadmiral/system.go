// Package kubeadmiral plans KubeAdmiral's federated objects.
package kubeadmiral

import (
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

const (
	systemName = "KubeAdmiral"
	group      = "core.kubeadmiral.io"

	schedulerController = "kubeadmiral.io/global-scheduler"
	overrideController  = "kubeadmiral.io/overridepolicy-controller"
	followerController  = "kubeadmiral.io/follower-controller"
)

var (
	clusterKind    = fleet.Kind{Group: group, Kind: "FederatedCluster", ClusterScoped: true}
	typeConfigKind = fleet.Kind{Group: group, Kind: "FederatedTypeConfig", ClusterScoped: true}
	objectKinds    = []fleet.Kind{
		{Group: group, Kind: "FederatedObject"},
		{Group: group, Kind: "ClusterFederatedObject", ClusterScoped: true},
	}
	policyKinds = []fleet.Kind{
		{Group: group, Kind: "PropagationPolicy", Ignored: true},
		{Group: group, Kind: "ClusterPropagationPolicy", ClusterScoped: true, Ignored: true},
		{Group: group, Kind: "OverridePolicy", Ignored: true},
		{Group: group, Kind: "ClusterOverridePolicy", ClusterScoped: true, Ignored: true},
	}
	otherKinds = []fleet.Kind{
		{Group: group, Kind: "SchedulingProfile", ClusterScoped: true, Ignored: true},
		{Group: group, Kind: "SchedulerPluginWebhookConfiguration", ClusterScoped: true, Ignored: true},
		{Group: group, Kind: "ClusterCollectedStatus", ClusterScoped: true, Ignored: true},
		{Group: group, Kind: "ClusterPropagatedVersion", ClusterScoped: true, Ignored: true},
	}
)

// System plans KubeAdmiral.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return systemName }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return slices.Concat([]fleet.Kind{clusterKind, typeConfigKind}, objectKinds, policyKinds, otherKinds)
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(string) bool { return false }

// LiveNeeds is empty: a federated object holds its own template, so a plan reads only the Kinds.
func (System) LiveNeeds(*manifest.Objects) []fleet.Need { return nil }
