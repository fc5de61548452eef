package karmada

import (
	"cmp"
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

// resource is an object that some policy selects.
type resource struct {
	*template
	policies []matchedPolicy // best first
	binding  *core.State     // nil if no binding is given
}

// savedState is what one plan leaves for the next, as a control plane would store it.
type savedState struct {
	claim manifest.Key
	// propagatesDeps says that the objects that the resource refers to follow it.
	propagatesDeps bool
	core.State
}

// Plan implements fleet.Unit.
func (r *resource) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, r.APIVersion, r.Key)
	item.KeptWithoutPolicy = true
	item.Scalable = r.workload.isScalable()
	if r.binding != nil {
		item.SetCurrent(planTargets(r.binding.Clusters, r.workload != nil))
	}

	saved := r.stateIn(s)
	c := &cycle{resource: r, scenario: s, request: r.bindingIn(s, saved.State), log: notes.Log{Explaining: s.Explain}}
	c.policy = r.choosePolicy(saved.claim, &c.log)
	item.Policy = c.policy.Name
	c.log.Warn(c.policy.warnings...)
	c.log.Warn(r.warnings...)
	c.warnAboutResource()
	item.Error = cmp.Or(r.decodeErr, c.policy.refused, r.overrideErr)
	if item.Error == nil {
		c.place(item)
	}
	item.AddNotes(&c.log)
	return []*fleet.Item{item}, ctx.Err()
}

// stateIn returns the result of the first plan if there is one, and otherwise what the manifests record.
func (r *resource) stateIn(s *fleet.Scenario) savedState {
	if before := s.Before(systemName, r.Key); before != nil {
		if saved, ok := before.State.(*savedState); ok {
			return *saved
		}
	}
	saved := savedState{claim: claimedBy(r.Object)}
	if r.binding != nil {
		saved.State = *r.binding
	}
	return saved
}

// bindingIn makes the binding that Karmada's scheduler would see in a scenario.
func (r *resource) bindingIn(s *fleet.Scenario, state core.State) *core.Binding {
	b := &core.Binding{
		API: core.API{APIVersion: r.APIVersion, Kind: r.Kind}, UID: r.Meta.UID,
		State: state, Running: map[string]int32{}, Removed: slices.Concat(s.Without, s.Deleted),
	}
	if r.binding != nil {
		// The clusters' summaries count the replicas of the real binding, and not those of a first plan.
		b.Running = core.ReplicasByCluster(r.binding.Clusters)
	}
	if w := r.workload; w != nil {
		b.Replicas = w.replicasIn(s, r.Key)
		b.Requirements = w.requirements
	}
	for _, t := range state.Clusters {
		// A missing cluster that the real binding has replicas on may only be left out of the export.
		if r.clusters.Find(t.Name) == nil && !r.clusters.fromPolicyNames && b.Running[t.Name] == 0 {
			b.Removed = append(b.Removed, t.Name)
		}
	}
	return b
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
	parts := make([]string, len(clusters))
	for i, c := range clusters {
		parts[i] = fmt.Sprintf("%s=%d", c.Name, c.Replicas)
	}
	return prose.List(sets.Of(parts))
}
