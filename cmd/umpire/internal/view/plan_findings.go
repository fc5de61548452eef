package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// section is sentences under a heading. Neither is safe to print yet.
type section struct {
	style   style
	heading string
	lines   []string
}

func sentences(lists ...[]*umpirev1.Note) []string {
	var lines []string
	for _, note := range slices.Concat(lists...) {
		lines = append(lines, note.GetMessage())
	}
	return lines
}

// about puts a subject before a sentence, unless the sentence names it.
func about(subject, sentence string) string {
	if padded := " " + sentence; strings.Contains(padded, " "+subject+" ") || strings.Contains(padded, " "+subject+":") {
		return sentence
	}
	return subject + ": " + sentence
}

func (r *report) explanations() []section {
	var sections []section
	for _, item := range r.shown {
		if len(item.GetExplanation()) > 0 {
			sections = append(sections, section{bold, "Why " + label(item), sentences(item.GetExplanation())})
		}
	}
	return sections
}

// findings is sweeps, then problems from the least to the worst.
func (r *report) findings() []section {
	var sections []section
	for _, sweep := range r.GetSweeps() {
		s := section{bold, fmt.Sprintf("%s from %d to %d replicas", sweep.GetItem(), sweep.GetFrom(), sweep.GetTo()), sentences(sweep.GetShrinks(), sweep.GetFailures())}
		if len(s.lines) == 0 {
			s.lines = []string{"Every total fits, and no target shrinks as the total grows."}
		} else if len(sweep.GetFailures()) > 0 {
			s.style = red
		}
		sections = append(sections, s)
	}
	sections = append(sections, section{yellow, "Warnings", r.warnings()})
	for _, loss := range r.GetLosses() {
		s := section{style: red, heading: "Would not survive losing " + loss.GetCluster()}
		for _, note := range loss.GetCasualties() {
			s.lines = append(s.lines, about(note.GetTarget(), strings.TrimPrefix(note.GetMessage(), "Without "+loss.GetCluster()+": ")))
		}
		sections = append(sections, s)
	}
	sections = append(sections, section{red, "Errors", r.failures()}, section{red, "Could not be read, so the plan is incomplete", sentences(r.GetErrors())})
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.lines) == 0 })
}

// mostAlike is how many warnings of one code are spelt out.
const mostAlike = 10

// warnings gives each warning once, with all that it is about, and counts the rest of a long run of one code.
func (r *report) warnings() []string {
	type warning struct{ code, prefix, message string }
	var same groups[warning]
	for _, note := range r.GetWarnings() {
		same.add(warning{note.GetCode(), "", note.GetMessage()}, "")
	}
	for _, item := range r.GetItems() {
		for _, note := range item.GetWarnings() {
			same.add(warning{note.GetCode(), "", note.GetMessage()}, label(item))
		}
	}
	for _, loss := range r.GetLosses() {
		for _, note := range loss.GetWarnings() {
			same.add(warning{note.GetCode(), "Losing ", note.GetMessage()}, loss.GetCluster())
		}
	}
	var alike groups[string]
	for _, w := range same.list {
		subjects := slices.DeleteFunc(w.names, func(name string) bool { return name == "" })
		if len(subjects) == 0 {
			alike.add(w.key.code, w.key.message)
		} else {
			alike.add(w.key.code, about(w.key.prefix+r.few(subjects), w.key.message))
		}
	}
	var lines []string
	for _, run := range alike.list {
		if rest := len(run.names) - mostAlike/2; len(run.names) > mostAlike && !r.full {
			run.names = append(run.names[:mostAlike/2], fmt.Sprintf("… and %d more like these (%s); -o json lists them all.", rest, run.key))
		}
		lines = append(lines, run.names...)
	}
	return lines
}

// failures names every item that fails, however many share the cause.
func (r *report) failures() []string {
	var lines []string
	for _, item := range r.GetItems() {
		if item.GetError() != nil {
			lines = append(lines, about(label(item), item.GetError().GetMessage()))
		}
		var ofTargets groups[string]
		for _, target := range item.GetTargets() {
			if target.GetError() != nil {
				ofTargets.add(target.GetError().GetMessage(), target.GetName())
			}
		}
		for _, same := range ofTargets.list {
			lines = append(lines, label(item)+" on "+r.few(same.names)+": "+same.key)
		}
	}
	return lines
}

// mostLossRows is how many clusters get a row each even though nothing is wrong with them.
const mostLossRows = 20

func (r *report) losses() *table {
	t := newTable("IF LOST", "WORKLOADS THERE", "REPLICAS LOST", "RESULT")
	for _, loss := range r.GetLosses() {
		result := styled(green, "all survive")
		if n := casualties(loss); n > 0 {
			result = styled(red, fmt.Sprintf("%d would not survive", n))
		} else if len(loss.GetWarnings()) > 0 {
			result = styled(yellow, "each survives, but see the warnings")
		} else if len(r.GetLosses()) > mostLossRows && !r.full {
			continue
		}
		t.add(text(loss.GetCluster()), number(loss.GetWorkloads()), cell{text: fmt.Sprint(loss.GetLost()), right: true}, result)
	}
	return t
}

// casualties counts workloads, since one can fail in two ways.
func casualties(loss *umpirev1.Loss) int {
	workloads := map[string]bool{}
	for _, note := range loss.GetCasualties() {
		workloads[note.GetTarget()] = true
	}
	return len(workloads)
}

func (r *report) survival() string {
	var fatal []string
	for _, loss := range r.GetLosses() {
		if len(loss.GetCasualties()) > 0 {
			fatal = append(fatal, loss.GetCluster())
		}
	}
	if crowded := slices.ContainsFunc(r.GetLosses(), func(l *umpirev1.Loss) bool { return len(l.GetWarnings()) > 0 }); len(fatal) == 0 && crowded {
		return fmt.Sprintf("Each workload alone survives each single loss (%d tried), but together they may not fit; --strict fails on that.", len(r.GetLosses()))
	}
	if len(fatal) == 0 && slices.ContainsFunc(r.GetItems(), func(item *umpirev1.PlanItem) bool { return item.GetError() != nil }) {
		return fmt.Sprintf("Every workload that can be placed survives each single loss (%d tried).", len(r.GetLosses()))
	}
	if len(fatal) == 0 {
		return fmt.Sprintf("Every workload survives each single loss (%d tried).", len(r.GetLosses()))
	}
	return fmt.Sprintf("Some workloads would not survive losing %s (%d of %d tried).", prose.List(fatal), len(fatal), len(r.GetLosses()))
}
