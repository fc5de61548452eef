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
}

// Condition is a simulated status of a cluster's condition.
type Condition struct{ Cluster, Type, Status string }

// Removed reports whether the scenario removes a cluster or subset.
func (s *Scenario) Removed(name string) bool {
	return slices.Contains(s.Without, name) || slices.Contains(s.Deleted, name)
}

// Before returns the first plan's item if it is the current state, or else nil.
func (s *Scenario) Before(system string, key manifest.Key) *Item {
	if prior := s.Prior[ItemKey{key, system}]; prior != nil && prior.GetError() == nil {
		return prior
	}
	return nil
}
