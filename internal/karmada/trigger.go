package karmada

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/prose"
)

// TriggerReason is why a binding is scheduled again.
type TriggerReason int

// The reasons, in the order that they are tested.
const (
	NotDivided TriggerReason = iota + 1
	NoAppliedPlacement
	PlacementChanged
	ReplicasChanged
	RescheduleRequested
	ClusterRemoved
)

// Trigger is a reason to schedule a binding, with its data.
type Trigger struct {
	Reason TriggerReason
	// Current and Desired are the totals, for ReplicasChanged.
	Current, Desired int64
	// Cluster is set for ClusterRemoved.
	Cluster string
}

func (t *Trigger) String() string {
	return [...]string{
		NotDivided:          "Karmada always reschedules what is not a workload under Divided",
		NoAppliedPlacement:  "its binding records no applied placement",
		PlacementChanged:    "its policy's placement has changed",
		ReplicasChanged:     fmt.Sprintf("it has %s and needs %d", prose.Count(t.Current, "replica"), t.Desired),
		RescheduleRequested: "a reschedule was requested",
		ClusterRemoved:      t.Cluster + " is removed or is being deleted",
	}[t.Reason]
}

// Trigger returns why Karmada would schedule the binding again, or nil if it would leave the binding alone.
func (s *Scheduler) Trigger(b *Binding) *Trigger {
	var current int64
	for _, t := range b.Clusters {
		current += int64(t.Replicas)
	}
	switch {
	case !b.IsWorkload() || s.placement.Strategy() == Duplicated:
		return &Trigger{Reason: NotDivided}
	case b.AppliedPlacement == nil:
		return &Trigger{Reason: NoAppliedPlacement}
	case s.placement.differsFrom(b.AppliedPlacement, b.ObservedTerm):
		return &Trigger{Reason: PlacementChanged}
	case current != int64(b.Replicas):
		return &Trigger{Reason: ReplicasChanged, Current: current, Desired: int64(b.Replicas)}
	case b.Fresh:
		return &Trigger{Reason: RescheduleRequested}
	}
	for _, t := range b.Clusters {
		if c := s.snapshot.Find(t.Name); c != nil && c.Deleting || slices.Contains(b.Removed, t.Name) {
			return &Trigger{Reason: ClusterRemoved, Cluster: t.Name}
		}
	}
	return nil
}

// differsFrom compares as Karmada does: of clusterAffinities, only the observed term counts if there is one,
// and then workloadAffinity does not count.
func (p *Placement) differsFrom(other *Placement, observedTerm string) bool {
	narrow := func(compared Placement) *Placement {
		if i := compared.termIndex(observedTerm); i >= 0 {
			compared.Terms = compared.Terms[i : i+1]
			compared.WorkloadAffinity = nil
		}
		return &compared
	}
	return p != other && !narrow(*p).Equal(narrow(*other))
}

// Equal reports whether two placements have the same JSON. So an empty list equals none.
func (p *Placement) Equal(other *Placement) bool {
	encode := func(compared *Placement) string {
		text, _ := json.Marshal(compared) // every field came from JSON
		return string(text)
	}
	return p == other || encode(p) == encode(other)
}
