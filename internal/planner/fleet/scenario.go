package fleet

import (
	"slices"

	"github.com/umpire/umpire/internal/manifest"
)

// Scenario is the question that a plan answers. The zero value plans the manifests as they are.
type Scenario struct {
	Explain bool
	// CountsOnly says that only replicas and errors are used, so a unit need not render.
	CountsOnly bool
	// Without is the clusters and subsets that are lost, and Deleted is the clusters that the change deletes.
	Without, Deleted []string
	// Scale gives workloads another number of replicas.
	Scale map[manifest.Key]int32
	// Conditions replace those that clusters report.
	Conditions []Condition
	// Prior is the items of the first plan, if this is a second plan. An item that is there
	// without an error has that result as its current state, whatever the manifests say.
	Prior map[ItemKey]*Item
	// Planned is the items of the earlier units in this plan, for an item that follows others.
	// It is not updated when a workload is planned again alone.
	Planned map[ItemKey]*Item
	// Round is new for each question. It may be nil, but then each unit repeats the work that it could share.
	Round *Round
}

// Round is the objects that are planned at one time. A scheduler that knows about shared room decides them together.
type Round struct {
	// Only is nil if all objects are planned. Otherwise the others stay as they are in Scenario.Prior.
	Only map[manifest.Key]bool
}

// RoundOf returns a round in which only these objects are planned.
func RoundOf(keys ...manifest.Key) *Round {
	round := &Round{Only: make(map[manifest.Key]bool, len(keys))}
	for _, key := range keys {
		round.Only[key] = true
	}
	return round
}

// Has reports whether an object is planned in the round, which may be nil.
func (r *Round) Has(key manifest.Key) bool { return r == nil || r.Only == nil || r.Only[key] }

// Condition is a simulated status of a cluster's condition.
type Condition struct{ Cluster, Type, Status string }

// Removed reports whether the scenario removes a cluster or subset.
func (s *Scenario) Removed(name string) bool {
	return slices.Contains(s.Without, name) || slices.Contains(s.Deleted, name)
}

// Before returns the first plan's item if it is the current state, or else nil.
func (s *Scenario) Before(system string, key manifest.Key) *Item {
	if prior := s.Prior[ItemKey{key, system}]; prior != nil && prior.HasResult() {
		return prior
	}
	return nil
}
