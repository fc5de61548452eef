package view

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Placements prints rows of the current state.
func (p *Printer) Placements(reply *umpirev1.ListPlacementsResponse, format string) error {
	if format != Table {
		return p.Message(reply, format)
	}
	t := newTable("SUBJECT", "KIND", "CLUSTER", "REPLICAS", "DECIDED", "DECISION")
	for _, row := range reply.GetPlacements() {
		replicas := dash.right()
		if row.Replicas != nil {
			replicas = number(row.GetReplicas())
		}
		t.add(text(row.GetSubject()), text(row.GetKind()), text(row.GetCluster()), replicas,
			timeCell(row.GetTime()), idCell(row.GetDecisionId()))
	}
	p.table(t)
	return p.out.Flush()
}

// Clusters prints the summary of the current state.
func (p *Printer) Clusters(reply *umpirev1.SummarizePlacementsResponse, format string) error {
	if format != Table {
		return p.Message(reply, format)
	}
	t := newTable("CLUSTER", "SUBJECTS", "REPLICAS", "ACTIONS", "DECIDED")
	for _, c := range reply.GetClusters() {
		var actions []string
		for _, action := range c.GetActions() {
			actions = append(actions, action.GetName())
		}
		t.add(text(c.GetName()), number(c.GetSubjects()), number(c.GetReplicas()), joined(red, actions),
			timeCell(c.GetTime()))
	}
	p.table(t)
	p.scheduleUses(reply.GetClusters())
	p.waitingSubjects(reply)
	p.refusedSubjects(reply)
	p.answerWarnings(reply.GetAnswerWarnings())
	return p.out.Flush()
}

// scheduleUses prints a table for each schedule. Their amounts cannot be added, because each has its own capacities.
func (p *Printer) scheduleUses(clusters []*umpirev1.ClusterSummary) {
	bySchedule := map[string][]*umpirev1.ScheduledCluster{}
	for _, c := range clusters {
		for _, use := range c.GetUses() {
			bySchedule[use.GetSubject()] = append(bySchedule[use.GetSubject()],
				&umpirev1.ScheduledCluster{Name: c.GetName(), Used: use.GetUsed(), Free: use.GetFree()})
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(bySchedule)) {
		p.gap()
		p.linef(bold, "Used by the schedule %s", subject)
		p.needsGap = false
		p.table(clusterUseTable(bySchedule[subject], p.width))
	}
	var cut []string
	for _, c := range clusters {
		if shown := len(c.GetUses()); int64(shown) < c.GetSchedules() {
			cut = append(cut, fmt.Sprintf("%s: the newest %d of %d", c.GetName(), shown, c.GetSchedules()))
		}
	}
	p.lines(yellow, "Only some schedules are shown", cut)
}

func (p *Printer) waitingSubjects(reply *umpirev1.SummarizePlacementsResponse) {
	if reply.GetWaitingSubjects() == 0 {
		return
	}
	p.gap()
	p.linef(yellow, "Without a place in the whole fleet: %s of %s",
		prose.Count(reply.GetWaitingReplicas(), "replica"), prose.Count(reply.GetWaitingSubjects(), "subject"))
	p.needsGap = false
	t := newTable("SUBJECT", "KIND", "REPLICAS", "WAITS FOR", "DECISION")
	for _, w := range reply.GetWaiting() {
		t.add(text(w.GetSubject()), text(w.GetKind()), number(w.GetReplicas()), joined(plain, w.GetWaitsFor()),
			idCell(w.GetDecisionId()))
	}
	p.table(t)
	if rest := reply.GetWaitingSubjects() - int64(len(reply.GetWaiting())); rest > 0 {
		p.linef(faint, "and %s", prose.Count(rest, "more subject"))
	}
}

func (p *Printer) refusedSubjects(reply *umpirev1.SummarizePlacementsResponse) {
	if reply.GetRefusedSubjects() == 0 {
		return
	}
	p.gap()
	p.linef(red, "Latest call refused in the whole fleet: %s", prose.Count(reply.GetRefusedSubjects(), "subject"))
	p.needsGap = false
	t := newTable("SUBJECT", "KIND", "REASON", "REFUSED", "LAST ANSWER", "DECISION")
	for _, r := range reply.GetRefused() {
		lastAnswer := dash
		if r.GetLastAnswerTime() != nil {
			lastAnswer = timeCell(r.GetLastAnswerTime())
		}
		t.add(text(r.GetSubject()), text(r.GetKind()), text(r.GetReason()), timeCell(r.GetTime()), lastAnswer,
			idCell(r.GetDecisionId()))
	}
	p.table(t)
	if rest := reply.GetRefusedSubjects() - int64(len(reply.GetRefused())); rest > 0 {
		p.linef(faint, "and %s", prose.Count(rest, "more subject"))
	}
}

func (p *Printer) answerWarnings(warnings []*umpirev1.AnswerWarning) {
	if len(warnings) == 0 {
		return
	}
	p.gap()
	p.linef(yellow, "Warnings of the latest answers in the whole fleet")
	p.needsGap = false
	t := newTable("WARNING", "SUBJECTS", "NEWEST", "DECISION")
	for _, w := range warnings {
		var newest *umpirev1.WarnedSubject
		if examples := w.GetExamples(); len(examples) > 0 {
			newest = examples[0]
		}
		t.add(text(w.GetCode()), number(w.GetSubjects()), text(newest.GetSubject()), idCell(newest.GetDecisionId()))
	}
	p.table(t)
}

func timeCell(t *timestamppb.Timestamp) cell { return text(t.AsTime().Format(time.RFC3339)) }

// idCell is a dash for an answer that was never recorded.
func idCell(id string) cell {
	if id == "" {
		return dash
	}
	return styled(faint, id)
}
