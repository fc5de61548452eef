package schedule

import "github.com/umpire/umpire/internal/notes"

// Scheduling a fleet.
const (
	// codeOverCapacity means that the current replicas take more than a cluster has. The warning's target is the cluster.
	codeOverCapacity notes.Code = "OVER_CAPACITY"
	// codeOutOfSteps means that the limit on steps ended the search, so a second call may find a better answer.
	codeOutOfSteps notes.Code = "OUT_OF_STEPS"
	// codeOutOfMoves means that the request's `maxMoves` forbade a move that would make the answer better.
	codeOutOfMoves notes.Code = "OUT_OF_MOVES"
	// codeResourceNotListed means that a workload requests a resource that no cluster lists.
	// The suggestion is the closest listed name.
	codeResourceNotListed notes.Code = "RESOURCE_NOT_LISTED"
	// codeFractionalBytes means that an amount of memory or storage is in fractions of a byte, as `512m` is.
	// The suggestion is an amount in `Mi`.
	codeFractionalBytes notes.Code = "FRACTIONAL_BYTES"

	// codePlaced means that the workload gets all its replicas.
	codePlaced notes.Code = "PLACED"
	// codeWaitsForRoom means that the workload is short of replicas, because a resource ran out where they could go.
	codeWaitsForRoom notes.Code = "WAITS_FOR_ROOM"
	// codeOwnBounds means that the workload's own bounds or `clusterAffinity` allow fewer replicas than its total.
	codeOwnBounds notes.Code = "OWN_BOUNDS"
	// codeMovedAside means that running replicas of the workload move, because other workloads need their room.
	codeMovedAside notes.Code = "MOVED_ASIDE"
)
