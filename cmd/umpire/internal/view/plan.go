package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	answerClusters = umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS
	answerSubsets  = umpirev1.PlanAnswer_PLAN_ANSWER_SUBSETS
	answerOwners   = umpirev1.PlanAnswer_PLAN_ANSWER_OWNERS
	answerRemedies = umpirev1.PlanAnswer_PLAN_ANSWER_REMEDIES
)

// PlanOptions says how a table or Markdown shows a plan.
type PlanOptions struct {
	// Full shortens no list, and also shows unchanged items.
	Full bool
	// ByCluster gives a row to each cluster, instead of to each item that is on clusters.
	ByCluster bool
}

// Plan prints a plan in any format.
func (p *Printer) Plan(reply *umpirev1.PlanResponse, format string, options PlanOptions) error {
	switch format {
	case Table:
		p.planTable(newReport(reply, options))
	case Markdown:
		p.planMarkdown(newReport(reply, options))
	default:
		return p.planData(reply, format)
	}
	return p.out.Flush()
}

// report is a plan prepared for printing. The table and Markdown both take their content from it.
type report struct {
	*umpirev1.PlanResponse
	full, byCluster bool
	// shown is the items that get a row. In a comparison, they are those that change, fail or lose replicas.
	shown []*umpirev1.PlanItem
	// byAnswer groups the shown items.
	byAnswer map[umpirev1.PlanAnswer][]*umpirev1.PlanItem
}

func newReport(reply *umpirev1.PlanResponse, options PlanOptions) *report {
	r := &report{
		PlanResponse: reply, full: options.Full, byCluster: options.ByCluster,
		byAnswer: map[umpirev1.PlanAnswer][]*umpirev1.PlanItem{},
	}
	for _, item := range reply.GetItems() {
		if r.full || !reply.GetCompared() || item.GetChanged() || item.GetError() != nil || item.GetLost() > 0 {
			answer := r.answerOf(item)
			r.shown = append(r.shown, item)
			r.byAnswer[answer] = append(r.byAnswer[answer], item)
		}
	}
	return r
}

// answerOf gives the kind of an item's answer. A plan from an older version has none, and one from a
// newer version may have an unknown one. It then comes from the item's data.
func (r *report) answerOf(item *umpirev1.PlanItem) umpirev1.PlanAnswer {
	switch answer := item.GetAnswer(); answer {
	case answerClusters, answerSubsets, answerOwners, answerRemedies:
		return answer
	}
	all := slices.Collect(targetsOf(item))
	isCluster := func(t *umpirev1.PlanTarget) bool { return sets.Has(r.GetClusters(), t.GetName()) }
	switch {
	case len(all) == 0 && item.GetKind() == "Cluster" && item.GetNamespace() == "" && item.GetPolicy() == "":
		return answerRemedies
	case slices.ContainsFunc(all, target.isClaimed):
		return answerOwners
	case len(item.GetTargets()) > 0 && !slices.ContainsFunc(item.GetTargets(), isCluster):
		return answerSubsets
	}
	return answerClusters
}

// label names an item in the form that --only takes.
func label(item *umpirev1.PlanItem) string {
	if item.GetNamespace() == "" {
		return item.GetKind() + "/" + item.GetName()
	}
	return item.GetKind() + "/" + item.GetNamespace() + "/" + item.GetName()
}

// shortList names the first few names and counts the rest. In a full report it names all.
func (r *report) shortList(names []string) string {
	const maxNames = 4
	switch {
	case len(names) <= maxNames:
		return prose.List(names)
	case r.full:
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames-1], ", "), len(names)-maxNames+1)
}

// groups collects values under keys. The zero value is ready to use.
type groups[K comparable] struct {
	// keys is in the order of first use.
	keys   []K
	values map[K][]string
}

// add skips a value that equals the last one under its key.
func (g *groups[K]) add(key K, value string) {
	if g.values == nil {
		g.values = map[K][]string{}
	}
	values := g.values[key]
	if len(values) == 0 {
		g.keys = append(g.keys, key)
	} else if values[len(values)-1] == value {
		return
	}
	g.values[key] = append(values, value)
}

// all yields each key with its values.
func (g *groups[K]) all(yield func(K, []string) bool) {
	for _, key := range g.keys {
		if !yield(key, g.values[key]) {
			return
		}
	}
}
