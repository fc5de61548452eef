package planner

import (
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// kindsThatRunPods is the kinds that run pods, even if a plan counts no replicas for them.
var kindsThatRunPods = []string{
	"CronJob", "DaemonSet", "Deployment", "HelmRelease", "Job", "Pod", "ReplicaSet", "Rollout", "StatefulSet",
}

// markDeletedEverywhere finds a running workload that leaves all its clusters. A simulated loss is not a deletion.
func markDeletedEverywhere(item *fleet.Item, current []*umpirev1.PlanTarget, s *fleet.Scenario) {
	if len(item.GetTargets()) > 0 || len(item.GetLeaving()) < len(current) {
		return
	}
	var clusters []string
	runsPods := slices.Contains(kindsThatRunPods, item.GetKind()) || item.GetKind() == "Namespace"
	for _, t := range item.GetLeaving() {
		if !slices.Contains(s.Without, t.GetName()) {
			clusters = append(clusters, t.GetName())
			runsPods = runsPods || t.GetCurrentEffectiveReplicas() > 0
		}
	}
	if runsPods && len(clusters) > 0 {
		item.DeletedEverywhere = true
		item.Warnings = append(item.Warnings, notes.Newf(DeletedEverywhere, item.Key().String(),
			"It is deleted from every cluster that it runs on: %s.", prose.List(clusters)))
	}
}

// warnIfAllReplicasStop finds a workload that stays on a cluster, but that a change leaves with no replica anywhere.
func warnIfAllReplicasStop(item *fleet.Item, s *fleet.Scenario) {
	runs := func(t *umpirev1.PlanTarget) bool { return fleet.EffectiveReplicas(t) > 0 }
	_, isSimulated := s.Scale[item.Key().Key]
	if len(item.GetTargets()) == 0 || isSimulated || slices.ContainsFunc(item.GetTargets(), runs) {
		return
	}
	var stopped int64
	for _, t := range slices.Concat(item.GetTargets(), item.GetLeaving()) {
		if !slices.Contains(s.Without, t.GetName()) {
			stopped += int64(t.GetCurrentEffectiveReplicas())
		}
	}
	if stopped > 0 {
		item.Warnings = append(item.Warnings, notes.Newf(stopsEverywhere, item.Key().String(),
			"It runs %s now, and would run none on any cluster.", prose.Count(stopped, "replica")))
	}
}
