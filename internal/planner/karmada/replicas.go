package karmada

import (
	"slices"
	"strconv"
	"sync"

	"github.com/umpire/umpire/internal/jsontree"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/interpreter"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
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
	if replicas, scaled := s.Scale[key]; scaled {
		return w.Limit(replicas)
	}
	if w.autoscaler != nil {
		return w.autoscaler.bound(w.Count)
	}
	return w.Limit(w.Count)
}

// warnAboutReplicas warns of an object that seems to have replicas that Karmada does not see.
func (tm *template) warnAboutReplicas(divided bool, log *notes.Log) {
	if tm.workload != nil || slices.ContainsFunc(tm.warnings, fleet.NotModelled.Is) {
		return // a user's interpreter has its own warning
	}
	kind, otherVersion := interpreter.For(gvkOf(tm.Object))
	// Of Kubernetes' own kinds only a ReplicationController has replicas that Karmada does not read.
	if kind.HasReplicas() || kind.HasComponents || !seemsToHaveReplicas(tm.Tree.Get("spec"), divided && !tm.IsBuiltIn()) {
		return
	}
	lack := "Karmada ships no interpreter that reads the replicas of a " + tm.Kind
	if otherVersion != "" {
		lack = "Karmada's interpreter for a " + tm.Kind + " is only for " + otherVersion
	}
	log.Warnf(fleet.NotModelled, tm.String(), "%s, and the manifests have none. So it goes whole to every cluster, "+
		"and the plan counts no room for it.", lack)
}

// seemsToHaveReplicas looks further if the policy divides, because its author then expects a split.
func seemsToHaveReplicas(spec *jsontree.Node, divided bool) bool {
	if spec.Get("replicas") != nil {
		return true
	}
	if !divided {
		return false
	}
	for key, field := range spec.All() {
		if slices.Contains(countNames, key) && isWholeNumber(field) || seemsToHaveReplicas(field, divided) {
			return true
		}
	}
	return false
}

// countNames is what custom resources often call their replicas.
var countNames = []string{"replicaCount", "parallelism", "instances", "size", "count"}

func isWholeNumber(node *jsontree.Node) bool {
	_, err := strconv.Atoi(node.String())
	return err == nil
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
