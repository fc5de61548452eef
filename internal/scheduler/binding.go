package scheduler

import (
	"encoding/json"
	"time"

	"github.com/umpire/umpire/internal/karmada"
)

// Binding is a ResourceBinding or a ClusterResourceBinding. Decide never changes it, so a caller may cache it.
type Binding struct {
	// Key is "namespace/name", or "name" for a ClusterResourceBinding.
	Key        string
	Generation int64
	Created    time.Time
	// Ours says that it names this scheduler and has a placement, and that it is neither being deleted nor has its
	// scheduling suspended. Any other binding only counts for the room that it takes.
	Ours bool

	API karmada.API
	// UID is the resource's, and not the binding's.
	UID          string
	Replicas     int32
	Requirements *karmada.Requirements
	Priority     int32
	// Placement is spec.placement, and Applied is the annotation karmada.AppliedPlacementKey.
	Placement json.RawMessage
	Applied   string
	Clusters  []karmada.TargetCluster
	// EvictedFrom names the clusters of its graceful eviction tasks.
	EvictedFrom []string
	// TriggeredAt is spec.rescheduleTriggeredAt, or zero.
	TriggeredAt time.Time
	// DispatchSuspended says that dispatching is suspended, on all clusters or on some.
	DispatchSuspended bool
	// Unsupported says why it cannot be scheduled, if it has a field that cannot be read or is not modelled.
	Unsupported string

	Policy Policy
	// Record is the annotation RecordKey, as ReadRecord returns it.
	Record *Record
	// Reports is status.aggregatedStatus, by cluster.
	Reports map[string]Report
	Status  Status
}

// Policy is what is known of the policy that claims a binding.
type Policy struct {
	// ID is the binding's permanent-id label. It is empty if no policy claims it.
	ID string
	// Found says that a policy with that id exists.
	Found bool
	// Split is that policy's annotation policysplit.Key, or nil.
	Split *string
	// LazyPlacement is that policy's placement, if its activationPreference is Lazy.
	LazyPlacement json.RawMessage
}

// Report is what a member cluster last said about the resource.
type Report struct {
	Applied bool
	// Replicas and Ready are status.replicas and status.readyReplicas. Each is nil if it is absent or is no count.
	Replicas, Ready *int32
}

// Status is the part of a binding's status that a scheduler writes.
type Status struct {
	// Reason and Message are those of the condition Scheduled, which is True only for Success.
	Reason  Reason
	Message string
	// ObservedGeneration is schedulerObservedGeneration, ScheduledAt is lastScheduledTime,
	// and Term is schedulerObservingAffinityName.
	ObservedGeneration int64
	ScheduledAt        time.Time
	Term               string
}

// Reason is the reason of the condition Scheduled. They are Karmada's own.
type Reason string

// The reasons.
const (
	Success        Reason = "Success"
	NoClusterFit   Reason = "NoClusterFit"
	Unschedulable  Reason = "Unschedulable"
	SchedulerError Reason = "SchedulerError"
	// QuotaExceeded is for the caller, when Karmada's webhook refuses a write.
	QuotaExceeded Reason = "QuotaExceeded"
)

// Write is what to change in one binding. Make the spec patch first, and the status patch only if that succeeded.
// Each must carry the resource version that it follows from. Either may be nil.
type Write struct {
	Binding *Binding
	Spec    *SpecPatch
	Status  *StatusPatch
	// Warnings are about the new decision, if there is one, and deserve an Event each.
	Warnings []string
}

// SpecPatch changes spec.clusters and two annotations, in one patch.
type SpecPatch struct {
	// Clusters is the whole list, and may be the same as before.
	Clusters []karmada.TargetCluster
	// Applied and Record are the values of karmada.AppliedPlacementKey and RecordKey. Leave one alone if it is empty.
	Applied, Record string
}

// StatusPatch sets the condition Scheduled.
type StatusPatch struct {
	Reason  Reason
	Message string
	// Complete asks to also write ScheduledAt, Term, and as the observed generation the one that the binding has
	// after the spec patch. Otherwise leave all three alone: Karmada ends a graceful eviction on that generation.
	Complete    bool
	ScheduledAt time.Time
	Term        string
}
