package kubeadmiral

import "github.com/umpire/umpire/internal/notes"

// KubeAdmiral plans.
const (
	// noStatus means that a FederatedCluster has no status, so it counts as joined.
	// Other systems report a cluster with no status as CLUSTER_WITHOUT_STATUS or ASSUMED_READY.
	noStatus notes.Code = "NO_STATUS"
	// clusterNotJoined means that an object is placed on a cluster that is not given or has not joined.
	// It is not sent there.
	clusterNotJoined notes.Code = "CLUSTER_NOT_JOINED"
	// notSent means that an object is placed on a cluster that is not ready or is being deleted.
	// KubeAdmiral sends nothing there.
	notSent notes.Code = "NOT_SENT"
	// notRescheduled means that the clusters or an object's replicas change, and the plan keeps the stored placement.
	// KubeAdmiral's scheduler may choose another.
	notRescheduled notes.Code = "NOT_RESCHEDULED"
	// nullValue means that a patch needs a value and has none. KubeAdmiral applies it with null.
	nullValue notes.Code = "NULL_VALUE"
	// orderAssumed means that controllers overwrite each other's patches, and no FederatedTypeConfig gives their order.
	orderAssumed notes.Code = "ORDER_ASSUMED"
	// duplicateTypeConfig means that two FederatedTypeConfigs have the same source type. The first by name is used.
	duplicateTypeConfig notes.Code = "DUPLICATE_TYPE_CONFIG"
	// duplicateTemplate means that two federated objects propagate the same object. Followers follow the first.
	duplicateTemplate notes.Code = "DUPLICATE_TEMPLATE"
	// followCycle means that an object is in a cycle of followers, or follows one.
	// KubeAdmiral may keep it on more clusters than the plan shows.
	followCycle notes.Code = "FOLLOW_CYCLE"
	// overrideBreaksType means that a patch gives a field of a built-in kind a value of the wrong type.
	overrideBreaksType notes.Code = "OVERRIDE_BREAKS_TYPE"
	// replicasNotACount means that spec.replicas in a cluster's rendered object is not a valid number of replicas.
	replicasNotACount notes.Code = "REPLICAS_NOT_A_COUNT"
)
