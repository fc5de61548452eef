package karmada

import (
	"context"
	"fmt"
	"slices"
	"strings"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// resource is an object that a policy can place.
type resource struct {
	*template
	hub      *hub
	policies []matchedPolicy // best first
	binding  *binding        // nil if no binding is given
	// unread says that the template has only its object so far. Most unplaced objects never need more.
	unread bool
}

// isPlaced reports whether the manifests place the resource. Otherwise it has an item only if a first plan placed it.
func (r *resource) isPlaced() bool { return len(r.policies) > 0 || r.binding.placesResource() }

// savedState is what one plan leaves for the next, as a control plane would store it.
type savedState struct {
	claim claim
	// propagatesDeps says that the objects that the resource refers to follow it.
	propagatesDeps bool
	// bound says that the resource has a binding that places it.
	bound bool
	core.State
	demand
	// schedulingSuspended is the binding's suspension.scheduling.
	schedulingSuspended bool
	// counted is the latest binding of the manifests, whose replicas the clusters' summaries count. It may be nil.
	counted *binding
	// rebalancers is those that have already asked for a fresh schedule.
	rebalancers []*manifest.Object

	// decided is the last decision of umpire-scheduler, or nil.
	decided *umpireDecision

	// source is the resource as the earlier plan read it, and sent is the version that the clusters have.
	// Both are nil if the state comes from the manifests.
	source *resource
	sent   *template
}

// Plan implements fleet.Unit. It returns one item, or none if the resource is not placed and was not placed before.
func (r *resource) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	c := r.newCycle(s)
	if c == nil {
		return nil, ctx.Err()
	}
	c.item.KeptWithoutPolicy = true // for a change that leaves no object of Karmada, and so no unit
	c.item.Scalable = r.workload.isScalable()
	if r.binding != nil {
		c.item.SetCurrent(planTargets(r.binding.Clusters, r.workload != nil || r.binding.replicas > 0))
	}
	c.run(ctx)
	if c.item.Render == nil { // otherwise rendering has done this
		r.setCurrentSizes(c.item, s)
	}
	c.item.AddNotes(&c.log)
	return []*fleet.Item{c.item}, ctx.Err()
}

// newCycle returns nil if the resource is not placed and was not placed before.
func (r *resource) newCycle(s *fleet.Scenario) *cycle {
	saved := r.stateIn(s)
	if !r.isPlaced() && !saved.bound {
		return nil
	}
	if r.unread {
		r.template, r.unread = r.hub.newTemplate(r.Object), false
	}
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, r.APIVersion, r.Key)
	return &cycle{resource: r, scenario: s, item: item, before: saved, log: notes.Log{Explaining: s.Explain}}
}

// stateIn returns the result of the first plan if there is one, and otherwise what the manifests record.
func (r *resource) stateIn(s *fleet.Scenario) *savedState {
	prior := savedIn(s.Prior[itemKey(r.Key)])
	if prior != nil && prior.source != nil {
		return prior
	}
	saved := &savedState{claim: claimedBy(r.Object)}
	b := r.binding
	if b == nil {
		return saved
	}
	saved.bound = b.placesResource()
	saved.State, saved.demand, saved.propagatesDeps = b.State, b.demand, b.propagatesDeps
	if b.record != nil {
		saved.decided = &umpireDecision{record: b.record}
	}
	if b.requirements == nil && b.ref.ResourceVersion == "" && r.workload != nil {
		saved.requirements = r.workload.requirements // the binding is written by hand
	}
	return saved
}

// planTargets sorts the targets by name. It allocates them together, because a plan can have millions.
func planTargets(clusters []core.TargetCluster, withReplicas bool) []*umpirev1.PlanTarget {
	block := make([]umpirev1.PlanTarget, len(clusters))
	targets := make([]*umpirev1.PlanTarget, len(clusters))
	for i, c := range clusters {
		targets[i] = &block[i]
		targets[i].Name = c.Name
		if withReplicas && c.Replicas > 0 {
			targets[i].Replicas = new(c.Replicas)
		}
	}
	slices.SortFunc(targets, func(a, b *umpirev1.PlanTarget) int { return strings.Compare(a.GetName(), b.GetName()) })
	return targets
}

func formatTargets(clusters []core.TargetCluster) string {
	if len(clusters) == 0 {
		return "no cluster"
	}
	parts := make([]string, len(clusters))
	for i, c := range clusters {
		parts[i] = c.Name
		if c.Replicas > 0 {
			parts[i] = fmt.Sprintf("%s=%d", c.Name, c.Replicas)
		}
	}
	return prose.List(sets.Of(parts))
}
