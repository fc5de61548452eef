package karmada

import (
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

// render sets how the item's objects are made, and finds now the clusters whose overrides fail.
func (n *run) render(item *fleet.Item) {
	// The closures outlive the run, so they hold only what they need.
	r, counted, divided := n.resource, n.counted, n.policy.Placement.strategy() != duplicate
	completions := sync.OnceValue(func() map[string]int32 {
		if !counted || !divided || r.workload.completions == nil {
			return nil
		}
		return splitCompletions(*r.workload.completions, r.Meta.UID, item.GetTargets())
	})
	object := func(t *umpirev1.PlanTarget, log *notes.Log) (*jsontree.Node, *umpirev1.Note) {
		draft := jsontree.Draft{Root: r.Tree}
		if w := r.workload; w != nil && w.field != "" && (counted || w.replicas != 0) {
			draft.Put(jsontree.Pointer{"spec", w.field}, jsontree.Int(int64(t.GetReplicas())))
		}
		if share, ok := completions()[t.GetName()]; ok {
			draft.Put(jsontree.Pointer{"spec", "completions"}, jsontree.Int(int64(share)))
		}
		facts := &match.Cluster{Name: t.GetName()}
		if c := r.clusters.find(t.GetName()); c != nil {
			facts = &c.Cluster
		}
		return r.overrides.Render(draft.Root, facts, log)
	}
	item.Render = func(t *umpirev1.PlanTarget) fleet.Content {
		node, _ := object(t, &notes.Log{}) // only a target with no error is asked for
		return fleet.Content{Object: node}
	}
	if r.overrides == nil || n.scenario.CountsOnly {
		return
	}
	log, warned := &notes.Log{Explaining: n.log.Explaining}, map[string]bool{}
	for _, t := range item.GetTargets() {
		_, t.Error = object(t, log)
		for _, w := range log.Warnings {
			if !warned[w.GetMessage()] {
				warned[w.GetMessage()], n.log.Warnings = true, append(n.log.Warnings, w)
			}
		}
		log.Warnings = nil
	}
	n.log.Explanation = append(n.log.Explanation, log.Explanation...)
}

// splitCompletions divides a Job's completions as its parallelism was divided.
func splitCompletions(total int32, key string, targets []*umpirev1.PlanTarget) map[string]int32 {
	req := &umpirev1.SplitReplicasRequest{Replicas: &total, Key: key, Strategy: &umpirev1.SplitReplicasRequest_StaticWeight{}}
	for _, t := range targets {
		req.Targets = append(req.Targets, &umpirev1.Target{Name: t.GetName(), Weight: proto.Int64(int64(t.GetReplicas()))})
	}
	reply, _ := replicas.Split(req) // it fails only with no targets, and then nothing is rendered
	shares := map[string]int32{}
	for _, a := range reply.GetTargets() {
		shares[a.GetName()] = a.GetReplicas()
	}
	return shares
}
