package karmada

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/split"
)

// schedule sets the next clusters. It reports false if it gives the item an error.
func (c *cycle) schedule() bool {
	c.handBack()
	if c.isUnscheduled() {
		c.dropRemovedClusters()
		return true
	}
	b := c.request
	trigger := c.trigger()
	if trigger == nil {
		c.warnIfRescheduleDiffers()
		c.next.AppliedPlacement = c.next.placement
	} else if !c.reschedule(trigger) {
		return false
	}
	c.markRedundancy()
	if trigger == nil && b.Fresh {
		c.log.Warnf(notScheduled, c.String(), "A reschedule is requested, but no policy claims it. "+
			"Karmada's scheduler sees the request only when a cluster next changes.")
	}
	return true
}

// markRedundancy says which losses of a cluster are worth trying.
func (c *cycle) markRedundancy() {
	c.item.NeedsSeveralTargets = len(c.next.placement.Spread) > 0
	if w := c.item.Workload; w != nil {
		w.Redundant = !c.dividesReplicas() && len(c.next.placement.Spread) == 0 && len(c.next.Clusters) > 1
	}
}

// isUnscheduled reports whether the binding's scheduler leaves it alone, whatever has changed.
func (c *cycle) isUnscheduled() bool {
	switch name := c.next.options.SchedulerName; {
	case name != defaultScheduler && name != umpireScheduler:
		c.log.Warnf(fleet.NotModelled, c.String(), "Karmada's own scheduler ignores it, because its schedulerName is %s. "+
			"The plan does not know what that scheduler does, and shows it unchanged (%s).",
			prose.Quote(name), formatTargets(c.request.Clusters))
	case c.scheduler == nil:
		c.log.Explainf(leftAlone, "", "The plan does not know what a reschedule would do, so it is shown unchanged.")
	case c.next.schedulingSuspended:
		c.warnAboutSuspendedScheduling()
	default:
		return false
	}
	return true
}

func (c *cycle) warnAboutSuspendedScheduling() {
	b := c.request
	c.log.Explainf(leftAlone, "", "Karmada does not schedule it, because its binding has suspension.scheduling.")
	if c.scheduler.Trigger(b) == nil {
		return
	}
	if c.next.options.SchedulerName == umpireScheduler {
		c.log.Warnf(notScheduled, c.String(), "Its binding has suspension.scheduling, so it stays as it is (%s).",
			formatTargets(b.Clusters))
		return
	}
	if outcome := c.otherOutcome(&notes.Log{}); outcome != "" {
		c.log.Warnf(notScheduled, c.String(), "Its binding has suspension.scheduling, so it stays as it is (%s). "+
			"When that is removed, a reschedule would %s.", formatTargets(b.Clusters), outcome)
	}
}

// dropRemovedClusters takes away the clusters that are gone, with nothing in their place.
func (c *cycle) dropRemovedClusters() {
	var lost []core.TargetCluster
	c.next.Clusters = nil
	for _, t := range c.request.Clusters {
		if c.isGone(t.Name) {
			lost = append(lost, t)
		} else {
			c.next.Clusters = append(c.next.Clusters, t)
		}
	}
	if slices.ContainsFunc(lost, func(t core.TargetCluster) bool { return t.Replicas > 0 }) {
		c.log.Warnf(split.Unplaced, c.String(), "It loses %s, and nothing is known to place those replicas elsewhere.",
			formatTargets(lost))
	}
}

func (c *cycle) isGone(name string) bool {
	cluster := c.clusters.Find(name)
	return cluster != nil && cluster.Deleting || slices.Contains(c.request.Removed, name)
}

// trigger returns why the scheduler would schedule the binding again, or nil.
func (c *cycle) trigger() *core.Trigger {
	b := *c.request
	losesCluster := slices.ContainsFunc(b.Clusters, func(t core.TargetCluster) bool { return c.isGone(t.Name) })
	if losesCluster {
		return c.scheduler.Trigger(&b)
	}
	// The scheduler gets no event for a change of a binding that no policy claims, nor for a cluster's status.
	isClaimed := c.next.claim.Name != ""
	b.Fresh = b.Fresh && (isClaimed || c.changesAnyCluster())
	isQuiet := c.policy == nil && c.clusters.fromPolicyNames || c.changesOnlyStatus()
	trigger := c.scheduler.Trigger(&b)
	if trigger != nil && trigger.Reason == core.NotDivided && isQuiet && !b.Fresh {
		return nil
	}
	return trigger
}

func (c *cycle) reschedule(trigger *core.Trigger) bool {
	b := c.request
	if len(b.Clusters) > 0 {
		c.log.Explainf(rescheduled, "", "It is scheduled again: %s.", trigger)
	}
	result, err := c.scheduler.Schedule(b, &c.log)
	if err != nil {
		c.fail(err)
		return false
	}
	c.warnAboutTie(result)
	c.warnAboutOverfull(result)
	c.warnAboutSecondPass(result)
	c.next.State = core.State{
		Clusters: result.Clusters, AppliedPlacement: c.next.placement, ObservedTerm: result.Term, EvictedFrom: b.EvictedFrom,
	}
	return true
}

