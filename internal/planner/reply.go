package planner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/refusal"
)

// addItems puts the entries into the reply, sorted.
func (j *job) addItems(ctx context.Context, shown []entry, scenario fleet.Scenario) error {
	slices.SortFunc(shown, func(a, b entry) int {
		return cmp.Or(a.Key().Compare(b.Key().Key), strings.Compare(a.GetSystem(), b.GetSystem()))
	})
	if j.req.GetExplain() && !scenario.Explain {
		if err := j.explain(ctx, shown, scenario); err != nil {
			return err
		}
	}
	for _, e := range shown {
		compare(e.Item, &scenario)
		if err := cmp.Or(j.renderTargets(e.Item, scenario.Prior[e.Key()]), ctx.Err()); err != nil {
			return err
		}
		j.reply.Items = append(j.reply.Items, e.PlanItem)
	}
	return nil
}

// explain plans the units of the entries again, only for their explanations.
func (j *job) explain(ctx context.Context, entries []entry, scenario fleet.Scenario) error {
	scenario.Explain = true
	scenario.Round = &fleet.Round{}
	explained := map[fleet.ItemKey]*fleet.Item{}
	for _, e := range entries {
		if explained[e.Key()] == nil && e.unit != nil {
			items, err := e.unit.Plan(ctx, &scenario)
			if err != nil {
				return err
			}
			for _, item := range items {
				explained[item.Key()] = item
			}
		}
		if item := explained[e.Key()]; item != nil {
			e.Explanation = item.GetExplanation()
		}
		if err := j.countBytes(estimateBytes(e.Item)); err != nil {
			return err
		}
	}
	return nil
}

// The usual sizes of the parts of a reply.
const bytesPerTarget, bytesPerNote = 64, 200

func estimateBytes(item *fleet.Item) int {
	return bytesPerTarget*(1+len(item.GetTargets())) + bytesPerNote*(len(item.GetWarnings())+len(item.GetExplanation()))
}

// countBytes adds to the size of the reply, and fails once that is over its limit.
func (j *job) countBytes(bytes int) error {
	j.replyBytes += bytes
	if j.replyBytes > j.MaxReplyBytes {
		const advice = "the plan is too large; narrow it with only, or leave out explain and render"
		return refusal.Limit("max-plan-reply-bytes", int64(j.MaxReplyBytes), advice)
	}
	return nil
}
