package karmada

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/bounds"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// This file shows the decisions of umpire-scheduler. umpire_round.go gets them from the scheduler's own code.

const umpireScheduler = "umpire"

// umpireDecision is the last decision of umpire-scheduler for a binding. It never changes once a round has ended.
type umpireDecision struct {
	// record is nil if the scheduler has never been able to decide.
	record *scheduler.Record
	// reason and message are those of the condition Scheduled. They are empty if it leaves the binding alone.
	reason  scheduler.Reason
	message string
	// warnings say which bounds of the annotation it does not meet.
	warnings []*umpirev1.Note
}

// isForUmpire reports whether umpire-scheduler schedules the binding.
func (c *cycle) isForUmpire() bool {
	return c.next.options.SchedulerName == umpireScheduler && c.scheduler != nil && !c.next.schedulingSuspended
}

// claimant is the policy whose annotation the scheduler reads, even if it does not update the binding. It may be nil.
func (c *cycle) claimant() *policy {
	if c.policy != nil {
		return c.policy
	}
	return c.hub.policies.byKey[c.next.claim.Key]
}

// scheduleAsUmpire sets the next clusters. They are known even if it gives the item an error.
func (c *cycle) scheduleAsUmpire(ctx context.Context) {
	result := c.hub.umpireResult(ctx, c.scenario, c.Key)
	c.next.State, c.next.decided = result.State, result.decided
	c.item.PlacedDespiteError = true
	c.markRedundancy()
	d := result.decided
	c.item.Error = c.umpireError(d)
	for _, warning := range d.warnings {
		if c.item.Error == nil || !split.Unplaced.Is(warning) {
			c.log.Warn(warning)
		}
	}
	if p := c.claimant(); p != nil {
		isError := func(n *umpirev1.Note) bool { return n == c.item.GetError() }
		c.log.Warn(slices.DeleteFunc(slices.Clone(p.split.mistakes), isError)...)
	}
	if c.scenario.CountsOnly {
		return
	}
	c.warnAboutSurplus(d)
	c.warnAboutUmpireGuesses()
	c.explainUmpire(d)
}

func (c *cycle) umpireError(d *umpireDecision) *umpirev1.Note {
	if p := c.claimant(); p != nil && c.request.Replicas > 0 && p.split.refusal() != nil {
		return p.split.refusal()
	}
	if d.reason == "" || d.reason == scheduler.Success {
		return nil
	}
	// It has survived this loss. A warning says that it is not ready for the next one.
	if len(c.scenario.Without) > 0 && c.lacksOnlyBounds(d) {
		return nil
	}
	message := d.message
	i := slices.IndexFunc(d.warnings, split.Unplaced.Is)
	if i >= 0 && d.reason == scheduler.Unschedulable {
		message = d.warnings[i].GetMessage()
	}
	if c.clusters.fromPolicyNames && d.reason == scheduler.NoClusterFit {
		message += " The policy needs Cluster objects to choose from; export them with `" + exportClusters + "`."
	}
	return notes.Newf(unschedulable, c.String(), "%s", message)
}

// lacksOnlyBounds reports whether all the replicas are placed, and only a floor or survive waits for room.
func (c *cycle) lacksOnlyBounds(d *umpireDecision) bool {
	if d.reason != scheduler.Unschedulable || d.record == nil || d.record.Goal != nil {
		return false
	}
	return c.next.placed() >= int64(c.next.replicas) &&
		slices.ContainsFunc(d.warnings, bounds.IsUnmet) && !slices.ContainsFunc(d.warnings, split.Unplaced.Is)
}

func (s *savedState) placed() (sum int64) {
	for _, t := range s.Clusters {
		sum += int64(t.Replicas)
	}
	return sum
}

// surplus is how many replicas it has above its total.
func (s *savedState) surplus() int64 {
	if s.placement == nil || s.placement.Strategy() == core.Duplicated {
		return 0
	}
	return max(0, s.placed()-int64(s.replicas))
}

func (c *cycle) warnAboutSurplus(d *umpireDecision) {
	surplus := c.next.surplus()
	if surplus > 0 && d.reason == scheduler.Success {
		c.log.Warnf(runsSurplus, c.String(), "It runs %d more than its %s, so that enough survive a loss.",
			surplus, prose.Count(c.next.replicas, "replica"))
	}
}

