package karmada

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// cycle is one resource being scheduled under one scenario.
type cycle struct {
	*resource
	scenario *fleet.Scenario
	policy   *policy
	request  *core.Binding
	log      notes.Log
}

func (c *cycle) warnAboutResource() {
	c.warnAboutReplicas(c.policy.isDivided(), &c.log)
	ns := c.Namespace
	if ns == "karmada-system" || ns == "karmada-cluster" ||
		strings.HasPrefix(ns, "kube-") || strings.HasPrefix(ns, "karmada-es-") {
		c.log.Warnf(reservedNamespace, c.String(), "By default Karmada propagates nothing from the namespace %s.", ns)
	}
}

// place sets the item's targets, or its error.
func (c *cycle) place(item *fleet.Item) {
	result, err := c.schedule()
	if err != nil {
		item.Error = notes.Newf(unschedulable, c.String(), "It cannot be placed: %s.", c.describe(err))
		return
	}
	b := c.request
	placement := c.policy.scheduler.Placement()
	item.Targets = planTargets(result.Clusters, b.IsWorkload())
	item.State = &savedState{c.policy.Key, c.policy.spec.PropagateDeps, core.State{
		Clusters: result.Clusters, AppliedPlacement: placement, ObservedTerm: result.Term, EvictedFrom: b.EvictedFrom,
	}}
	if b.IsWorkload() {
		item.Workload = &fleet.Workload{
			Redundant: !c.policy.isDivided() && len(placement.Spread) == 0 && len(result.Clusters) > 1,
			Request:   c.workload.request, Running: b.Running, Free: c.clusters.free, Available: c.clusters.availableFor(b),
		}
	}
	c.setRender(item, c.workload.newWriter(item, b, c.policy.isDivided()), c.scenario, &c.log)
}

// schedule returns the binding's own clusters if Karmada would not reschedule it.
func (c *cycle) schedule() (*core.Result, error) {
	b := c.request
	trigger := c.policy.scheduler.Trigger(b)
	if trigger == nil {
		c.warnIfRescheduleDiffers()
		return &core.Result{Clusters: b.Clusters, Term: b.ObservedTerm}, nil
	}
	if len(b.Clusters) > 0 {
		c.log.Explainf(rescheduled, "", "It is scheduled again: %s.", trigger)
	}
	result, err := c.policy.scheduler.Schedule(b, &c.log)
	if err != nil {
		return nil, err
	}
	c.warnAboutTie(result)
	c.warnAboutOverfull(result)
	return result, nil
}

func (c *cycle) warnIfRescheduleDiffers() {
	b := c.request
	c.log.Explainf(leftAlone, "", "Karmada does not reschedule it: its placement is unchanged, "+
		"and its replicas add up to %d. The next steps show what a reschedule would do.", b.Replicas)
	result, err := c.policy.scheduler.Schedule(b, &c.log)
	if err != nil {
		c.log.Warnf(wouldDiffer, c.String(), "Karmada does not reschedule it, but a reschedule would fail: %s.",
			c.describe(err))
	} else if !maps.Equal(core.ReplicasByCluster(result.Clusters), core.ReplicasByCluster(b.Clusters)) {
		c.log.Warnf(wouldDiffer, c.String(), "Karmada does not reschedule it (%s), but a reschedule would give %s.",
			formatTargets(b.Clusters), formatTargets(result.Clusters))
	}
}

// describe adds advice to an error that may come only from the lack of Cluster objects.
func (c *cycle) describe(err error) string {
	failed, ok := errors.AsType[*core.UnschedulableError](err)
	hasNoCandidate := func(f *core.Failure) bool { return f.Reason == core.NoCandidate }
	mayBeRemoval := len(c.policy.clusterNames) > 0 && len(c.scenario.Without) > 0
	if ok && c.clusters.fromPolicyNames && !mayBeRemoval && slices.ContainsFunc(failed.Failures, hasNoCandidate) {
		return fmt.Sprintf("%v. The policy needs Cluster objects to choose from; export them with `%s`", err, exportClusters)
	}
	return err.Error()
}

// reverseTieUID has a hash that makes Karmada break ties in the opposite direction from no UID.
const reverseTieUID = "b"

// warnAboutTie warns if the split depends on the UID that the resource lacks.
func (c *cycle) warnAboutTie(result *core.Result) {
	if c.request.UID != "" || !c.policy.isDivided() {
		return
	}
	withUID := *c.request
	withUID.UID = reverseTieUID
	other, failure := c.policy.scheduler.Split(&withUID, result.Selected, &notes.Log{})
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
