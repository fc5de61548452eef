package sveltos

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
)

// clusterPlan decides the owner of every item that is claimed or held on one cluster.
type clusterPlan struct {
	*planner
	cluster *cluster
	// past is what Sveltos had deployed before this plan.
	past deployments
	// runs is in the order that profiles claim.
	runs     []*run
	runsByID map[string]*run
	contests map[manifest.Key]*contest
	// heldBy is the contests that have a holder, by its id.
	heldBy map[string][]*contest
	// neededBy gives a dependent of each prerequisite that does not cover the cluster.
	neededBy map[string]string
}

// contest is the holder of one item on one cluster, and the claims on it.
type contest struct {
	key  manifest.Key
	item *draftItem
	// holder is nil if there is none. If it lets go, then holderStays is false.
	holder      *holder
	holderStays bool
	// claims is those of the runs that have started.
	claims []*claim
	// result is nil if no profile gets the item.
	result *resolution
}

func (p *planner) planCluster(ctx context.Context, c *cluster, held map[manifest.Key]*holder) error {
	plan := &clusterPlan{
		planner: p, cluster: c, past: p.pastOn(c.id),
		runsByID: map[string]*run{}, contests: map[manifest.Key]*contest{},
		heldBy: map[string][]*contest{}, neededBy: map[string]string{},
	}
	plan.addRuns()
	plan.findNeeded()
	plan.addContests(held)
	if err := plan.decideAll(ctx, maps.Values(plan.contests)); err != nil {
		return err
	}
	if err := plan.startRuns(ctx); err != nil {
		return err
	}
	for _, r := range plan.runs {
		if r.started && plan.firstLost(r.objects) != nil {
			r.keepsStale = true
			if err := plan.decideAll(ctx, slices.Values(plan.heldBy[r.profile.id])); err != nil {
				return err
			}
		}
	}
	p.outcome.deployments[c.id] = plan.deployments()
	return cmp.Or(plan.report(), ctx.Err())
}

func (p *clusterPlan) addContests(held map[manifest.Key]*holder) {
	contestFor := func(key manifest.Key, apiVersion string) *contest {
		if p.contests[key] == nil {
			p.contests[key] = &contest{key: key, item: p.addItem(key, apiVersion)}
		}
		return p.contests[key]
	}
	// Claims come first, so that an item has the API version of a claim if there is one.
	for _, r := range p.runs {
		for _, claim := range r.allClaims() {
			contestFor(claim.key, claim.apiVersion)
		}
	}
	for key, h := range held {
		c := contestFor(key, h.apiVersion)
		c.holder = h
		p.heldBy[h.id] = append(p.heldBy[h.id], c)
	}
}

// decideAll sets the result of each contest. None affects another, so the order does not matter.
func (p *clusterPlan) decideAll(ctx context.Context, contests iter.Seq[*contest]) error {
	for c := range contests {
		c.holderStays = c.holder != nil && (findClaim(c.claims, c.holder.id) != nil || p.whyHolderStays(c) != nil)
		var err error
		c.result, err = p.resolve(c.remainingHolder(), c.claims)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (c *contest) remainingHolder() *holder {
	if c.holderStays {
		return c.holder
	}
	return nil
}

// whyHolderStays says why a holder with no claim in the contest does not let go. It can still lose to a lower tier.
// It returns nil if the holder lets go.
func (p *clusterPlan) whyHolderStays(c *contest) *noteText {
	id := c.holder.id
	r := p.runsByID[id]
	profile := p.profilesByID[id]
	var isUnknown bool
	switch {
	case r == nil && profile != nil && profile.err == nil && len(profile.spec.SetRefs) > 0:
		isUnknown = true
	case r == nil:
		return p.whyNotRemoved(id)
	case !r.started:
		return cmp.Or(r.stop, &noteText{}) // the reason is known once every run has had its turn
	case isRelease(c.key):
		isUnknown = r.releases.incomplete
	case r.keepsStale:
		return stopf(notRemoved, "%s cannot deploy all its objects, so it removes none", id)
	default:
		isUnknown = r.objects.incomplete
	}
	if isUnknown {
		return stopf(holderAssumed, "some claims of %s cannot be read, so the plan assumes that it keeps this one", id)
	}
	return nil
}
