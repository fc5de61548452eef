package sveltos

import (
	"context"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// planner is one scenario being planned.
type planner struct {
	*unit
	referee
	entries map[manifest.Key]*entry
}

// entry is an item being filled in, cluster by cluster.
type entry struct {
	*fleet.Item
	owners                holders
	warnings, explanation remarks
}

// contest is who wants one item on one cluster.
type contest struct {
	holder    *holder
	live, dry []*claim
	verdict   *verdict // nil if nobody gets it
}

// Plan gives an item for each release and object that is claimed or held, and for each profile that would be refused.
func (u *unit) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	p := &planner{u, referee{explain: s.Explain, verdicts: map[string]*verdict{}}, map[manifest.Key]*entry{}}
	heldOn := map[string]map[manifest.Key]*holder{}
	for key, held := range u.holdersUnder(s) {
		for name, h := range held {
			if heldOn[name] == nil {
				heldOn[name] = map[manifest.Key]*holder{}
			}
			heldOn[name][key] = h
		}
	}
	for _, c := range u.clusters {
		if !s.Removed(c.id) {
			if err := p.cluster(ctx, c, heldOn[c.id]); err != nil {
				return nil, err
			}
		}
	}
	for key := range u.held {
		p.entry(key, "")
	}
	if s.Explain {
		if err := p.explainCoverage(ctx, s); err != nil {
			return nil, err
		}
	}
	var items []*fleet.Item
	for _, key := range slices.SortedFunc(maps.Keys(p.entries), manifest.Key.Compare) {
		items = append(items, p.finish(key))
	}
	for _, refused := range u.refused {
		item := fleet.NewItem(system, umpirev1.PlanAnswer_PLAN_ANSWER_OWNERS, refused.APIVersion, refused.Key)
		item.Error = refused.fault
		items = append(items, item)
	}
	return items, nil
}

func (p *planner) entry(key manifest.Key, apiVersion string) *entry {
	if p.entries[key] == nil {
		item := &umpirev1.PlanItem{System: system, Answer: umpirev1.PlanAnswer_PLAN_ANSWER_OWNERS, ApiVersion: apiVersion, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}
		p.entries[key] = &entry{Item: &fleet.Item{PlanItem: item, OrphanedOn: map[string]bool{}}, owners: holders{}}
	}
	return p.entries[key]
}

func (p *planner) finish(key manifest.Key) *fleet.Item {
	e := p.entries[key]
	e.Warnings, e.Explanation = e.warnings.notes(), append(e.explanation.notes(), e.Explanation...)
	e.State = e.owners
	e.Render = func(target *umpirev1.PlanTarget) fleet.Content {
		if h := e.owners[target.GetName()]; h != nil {
			return h.content
		}
		return fleet.Content{}
	}
	if p.held != nil && isRelease(key) {
		var now []*umpirev1.PlanTarget
		for _, name := range slices.Sorted(maps.Keys(p.held[key])) {
			now = append(now, &umpirev1.PlanTarget{Name: name, Owner: p.held[key][name].id})
		}
		e.SetCurrent(now)
	}
	return e.Item
}

// cluster settles every contest on one cluster.
func (p *planner) cluster(ctx context.Context, c *cluster, held map[manifest.Key]*holder) error {
	contests := make(map[manifest.Key]*contest, len(held))
	for key, h := range held {
		contests[key] = &contest{holder: h}
	}
	bids := make(map[*profile]*bid, len(c.bids))
	for _, b := range c.bids {
		bids[b.profile] = b
		for _, claim := range slices.Concat(b.charts.list, b.objects.list) {
			if contests[claim.key] == nil {
				contests[claim.key] = &contest{}
			}
			p.entry(claim.key, claim.apiVersion)
			if t := contests[claim.key]; b.dryRun() {
				t.dry = append(t.dry, claim)
			} else {
				t.live = append(t.live, claim)
			}
		}
	}
	for key, t := range contests { // each touches only its own item, so the order does not matter
		if err := ctx.Err(); err != nil {
			return err
		}
		if h := t.holder; h != nil {
			if e := p.entry(key, h.apiVersion); claimOf(t.live, h.id) == nil && !p.holdsOn(h, key, bids, t.dry) {
				p.letGo(e, c, t)
			}
		}
		if err := p.decide(p.entries[key], c, t); err != nil {
			return err
		}
	}
	for _, b := range c.bids {
		if !b.dryRun() && !b.spec.ContinueOnConflict {
			p.warnBlocked(c, b.charts, contests)
			p.warnBlocked(c, b.objects, contests)
		}
	}
	return ctx.Err()
}

