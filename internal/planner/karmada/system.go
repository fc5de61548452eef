// Package karmada plans Karmada's manifests. It chooses a policy for each resource, schedules the resource
// with internal/karmada, and applies its overrides.
//
// Manifests often say less than a control plane knows. Every assumption that a plan makes about that is here.
package karmada

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/scheduler"
)

const (
	systemName   = "Karmada"
	clusterGroup = "cluster.karmada.io"
	policyGroup  = "policy.karmada.io"
	workGroup    = "work.karmada.io"
	appsGroup    = "apps.karmada.io"
)

var (
	clusterKind         = fleet.Kind{Group: clusterGroup, Kind: "Cluster", ClusterScoped: true}
	policyKind          = fleet.Kind{Group: policyGroup, Kind: "PropagationPolicy"}
	clusterPolicyKind   = fleet.Kind{Group: policyGroup, Kind: "ClusterPropagationPolicy", ClusterScoped: true}
	overrideKind        = fleet.Kind{Group: policyGroup, Kind: "OverridePolicy"}
	clusterOverrideKind = fleet.Kind{Group: policyGroup, Kind: "ClusterOverridePolicy", ClusterScoped: true}
	taintPolicyKind     = fleet.Kind{Group: policyGroup, Kind: "ClusterTaintPolicy", ClusterScoped: true, Unmodelled: true}
	bindingKind         = fleet.Kind{Group: workGroup, Kind: "ResourceBinding"}
	rebalancerKind      = fleet.Kind{Group: appsGroup, Kind: "WorkloadRebalancer", ClusterScoped: true}
	remedyKind          = fleet.Kind{Group: "remedy.karmada.io", Kind: "Remedy", ClusterScoped: true}
	clusterBindingKind  = fleet.Kind{
		Group: workGroup, Kind: "ClusterResourceBinding", ClusterScoped: true, ShowsClusterScope: boundKind,
	}
)

// System plans Karmada.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return systemName }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return slices.Concat(workloadKinds, []fleet.Kind{
		clusterKind, policyKind, clusterPolicyKind, overrideKind, clusterOverrideKind, taintPolicyKind,
		bindingKind, clusterBindingKind, rebalancerKind, remedyKind,
	})
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(key string) bool {
	return strings.HasPrefix(key, claimPrefix) || strings.HasPrefix(key, clusterClaimPrefix) || key == scheduler.RecordKey
}
