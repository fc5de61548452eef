package karmada

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// follows means that an object goes to some clusters because a resource there refers to it, under `propagateDeps`.
	follows notes.Code = "FOLLOWS"
	// dependencyMissing means that a resource refers to an object that is not in the manifests, so it is passed over.
	dependencyMissing notes.Code = "DEPENDENCY_MISSING"
	// dependencyLost means that after a change a resource refers to an object that its clusters do not receive.
	dependencyLost notes.Code = "DEPENDENCY_LOST"
	// dependentMissing means that a binding says that a resource needs the object, and that resource is not given.
	dependentMissing notes.Code = "DEPENDENT_MISSING"
	// namespaceEverywhere means that Karmada sends a Namespace to every cluster, with no policy.
	namespaceEverywhere notes.Code = "NAMESPACE_EVERYWHERE"
	// namespaceDeleted means that a policy moves a Namespace off a cluster, which deletes it there with all that it holds.
	namespaceDeleted notes.Code = "NAMESPACE_DELETED"
	// autoscaled means that an autoscaler changes a workload's replicas, or may change them. The message names it.
	autoscaled notes.Code = "AUTOSCALED"
	// replicasNotWritten means that Karmada divides the replicas of a resource, but sends each cluster all of them.
	replicasNotWritten notes.Code = "REPLICAS_NOT_WRITTEN"
	// needsUnderestimated means that a pod takes more than Karmada schedules it by, as it does with a sidecar.
	needsUnderestimated notes.Code = "NEEDS_UNDERESTIMATED"
)
