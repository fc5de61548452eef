package view

import (
	"fmt"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// deletions lists the workloads that are deleted everywhere. It comes before everything else.
func (r *report) deletions() section {
	var lines []string
	for _, item := range r.GetItems() {
		if !item.GetDeletedEverywhere() {
			continue
		}
		var clusters []string
		var replicas int64
		for t := range targetsOf(item) {
			clusters = append(clusters, t.GetName())
			replicas += int64(t.current())
		}
		line := label(item) + " leaves " + r.shortList(clusters)
		if replicas > 0 {
			line += ", and " + countWithVerb(replicas, "replica", "stop")
		}
		if item.GetError() != nil {
			line += ", because it can be placed nowhere"
		}
		lines = append(lines, line+".")
	}
	heading := "DELETED EVERYWHERE: " + prose.Count(len(lines), "running item") + " would be removed from every cluster"
	return section{alarm, heading, lines}
}

// unplannedChanges lists every change whose effect is unknown.
func (r *report) unplannedChanges() section {
	var lines []string
	for _, note := range r.GetWarnings() {
		if planner.ChangeNotPlanned.Is(note) {
			lines = append(lines, note.GetMessage())
		}
	}
	return section{yellow, "Changed, and not planned", lines}
}

// changesWithNoEffect lists the changed objects that the plan reads, if no item changes.
// If one does, they may be its cause.
func (r *report) changesWithNoEffect() section {
	s := section{style: bold, heading: "Changed, with no effect on any item"}
	if r.full {
		s.heading = "Changed, with no effect on the items shown; other items may change"
	}
	if sum := r.totals(); sum.changed+sum.failing > 0 {
		return s
	}
	for _, c := range r.GetOtherChanges() {
		if c.GetPlanned() {
			name := label(&umpirev1.PlanItem{Kind: c.GetKind(), Namespace: c.GetNamespace(), Name: c.GetName()})
			s.lines = append(s.lines, fmt.Sprintf("%s is %s.", name, planner.ChangeVerb(c.GetType())))
		}
	}
	return s
}
