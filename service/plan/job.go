package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// job is one request being planned.
type job struct {
	*Service
	req   *umpirev1.PlanRequest
	reply *umpirev1.PlanResponse
	spent int
	// confidential is every Fleet.Confidential.
	confidential map[*jsontree.Node]bool
}

// entry is an item, and the unit that can plan it again. An item that is gone has no unit.
type entry struct {
	*fleet.Item
	unit fleet.Unit
}

func (j *job) run(ctx context.Context) (*umpirev1.PlanResponse, error) {
	q, err := parseQuestions(j.req, j.limits)
	if err != nil {
		return nil, err
	}
	before, after, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	j.reply.Clusters, j.reply.Compared = after.Clusters, before != nil || q.supposes()
	// Explaining is costly, so with only it waits until the items are known.
	scenario := fleet.Scenario{Explain: j.req.GetExplain() && len(q.only) == 0 && !j.reply.GetCompared()}
	entries, err := j.plan(ctx, after.Units, &scenario)
	if err != nil {
		return nil, err
	}
	first := entries
	if before != nil {
		if first, err = j.plan(ctx, before.Units, &fleet.Scenario{}); err != nil {
			return nil, err
		}
	}
	if err := q.resolve(&scenario, after, entries, first); err != nil {
		return nil, err
	}
	if j.reply.GetCompared() {
		scenario.Prior, scenario.Explain = index(first), j.req.GetExplain() && len(q.only) == 0
		if entries, err = j.plan(ctx, after.Units, &scenario); err != nil {
			return nil, err
		}
		entries = append(entries, j.gone(first, entries, after)...)
		j.warnOfIdleConditions(q, entries)
	}
	j.warn(overcommitted(entries)...)
	shown, err := j.narrow(ctx, q, entries, scenario)
	if err != nil {
		return nil, err
	}
	for _, e := range shown {
		if err := j.finish(ctx, e.Item, &scenario); err != nil {
			return nil, err
		}
		j.reply.Items = append(j.reply.Items, e.PlanItem)
	}
	// What follows starts from this plan.
	scenario.Prior, scenario.Explain, scenario.CountsOnly = index(entries), false, true
	if err := j.sweep(ctx, q, entries, scenario); err != nil {
		return nil, err
	}
	if j.req.GetSurvive() {
		if err := j.survive(ctx, shown, entries, scenario); err != nil {
			return nil, err
		}
	}
	j.conclude()
	return j.reply, nil
}

func (j *job) plan(ctx context.Context, units []fleet.Unit, s *fleet.Scenario) ([]entry, error) {
	var entries []entry
	j.spent = 0 // each pass takes the place of the last
	for i, unit := range units {
		j.progress("planning", i, len(units))
		items, err := unit.Plan(ctx, s)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, item := range items {
			if entries = append(entries, entry{item, unit}); j.spend(weigh(item)) != nil {
				return nil, j.spend(0)
			}
		}
	}
	return entries, nil
}

// weigh is roughly an item's size in the reply.
func weigh(item *fleet.Item) int {
	const perTarget, perNote = 64, 200
	return perTarget*(1+len(item.GetTargets())) + perNote*(len(item.GetWarnings())+len(item.GetExplanation()))
}

func (j *job) spend(bytes int) error {
	if j.spent += bytes; j.spent > j.limits.ReplyBytes {
		return refusal.Limit("max-plan-reply-bytes", int64(j.limits.ReplyBytes), "the plan is too large; narrow it with only, or leave out explain and render")
	}
	return nil
}

func index(entries []entry) map[fleet.ItemKey]*fleet.Item {
	items := make(map[fleet.ItemKey]*fleet.Item, len(entries))
	for _, e := range entries {
		items[e.Key()] = e.Item
	}
	return items
}

// narrow returns the entries that the request asks to see, in the reply's order.
func (j *job) narrow(ctx context.Context, q *questions, entries []entry, s fleet.Scenario) ([]entry, error) {
	shown := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !q.shows(e.Item) })
	slices.SortFunc(shown, func(a, b entry) int {
		return cmp.Or(a.Key().Compare(b.Key().Key), strings.Compare(a.GetSystem(), b.GetSystem()))
	})
	if !j.req.GetExplain() || s.Explain {
		return shown, nil
	}
	s.Explain = true
	explained := map[fleet.ItemKey]*fleet.Item{}
	for _, e := range shown {
		if explained[e.Key()] == nil && e.unit != nil {
			items, err := e.unit.Plan(ctx, &s)
			if err != nil {
				return nil, err
			}
			for _, item := range items {
				explained[item.Key()] = item
			}
		}
		if item := explained[e.Key()]; item != nil {
			e.Explanation = item.GetExplanation()
		}
		if err := j.spend(weigh(e.Item)); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

func (j *job) warn(warnings ...*umpirev1.Note) {
	j.reply.Warnings = append(j.reply.Warnings, warnings...)
}

// conclude puts the notes in an order that the files' order cannot reach, and gives the verdict.
func (j *job) conclude() {
	r := j.reply
	order := func(a, b *umpirev1.Note) int {
		return cmp.Or(strings.Compare(a.GetCode(), b.GetCode()), strings.Compare(a.GetTarget(), b.GetTarget()), strings.Compare(a.GetMessage(), b.GetMessage()))
	}
	for _, list := range []*[]*umpirev1.Note{&r.Warnings, &r.Errors} {
		slices.SortFunc(*list, order)
		*list = slices.CompactFunc(*list, func(a, b *umpirev1.Note) bool { return order(a, b) == 0 })
	}
	warned := len(r.GetWarnings()) > 0
	for _, item := range r.GetItems() {
		warned = warned || len(item.GetWarnings()) > 0
		r.Failed = r.GetFailed() || item.GetError() != nil || slices.ContainsFunc(item.GetTargets(), func(t *umpirev1.PlanTarget) bool { return t.GetError() != nil })
	}
	for _, loss := range r.GetLosses() {
		warned, r.Failed = warned || len(loss.GetWarnings()) > 0, r.GetFailed() || len(loss.GetCasualties()) > 0
	}
	for _, sweep := range r.GetSweeps() {
		r.Failed = r.GetFailed() || len(sweep.GetFailures()) > 0
	}
	r.Failed = r.GetFailed() || warned && j.req.GetStrict()
}
