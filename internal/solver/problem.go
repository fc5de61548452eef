package solver

import "github.com/umpire/umpire/internal/split"

const (
	// MaxAmount is the largest amount of a resource. A few of them add up without overflow.
	MaxAmount = 1 << 60
	// Unlimited is the capacity of a resource that never runs out.
	Unlimited = 1 << 62
	// NoBudget is the MaxMoves of a Problem that has no limit on moves.
	NoBudget = 1 << 62
)

// Amounts has one amount, from 0 to MaxAmount, for each resource of a Problem. The caller chooses each resource's unit.
type Amounts []int64

// Problem is what to place. The answer depends on the order of its clusters and resources, so sort both by name.
type Problem struct {
	// Capacity has the room of each cluster. An amount here may also be Unlimited.
	Capacity  []Amounts
	Workloads []Workload
	// Preempt lets a workload take the room of running replicas of a lower priority.
	Preempt bool
	// MaxMoves is the most running replicas to move aside or preempt in all.
	MaxMoves int64
}

// Workload is replicas of one size, and the rules for placing them.
type Workload struct {
	// Name is unique.
	Name string
	// Total and Key are as in a split.Request.
	Total int64
	Key   string
	// Request is what one replica takes.
	Request Amounts
	// Clusters has the indexes of the clusters that it may use, in rising order. Workloads may share the slice.
	Clusters []int
	// Targets sets every field of one target for each of Clusters. It is a function, and is called many times,
	// because the targets of a large fleet would take too much memory.
	Targets func(targets []split.Target)
	// Balanced is valid for the targets.
	Balanced  split.Balanced
	Priority  int32
	Immovable bool
}

// Result is the answer to a Problem.
type Result struct {
	// Workloads is in the order of the Problem's.
	Workloads []Placement
	// OutOfSteps says that the limit on steps ended the work, so that a second call may find a better answer.
	OutOfSteps bool
	// OutOfMoves says that MaxMoves forbade a move that was wanted.
	OutOfMoves bool
}

// Placement is the answer for one workload.
type Placement struct {
	// Replicas has a count for each of the workload's Clusters.
	Replicas []int64
	// MovedAside and Preempted count the running replicas that stop for other workloads.
	// The first have another place, and the second have none.
	MovedAside, Preempted int64
	// Stops says why running replicas stop, if that is not for the workload's own goal or bounds.
	// It has at most one entry for each cluster and cause, in the order of the clusters.
	Stops []Stop
}

// Stop is running replicas of one workload that leave one cluster.
type Stop struct {
	// Cluster is an index into Problem.Capacity.
	Cluster  int
	Replicas int64
	// OverCapacity says that the cluster could not hold what ran there. Otherwise other workloads needed the room.
	OverCapacity bool
}
