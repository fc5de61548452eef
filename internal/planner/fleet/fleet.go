// Package fleet is what the readers of all systems have in common.
//
// A reader loads its system's objects once, into units. Each unit can then be
// planned under any number of scenarios, without changing.
package fleet

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Fleet is a loaded set of manifests. Each reader adds to it.
type Fleet struct {
	Objects *manifest.Objects
	Units   []Unit
	// Clusters is the clusters that are given or named, in any order and with repeats.
	Clusters []string
	// Log takes the warnings that belong to no one item. They are sorted later.
	Log notes.Log
	// Confidential is the rendered objects that came out of a Secret, and so are among its values.
	Confidential []*jsontree.Node
	// Errors is the objects that could not be read, and have no item to say so.
	Errors []*umpirev1.Note
}

// Warn adds warnings that belong to no one item.
func (f *Fleet) Warn(warnings ...*umpirev1.Note) {
	f.Log.Warnings = append(f.Log.Warnings, warnings...)
}

// Unit is the smallest part of a fleet that can be planned alone, such as one workload.
type Unit interface {
	// Plan returns the unit's items. It fails only if ctx ends, or past a limit.
	Plan(ctx context.Context, s *Scenario) ([]*Item, error)
}

// Scenario is the question that a plan answers. The zero value plans the manifests as they are.
type Scenario struct {
	Explain bool
	// CountsOnly says that only replicas and errors are looked at, so rendering may be left out.
	CountsOnly bool
	// Without is the clusters and subsets that are removed.
	Without []string
	// Scale gives workloads another total.
	Scale map[manifest.Key]int32
	// Conditions are laid over those that clusters report.
	Conditions []Condition
	// Prior is the first plan's items, if this is a second plan. An item that is in
	// it without an error has it as its current state, whatever the manifests say.
	Prior map[ItemKey]*Item
}

// The codes of the warnings that mean that some replicas will not run.
const (
	// NoRoom is for a cluster that gets more replicas than fit there.
	NoRoom = "NO_ROOM"
	// Unplaced is SplitReplicas' own, for replicas that no target takes.
	Unplaced = "UNPLACED"
)

// Condition is a supposed status of a cluster's condition.
type Condition struct{ Cluster, Type, Status string }

// Removed reports whether the scenario removes a cluster or subset.
func (s *Scenario) Removed(name string) bool { return slices.Contains(s.Without, name) }

// Before returns the first plan's item if it is to serve as the current state, or else nil.
func (s *Scenario) Before(system string, key manifest.Key) *Item {
	if prior := s.Prior[ItemKey{key, system}]; prior != nil && prior.GetError() == nil {
		return prior
	}
	return nil
}

// ItemKey identifies an item across plans. Two systems may each decide about one object.
type ItemKey struct {
	manifest.Key
	System string
}

// Item is a PlanItem being worked out.
//
// A reader sets its identity, policy, error, notes and actions, and of each target
// the name, replicas, error, owner and refused. It calls Stands with the current
// state, if the manifests show one. The planner does the rest, from that or from
// the first plan: current, currentOwner, added, leaving, changed, lost, objects and diffs.
type Item struct {
	*umpirev1.PlanItem
	// Workload says that the item has replicas to count.
	Workload bool
	// Scalable says that the item follows Scenario.Scale.
	Scalable bool
	// Redundant says that the item can still be placed after losing any one target, so that need not be tried.
	Redundant bool
	// Render gives what a target with no error receives. It may be nil, and is called only when needed.
	Render func(target *umpirev1.PlanTarget) *jsontree.Node
	// Lingers names the targets where the item stays even once nothing places it there.
	Lingers map[string]bool
	// Outlives says that the item stays where it is for as long as its object exists, even with no policy.
	Outlives bool
	// Demand is what the item's replicas need of their clusters. It may be nil.
	Demand *Demand
	// Memo is for the reader to find again in Scenario.Prior.
	Memo any

	// Now is where the item is, if Known: each target's name, replicas and owner.
	Now   []*umpirev1.PlanTarget
	Known bool
}

// NewItem starts the item of an object.
func NewItem(system string, o *manifest.Object) *Item {
	return &Item{PlanItem: &umpirev1.PlanItem{System: system, ApiVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}}
}

// Key identifies the item.
func (i *Item) Key() ItemKey {
	return ItemKey{manifest.KeyOf(i.GetApiVersion(), i.GetKind(), i.GetNamespace(), i.GetName()), i.GetSystem()}
}

// Stands records where the item is now. An empty list means nowhere.
func (i *Item) Stands(now []*umpirev1.PlanTarget) { i.Now, i.Known = now, true }

// Take adds a log's notes to the item.
func (i *Item) Take(log *notes.Log) {
	i.Warnings, i.Explanation = append(i.Warnings, log.Warnings...), append(i.Explanation, log.Explanation...)
}

// Demand relates a workload to its clusters' room, so that workloads can be added up.
type Demand struct {
	// Pod is what one replica requests, in thousandths of a CPU and whole units of the rest.
	Pod map[string]int64
	// Left is what a cluster has free, likewise, or nil if that is unknown.
	Left func(cluster string) map[string]int64
	// Running is the replicas that Left already accounts for, by cluster.
	Running map[string]int32
}