// handBack forgets the decision of umpire-scheduler if the binding now has another scheduler.
func (c *cycle) handBack() {
	name := c.next.options.SchedulerName
	if name == umpireScheduler {
		return
	}
	c.next.decided = nil
	wasUmpires := c.before.options != nil && c.before.options.SchedulerName == umpireScheduler
	if !wasUmpires || name != defaultScheduler {
		return
	}
	// The plan of the base has finished any move, so only the binding shows one.
	if b := c.binding; b != nil && b.record != nil && b.record.Goal != nil {
		c.log.Warnf(moveHandedBack, c.String(), "It goes back to Karmada's scheduler during a move, with %s. "+
			"Karmada then splits it again, and stops replicas before their replacements are ready. "+
			"Wait until the move has ended.", formatTargets(b.Clusters))
	} else if c.before.surplus() > 0 {
		c.log.Warnf(surplusHandedBack, c.String(), "It goes back to Karmada's scheduler with %s above its total. "+
			"Karmada then splits it again, and stops replicas before their replacements are ready. "+
			"Remove survive from the annotation first.", prose.Count(c.before.surplus(), "replica"))
	}
}

// warnAboutUmpireGuesses warns of what a new decision depends on, and the manifests do not show.
func (c *cycle) warnAboutUmpireGuesses() {
	var missing []string
	for _, t := range c.request.Clusters {
		if c.clusters.Find(t.Name) == nil && !c.clusters.fromPolicyNames && !c.scenario.Removed(t.Name) {
			missing = append(missing, t.Name)
		}
	}
	if len(missing) > 0 {
		c.log.Warnf(fleet.UnknownCluster, c.String(),
			"It runs on %s, but no such Cluster is given. The plan assumes that it is deleted.", prose.List(missing))
	}
	record := c.next.decided.record
	if record == nil {
		return
	}
	if len(record.Caps) > 0 && !sameTargets(c.request.Clusters, c.next.Clusters) {
		c.log.Warnf(fleet.NotModelled, c.String(), "Its binding has caps for clusters where new replicas did not "+
			"become ready. The plan assumes that those have ended.")
	}
	mayMove := c.request.Fresh || record.Outcome.Rebalancing
	if mayMove && len(c.request.Clusters) > 0 && c.request.Replicas > 0 && !c.reportsReady() && !c.IsBuiltIn() {
		c.log.Warnf(fleet.NotModelled, c.String(), "umpire-scheduler moves a %s by choice only if its clusters report "+
			"readyReplicas. No binding shows that they do, so the plan makes no such move.", c.Kind)
	}
}

// explainUmpire also warns of a tie, because both need Karmada's own steps.
func (c *cycle) explainUmpire(d *umpireDecision) {
	hasSplit := d.record != nil && d.record.Inputs.Split != nil && c.request.Replicas > 0
	isNew := !sameTargets(c.request.Clusters, c.next.Clusters)
	if hasSplit || !isNew || !c.explainAsKarmada() {
		c.explainSelection()
	}
	if !c.log.Explaining {
		return
	}
	switch {
	case d.reason == "":
		c.log.Explainf(leftAlone, "", "umpire-scheduler leaves it alone, because no policy claims it.")
	case isNew || d.reason != scheduler.Success:
		c.log.Explainf(umpireDecided, "", "umpire-scheduler decides: %s", d.message)
	default:
		c.log.Explainf(leftAlone, "", "umpire-scheduler moves nothing. Its last decision says: %s", d.message)
	}
}

// explainAsKarmada reports false if Karmada's strategy gives another answer when it does not see the other workloads.
func (c *cycle) explainAsKarmada() bool {
	if !c.log.Explaining && c.request.UID != "" {
		return true
	}
	log := notes.Log{Explaining: c.log.Explaining}
	result, err := c.scheduler.Schedule(c.request, &log)
	if err != nil {
		return false
	}
	c.warnAboutTie(result)
	if !sameTargets(result.Clusters, c.next.Clusters) {
		return false
	}
	c.log.Explanation = append(c.log.Explanation, log.Explanation...)
	return true
}

// explainSelection gives the filters and the spread of the term in use.
func (c *cycle) explainSelection() {
	if !c.log.Explaining {
		return
	}
	request := *c.request
	request.Fresh, request.ObservedTerm = false, c.next.ObservedTerm
	_, _ = c.scheduler.Select(&request, c.scheduler.Terms(&request)[0], &c.log) // the decision has any failure
}
