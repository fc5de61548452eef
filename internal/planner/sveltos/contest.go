package sveltos

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// contest is the holder of one item on one cluster, and the claims on it.
type contest struct {
	item    *draftItem
	cluster string
	// holder is nil if there is none.
	holder *holder
	// claims does not include dryRuns, which are the claims of profiles with syncMode DryRun.
	claims, dryRuns []*claim
	// result is nil if no profile gets the item.
	result *resolution
}

// planCluster decides the owner of every item that is claimed or held on one cluster.
func (p *planner) planCluster(ctx context.Context, c *cluster, held map[manifest.Key]*holder) error {
	contests := p.collectContests(c, held)
	claimsByProfile := make(map[*profile]*profileClaims, len(c.claims))
	for _, claims := range c.claims {
		claimsByProfile[claims.profile] = claims
	}
	for key, contest := range contests { // each changes only its own item, so the order does not matter
		if err := ctx.Err(); err != nil {
			return err
		}
		if contest.holder != nil && !p.holderRemains(contest, key, claimsByProfile) {
			p.removeHolder(contest)
		}
		if err := p.chooseOwner(contest); err != nil {
			return err
		}
		if err := p.reportDryRuns(contest); err != nil {
			return err
		}
	}
	for _, claims := range c.claims {
		if !claims.profile.isDryRun() && !claims.profile.spec.ContinueOnConflict {
			warnBlocked(claims.releases, contests)
			warnBlocked(claims.objects, contests)
		}
	}
	return ctx.Err()
}

// collectContests groups a cluster's claims and holders by item.
func (p *planner) collectContests(c *cluster, held map[manifest.Key]*holder) map[manifest.Key]*contest {
	contests := map[manifest.Key]*contest{}
	contestFor := func(key manifest.Key, apiVersion string) *contest {
		if contests[key] == nil {
			contests[key] = &contest{item: p.addItem(key, apiVersion), cluster: c.id}
		}
		return contests[key]
	}
	// Claims come first, so that an item has the API version of a claim if there is one.
	for _, claims := range c.claims {
		for _, claim := range slices.Concat(claims.releases.all, claims.objects.all) {
			contest := contestFor(claim.key, claim.apiVersion)
			if claim.profile.isDryRun() {
				contest.dryRuns = append(contest.dryRuns, claim)
			} else {
				contest.claims = append(contest.claims, claim)
			}
		}
	}
	for key, h := range held {
		contestFor(key, h.apiVersion).holder = h
	}
	return contests
}

// holderRemains reports whether the holder still claims the item, or may do so. It can still lose to a lower tier.
func (p *planner) holderRemains(c *contest, key manifest.Key, claimsByProfile map[*profile]*profileClaims) bool {
	profile := p.profilesByID[c.holder.id]
	claims := claimsByProfile[profile]
	switch {
	case profile == nil:
		return false
	case profile.err != nil:
		return true // Sveltos refuses the new version, so the old one stays in effect
	case claims == nil:
		return len(profile.spec.SetRefs) > 0 // a set may contain the cluster
	case findClaim(c.claims, profile.id) != nil, findClaim(c.dryRuns, profile.id) != nil:
		return true
	case isRelease(key):
		return claims.releases.incomplete
	}
	return claims.objects.incomplete
}

func (p *planner) removeHolder(c *contest) {
	var detail string
	if len(c.claims) == 0 && p.leavesItems(c.holder) {
		c.item.OrphanedOn[c.cluster] = true
		detail = " It stays on the cluster because of LeavePolicies."
	}
	if p.scenario.Explain {
		c.item.explanation.addf(c.cluster, holderLetsGo, "%s no longer claims it, and loses ownership.%s",
			c.holder.id, detail)
	}
	c.holder = nil
}

// leavesItems reports whether a holder's items stay on a cluster after it stops claiming them.
func (p *planner) leavesItems(h *holder) bool {
	if profile := p.profilesByID[h.id]; profile != nil {
		return profile.spec.StopMatchingBehavior == leavePolicies
	}
	return h.stopMatchingBehavior == leavePolicies
}

// chooseOwner sets the contest's result, and adds the cluster to the item's targets, if any profile wants the item.
func (p *planner) chooseOwner(c *contest) error {
	if c.holder == nil && len(c.claims) == 0 {
		return nil
	}
	result, err := p.resolve(c.holder, c.claims)
	if err != nil {
		return err
	}
	c.result = result

	item := c.item
	owner := c.holder
	if winner := findClaim(c.claims, result.owner); winner != nil {
		owner = winner.asHolder()
	} else if findClaim(c.dryRuns, result.owner) == nil {
		item.warnings.addf(c.cluster, holderAssumed,
			"the plan assumes that %s keeps it, because some claims of that profile cannot be read.", owner.id)
	}
	item.Targets = append(item.Targets, &umpirev1.PlanTarget{Name: c.cluster, Owner: owner.id, Refused: result.refused})
	item.owners[c.cluster] = owner
	if p.leavesItems(owner) {
		item.OrphanedOn[c.cluster] = true
	}
	if len(result.tied) > 0 {
		item.warnings.addf(c.cluster, tie, "%s ties with %s at tier %d. The profile that reaches the cluster first wins, "+
			"so give one of them a lower tier.", owner.id, prose.List(result.tied), owner.tier)
	}
	for _, note := range result.explanation {
		item.explanation.addf(c.cluster, notes.Code(note.GetCode()), "%s", note.GetMessage())
	}
	return nil
}

// reportDryRuns says what each dry run would change if it were a real claim.
func (p *planner) reportDryRuns(c *contest) error {
	for _, claim := range c.dryRuns {
		ifReal, err := p.resolve(c.holder, append(slices.Clip(c.claims), claim))
		if err != nil {
			return err
		}
		id := claim.profile.id
		switch {
		case ifReal.owner == id && c.result == nil:
			c.item.warnings.addf(c.cluster, dryRun, "%s is a dry run and changes nothing. Otherwise it would deploy this.", id)
		case ifReal.owner == id && c.result.owner != id:
			c.item.warnings.addf(c.cluster, dryRun,
				"%s is a dry run and changes nothing. Otherwise it would take this over from %s.", id, c.result.owner)
		case p.scenario.Explain:
			c.item.explanation.addf(c.cluster, dryRun, "%s is a dry run. As a real claim it would not change the owner.", id)
		}
	}
	return nil
}

// warnBlocked warns about the items that a profile wins but does not install, because it stops at its first conflict.
func warnBlocked(claims claimList, contests map[manifest.Key]*contest) {
	var firstLost *claim
	for _, claim := range claims.all {
		c := contests[claim.key]
		switch lost := sets.Has(c.result.refused, claim.profile.id); {
		case lost && firstLost == nil:
			firstLost = claim
		case !lost && firstLost != nil:
			c.item.warnings.addf(c.cluster, blockedByConflict,
				"%s does not install it. That profile first loses %s to %s, and stops because continueOnConflict is not set.",
				claim.profile.id, firstLost.key, contests[firstLost.key].result.owner)
		}
	}
}
