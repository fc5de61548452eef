package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// lossSimulator tries losses, each from the same plan. Both survive and without use it, so they agree.
type lossSimulator struct {
	scenario fleet.Scenario
	notReady map[string]bool
	ledger   *capacity.Ledger
	// byCluster has the workloads that are scheduled or run on each cluster or subset.
	byCluster map[string][]*placedWorkload
	// uncounted has the other items that a loss could leave with no cluster, under each cluster that could do that.
	uncounted map[string][]entry
	// isShown says which workloads to report. The others still move, and take room.
	isShown func(entry) bool
}

// placedWorkload is a workload before any loss.
type placedWorkload struct {
	entry
	name     string
	position int
	// prior is its item in the plan before the change, or nil.
	prior *fleet.Item
	// replicas is what runs after overrides, on the clusters that have any.
	replicas map[string]int32
	// ready is the clusters where those replicas can run.
	ready []string
	// overfull is the clusters where it does not fit, even alone.
	overfull []overfullTarget
}

func newLossSimulator(start *pass, ledger *capacity.Ledger, isShown func(entry) bool) *lossSimulator {
	sim := &lossSimulator{
		scenario: start.next(), notReady: notReadyClusters(start.fleet), ledger: ledger,
		byCluster: map[string][]*placedWorkload{}, uncounted: map[string][]entry{}, isShown: isShown,
	}
	for i, e := range start.entries {
		if e.Workload == nil || !slices.ContainsFunc(e.GetTargets(), hasAnyReplicas) {
			sim.addUncounted(e)
			continue
		}
		w := &placedWorkload{
			entry: e, name: e.Key().String(), position: i, prior: start.scenario.Prior[e.Key()],
			replicas: replicasByCluster(e.Item), overfull: overfullTargets(e.Item),
		}
		for _, t := range e.GetTargets() {
			cluster := t.GetName()
			if hasAnyReplicas(t) {
				sim.byCluster[cluster] = append(sim.byCluster[cluster], w)
			}
			if w.replicas[cluster] > 0 && sim.canRun(e.Item, t) {
				w.ready = append(w.ready, cluster)
			}
		}
	}
	return sim
}

// canRun reports whether a target is ready, and gets an object that it accepts.
func (sim *lossSimulator) canRun(item *fleet.Item, t *umpirev1.PlanTarget) bool {
	return !sim.notReady[t.GetName()] && t.GetError() == nil && item.CannotRunOn[t.GetName()] == ""
}

func hasAnyReplicas(t *umpirev1.PlanTarget) bool {
	return t.GetReplicas() > 0 || fleet.EffectiveReplicas(t) > 0
}

// replicasByCluster gives the replicas after overrides. It leaves out the clusters that run none.
func replicasByCluster(item *fleet.Item) map[string]int32 {
	replicas := make(map[string]int32, len(item.GetTargets()))
	for _, t := range item.GetTargets() {
		if n := fleet.EffectiveReplicas(t); n > 0 {
			replicas[t.GetName()] = n
		}
	}
	return replicas
}

// addLosses tries losing each group of clusters in turn.
func (j *job) addLosses(ctx context.Context, whatIf *whatIfOptions, start *pass, ledger *capacity.Ledger) error {
	sim := newLossSimulator(start, ledger, whatIf.shows)
	names := slices.Clone(j.reply.GetClusters()) // a cluster with no workloads is listed too
	for name := range sim.byCluster {
		names = append(names, name)
	}
	names = slices.DeleteFunc(sets.Of(names), sim.scenario.Removed)
	groups := j.groupsToLose(whatIf.surviveBy, start.fleet.Clusters, names)
	for i, group := range groups {
		j.Progress("losing clusters", i, len(groups))
		loss, err := sim.simulate(ctx, group)
		if err != nil {
			return err
		}
		if err := j.countBytes(bytesPerNote * len(loss.GetCasualties())); err != nil {
			return err
		}
		j.reply.Losses = append(j.reply.Losses, loss)
	}
	return nil
}

// addRemoval judges the loss of the scenario's clusters, from the plan in which they are still there.
func (j *job) addRemoval(
	ctx context.Context, whatIf *whatIfOptions, first *pass, f *fleet.Fleet, s fleet.Scenario,
) (err error) {
	if len(s.Without) == 0 {
		return nil
	}
	lost := clusterGroup{strings.Join(whatIf.without, ", "), s.Without}
	s.Without = nil
	start := first
	if first.fleet != f || len(s.Scale) > 0 {
		start, err = j.plan(ctx, f, s)
		if err != nil {
			return err
		}
	}
	j.reply.Removal, err = newLossSimulator(start, ledgerOf(start), whatIf.shows).simulate(ctx, lost)
	return err
}

// simulate removes a group of clusters, and plans again only the workloads that are on them.
func (sim *lossSimulator) simulate(ctx context.Context, lost clusterGroup) (*umpirev1.Loss, error) {
	t := &lossTrial{lossSimulator: sim, lost: lost, scenario: sim.scenario, ledger: sim.ledger.Branch()}
	t.scenario.Without = slices.Concat(sim.scenario.Without, lost.members)
	workloads := sim.workloadsOn(lost.members)
	t.scenario.Round = fleet.RoundOf()
	for _, w := range workloads {
		t.scenario.Round.Only[w.Key().Key] = !w.Workload.Redundant
	}
	outcomes := make([]outcome, len(workloads))
	for i, w := range workloads {
		var err error
		outcomes[i], err = t.move(ctx, w)
		if err != nil {
			return nil, err
		}
	}

	loss := &umpirev1.Loss{Cluster: lost.name, Clusters: lost.members}
	overcommits := t.remainingOvercommits()
	for i, w := range workloads {
		if !sim.isShown(w.entry) {
			continue
		}
		loss.Workloads++
		for _, cluster := range lost.members {
			loss.Lost += int64(w.replicas[cluster])
		}
		if casualty := t.judge(w, outcomes[i], overcommits); casualty != nil {
			loss.Casualties = append(loss.Casualties, casualty)
		}
	}
	others, err := t.judgeUncounted(ctx)
	loss.Casualties = append(loss.Casualties, others...)
	if len(t.unknownRoom) > 0 {
		loss.Warnings = append(loss.Warnings, notes.Newf(roomUnknown, lost.name,
			"Replicas move to %s, whose free room is not given. They may not fit.", prose.List(sets.Of(t.unknownRoom))))
	}
	return loss, err
}

// workloadsOn lists each workload of the clusters once, in the plan's order.
func (sim *lossSimulator) workloadsOn(clusters []string) []*placedWorkload {
	var workloads []*placedWorkload
	for _, cluster := range clusters {
		workloads = append(workloads, sim.byCluster[cluster]...)
	}
	slices.SortFunc(workloads, func(a, b *placedWorkload) int { return a.position - b.position })
	return slices.Compact(workloads)
}
