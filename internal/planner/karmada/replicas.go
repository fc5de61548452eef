package karmada

import (
	"sync"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// replicaWriter puts a target's share of the replicas into its copy of the object.
type replicaWriter func(*jsontree.Draft, *umpirev1.PlanTarget)

// newWriter returns nil if there are no replicas to write. The workload may be nil.
func (w *workload) newWriter(item *fleet.Item, b *core.Binding, divided bool) replicaWriter {
	if !w.isScalable() || !b.IsWorkload() && w.Limit(w.Count) == 0 {
		return nil
	}
	completions := func() map[string]int64 { return nil }
	if w.Completions != nil && b.IsWorkload() && divided {
		uid := b.UID
		completions = sync.OnceValue(func() map[string]int64 { return w.splitCompletions(uid, item.GetTargets()) })
	}
	return func(draft *jsontree.Draft, t *umpirev1.PlanTarget) {
		w.kind.Write(draft, t.GetReplicas())
		if share, found := completions()[t.GetName()]; found {
			draft.Put(jsontree.Pointer{"spec", "completions"}, jsontree.Int(share))
		}
	}
}

// isScalable reports whether the object has a count that a plan can change. The workload may be nil.
func (w *workload) isScalable() bool { return w != nil && w.kind.WritesReplicas() }

// replicasIn is the total that Karmada schedules in a scenario.
func (w *workload) replicasIn(s *fleet.Scenario, key manifest.Key) int32 {
	replicas, scaled := s.Scale[key]
	if !scaled {
		replicas = w.Count
	}
	return w.Limit(replicas)
}

// warnAboutReplicas warns of an object that may have replicas that the plan does not see.
func (tm *template) warnAboutReplicas(divided bool, log *notes.Log) {
	if !tm.IsBuiltIn() && !isWorkloadKind(tm.Object) && (divided || tm.Tree.Get("spec", "replicas") != nil) {
		log.Warnf(fleet.NotModelled, tm.String(),
			"The plan assumes that a custom resource has no replicas, but a resource interpreter may give a %s some.", tm.Kind)
	}
}

// splitCompletions divides a Job's completions in proportion to its replicas.
func (w *workload) splitCompletions(uid string, targets []*umpirev1.PlanTarget) map[string]int64 {
	req := split.Request{Total: int64(*w.Completions), Key: uid}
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
