package sveltos

import (
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// report adds the cluster to the items that it gets, with the warnings about it.
func (p *clusterPlan) report() error {
	stoppedClaims := map[*contest][]*claim{}
	for _, r := range p.runs {
		if r.started {
			continue
		}
		for _, claim := range r.allClaims() {
			c := p.contests[claim.key]
			stoppedClaims[c] = append(stoppedClaims[c], claim)
		}
	}
	for _, c := range p.contests { // each changes only its own item, so the order does not matter
		if c.holder != nil && !c.holderStays {
			p.reportLetGo(c)
		}
		if c.result != nil {
			p.reportOwner(c, stoppedClaims[c])
		}
		for _, claim := range stoppedClaims[c] {
			if err := p.reportStopped(c, claim); err != nil {
				return err
			}
		}
	}
	for _, r := range p.runs {
		if r.started {
			p.warnBlocked(r.releases)
			p.warnBlocked(r.objects)
			p.warnAboutRun(r)
		}
		p.reportUnknownContent(r)
	}
	p.warnGuessedScopes()
	return nil
}

// reportUnknownContent gives a profile an item of its own if none of its content is known, to show where it goes.
func (p *clusterPlan) reportUnknownContent(r *run) {
	profile := r.profile
	if !r.started && !p.past[profile.id].complete || p.contests[profile.Key] != nil {
		return
	}
	// An item that the first plan has must stay, or the profile would seem to leave its clusters.
	before := p.scenario.Before(systemName, profile.Key)
	hadItem := before != nil && len(before.GetTargets()) > 0
	if hadItem || len(profile.claimed) == 0 && profile.deploysUnknown() {
		item := p.addItem(profile.Key, profile.APIVersion)
		item.Targets = append(item.Targets, &umpirev1.PlanTarget{Name: p.cluster.id, Owner: profile.id})
	}
}

// reportLetGo reports a holder that lets go.
func (p *clusterPlan) reportLetGo(c *contest) {
	behavior := c.holder.stopMatchingBehavior
	if profile := p.profilesByID[c.holder.id]; profile != nil {
		behavior = profile.spec.StopMatchingBehavior
	}
	var detail string
	// LeavePolicies does not keep what is removed from a profile that still covers the cluster.
	if c.result == nil && behavior == leavePolicies && p.runsByID[c.holder.id] == nil {
		c.item.OrphanedOn[p.cluster.id] = true
		detail = " It stays on the cluster because of LeavePolicies."
	}
	if p.scenario.Explain {
		c.item.explanation.addf(p.cluster.id, holderLetsGo, "%s no longer claims it, and loses ownership.%s",
			c.holder.id, detail)
	}
}

func (p *clusterPlan) reportOwner(c *contest, stoppedClaims []*claim) {
	item, cluster := c.item, p.cluster.id
	owner := c.holder
	if winner := findClaim(c.claims, c.result.owner); winner != nil {
		owner = winner.asHolder()
		for _, warning := range winner.warnings {
			item.warnings.add(cluster, warning)
		}
		p.warnTie(c, winner)
	} else if findClaim(stoppedClaims, owner.id) == nil {
		why := p.whyHolderStays(c)
		item.warnings.addf(cluster, why.code, "%s. It stays as it is.", why.message)
	}
	item.Targets = append(item.Targets, &umpirev1.PlanTarget{Name: cluster, Owner: owner.id, Refused: c.result.refused})
	item.owners[cluster] = owner
	if p.cluster.unusable != "" {
		item.warnings.addf(cluster, clusterNotReady, "Sveltos deploys nothing while the cluster is %s.", p.cluster.unusable)
	}
	for _, note := range c.result.explanation {
		item.explanation.addf(cluster, notes.Code(note.GetCode()), "%s", note.GetMessage())
	}
}

func (p *clusterPlan) warnTie(c *contest, winner *claim) {
	if len(c.result.tied) == 0 {
		return
	}
	// A profile cannot reach the cluster before its prerequisite.
	rivals := slices.DeleteFunc(slices.Clone(c.result.tied), func(id string) bool {
		return slices.Contains(p.profilesByID[id].prerequisiteIDs, winner.profile.id)
	})
	if len(rivals) > 0 {
		c.item.warnings.addf(p.cluster.id, tie, "%s ties with %s at tier %d. The profile that reaches the cluster "+
			"first wins, so give one of them a lower tier.", winner.profile.id, prose.List(rivals), winner.profile.spec.Tier)
	}
}

// reportStopped says what the claim of a run that does not start would change.
func (p *clusterPlan) reportStopped(c *contest, claim *claim) error {
	ifStarted, err := p.resolve(c.remainingHolder(), append(slices.Clip(c.claims), claim))
	if err != nil {
		return err
	}
	id := claim.profile.id
	stop := p.runsByID[id].stop
	var effect string
	switch {
	case ifStarted.owner != id:
	case c.result == nil:
		effect = "deploy this"
	case c.result.owner != id:
		effect = "take this over from " + c.result.owner
	case c.holder.content.Object != nil && !jsontree.Equal(c.holder.content.Object, claim.content.Object):
		effect = "update this"
	case stop.code == waitsForPrerequisite, c.holder.content.Object == nil && stop.code != dryRun:
		effect = "keep this up to date"
	}
	if effect != "" {
		c.item.warnings.addf(p.cluster.id, stop.code, "%s. Otherwise it would %s.", stop.message, effect)
	} else if p.scenario.Explain {
		c.item.explanation.addf(p.cluster.id, stop.code, "%s. The result would be the same otherwise.", stop.message)
	}
	return nil
}

// warnBlocked warns about the items that a profile wins but does not install, because it stops at its first conflict.
func (p *clusterPlan) warnBlocked(claims claimList) {
	lost := p.firstLost(claims)
	if lost == nil {
		return
	}
	why := "stops because continueOnConflict is not set"
	if lost.profile.spec.ContinueOnConflict {
		why = "stops after that element of policyRefs, even with continueOnConflict"
	}
	for claim, verb := range blockedBy(lost, claims.all) {
		if c := p.contests[claim.key]; c.result.owner == claim.profile.id {
			c.item.warnings.addf(p.cluster.id, blockedByConflict, "%s %s install it. That profile first loses %s to %s, and %s.",
				claim.profile.id, verb, lost.key, p.contests[lost.key].result.owner, why)
		}
	}
}

// warnAboutRun warns on each item of a started run whose result depends on timing.
func (p *clusterPlan) warnAboutRun(r *run) {
	id := r.profile.id
	var warnings []*noteText
	if awaited := p.awaited(r); awaited != "" {
		warnings = append(warnings, stopf(waitsForPrerequisite,
			"%s depends on %s later. From then on, Sveltos neither installs nor updates this.", id, awaited))
	}
	limitsUpdates := r.profile.normalSpec.Get("maxUpdate") != nil && len(r.profile.covers) > 1
	if limitsUpdates && !p.isDeployed(prerequisiteRun{id, r}) {
		warnings = append(warnings, stopf(fleet.NotModelled,
			"%s is never fully deployed, so its maxUpdate may keep it from reaching its other clusters.", id))
	}
	for _, warning := range warnings {
		for _, claim := range r.allClaims() {
			p.contests[claim.key].item.warnings.add(p.cluster.id, *warning)
		}
	}
}
