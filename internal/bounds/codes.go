package bounds

import (
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Splitting replicas.
const (
	// FloorLowered means that a target or a domain gets less than its pin or min, because it cannot hold that many.
	FloorLowered notes.Code = "FLOOR_LOWERED"
	// CannotSurvive means that fewer replicas than `minAvailable` are sure to run after the loss of one domain.
	CannotSurvive notes.Code = "CANNOT_SURVIVE"
	// CountCapped means that a count is too large for the reply, which gives it as 2147483647.
	CountCapped notes.Code = "COUNT_CAPPED"
)

// Scheduling a fleet.
const (
	// Preempted means that running replicas of the workload stop for a higher priority, and get no other place.
	Preempted notes.Code = "PREEMPTED"
	// MustLeave means that the workload runs on a cluster that it may not use, or that is not in the request.
	MustLeave notes.Code = "MUST_LEAVE"
	// ClusterNotListed means that a target or an entry of `clusterNames` names none of the request's clusters.
	// The suggestion is the closest name.
	ClusterNotListed notes.Code = "CLUSTER_NOT_LISTED"
	// LabelNotListed means that a `labelSelector` tests a key that no cluster has. The suggestion is the closest key.
	// In `umpire/split`, it is also given for a misspelt value, and for an entry that matches no cluster.
	LabelNotListed notes.Code = "LABEL_NOT_LISTED"
	// DomainLabelMissing means that a cluster lacks a workload's `domainLabel`, so it counts as a domain of its own.
	DomainLabelMissing notes.Code = "DOMAIN_LABEL_MISSING"
	// DomainNotListed means that no cluster is in one of the `domains` of a workload that has a `domainLabel`.
	// The domain is lost, or misspelt. The suggestion is the closest name.
	DomainNotListed notes.Code = "DOMAIN_NOT_LISTED"
)

// IsUnmet reports whether a warning says that a pin, a min or survive is not met.
func IsUnmet(warning *umpirev1.Note) bool {
	return FloorLowered.Is(warning) || CannotSurvive.Is(warning)
}
