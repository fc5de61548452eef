package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// job is one request that is being planned.
type job struct {
	Options
	req   *umpirev1.PlanRequest
	reply *umpirev1.PlanResponse
	// isShown says which entries go into the reply.
	isShown func(entry) bool
	// replyBytes is the estimated size of the reply so far.
	replyBytes int
	// hiddenBytes is the same estimate for the items that only leaves out, in all passes together.
	hiddenBytes int
	// loadStarted says that the manifests have been read, or that reading them has failed.
	loadStarted bool
}

// entry is an item, and the unit that can plan it again. An item that the change removes has no unit.
type entry struct {
	*fleet.Item
	unit fleet.Unit
}

func (e entry) isOnClusters() bool { return e.GetAnswer() == umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS }

// pass is the result of planning a whole fleet under one scenario.
type pass struct {
	fleet    *fleet.Fleet
	scenario fleet.Scenario
	entries  []entry
	// hasItem is the objects that a system places, or placed before the change.
	// It leaves out an object that has an entry only to say why nothing places it.
	hasItem map[manifest.Key]bool
}

func (p *pass) add(entries ...entry) {
	p.entries = append(p.entries, entries...)
	for _, e := range entries {
		p.hasItem[e.Key().Key] = true
	}
}

// uses reports whether a system places or reads an object.
func (p *pass) uses(key manifest.Key) bool { return p.hasItem[key] || p.fleet.Inputs[key] }

func (j *job) run(ctx context.Context) error {
	whatIf, err := parseWhatIf(j.req, j.MaxSweepSteps)
	if err != nil {
		return err
	}
	j.isShown = whatIf.shows
	first, final, err := j.planChange(ctx, whatIf)
	if err != nil {
		return err
	}
	// A what-if also plans twice, but on the same manifests.
	hasBase := first != nil && first.fleet != final.fleet
	if !hasBase && len(final.entries)+len(j.reply.GetErrors()) == 0 {
		j.warn(notes.Newf(nothingToPlan, "", "There is nothing to plan in %s: none is placed on a known cluster by %s.",
			prose.Count(len(final.fleet.Objects.All()), "object"), prose.Choices(SystemNames())))
	}
	ledger := ledgerOf(final)
	j.warn(slices.Concat(roomWarnings(final, ledger), foreignWarnings(final))...)
	j.reply.ClusterUse = clusterUse(j.reply.GetPlacementClusters(), first, final)
	if err := j.addUnselected(ctx, whatIf, final); err != nil {
		return err
	}
	if err := j.addItems(ctx, whatIf.narrow(final.entries), final.scenario); err != nil {
		return err
	}
	if hasBase {
		j.addOtherChanges(first, final, whatIf.shows)
	}
	if err := j.addSweeps(ctx, whatIf.scales, final); err != nil {
		return err
	}
	if j.req.GetSurvive() || whatIf.surviveBy != "" {
		return j.addLosses(ctx, whatIf, final, ledger)
	}
	return nil
}

// planChange plans the manifests. If there is a change or a what-if, it plans twice,
// and the first result is the current state for the final one. Otherwise first is nil.
func (j *job) planChange(ctx context.Context, whatIf *whatIfOptions) (first, final *pass, err error) {
	before, after, err := j.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	j.reply.Compared = before != nil || whatIf.needsSecondPass()
	// Explaining is slow. With only, addItems explains just the items that are shown.
	explain := j.req.GetExplain() && len(whatIf.only) == 0

	// The what-ifs name items, so the items must be known before the scenario is.
	plain, err := j.plan(ctx, after, fleet.Scenario{Explain: explain && !j.reply.GetCompared()})
	if err != nil {
		return nil, nil, err
	}
	first = plain
	if before != nil {
		first, err = j.plan(ctx, before, fleet.Scenario{})
		if err != nil {
			return nil, nil, err
		}
	}
	scenario, err := whatIf.resolve(j.reply.GetClusters(), plain, first)
	if err != nil || !j.reply.GetCompared() {
		return nil, plain, err
	}
	scenario.Prior = itemsByKey(first.entries)
	scenario.Deleted = j.deletedClusters(first.fleet, after)
	if err := j.addRemoval(ctx, whatIf, first, after, scenario); err != nil {
		return nil, nil, err
	}
	scenario.Explain = explain
	final, err = j.planAgain(ctx, first, after, scenario)
	return first, final, err
}

// planAgain makes the second plan, which also has the items that only the first one has.
func (j *job) planAgain(ctx context.Context, first *pass, f *fleet.Fleet, scenario fleet.Scenario) (*pass, error) {
	second, err := j.plan(ctx, f, scenario)
	if err != nil {
		return nil, err
	}
	second.add(j.removedItems(first.entries, second.entries, f.Objects)...)
	if len(scenario.Conditions) > 0 && !slices.ContainsFunc(second.entries, entry.isRemedies) {
		j.warn(notes.Newf(fleet.NoRemedies, "", "A simulated condition affects only remedies, and no Remedy is given."))
	}
	return second, nil
}

func (e entry) isRemedies() bool { return e.GetAnswer() == umpirev1.PlanAnswer_PLAN_ANSWER_REMEDIES }

func (j *job) plan(ctx context.Context, f *fleet.Fleet, scenario fleet.Scenario) (*pass, error) {
	p := &pass{fleet: f, scenario: scenario, hasItem: make(map[manifest.Key]bool, len(f.Units))}
	p.scenario.Planned = make(map[fleet.ItemKey]*fleet.Item, len(f.Units))
	p.scenario.Round = &fleet.Round{}
	j.replyBytes = 0 // only the last pass goes into the reply
	for i, unit := range f.Units {
		j.Progress("planning", i, len(f.Units))
		items, err := unit.Plan(ctx, &p.scenario)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, item := range items {
			e := entry{Item: item, unit: unit}
			if err := cmp.Or(item.Check(&p.scenario), j.countItem(e)); err != nil {
				return nil, err
			}
			p.add(e)
			p.scenario.Planned[item.Key()] = item
		}
	}
	return p, nil
}

// replan plans one entry again under another scenario. It returns nil if there is then no such item.
func (e entry) replan(ctx context.Context, s *fleet.Scenario) (*fleet.Item, error) {
	items, err := e.unit.Plan(ctx, s)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	for _, item := range items {
		if item.Key() == e.Key() {
			return item, nil
		}
	}
	return nil, nil
}

// next is a scenario that starts from this pass's result, for questions that need only replica counts.
func (p *pass) next() fleet.Scenario {
	s := p.scenario
	s.Prior = itemsByKey(p.entries)
	s.Explain = false
	s.CountsOnly = true
	return s
}

func (j *job) warn(warnings ...*umpirev1.Note) {
	j.reply.Warnings = append(j.reply.Warnings, warnings...)
}

func itemsByKey(entries []entry) map[fleet.ItemKey]*fleet.Item {
	items := make(map[fleet.ItemKey]*fleet.Item, len(entries))
	for _, e := range entries {
		items[e.Key()] = e.Item
	}
	return items
}

func targetsByName(targets []*umpirev1.PlanTarget) map[string]*umpirev1.PlanTarget {
	byName := make(map[string]*umpirev1.PlanTarget, len(targets))
	for _, t := range targets {
		byName[t.GetName()] = t
	}
	return byName
}
