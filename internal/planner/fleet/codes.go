package fleet

import "github.com/umpire/umpire/internal/notes"

// Plans of any system.
const (
	// NoRoom means that a cluster gets more replicas than fit there, so some would stay pending.
	NoRoom notes.Code = "NO_ROOM"
	// NotModelled means that the plan does not model a field or a kind, and the answer may depend on it.
	NotModelled notes.Code = "NOT_MODELLED"
	// NoClusters means that the manifests have none of the system's cluster objects. The message says what is assumed.
	NoClusters notes.Code = "NO_CLUSTERS"
	// UnknownCluster means that an object names a cluster that is not in the manifests.
	UnknownCluster notes.Code = "UNKNOWN_CLUSTER"
	// NoPolicy means that no policy selects an object. What already runs stays where it is.
	NoPolicy notes.Code = "NO_POLICY"
	// NoRemedies means that no Remedy is given, so a cluster's actions or a simulated condition are not planned.
	NoRemedies notes.Code = "NO_REMEDIES"
	// BeingDeleted means that an object has a deletionTimestamp, so its system will not act on it.
	BeingDeleted notes.Code = "BEING_DELETED"
)
