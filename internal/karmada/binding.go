package karmada

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/prose"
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

// IsWorkload reports whether Karmada splits the resource's replicas. Any other resource goes whole to each cluster.
func (b *Binding) IsWorkload() bool { return b.Replicas > 0 || b.Requirements != nil }

// TriggerReason is why a binding is scheduled again.
type TriggerReason int

// The reasons, in the order that they are tested.
const (
	NotDivided TriggerReason = iota + 1
	NoAppliedPlacement
	PlacementChanged
	ReplicasChanged
	RescheduleRequested
	ClusterRemoved
)

// Trigger is a reason to schedule a binding, with its data.
type Trigger struct {
	Reason TriggerReason
	// Current and Desired are the totals, for ReplicasChanged.
	Current, Desired int64
	// Cluster is set for ClusterRemoved.
	Cluster string
}

func (t *Trigger) String() string {
	return [...]string{
		NotDivided:          "Karmada always reschedules what is not a workload under Divided",
		NoAppliedPlacement:  "its binding records no applied placement",
		PlacementChanged:    "its policy's placement has changed",
		ReplicasChanged:     fmt.Sprintf("it has %s and needs %d", prose.Count(t.Current, "replica"), t.Desired),
		RescheduleRequested: "a reschedule was requested",
		ClusterRemoved:      t.Cluster + " is removed or is being deleted",
	}[t.Reason]
}

// Trigger returns why Karmada would schedule the binding again, or nil if it would leave the binding alone.
func (s *Scheduler) Trigger(b *Binding) *Trigger {
	var current int64
	for _, t := range b.Clusters {
		current += int64(t.Replicas)
	}
	switch {
	case !b.IsWorkload() || s.placement.Strategy() == Duplicated:
		return &Trigger{Reason: NotDivided}
	case b.AppliedPlacement == nil:
		return &Trigger{Reason: NoAppliedPlacement}
	case s.placement.differsFrom(b.AppliedPlacement, b.ObservedTerm):
		return &Trigger{Reason: PlacementChanged}
	case current != int64(b.Replicas):
		return &Trigger{Reason: ReplicasChanged, Current: current, Desired: int64(b.Replicas)}
	case b.Fresh:
		return &Trigger{Reason: RescheduleRequested}
	}
	for _, t := range b.Clusters {
		if c := s.snapshot.Find(t.Name); c != nil && c.Deleting || slices.Contains(b.Removed, t.Name) {
			return &Trigger{Reason: ClusterRemoved, Cluster: t.Name}
		}
	}
	return nil
}
