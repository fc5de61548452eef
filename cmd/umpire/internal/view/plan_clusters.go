package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// clusterListing has a row for each cluster, with how full it is and a list of what is there.
func (r *report) clusterListing() *listing {
	resources := r.resourcesInUse()
	t := newTable("CLUSTER")
	for _, resource := range resources {
		t.headings = append(t.headings, strings.ToUpper(resource))
	}
	contents := r.itemsByCluster()
	l := newListing("ITEMS", t)
	for _, use := range r.GetClusterUse() {
		row := append([]cell{text(use.GetCluster())}, slices.Repeat([]cell{dash.right()}, len(resources))...)
		for _, resource := range use.GetResources() {
			if i, shown := slices.BinarySearch(resources, resource.GetResource()); shown {
				row[1+i] = useCell(resource).right()
			}
		}
		l.addWithList(func() []cell { return contentList(contents[use.GetCluster()]) }, row...)
	}
	return l
}

// resourcesInUse lists, sorted, pods and the resources that are used on any cluster.
func (r *report) resourcesInUse() []string {
	names := []string{capacity.Pods}
	for _, use := range r.GetClusterUse() {
		for _, resource := range use.GetResources() {
			if resource.GetBefore() > 0 || resource.GetAfter() > 0 {
				names = append(names, resource.GetResource())
			}
		}
	}
	return sets.Of(names)
}

// useCell gives text such as "4→6 of 8 (75%)". It is red if more is used than the cluster has.
func useCell(use *umpirev1.ResourceUse) cell {
	format := func(amount int64) string { return capacity.Format(use.GetResource(), amount) }
	amounts := format(use.GetAfter())
	if before := format(use.GetBefore()); before != amounts {
		amounts = before + "→" + amounts
	}
	if use.Allocatable == nil {
		return text(amounts + " of ?")
	}
	total := use.GetAllocatable()
	amounts += " of " + format(total)
	if total > 0 {
		amounts += fmt.Sprintf(" (%.0f%%)", 100*float64(use.GetAfter())/float64(total))
	}
	if use.GetAfter() > total {
		return styled(red, amounts)
	}
	return text(amounts)
}

// placement is one item on one cluster.
type placement struct {
	item *umpirev1.PlanItem
	target
}

// itemsByCluster includes the items that do not change, because they fill the cluster too.
func (r *report) itemsByCluster() map[string][]placement {
	contents := map[string][]placement{}
	for _, item := range r.GetItems() {
		if r.answerOf(item) == answerClusters {
			for t := range targetsOf(item) {
				contents[t.GetName()] = append(contents[t.GetName()], placement{item, t})
			}
		}
	}
	return contents
}

// contentList has what changes first, and then the items with the most replicas.
func contentList(placements []placement) []cell {
	slices.SortStableFunc(placements, func(a, b placement) int { return int(b.replicas()) - int(a.replicas()) })
	var first, rest []cell
	for _, p := range placements {
		if c := p.cell(label(p.item)+" ", label(p.item)); c.style != plain {
			first = append(first, c)
		} else {
			rest = append(rest, c)
		}
	}
	return append(first, rest...)
}
