package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// clusterGrid has a row for each item and a column for each cluster. To fit the width, it first drops
// the clusters that have no items, and then the policies. It is nil if it still does not fit.
func (r *report) clusterGrid(width int) *table {
	items := r.byAnswer[answerClusters]
	isUsed := map[string]bool{}
	for _, item := range items {
		for t := range targetsOf(item) {
			isUsed[t.GetName()] = true
		}
	}
	used := slices.Sorted(maps.Keys(isUsed))
	all := sets.Of(slices.Concat(used, r.GetPlacementClusters()))
	hasPolicies := slices.ContainsFunc(items, func(item *umpirev1.PlanItem) bool { return item.GetPolicy() != "" })

	for _, layout := range []struct {
		clusters     []string
		withPolicies bool
	}{{all, hasPolicies}, {used, hasPolicies}, {used, false}} {
		const minColumnWidth = 1 + len(gutter)
		if len(layout.clusters)*minColumnWidth > width {
			continue // do not build a large table that cannot fit
		}
		if t := newGrid(items, layout.clusters, layout.withPolicies); t.width() <= width {
			return t
		}
	}
	return nil
}

// newGrid needs sorted clusters that include every target of the items.
func newGrid(items []*umpirev1.PlanItem, clusters []string, withPolicies bool) *table {
	t := newTable("ITEM")
	if withPolicies {
		t.headings = append(t.headings, "POLICY")
	}
	t.headings = slices.Concat(t.headings, clusters, []string{"TOTAL"})
	for _, item := range items {
		row := []cell{text(label(item))}
		if withPolicies {
			row = append(row, text(cmp.Or(item.GetPolicy(), "-")))
		}
		cells := slices.Repeat([]cell{dash.right()}, len(clusters))
		for on := range targetsOf(item) {
			i, _ := slices.BinarySearch(clusters, on.GetName())
			cells[i] = on.cell("", checkMark).right()
		}
		row = append(row, cells...)
		t.add(append(row, totalCell(item))...)
	}
	addLostColumn(t, items)
	return t
}

// addLostColumn extends a table that has a row for each item, if any item loses replicas.
func addLostColumn(t *table, items []*umpirev1.PlanItem) {
	if !slices.ContainsFunc(items, func(item *umpirev1.PlanItem) bool { return item.GetLost() > 0 }) {
		return
	}
	t.headings = append(t.headings, "LOST")
	for i, item := range items {
		t.rows[i] = append(t.rows[i], number(item.GetLost()))
	}
}

// targetListing has a row for each item with this answer, and lists the item's targets.
func (r *report) targetListing(answer umpirev1.PlanAnswer, heading string) *listing {
	l := newListing(heading, newTable("ITEM", "TOTAL"))
	for _, item := range r.byAnswer[answer] {
		// The order of subsets has a meaning, so it is kept.
		targets := func() []cell { return targetList(item, answer != answerSubsets) }
		l.addWithList(targets, text(label(item)), totalCell(item))
	}
	addLostColumn(l.table, r.byAnswer[answer])
	return l
}

// ownerListing has a row for each item, owner and list of refused owners.
func (r *report) ownerListing() *listing {
	type ownership struct{ owner, refused cell }
	l := newListing("CLUSTERS", newTable("ITEM", "OWNER", "REFUSED"))
	for _, item := range r.byAnswer[answerOwners] {
		var g groups[ownership]
		for t := range targetsOf(item) {
			g.add(ownership{t.ownerCell(), joined(plain, t.GetRefused())}, t.GetName())
		}
		if len(g.keys) == 0 {
			l.addWithList(nameList(nil), text(label(item)), totalCell(item), dash)
		}
		for o, clusters := range g.all {
			l.addWithList(nameList(clusters), text(label(item)), o.owner, o.refused)
		}
	}
	return l
}

// remedyListing groups clusters by their actions. It skips a cluster that has none and had none.
func (r *report) remedyListing() *listing {
	var g groups[string]
	for _, item := range r.byAnswer[answerRemedies] {
		var actions []string
		for _, action := range item.GetActions() {
			if slices.Contains(item.GetAddedActions(), action) {
				action += " (starts)"
			}
			actions = append(actions, action)
		}
		for _, action := range item.GetRemovedActions() {
			actions = append(actions, action+" (ends)")
		}
		if len(actions) > 0 {
			g.add(strings.Join(actions, ", "), item.GetName())
		}
	}
	l := newListing("CLUSTERS", newTable("REMEDY ACTIONS"))
	for actions, clusters := range g.all {
		l.addWithList(nameList(clusters), styled(yellow, actions))
	}
	return l
}

// codeBlock is a diff or a rendered object. Only its body is escaped.
type codeBlock struct{ item, targets, body string }

// diffs yields each diff of an item once, with all the targets that have it.
func (r *report) diffs(yield func(codeBlock) bool) {
	for _, item := range r.shown {
		var byDiff groups[string]
		for t := range targetsOf(item) {
			if t.needsDiff() {
				byDiff.add(strings.TrimSuffix(t.GetDiff(), "\n"), t.GetName())
			}
		}
		for diff, targets := range byDiff.all {
			if !yield(codeBlock{label(item), r.shortList(targets), escape.Lines(diff)}) {
				return
			}
		}
	}
}

// objects yields each rendered object.
func (r *report) objects(yield func(codeBlock) bool) {
	for _, item := range r.shown {
		for _, t := range item.GetTargets() {
			if body := objectYAML(t); body != "" && !yield(codeBlock{label(item), t.GetName(), body}) {
				return
			}
		}
	}
}
