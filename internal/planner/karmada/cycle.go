package karmada

import (
	"cmp"
	"context"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// cycle is one resource being planned under one scenario. It takes Karmada's three steps:
// the policy updates the binding, the scheduler chooses its clusters, and each cluster's object is made.
type cycle struct {
	*resource
	scenario *fleet.Scenario
	item     *fleet.Item
	// before belongs to the earlier plan and must not be changed. The cycle changes next.
	before, next *savedState
	// policy is nil if no policy updates the binding.
	policy *policy
	// scheduler is nil if the binding's placement is unknown.
	scheduler *core.Scheduler
	request   *core.Binding
	log       notes.Log
}

// prepare takes the first step. It reports whether there is a binding to schedule.
func (c *cycle) prepare() bool {
	c.next = new(*c.before)
	c.next.source = c.resource
	c.next.counted = cmp.Or(c.binding, c.before.counted)
	if c.binding != nil {
		c.next.schedulingSuspended = c.binding.options.Suspension.Scheduling
	}
	c.item.State = c.next
	c.log.Warn(c.warnings...)
	c.updateBinding()
	c.request = c.newRequest()
	return c.item.Error == nil && c.next.bound
}

func (c *cycle) run(ctx context.Context) {
	isBound := c.prepare()
	c.setWorkload()
	if !isBound {
		return
	}
	c.markPreserved(c.before.Clusters)
	c.requestFreshSchedule()
	if c.isForUmpire() {
		c.scheduleAsUmpire(ctx)
	} else if !c.schedule() {
		return
	}
	c.item.Targets = planTargets(c.next.Clusters, c.request.IsWorkload())
	c.markPreserved(c.next.Clusters)
	c.warnAboutDispatching()
	c.warnAboutFailover()
	c.render()
}

// updateBinding writes the resource and its policy into the binding, unless something keeps Karmada from that.
func (c *cycle) updateBinding() {
	chosen := c.choosePolicy()
	c.item.Error = cmp.Or(c.decodeErr, c.overrideErr)
	if chosen != nil {
		c.item.Policy = chosen.Name
		c.log.Warn(chosen.warnings...)
		c.warnAboutReplicas(chosen.isDivided(), &c.log)
		c.item.Error = cmp.Or(c.decodeErr, chosen.refused, c.refusedUpdate(chosen), c.overrideErr)
	}
	if c.item.Error != nil {
		c.next.claim = c.before.claim
		return
	}
	if chosen == nil || c.waitsFor(chosen) {
		c.scheduler = c.hub.schedulerFor(c.before)
		c.warnAboutIgnoredScale()
		return
	}
	c.policy, c.scheduler = chosen, chosen.scheduler
	c.next.bound, c.next.propagatesDeps = true, chosen.spec.PropagateDeps
	c.next.demand = c.demandUnder(chosen)
	c.warnAboutWorkloadAffinity()
}

func (c *cycle) demandUnder(p *policy) demand {
	d := demand{placement: p.scheduler.Placement(), options: &p.options.bindingOptions}
	switch {
	case c.Namespace == "": // a ClusterResourceBinding has no priority
	case p.missingClass != "":
		d.priority = c.before.priority
	default:
		d.priority = p.schedulePriority
	}
	if w := c.workload; w != nil {
		d.replicas, d.requirements = w.replicasIn(c.scenario, c.Key), w.requirements
	}
	return d
}

// newRequest makes the binding that Karmada's scheduler would see.
func (c *cycle) newRequest() *core.Binding {
	s := c.scenario
	b := &core.Binding{
		API: core.API{APIVersion: c.APIVersion, Kind: c.Kind}, UID: c.Meta.UID,
		Replicas: c.next.replicas, Requirements: c.next.requirements,
		State: c.next.State, Running: map[string]int32{}, Removed: slices.Concat(s.Without, s.Deleted),
	}
	if c.next.counted != nil {
		// The clusters' summaries count the replicas of the real binding, and not those of a first plan.
		b.Running = core.ReplicasByCluster(c.next.counted.Clusters)
	}
	if c.next.placement != nil {
		b.AppliedPlacement = withoutOldTolerations(b.AppliedPlacement, c.next.placement)
	}
	for _, t := range b.Clusters {
		// A missing cluster that the real binding has replicas on may only be left out of the export.
		if c.clusters.Find(t.Name) == nil && !c.clusters.fromPolicyNames && b.Running[t.Name] == 0 {
			b.Removed = append(b.Removed, t.Name)
		}
	}
	return b
}

// setWorkload describes a workload with an error too, because what runs still takes room.
func (c *cycle) setWorkload() {
	b := c.request
	if !b.IsWorkload() {
		return
	}
	var request capacity.Amounts
	if b.Requirements != nil {
		request = b.Requirements.Request
	}
	c.item.Workload = &fleet.Workload{
		Request: request, Running: b.Running, Free: c.clusters.free, Available: c.clusters.availableFor(b),
	}
}

// markPreserved marks the clusters where Karmada would leave the object behind, and not delete it.
func (c *cycle) markPreserved(clusters []core.TargetCluster) {
	if !c.next.options.PreserveOnDeletion {
		return
	}
	if c.item.OrphanedOn == nil {
		c.item.OrphanedOn = map[string]bool{}
	}
	for _, t := range clusters {
		c.item.OrphanedOn[t.Name] = true
	}
}

func (c *cycle) dividesReplicas() bool {
	return c.next.placement == nil || c.next.placement.Strategy() != core.Duplicated
}

// render makes each cluster's object. Karmada does that again only if the binding or an override has changed.
func (c *cycle) render() {
	sent, earlier := c.template, c.before.sent
	isUntouched := earlier != nil && !c.scenario.CountsOnly && earlier.clusters != c.clusters &&
		c.keepsItsDemand() && sameTargets(c.before.Clusters, c.next.Clusters) && sameOverrides(earlier, sent)
	if isUntouched && isEdited(earlier.Object, c.Object) {
		sent = c.hub.newTemplate(earlier.Object)
	}
	c.next.sent = sent
	sent.setRender(c.item, sent.workload.newWriter(c.item, c.request, c.dividesReplicas()), c.scenario, &c.log)
	if isUntouched {
		c.warnAboutStaleOverrides()
	}
}
