package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// report is a plan sorted into what the table and Markdown both show.
type report struct {
	*umpirev1.PlanResponse
	full bool
	// shown is the items worth a row: in a comparison, those that change or fail.
	shown []*umpirev1.PlanItem
	// Each shown item is in one of these.
	placed, divided, owned, remedied []*umpirev1.PlanItem
}

func newReport(reply *umpirev1.PlanResponse, full bool) *report {
	r := &report{PlanResponse: reply, full: full}
	for _, item := range reply.GetItems() {
		if reply.GetCompared() && !full && !item.GetChanged() && item.GetError() == nil && item.GetLost() == 0 {
			continue
		}
		r.shown = append(r.shown, item)
		switch {
		case item.GetSystem() == "Sveltos":
			r.owned = append(r.owned, item)
		case item.GetSystem() == "OpenKruise":
			r.divided = append(r.divided, item)
		case isCluster(item):
			r.remedied = append(r.remedied, item)
		default:
			r.placed = append(r.placed, item)
		}
	}
	return r
}

func isCluster(item *umpirev1.PlanItem) bool {
	return item.GetSystem() == "Karmada" && item.GetKind() == "Cluster" && item.GetNamespace() == "" && item.GetPolicy() == ""
}

// label names an item as --only takes it.
func label(item *umpirev1.PlanItem) string {
	if item.GetNamespace() == "" {
		return item.GetKind() + "/" + item.GetName()
	}
	return item.GetKind() + "/" + item.GetNamespace() + "/" + item.GetName()
}

// group is the names that have something in common.
type group[K comparable] struct {
	key   K
	names []string
}

// groups collects names under keys, in the order in which the keys first come.
type groups[K comparable] struct {
	list  []group[K]
	index map[K]int
}

func (g *groups[K]) add(key K, name string) {
	i, known := g.index[key]
	if !known {
		if g.index == nil {
			g.index = map[K]int{}
		}
		i, g.index[key] = len(g.list), len(g.list)
		g.list = append(g.list, group[K]{key: key})
	}
	if names := g.list[i].names; len(names) == 0 || names[len(names)-1] != name {
		g.list[i].names = append(g.list[i].names, name)
	}
}

// few names the first of many, or with full all of them.
func (r *report) few(names []string) string {
	const most = 4
	if len(names) <= most {
		return prose.List(names)
	} else if r.full {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
}

// diffs gives each of an item's diffs once, with the clusters that get it.
func diffs(item *umpirev1.PlanItem) []group[string] {
	var g groups[string]
	for s := range spots(item) {
		if s.differs() {
			g.add(strings.TrimSuffix(s.GetDiff(), "\n"), s.GetName())
		}
	}
	return g.list
}

// ownership is who has an item on a cluster, and who wanted it.
type ownership struct {
	owner   cell
	refused string
}

func ownerships(item *umpirev1.PlanItem) []group[ownership] {
	var g groups[ownership]
	for s := range spots(item) {
		g.add(ownership{s.owner(), strings.Join(s.GetRefused(), ", ")}, s.GetName())
	}
	return g.list
}

// remedies groups clusters by their actions, leaving out those that have none and had none.
func (r *report) remedies() []group[string] {
	var g groups[string]
	for _, item := range r.remedied {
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
	return g.list
}
