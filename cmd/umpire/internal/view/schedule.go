package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxWorkloadsInFull is the most workloads whose lists of clusters may take several lines each.
const maxWorkloadsInFull = 50

// schedule prints the problems at the end, where a terminal still shows them after thousands of rows.
func (p *Printer) schedule(reply *umpirev1.ScheduleFleetResponse) {
	workloads := slices.Clone(reply.GetWorkloads())
	slices.SortStableFunc(workloads, func(a, b *umpirev1.ScheduledWorkload) int {
		return cmp.Compare(attentionOf(a), attentionOf(b))
	})
	if p.listing(workloadListing(workloads), len(workloads) <= maxWorkloadsInFull) {
		p.linef(faint, "Some lists are shortened; -o yaml has all of them.")
	}
	p.table(clusterUseTable(reply.GetClusters(), p.width))
	p.table(shortfallTable(workloads))
	p.table(unmetBoundsTable(workloads, reply.GetWarnings()))
	p.gap()
	p.linef(plain, "%s", decision.Schedule.Summary(reply))
}

// attention is how much a workload's answer matters to the reader.
type attention int

const (
	staysAsItIs attention = iota
	scales
	movesReplicas
	fallsShort
)

func attentionOf(w *umpirev1.ScheduledWorkload) attention {
	switch {
	case w.GetUnplaced() > 0 || w.GetPreempted() > 0 || len(w.GetWaitsFor()) > 0:
		return fallsShort
	case w.GetMoves() > 0:
		return movesReplicas
	case slices.ContainsFunc(w.GetTargets(), func(t *umpirev1.Assignment) bool { return t.GetDelta() != 0 }):
		return scales
	}
	return staysAsItIs
}

// countColumns are the numbers of a workload that get a column if any workload has one that is not 0.
var countColumns = []struct {
	heading string
	style   style
	count   func(*umpirev1.ScheduledWorkload) int32
}{
	{"UNPLACED", red, (*umpirev1.ScheduledWorkload).GetUnplaced},
	{"PREEMPTED", red, (*umpirev1.ScheduledWorkload).GetPreempted},
	{"MOVES", yellow, (*umpirev1.ScheduledWorkload).GetMoves},
	{"SURPLUS", plain, (*umpirev1.ScheduledWorkload).GetSurplus},
}

func workloadListing(workloads []*umpirev1.ScheduledWorkload) *listing {
	l := newListing("WHERE", newTable("WORKLOAD", "PLACED"))
	for _, w := range workloads {
		l.addWithList(func() []cell { return whereCells(w) }, text(w.GetName()), number(placedOf(w)))
	}
	addColumn := func(heading string, cellOf func(*umpirev1.ScheduledWorkload) cell) {
		l.headings = append(l.headings, heading)
		for i, w := range workloads {
			l.rows[i] = append(l.rows[i], cellOf(w).right())
		}
	}
	for _, column := range countColumns {
		if slices.ContainsFunc(workloads, func(w *umpirev1.ScheduledWorkload) bool { return column.count(w) != 0 }) {
			addColumn(column.heading, func(w *umpirev1.ScheduledWorkload) cell {
				return countCell(column.style, column.count(w))
			})
		}
	}
	if slices.ContainsFunc(workloads, func(w *umpirev1.ScheduledWorkload) bool { return w.Survivors != nil }) {
		addColumn("SURVIVORS", func(w *umpirev1.ScheduledWorkload) cell {
			if w.Survivors == nil {
				return dash
			}
			return number(w.GetSurvivors())
		})
	}
	return l
}

func placedOf(w *umpirev1.ScheduledWorkload) (sum int64) {
	for _, t := range w.GetTargets() {
		sum += int64(t.GetReplicas())
	}
	return sum
}

// countCell is a dash for 0.
func countCell(s style, count int32) cell {
	if count == 0 {
		return dash.right()
	}
	return styled(s, fmt.Sprint(count)).right()
}

// whereCells has the losses first and then the gains, so that a shortened list still shows them.
// For a workload that runs nowhere yet, it leaves out the counts before.
func whereCells(w *umpirev1.ScheduledWorkload) []cell {
	isRunning := func(t *umpirev1.Assignment) bool { return t.GetReplicas() != t.GetDelta() }
	isNew := !slices.ContainsFunc(w.GetTargets(), isRunning)
	var losses, gains, rest []cell
	for _, t := range w.GetTargets() {
		change := t.GetName() + " " + fromTo(t.GetReplicas()-t.GetDelta(), t.GetReplicas())
		switch {
		case t.GetDelta() < 0:
			losses = append(losses, styled(red, change))
		case isNew:
			gains = append(gains, styled(green, fmt.Sprintf("%s %+d", t.GetName(), t.GetDelta())))
		case t.GetDelta() > 0:
			gains = append(gains, styled(green, change))
		default:
			rest = append(rest, text(fmt.Sprintf("%s %d", t.GetName(), t.GetReplicas())))
		}
	}
	return slices.Concat(losses, gains, rest)
}

// shortfallTable has a row for each workload that gets less than its total.
func shortfallTable(workloads []*umpirev1.ScheduledWorkload) *table {
	t := newTable("SHORT OF REPLICAS", "UNPLACED", "PREEMPTED", "WAITS FOR")
	for _, w := range workloads {
		if w.GetUnplaced() == 0 {
			continue
		}
		t.add(text(w.GetName()), countCell(red, w.GetUnplaced()), countCell(red, w.GetPreempted()), waitsForCell(w))
	}
	return t
}

func waitsForCell(w *umpirev1.ScheduledWorkload) cell {
	return text(cmp.Or(strings.Join(w.GetWaitsFor(), ", "), "a change to its bounds or affinity"))
}

// unmetBounds names what a workload lacks, by the code of its warning.
var unmetBounds = map[string]string{"FLOOR_LOWERED": "a floor", "CANNOT_SURVIVE": "survive"}

// unmetBoundsTable has a row for each workload that gets its total, but misses a floor or survive.
func unmetBoundsTable(workloads []*umpirev1.ScheduledWorkload, warnings []*umpirev1.Note) *table {
	unmet := map[string][]string{}
	for _, note := range warnings {
		bound, found := unmetBounds[note.GetCode()]
		if found {
			unmet[note.GetTarget()] = append(unmet[note.GetTarget()], bound)
		}
	}
	t := newTable("PLACED IN FULL", "BUT MISSES", "WAITS FOR")
	for _, w := range workloads {
		misses := strings.Join(unmet[w.GetName()], " and ")
		switch {
		case w.GetUnplaced() > 0 || misses == "" && len(w.GetWaitsFor()) == 0:
			continue
		case misses != "":
		case w.Survivors == nil: // a reply lists only the first warnings of each code
			misses = "a floor"
		default:
			misses = "survive or a floor"
		}
		t.add(text(w.GetName()), styled(red, misses), waitsForCell(w))
	}
	return t
}
