package view

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/planner"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxWarningsPerCode is how many warnings of one code are printed. With more, half of this number are.
const maxWarningsPerCode = 10

// section is sentences under a heading. Its text is not escaped yet.
type section struct {
	style   style
	heading string
	lines   []string
}

// namesItem reports whether the note's message starts with a file, a line and this item.
func namesItem(note *umpirev1.Note, item string) bool {
	return note.GetSource() != nil && note.GetTarget() == item
}

// aboutItem gives the message of a note on an item, so that it names the item once.
func aboutItem(item string, note *umpirev1.Note) string {
	if namesItem(note, item) {
		return note.GetMessage()
	}
	return item + ": " + note.GetMessage()
}

func (r *report) explanations() []section {
	var sections []section
	for _, item := range r.shown {
		if len(item.GetExplanation()) > 0 {
			sections = append(sections, section{bold, "Why " + label(item), messages(item.GetExplanation())})
		}
	}
	return sections
}

// warnings is the sweeps that pass, and the warnings that have no section of their own.
func (r *report) warnings() []section {
	return append(r.sweepSections(false), section{yellow, "Warnings", r.warningLines()})
}

// failures is everything that fails the plan, with the most serious last.
func (r *report) failures() []section {
	sections := r.sweepSections(true)
	for _, loss := range planner.Losses(r.PlanResponse) {
		sections = append(sections, section{red, "Would not survive losing " + loss.GetCluster(), r.casualtyLines(loss)})
	}
	return append(sections,
		section{red, "Errors", r.errorLines()},
		section{red, "Could not be read, so the plan is incomplete", messages(r.GetErrors())})
}

func (r *report) sweepSections(failing bool) []section {
	var sections []section
	for _, sweep := range r.GetSweeps() {
		if hasFailures := len(sweep.GetFailures()) > 0; hasFailures == failing {
			sections = append(sections, sweepSection(sweep))
		}
	}
	return sections
}

func sweepSection(sweep *umpirev1.Sweep) section {
	heading := fmt.Sprintf("%s from %d to %d replicas", sweep.GetItem(), sweep.GetFrom(), sweep.GetTo())
	lines := messages(slices.Concat(sweep.GetShrinks(), sweep.GetFailures()))
	if len(sweep.GetFailures()) > 0 {
		return section{red, heading, lines}
	}
	if len(lines) == 0 {
		lines = []string{"Every total fits, and no target shrinks as the total grows."}
	}
	return section{bold, heading, lines}
}

// warning is what several items or losses can have in common.
type warning struct {
	code, message string
	// prefix goes before the names of the items or clusters.
	prefix string
}

// groupWarnings gives each warning with the names to print before it. The name "" stands for none.
func (r *report) groupWarnings() *groups[warning] {
	var g groups[warning]
	add := func(note *umpirev1.Note, prefix, name string) {
		if planner.ChangeNotPlanned.Is(note) || planner.DeletedEverywhere.Is(note) {
			return // it has a section of its own
		}
		if namesItem(note, name) {
			name = ""
		}
		g.add(warning{note.GetCode(), note.GetMessage(), prefix}, name)
	}
	for _, note := range r.GetWarnings() {
		add(note, "", "")
	}
	for _, item := range r.GetItems() {
		for _, note := range item.GetWarnings() {
			add(note, "", label(item))
		}
	}
	for _, loss := range planner.Losses(r.PlanResponse) {
		for _, note := range loss.GetWarnings() {
			add(note, "Losing ", loss.GetCluster())
		}
	}
	return &g
}

// warningLines gives each warning once, and shortens a long list of warnings with the same code.
func (r *report) warningLines() []string {
	var byCode groups[string]
	for w, names := range r.groupWarnings().all {
		line := w.message
		if names := slices.DeleteFunc(names, isEmpty); len(names) > 0 {
			line = w.prefix + r.shortList(names) + ": " + line
		}
		byCode.add(w.code, line)
	}
	var all []string
	for code, lines := range byCode.all {
		if len(lines) > maxWarningsPerCode && !r.full {
			const kept = maxWarningsPerCode / 2
			rest := fmt.Sprintf("… and %d more like these (%s); -o json lists them all.", len(lines)-kept, code)
			lines = append(lines[:kept], rest)
		}
		all = append(all, lines...)
	}
	return all
}

// errorLines names every item that fails, even if many have the same cause.
func (r *report) errorLines() []string {
	var lines []string
	for _, item := range r.GetItems() {
		if item.GetError() != nil {
			lines = append(lines, aboutItem(label(item), item.GetError()))
		}
		var byMessage groups[string]
		for _, t := range item.GetTargets() {
			if t.GetError() != nil {
				byMessage.add(t.GetError().GetMessage(), t.GetName())
			}
		}
		for message, targets := range byMessage.all {
			lines = append(lines, label(item)+" on "+r.shortList(targets)+": "+message)
		}
	}
	return lines
}