// fail sets the item's error. If no cluster passes the filters, Karmada empties the binding. Otherwise it stays.
func (c *cycle) fail(err error) {
	c.item.Error = notes.Newf(unschedulable, c.String(), "It cannot be placed: %s.", c.describe(err))
	failed, ok := errors.AsType[*core.UnschedulableError](err)
	if ok && failed.EmptiesBinding() && !c.mayLackClusters(err) {
		c.item.RemovedOnError = true
		c.next.Clusters, c.next.AppliedPlacement = nil, c.next.placement
	}
}

func (c *cycle) warnIfRescheduleDiffers() {
	b := c.request
	if c.log.Explaining {
		why := fmt.Sprintf("its placement is unchanged, and its replicas add up to %d", b.Replicas)
		if !b.IsWorkload() || !c.dividesReplicas() {
			why = "its binding is unchanged, and so are the labels and the spec of each cluster"
		}
		c.log.Explainf(leftAlone, "",
			"Karmada does not reschedule it: %s. The next steps show what a reschedule would do.", why)
	}
	if c.policy == nil && c.clusters.fromPolicyNames {
		return // the clusters that it would choose from are unknown
	}
	if outcome := c.otherOutcome(&c.log); outcome != "" {
		c.log.Warnf(wouldDiffer, c.String(), "Karmada does not reschedule it (%s), but a reschedule would %s.",
			formatTargets(b.Clusters), outcome)
	}
}

// otherOutcome says what a reschedule would do, or returns "" if it would change nothing.
func (c *cycle) otherOutcome(log *notes.Log) string {
	result, err := c.scheduler.Schedule(c.request, log)
	switch {
	case err != nil:
		return "fail: " + c.describe(err)
	case !sameTargets(result.Clusters, c.request.Clusters):
		return "give " + formatTargets(result.Clusters)
	}
	return ""
}

func sameTargets(a, b []core.TargetCluster) bool {
	return slices.Equal(a, b) || maps.Equal(core.ReplicasByCluster(a), core.ReplicasByCluster(b))
}

// mayLackClusters reports whether an error may come only from the lack of Cluster objects.
func (c *cycle) mayLackClusters(err error) bool {
	failed, ok := errors.AsType[*core.UnschedulableError](err)
	if !ok || !c.clusters.fromPolicyNames {
		return false
	}
	hasNoCandidate := func(f *core.Failure) bool { return f.Reason == core.NoCandidate }
	mayBeRemoval := len(c.next.placement.ClusterNames()) > 0 && len(c.scenario.Without) > 0
	return !mayBeRemoval && slices.ContainsFunc(failed.Failures, hasNoCandidate)
}

func (c *cycle) describe(err error) string {
	if c.mayLackClusters(err) {
		return fmt.Sprintf("%v. The policy needs Cluster objects to choose from; export them with `%s`", err, exportClusters)
	}
	return err.Error()
}

// reverseTieUID has a hash that makes Karmada break ties in the opposite direction from no UID.
const reverseTieUID = "b"

// warnAboutTie warns if the split depends on the UID that the resource lacks.
func (c *cycle) warnAboutTie(result *core.Result) {
	if c.request.UID != "" || !c.dividesReplicas() {
		return
	}
	withUID := *c.request
	withUID.UID = reverseTieUID
	other, failure := c.scheduler.Split(&withUID, result.Selected, &notes.Log{})
	if failure == nil && !slices.Equal(other.Clusters, result.Clusters) {
		c.log.Warnf(noUID, c.String(), "Karmada breaks a tie by the resource's uid, which the manifest lacks. "+
			"So an extra replica may go to another of the tied clusters.")
	}
}

func (c *cycle) warnAboutOverfull(result *core.Result) {
	var parts []string
	for _, o := range result.Overfull {
		if o.Free != nil { // otherwise its real room is unknown
			parts = append(parts, fmt.Sprintf("%s (%d, with room for %d)", o.Name, o.Room+o.Excess, o.Room))
		}
	}
	if len(parts) > 0 {
		c.log.Warnf(fleet.NoRoom, c.String(), "Karmada sends more replicas than fit to %s. The rest would stay pending.",
			prose.List(sets.Of(parts)))
	}
}

// schedulerFor compiles the placement of a binding that no policy updates. It returns nil if there is none to use.
func (h *hub) schedulerFor(state *savedState) *core.Scheduler {
	if state.placement == nil {
		return nil
	}
	scheduler, known := h.schedulers[state.placement]
	if !known {
		// The error is dropped, because a hub holds no such binding. It is then shown unchanged.
		scheduler, _ = core.NewScheduler(h.clusters.snapshotFor(state.placement), state.placement, nil)
		h.schedulers[state.placement] = scheduler
	}
	return scheduler
}
