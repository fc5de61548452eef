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
		if err := j.countBytes(bytesPerNote * len(e.GetExplanation())); err != nil {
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

const replyBytesFlag = "max-plan-reply-bytes"

// countBytes adds to the size of the reply, and fails once that is over its limit.
func (j *job) countBytes(bytes int) error {
	j.replyBytes += bytes
	if j.replyBytes <= j.MaxReplyBytes {
		return nil
	}
	advice := "the plan is too large; narrow it with only, or leave out explain and render"
	if len(j.req.GetOnly()) > 0 {
		advice = "the items that only names are too large; name fewer, or leave out explain and render"
	}
	return refusal.Limit(replyBytesFlag, int64(j.MaxReplyBytes), "%s", advice)
}

// An item that only leaves out is not in the reply. It is still planned and kept in memory, because it takes room
// from the others. Such items may have hiddenFactor times the reply's limit, and at least minHiddenBytes.
// A plan has at most that many passes, so one that is within the limit without only is also within it with only.
const hiddenFactor, minHiddenBytes = 4, 128 << 20

// countItem counts an item of a pass against the limit that applies to it.
func (j *job) countItem(e entry) error {
	if j.isShown(e) {
		return j.countBytes(estimateBytes(e.Item))
	}
	j.hiddenBytes += estimateBytes(e.Item)
	if j.hiddenBytes > minHiddenBytes && j.hiddenBytes/hiddenFactor > j.MaxReplyBytes {
		return refusal.Limit(replyBytesFlag, int64(j.MaxReplyBytes),
			"the fleet is too large to hold in memory, even with only; give fewer manifests, or plan with a higher limit")
	}
	return nil
}
