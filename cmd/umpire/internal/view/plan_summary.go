package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
)

// tally is a plan's totals.
type tally struct {
	items, changed, failing, handovers int64
	replicas, starts, stops, lost      int64
}

func (r *report) tally() (t tally) {
	for _, item := range r.GetItems() {
		switch {
		case item.GetError() != nil:
			t.failing++
		case item.GetChanged() && r.GetCompared():
			t.changed++
		case isCluster(item):
			continue // it has no row of its own
		}
		t.items, t.lost = t.items+1, t.lost+int64(item.GetLost())
		for s := range spots(item) {
			t.replicas += int64(s.replicas())
			t.starts, t.stops = t.starts+int64(max(s.delta(), 0)), t.stops+int64(max(-s.delta(), 0))
			if s.handedOver() {
				t.handovers++
			}
		}
	}
	return t
}

// summary is a sentence or two for the whole plan.
func (r *report) summary() []string {
	t := r.tally()
	same := t.items - t.changed - t.failing
	var sentence string
	switch {
	case len(r.GetItems()) == 0:
		sentence = "Nothing to plan: no Karmada, OpenKruise, KubeAdmiral or Sveltos object here places anything"
	case r.GetCompared() && same == t.items:
		if sentence = "No changes"; same > 0 {
			sentence += " to " + prose.Count(same, "item")
		}
	case r.GetCompared():
		sentence = t.movement(countOf(t.changed, "item", "change"))
		if same > 0 {
			sentence += "; " + prose.Count(same, "item") + " unchanged"
		}
	case t.items == 0:
		sentence = "Remedies decided for " + prose.Count(len(r.GetItems()), "cluster") + "; nothing is placed"
	case t.replicas > 0:
		sentence = t.movement(prose.Count(t.items, "item") + ", " + prose.Count(t.replicas, "replica"))
	default:
		sentence = t.movement(prose.Count(t.items, "item"))
	}
	if t.lost > 0 {
		return []string{sentence + ".", "An outage would lose " + prose.Count(t.lost, "replica") + " until someone acts."}
	}
	return []string{sentence + "."}
}

// movement adds to lead whatever moves or fails.
func (t tally) movement(lead string) string {
	parts := []string{lead, countOf(t.starts, "replica", "start"), countOf(t.stops, "replica", "stop"), countOf(t.handovers, "owner", "change")}
	if t.failing > 0 {
		parts = append(parts, fmt.Sprintf("%s cannot be placed", prose.Count(t.failing, "item")))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// countOf writes "1 replica starts" or "2 replicas start", and nothing for 0.
func countOf(n int64, noun, verb string) string {
	switch n {
	case 0:
		return ""
	case 1:
		verb += "s"
	}
	return prose.Count(n, noun) + " " + verb
}
