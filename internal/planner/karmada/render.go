package karmada

import (
	"sync"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/karmada/override"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// targetRenderer makes the object that each target of one item receives.
// It lives as long as the item, so it does not keep the cycle.
type targetRenderer struct {
	*resource
	setsReplicas bool
	// completions gives a Job's completions by cluster. It is nil if they are not divided.
	completions func() map[string]int64
}

// setRender sets how the item's objects are made. It applies the overrides at once too, to report their problems.
func (c *cycle) setRender(item *fleet.Item) {
	r := &targetRenderer{resource: c.resource}
	if w := c.workload; w != nil {
		r.setsReplicas = w.replicaField != "" && (c.request.IsWorkload() || w.limit(w.replicas) != 0)
		if w.completions != nil && c.request.IsWorkload() && c.policy.isDivided() {
			r.completions = sync.OnceValue(func() map[string]int64 { return r.splitCompletions(item.GetTargets()) })
		}
	}
	item.Render = func(t *umpirev1.PlanTarget) fleet.Content { return fleet.Content{Object: r.render(t, false).Object} }
	if c.selection == nil || c.scenario.CountsOnly {
		return
	}
	warned := map[*umpirev1.Note]bool{}
	for _, t := range item.GetTargets() {
		result := r.render(t, c.log.Explaining)
		t.Error = c.overrides.errorOf(result)
		for _, finding := range result.Warnings {
			if note := c.overrides.noteOf(finding); !warned[note] {
				warned[note] = true
				c.log.Warn(note)
			}
		}
		for _, step := range result.Explanation {
			c.log.Explainf(step.Code, t.GetName(), "%s %s %s.", step.Policy, step.Field, step.Message)
		}
	}
}

func (r *targetRenderer) render(t *umpirev1.PlanTarget, explain bool) override.Result {
	draft := jsontree.Draft{Root: r.Tree}
	if r.setsReplicas {
		draft.Put(jsontree.Pointer{"spec", r.workload.replicaField}, jsontree.Int(int64(t.GetReplicas())))
	}
	if r.completions != nil {
		if share, found := r.completions()[t.GetName()]; found {
			draft.Put(jsontree.Pointer{"spec", "completions"}, jsontree.Int(share))
		}
	}
	if r.selection == nil {
		return override.Result{Object: draft.Root}
	}
	cluster := &match.Cluster{Name: t.GetName()} // a binding may name a cluster that is not given
	if c := r.clusters.Find(t.GetName()); c != nil {
		cluster = &c.Cluster
	}
	return r.overrides.renderer.Render(r.selection, draft.Root, cluster, explain)
}

// splitCompletions divides a Job's completions in proportion to its replicas.
func (r *targetRenderer) splitCompletions(targets []*umpirev1.PlanTarget) map[string]int64 {
	req := split.Request{Total: int64(*r.workload.completions), Key: r.Meta.UID}
	for _, t := range targets {
		target := split.NewTarget(t.GetName())
		target.Weight = int64(t.GetReplicas())
		req.Targets = append(req.Targets, target)
	}
	result, _ := split.Split(split.StaticWeight{}, req) // this strategy cannot fail
	shares := map[string]int64{}
	for i, share := range result.Assigned {
		shares[targets[i].GetName()] = share
	}
	return shares
}
