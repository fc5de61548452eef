package kruise

import "github.com/umpire/umpire/internal/notes"

// OpenKruise plans.
const (
	// unknownVersion means that a UnitedDeployment is neither v1alpha1 nor v1beta1. It is read as v1beta1.
	unknownVersion notes.Code = "UNKNOWN_VERSION"
	// noSubset means that the plan removes every subset of a UnitedDeployment, so its replicas cannot run.
	noSubset notes.Code = "NO_SUBSET"
	// childMissing means that the status reports replicas in a subset whose workload is not given. They count as 0.
	childMissing notes.Code = "CHILD_MISSING"
	// childIgnored means that a child workload is not counted. It has another owner's UID or the wrong kind,
	// or its subset has another workload.
	childIgnored notes.Code = "CHILD_IGNORED"
	// currentUnknown means that the split depends on the current replicas, and the manifests do not show them.
	currentUnknown notes.Code = "CURRENT_UNKNOWN"
	// podStateUnknown means that an Adaptive split depends on the state of the pods, and the status does not show it.
	podStateUnknown notes.Code = "POD_STATE_UNKNOWN"
	// incomplete means that a UnitedDeployment has no template or no pod template. Its replicas are split,
	// but OpenKruise would not run it as it is.
	incomplete notes.Code = "INCOMPLETE_TEMPLATE"
	// subsetFails means that OpenKruise accepts a UnitedDeployment, but cannot make the workload or the pods of a subset.
	subsetFails notes.Code = "SUBSET_FAILS"
	// workloadsReplaced means that a change gives the template another kind of workload.
	// OpenKruise deletes the old workloads without waiting for the new ones.
	workloadsReplaced notes.Code = "WORKLOADS_REPLACED"
	// strategyChosen means that this step says which strategy the topology selects, and why.
	strategyChosen notes.Code = "STRATEGY"
)