func (p *planner) letGo(e *entry, c *cluster, t *contest) {
	outcome := "lets go"
	if len(t.live) == 0 && p.leaves(t.holder) {
		e.OrphanedOn[c.id], outcome = true, "lets go, but leaves it in place under LeavePolicies"
	}
	if p.explain {
		e.explanation.addf(c.id, "HOLDER_LETS_GO", "%s no longer claims it and %s.", t.holder.id, outcome)
	}
	t.holder = nil
}

func (p *planner) decide(e *entry, c *cluster, t *contest) (err error) {
	if t.holder != nil || len(t.live) > 0 {
		if t.verdict, err = p.settle(t.holder, t.live); err != nil {
			return err
		}
		p.award(e, c, t)
	}
	for _, dry := range t.dry {
		would, err := p.settle(t.holder, append(slices.Clip(t.live), dry))
		switch {
		case err != nil:
			return err
		case would.owner == dry.id && t.verdict == nil:
			e.warnings.addf(c.id, "DRY_RUN", "%s is a dry run and takes nothing; otherwise it would deploy this.", dry.id)
		case would.owner == dry.id && t.verdict.owner != dry.id:
			e.warnings.addf(c.id, "DRY_RUN", "%s is a dry run and takes nothing; otherwise it would take this over from %s.", dry.id, t.verdict.owner)
		case p.explain:
			e.explanation.addf(c.id, "DRY_RUN", "%s is a dry run, and the owner would be the same if it were not.", dry.id)
		}
	}
	return nil
}

func (p *planner) award(e *entry, c *cluster, t *contest) {
	v, owner := t.verdict, t.holder
	if won := claimOf(t.live, v.owner); won != nil {
		owner = won.holder()
	} else if claimOf(t.dry, v.owner) == nil {
		e.warnings.addf(c.id, "HOLDER_ASSUMED", "%s is taken to keep this, since not all that it claims can be read.", v.owner)
	}
	e.Targets = append(e.Targets, &umpirev1.PlanTarget{Name: c.id, Owner: v.owner, Refused: v.refused})
	if e.owners[c.id] = owner; p.leaves(owner) {
		e.OrphanedOn[c.id] = true
	}
	if len(v.tied) > 0 {
		e.warnings.addf(c.id, "TIE", "%s ties with %s at tier %d; the real winner is whichever arrives first, so give one a lower tier.", v.owner, prose.List(v.tied), owner.tier)
	}
	for _, note := range v.explanation {
		e.explanation.add(c.id, note.GetCode(), note.GetMessage())
	}
}

// warnBlocked marks what a profile wins but does not reach, because it stops at its first loss.
func (p *planner) warnBlocked(c *cluster, own claims, contests map[manifest.Key]*contest) {
	var lost *claim
	for _, claim := range own.list {
		switch refused := sets.Has(contests[claim.key].verdict.refused, claim.id); {
		case refused && lost == nil:
			lost = claim
		case !refused && lost != nil:
			p.entries[claim.key].warnings.addf(c.id, "BLOCKED_BY_CONFLICT", "%s does not install this: it first loses %s to %s, and stops there without continueOnConflict.",
				claim.id, lost.key, contests[lost.key].verdict.owner)
		}
	}
}

// explainCoverage tells each item where the profiles that want it do not reach, or reach only as a prerequisite.
func (p *planner) explainCoverage(ctx context.Context, s *fleet.Scenario) error {
	for _, profile := range p.profiles {
		if err := ctx.Err(); err != nil {
			return err
		}
		var why remarks
		for _, c := range p.clusters {
			switch dependent, covered := profile.covers[c]; {
			case s.Removed(c.id):
			case !covered:
				why.addf(c.id, "NOT_COVERED", "%s does not apply: %s.", profile.id, profile.passesOver(c))
			case dependent != nil:
				why.addf(c.id, "PREREQUISITE", "%s applies because %s depends on it.", profile.id, dependent.id)
			}
		}
		made, told := why.notes(), map[*entry]bool{}
		for _, key := range profile.wants {
			if e := p.entries[key]; e != nil && !told[e] {
				told[e], e.Explanation = true, append(e.Explanation, made...)
			}
		}
	}
	return nil
}
