// Package policysplit splits the replicas of Karmada's bindings as the annotation umpire/split of their policies asks.
// It turns the bindings into one ScheduleFleet request, and the reply into clusters. umpire-scheduler and umpire plan
// share it. It says where replicas should end up, and nothing about the order in which to get there.
package policysplit

import (
	"context"

	"github.com/umpire/umpire/internal/karmada"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Key is the annotation of a policy.
const Key = "umpire/split"

// Item is a binding that has replicas and an annotation.
type Item struct {
	// Name is unique.
	Name      string
	Scheduler *karmada.Scheduler
	// Binding.Clusters is its current replicas. Binding.Running is the room that it holds and may use or give up.
	// Binding.Caps bounds its replicas on some clusters, whatever the settings say.
	Binding  *karmada.Binding
	Settings *Settings
	Priority int32
	// Choice says how far its running replicas may move when no bound forces them to.
	Choice Choice
}

// Choice says how far an item's running replicas may move by choice.
type Choice int

const (
	// AsSet follows the settings.
	AsSet Choice = iota
	// Rebalance lifts balanced.maxMoves.
	Rebalance
	// Never neither rebalances it, nor moves it aside, nor preempts it.
	Never
	// OnlyAside is for a binding that is at rest, and joins only so that it can give room to others.
	// It stays under the term that it is in, and does not rebalance.
	OnlyAside
)

// Answer is where one item's replicas should be.
type Answer struct {
	// Err says that there is no answer. It is a *karmada.UnschedulableError if no term selects any cluster,
	// and a *refusal.Error with the bad fields if the settings cannot apply to this binding.
	Err error
	// Clusters is sorted by name, and leaves out a cluster that gets no replica.
	Clusters []karmada.TargetCluster
	Term     string
	// Unplaced, Surplus, MovedAside, Preempted and WaitsFor are as in a ScheduledWorkload.
	Unplaced, Surplus, MovedAside, Preempted int32
	WaitsFor                                 []string
	// HasHiddenBounds says that a closed cluster or a resource model bounds it. Only the warnings name those.
	HasHiddenBounds bool
	// Warnings and Explanation are the notes about this item.
	Warnings, Explanation []*umpirev1.Note
	// DecisionID is the id of the decision, if a server recorded it.
	DecisionID string
}

// Ask makes a decision. It also returns the decision's id, if it has one.
type Ask func(context.Context, *umpirev1.ScheduleFleetRequest) (*umpirev1.ScheduleFleetResponse, string, error)

// Options are those of a ScheduleFleetRequest.
type Options struct {
	MaxMoves int32
	Preempt  bool
	// DryRun keeps the requests out of a server's history.
	DryRun bool
}
