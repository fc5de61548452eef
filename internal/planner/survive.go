package planner

import (
	"context"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// placedWorkload is a workload on one cluster.
type placedWorkload struct {
	entry
	replicas int32
	// onlyHere says that it runs on no other cluster.
	onlyHere bool
}

// addLosses removes each cluster in turn, and plans again only the workloads that are on it.
func (j *job) addLosses(ctx context.Context, shown []entry, start *pass) error {
	scenario := start.next()
	workloads := workloadsByCluster(shown)
	for _, name := range j.reply.GetClusters() {
		if workloads[name] == nil && !scenario.Removed(name) {
			workloads[name] = nil // a cluster with no workloads is listed too
		}
	}
	ledger := ledgerOf(start.entries)
	for i, name := range slices.Sorted(maps.Keys(workloads)) {
		j.Progress("losing clusters", i, len(workloads))
		loss, err := simulateLoss(ctx, name, workloads[name], scenario, ledger.Branch())
		if err != nil {
			return err
		}
		j.reply.Losses = append(j.reply.Losses, loss)
	}
	return nil
}

func workloadsByCluster(entries []entry) map[string][]placedWorkload {
	workloads := map[string][]placedWorkload{}
	for _, e := range entries {
		if e.Workload == nil {
			continue
		}
		replicas := replicasByCluster(e.Item)
		for name, n := range replicas {
			workloads[name] = append(workloads[name], placedWorkload{e, n, len(replicas) == 1})
		}
	}
	return workloads
}

// replicasByCluster leaves out the clusters that get none.
func replicasByCluster(item *fleet.Item) map[string]int32 {
	replicas := make(map[string]int32, len(item.GetTargets()))
	for _, t := range item.GetTargets() {
		if t.GetReplicas() > 0 {
			replicas[t.GetName()] = t.GetReplicas()
		}
	}
	return replicas
}

func simulateLoss(
	ctx context.Context, cluster string, workloads []placedWorkload, s fleet.Scenario, ledger *capacity.Ledger,
) (*umpirev1.Loss, error) {
	s.Without = append(slices.Clone(s.Without), cluster)
	loss := &umpirev1.Loss{Cluster: cluster, Workloads: int32(len(workloads))}
	for _, w := range workloads {
		loss.Lost += int64(w.replicas)
		name := w.Key().String()
		if !w.Workload.Redundant {
			moved, err := w.replan(ctx, &s)
			if err != nil {
				return nil, err
			}
			if why := whyItDoesNotFit(w.Item, moved); why != nil {
				loss.Casualties = append(loss.Casualties, casualty(name, why))
				continue
			}
			takeNewReplicas(ledger, moved, replicasByCluster(w.Item))
		}
		if w.onlyHere {
			loss.Casualties = append(loss.Casualties, notes.Newf(losesEveryReplica, name,
				"It runs only on %s (%s), so it would be down until it is placed again.",
				cluster, prose.Count(w.replicas, "replica")))
		}
	}
	loss.Warnings = overcommitWarnings(ledger)
	return loss, nil
}

// whyItDoesNotFit compares a workload before and after a loss. It returns nil if the workload still fits.
func whyItDoesNotFit(before, after *fleet.Item) *umpirev1.Note {
	if after == nil {
		return notes.Newf(wouldNotFit, "", "It is placed nowhere.")
	}
	if after.GetError() != nil {
		return after.GetError()
	}
	for _, code := range []notes.Code{fleet.NoRoom, split.Unplaced} {
		i := slices.IndexFunc(after.GetWarnings(), code.Is)
		if i >= 0 && !slices.ContainsFunc(before.GetWarnings(), code.Is) {
			return after.GetWarnings()[i]
		}
	}
	return nil
}

// casualty reports a workload that would not fit. It keeps the place in the workload's manifest, if the cause has one.
func casualty(workload string, cause *umpirev1.Note) *umpirev1.Note {
	note := notes.Newf(wouldNotFit, workload, "%s", cause.GetMessage())
	if cause.GetTarget() == workload {
		note.Source, note.Field = cause.GetSource(), cause.Field
	}
	return note
}
