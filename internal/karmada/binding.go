package karmada

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/capacity"
)

// Binding is a resource to schedule. No count in it is negative.
type Binding struct {
	API
	// UID is the resource's UID, which decides ties in a split.
	UID      string
	Replicas int32
	// Requirements is nil if a replica requests nothing and can run on any node.
	Requirements *Requirements
	State

	// Running is the replicas that each cluster's Free has already subtracted, so they add to its room.
	// If it is nil, they are the replicas of Clusters.
	Running map[string]int32
	// Caps bounds the room of some clusters for this binding.
	Caps map[string]int32
	// Removed names the clusters to treat as if they were being deleted. They need not be in the snapshot.
	Removed []string
}

// Requirements is what one replica needs.
type Requirements struct{ Request capacity.Amounts }

// State is what a binding records about earlier scheduling.
type State struct {
	Clusters []TargetCluster
	// AppliedPlacement is the placement that Clusters was chosen under, or nil if that is unknown.
	AppliedPlacement *Placement
	// ObservedTerm names the term of clusterAffinities that is in use.
	ObservedTerm string
	// Fresh says that a reschedule was requested after the binding was last scheduled.
	Fresh bool
	// EvictedFrom names the clusters of the binding's graceful eviction tasks.
	EvictedFrom []string
}

// AppliedPlacementKey is the annotation in which a binding records its applied placement, as JSON.
const AppliedPlacementKey = "policy.karmada.io/applied-placement"

// BindingSpec is the part of a binding's spec that records earlier scheduling.
type BindingSpec struct {
	Clusters    []TargetCluster `json:"clusters"`
	TriggeredAt *metav1.Time    `json:"rescheduleTriggeredAt"`
	Evictions   []struct {
		FromCluster string `json:"fromCluster"`
	} `json:"gracefulEvictionTasks"`
}

// BindingStatus is the part of a binding's status that records earlier scheduling.
type BindingStatus struct {
	ScheduledAt  *metav1.Time `json:"lastScheduledTime"`
	ObservedTerm string       `json:"schedulerObservingAffinityName"`
}

// NewState reads a ResourceBinding or a ClusterResourceBinding. The applied placement may be nil.
func NewState(spec BindingSpec, status BindingStatus, applied *Placement) State {
	state := State{
		Clusters: spec.Clusters, AppliedPlacement: applied,
		ObservedTerm: status.ObservedTerm, Fresh: status.ScheduledAt.Before(spec.TriggeredAt),
	}
	for _, task := range spec.Evictions {
		state.EvictedFrom = append(state.EvictedFrom, task.FromCluster)
	}
	return state
}

// TargetCluster is Karmada's TargetCluster.
type TargetCluster struct {
	Name     string `json:"name"`
	Replicas int32  `json:"replicas"`
}

// ReplicasByCluster has an entry for each target, even for one with no replicas.
func ReplicasByCluster(targets []TargetCluster) map[string]int32 {
	replicas := make(map[string]int32, len(targets))
	for _, t := range targets {
		replicas[t.Name] = t.Replicas
	}
	return replicas
}

// Needs lists the resources that one replica takes.
func (b *Binding) Needs() capacity.Needs {
	if b.Requirements == nil {
		return nil
	}
	return b.Requirements.Request.Needs()
}

// IsWorkload reports whether Karmada splits the resource's replicas. Any other resource goes whole to each cluster.
func (b *Binding) IsWorkload() bool { return b.Replicas > 0 || b.Requirements != nil }
