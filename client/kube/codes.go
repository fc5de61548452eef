package kube

import "github.com/umpire/umpire/internal/notes"

// The reasons for which Own refuses a claim without asking umpire.
const (
	// ReasonOwnerTerminating means that the owner is being deleted.
	ReasonOwnerTerminating = "OWNER_TERMINATING"
	// ReasonOwnerStale means that the object records an owner of the same name that was created later.
	ReasonOwnerStale = "OWNER_STALE"
	// ReasonNotAdopted means that the object is stored, nobody or only Sveltos owns it,
	// and the claim does not set Adopt.
	ReasonNotAdopted = "NOT_ADOPTED"
	// ReasonForeignReference means that the claim does not set SameCluster, and the object has an owner reference
	// that Own did not write. Kubernetes would delete the object together with that other owner.
	ReasonForeignReference = "FOREIGN_REFERENCE"
)

// The Go adapters for controller-runtime.
const (
	// ownerTerminating means that a claim is refused because the claiming owner is being deleted.
	ownerTerminating notes.Code = ReasonOwnerTerminating
	// ownerStale means that a claim is refused because the object records an owner of the same name that was
	// created later. The caller has an old copy of the owner.
	ownerStale notes.Code = ReasonOwnerStale
	// notAdopted means that a claim is refused because the object is stored, nobody or only Sveltos owns it,
	// and the claim does not set `Adopt`.
	notAdopted notes.Code = ReasonNotAdopted
	// foreignReference means that a claim without `SameCluster` is refused because the object has an owner
	// reference that `Own` did not write. Kubernetes would delete the object together with that other owner.
	foreignReference notes.Code = ReasonForeignReference
)
