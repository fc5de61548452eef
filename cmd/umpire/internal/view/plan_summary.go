package view

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/prose"
)

// totals counts over a whole plan.
type totals struct {
	items, changed, failing, ownerChanges int64
	replicas, starts, stops, lost         int64
	// unplanned counts the changes whose effect is unknown.
	unplanned int64
}

func (r *report) totals() totals {
	sum := totals{unplanned: int64(len(r.unplannedChanges().lines))}
	for _, item := range r.GetItems() {
		switch {
		case item.GetError() != nil:
			sum.failing++
		case item.GetChanged() && r.GetCompared():
			sum.changed++
		case r.answerOf(item) == answerRemedies:
			continue // such an item has no row of its own
		}
		sum.items++
		sum.lost += int64(item.GetLost())
		for t := range targetsOf(item) {
			sum.replicas += int64(t.replicas())
			sum.starts += int64(max(t.delta(), 0))
			sum.stops += int64(max(-t.delta(), 0))
			if t.changesOwner() {
				sum.ownerChanges++
			}
		}
	}
	return sum
}

// summary is a few sentences about the whole plan. Scripts read the first, so keep its wording.
func (r *report) summary() []string {
	sum := r.totals()
	sentences := []string{r.headline(sum) + "."}
	if sum.unplanned > 0 {
		sentences = append(sentences, "The effect of "+prose.Count(sum.unplanned, "other change")+" is unknown.")
	}
	if sum.lost > 0 {
		sentences = append(sentences, "An outage would lose "+prose.Count(sum.lost, "replica")+" until someone acts.")
	}
	return sentences
}

func (r *report) headline(sum totals) string {
	noItemChanges := r.GetCompared() && sum.changed+sum.failing == 0
	otherChanges := len(r.GetOtherChanges()) > 0 || sum.unplanned > 0
	switch {
	case noItemChanges && otherChanges && r.full:
		return "No item that is shown changes, but the manifests do"
	case noItemChanges && otherChanges:
		return "No item changes, but the manifests do"
	case noItemChanges && len(r.GetErrors()) > 0:
		return "Nothing changes in the input that could be read"
	case len(r.GetItems()) == 0:
		return r.nothingToPlan()
	case r.GetCompared():
		return sum.comparison()
	case sum.items == 0:
		return "Remedies decided for " + prose.Count(len(r.GetItems()), "cluster") + "; nothing is placed"
	case sum.replicas > 0:
		return sum.withEffects(prose.Count(sum.items, "item") + ", " + prose.Count(sum.replicas, "replica"))
	}
	return sum.withEffects(prose.Count(sum.items, "item"))
}

func (r *report) nothingToPlan() string {
	text := "Nothing to plan: no " + prose.Choices(planner.SystemNames()) + " object here places anything"
	if len(r.GetClusters()) == 0 {
		text += ", and no cluster is given"
	}
	return text
}

func (sum totals) comparison() string {
	unchanged := sum.items - sum.changed - sum.failing
	changes := sum.withEffects(countWithVerb(sum.changed, "item", "change"))
	switch {
	case sum.items == 0:
		return "No changes"
	case unchanged == sum.items:
		return "No changes to " + prose.Count(unchanged, "item")
	case unchanged > 0:
		return changes + "; " + prose.Count(unchanged, "item") + " unchanged"
	}
	return changes
}

// withEffects adds what moves or fails to the start of a sentence.
func (sum totals) withEffects(start string) string {
	parts := []string{
		start,
		countWithVerb(sum.starts, "replica", "start"),
		countWithVerb(sum.stops, "replica", "stop"),
		countWithVerb(sum.ownerChanges, "owner", "change"),
	}
	if sum.failing > 0 {
		parts = append(parts, prose.Count(sum.failing, "item")+" cannot be placed")
	}
	return strings.Join(slices.DeleteFunc(parts, isEmpty), ", ")
}

func isEmpty(s string) bool { return s == "" }

// countWithVerb writes "1 replica starts" or "2 replicas start". It is "" for 0.
func countWithVerb(n int64, noun, verb string) string {
	switch n {
	case 0:
		return ""
	case 1:
		verb += "s"
	}
	return prose.Count(n, noun) + " " + verb
}
