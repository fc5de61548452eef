package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// lossTrial is one loss. Every workload moves first, and then each one is judged.
type lossTrial struct {
	*lossSimulator
	lost     clusterGroup
	scenario fleet.Scenario
	ledger   *capacity.Ledger
	// unknownRoom is the clusters that gain replicas and do not report their room.
	unknownRoom []string
}

// outcome is a workload after a loss.
type outcome struct {
	// cause is why it does not fit, even alone. It is nil if it does.
	cause *umpirev1.Note
	item  *fleet.Item
}

func (t *lossTrial) move(ctx context.Context, w *placedWorkload) (outcome, error) {
	if w.Workload.Redundant {
		remaining := slices.DeleteFunc(slices.Clone(w.overfull), func(o overfullTarget) bool { return t.lost.has(o.cluster) })
		return outcome{cause: describeOverfull(remaining), item: w.Item}, nil
	}
	moved, err := w.replan(ctx, &t.scenario)
	if err != nil {
		return outcome{}, err
	}
	if cause := whyItIsNotPlaced(moved); cause != nil {
		return outcome{cause: cause}, nil
	}
	var notReady []string
	for _, target := range moved.GetTargets() {
		cluster := target.GetName()
		started := fleet.EffectiveReplicas(target) - max(w.replicas[cluster], w.Workload.Running[cluster])
		gains := fleet.EffectiveReplicas(target) > w.replicas[cluster]
		switch {
		case gains && target.GetError() != nil:
			return outcome{cause: notes.Newf(wouldNotFit, "", "Its replicas would move to %s, which gets no object: %s",
				cluster, target.GetError().GetMessage())}, nil
		case gains && w.CannotRunOn[cluster] != "":
			return outcome{cause: notes.Newf(wouldNotFit, "", "Its replicas would move to %s, where it cannot run: %s.",
				cluster, w.CannotRunOn[cluster])}, nil
		case gains && t.notReady[cluster]:
			notReady = append(notReady, cluster)
		case started > 0:
			t.start(w.name, moved, cluster, started)
		}
	}
	if len(notReady) > 0 {
		cause := notes.Newf(wouldNotFit, "", "Its replicas would move to %s.", describeNotReady(notReady))
		return outcome{cause: cause}, nil
	}
	return outcome{cause: describeOverfull(overfullTargets(moved)), item: moved}, nil
}

func (t *lossTrial) start(name string, item *fleet.Item, cluster string, replicas int32) {
	taken := take(t.ledger, name, item.Workload, cluster, replicas)
	// A subset has no room of its own to report.
	isCluster := item.GetAnswer() == umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS
	if !taken && isCluster && !slices.Contains(t.unknownRoom, cluster) {
		t.unknownRoom = append(t.unknownRoom, cluster)
	}
}

// whyItIsNotPlaced returns nil if the item's system places all its replicas.
func whyItIsNotPlaced(item *fleet.Item) *umpirev1.Note {
	if item != nil && item.GetError() != nil {
		return item.GetError()
	}
	if item == nil || item.Workload == nil {
		return notes.Newf(wouldNotFit, "", "It is placed nowhere.")
	}
	if i := slices.IndexFunc(item.GetWarnings(), split.Unplaced.Is); i >= 0 {
		return item.GetWarnings()[i]
	}
	return nil
}

func describeOverfull(targets []overfullTarget) *umpirev1.Note {
	if len(targets) == 0 {
		return nil
	}
	parts := make([]string, len(targets))
	for i, o := range targets {
		parts[i] = fmt.Sprintf("%s (%d, with room for %d)", o.cluster, o.replicas, o.room)
	}
	return notes.Newf(wouldNotFit, "", "It has more replicas than fit on %s. The rest would stay pending.",
		prose.List(parts))
}

// overcommit is a cluster that is too full after the loss, with the message for each workload that suffers.
type overcommit struct {
	capacity.Overcommit
	message string
}

func (t *lossTrial) remainingOvercommits() []overcommit {
	var found []overcommit
	for _, over := range t.ledger.Overcommitted() {
		if !t.lost.has(over.Cluster) && !t.notReady[over.Cluster] {
			found = append(found, overcommit{over, fmt.Sprintf(
				"It fits alone, but not with the other workloads on %s: together they need %s.",
				over.Cluster, describeShortages(over))})
		}
	}
	return found
}

// judge returns why a workload would not survive, or nil.
func (t *lossTrial) judge(w *placedWorkload, after outcome, overcommits []overcommit) *umpirev1.Note {
	if after.cause != nil {
		return doesNotFit(w.name, after.cause)
	}
	if !slices.ContainsFunc(w.ready, func(cluster string) bool { return !t.lost.has(cluster) }) {
		return notes.Newf(losesEveryReplica, w.name, "%s", t.describeOutage(w))
	}
	if len(overcommits) == 0 {
		return nil
	}
	replicas := w.replicas
	if after.item != w.Item {
		replicas = replicasByCluster(after.item)
	}
	for _, over := range overcommits {
		starts := replicas[over.Cluster] > w.Workload.Running[over.Cluster]
		grows := replicas[over.Cluster] > 0 && growth(w.Workload, w.prior, over.Cluster) != nil
		if (starts || grows) && over.Affects(after.item.Workload.RequestAt(over.Cluster)) {
			return &umpirev1.Note{Code: string(wouldNotFit), Target: w.name, Message: over.message}
		}
	}
	return nil
}

func doesNotFit(name string, cause *umpirev1.Note) *umpirev1.Note {
	note := &umpirev1.Note{Code: string(wouldNotFit), Target: name, Message: cause.GetMessage()}
	if cause.GetTarget() == name { // the cause is a place in the item's own manifest
		note.Source, note.Field = cause.GetSource(), cause.Field
	}
	return note
}

// describeOutage says why a workload has no replica that runs outside the lost clusters.
func (t *lossTrial) describeOutage(w *placedWorkload) string {
	var replicas int64
	for _, cluster := range w.ready {
		replicas += int64(w.replicas[cluster])
	}
	message := "None of its replicas runs, even before the loss."
	if replicas > 0 {
		message = fmt.Sprintf("It runs only on %s (%s), so it would be down until it is placed again.",
			prose.List(w.ready), prose.Count(replicas, "replica"))
	}
	var notReady, overridden, invalid []string
	for _, target := range w.GetTargets() {
		switch cluster := target.GetName(); {
		case t.notReady[cluster] && w.replicas[cluster] > 0:
			notReady = append(notReady, cluster)
		case target.GetReplicas() > 0 && w.replicas[cluster] == 0:
			overridden = append(overridden, cluster)
		case w.replicas[cluster] > 0 && !t.canRun(w.Item, target):
			invalid = append(invalid, cluster+" ("+cmp.Or(w.CannotRunOn[cluster], fleet.InvalidObject)+")")
		}
	}
	if len(notReady) > 0 {
		message += " It is also placed on " + describeNotReady(notReady) + "."
	}
	if len(invalid) > 0 {
		message += " It cannot run on " + prose.List(invalid) + "."
	}
	if len(overridden) > 0 {
		message += " An override runs it with 0 replicas on " + prose.List(overridden) + "."
	}
	return message
}

func describeNotReady(clusters []string) string {
	if len(clusters) == 1 {
		return clusters[0] + ", which is not ready"
	}
	return prose.List(clusters) + ", which are not ready"
}
