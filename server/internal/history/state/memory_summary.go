package state

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// clusterTotals collects what the answers say about one cluster.
type clusterTotals struct {
	subjects, replicas int64
	// lastCounted is the answer of the subject that was counted last for its own row.
	lastCounted *Answer
	newest      *Answer
	// actions has the newest answer for each action.
	actions    map[string]*Answer
	uses       []answerUse
	departures []*Answer
}

type answerUse struct {
	answer *Answer
	use    *umpirev1.ScheduledCluster
}

// fleetTotals collects the totals of the clusters that a call asks for.
type fleetTotals struct {
	only, after string
	clusters    map[string]*clusterTotals
}

// Clusters implements Store.
func (m *Memory) Clusters(_ context.Context, only, after string, limit int) ([]*umpirev1.ClusterSummary, error) {
	fleet := fleetTotals{only: only, after: after, clusters: map[string]*clusterTotals{}}
	m.snapshot().Ascend(func(a *Answer) bool {
		fleet.add(a)
		return true
	})
	names := slices.Sorted(maps.Keys(fleet.clusters))
	summaries := make([]*umpirev1.ClusterSummary, min(limit, len(names)))
	for i := range summaries {
		summaries[i] = fleet.clusters[names[i]].summary(names[i])
	}
	return summaries, nil
}

// add takes the answers in the order of their keys.
func (f *fleetTotals) add(a *Answer) {
	for _, place := range a.Places {
		if totals := f.namedBy(a, place.Cluster); totals != nil {
			totals.addPlace(a, place)
		}
	}
	for _, use := range a.Uses {
		if totals := f.namedBy(a, use.GetName()); totals != nil {
			totals.uses = append(totals.uses, answerUse{a, use})
		}
	}
	if totals := f.namedBy(a, a.Cluster); totals != nil {
		totals.addActions(a)
		if a.IsDeparture() {
			totals.departures = append(totals.departures, a)
		}
	}
}

// namedBy returns the totals of a cluster that an answer names, or nil if the call does not ask for that cluster.
func (f *fleetTotals) namedBy(a *Answer, cluster string) *clusterTotals {
	if cluster <= f.after || f.only != "" && cluster != f.only {
		return nil
	}
	totals := f.clusters[cluster]
	if totals == nil {
		totals = &clusterTotals{newest: a, actions: map[string]*Answer{}}
		f.clusters[cluster] = totals
	}
	if a.Stamp.Compare(totals.newest.Stamp) > 0 {
		totals.newest = a
	}
	return totals
}

// addPlace counts a subject once, even if answers of two kinds put it here.
func (t *clusterTotals) addPlace(a *Answer, place decision.Place) {
	t.replicas += int64(place.Replicas)
	switch {
	case place.Workload != "":
		t.subjects++
	case t.lastCounted == nil || t.lastCounted.Subject != a.Subject:
		t.subjects++
		t.lastCounted = a
	}
}

func (t *clusterTotals) addActions(a *Answer) {
	for _, action := range a.Actions {
		if known := t.actions[action]; known == nil || isOlder(known, a) {
			t.actions[action] = a
		}
	}
}

func (t *clusterTotals) summary(name string) *umpirev1.ClusterSummary {
	summary := &umpirev1.ClusterSummary{
		Name: name, Subjects: t.subjects, Replicas: t.replicas, Schedules: int64(len(t.uses)), Time: t.newest.time(),
	}
	for _, departure := range t.departures {
		departure.SetDeparture(summary)
	}
	for _, action := range slices.Sorted(maps.Keys(t.actions)) {
		summary.Actions = append(summary.Actions, t.actions[action].Action(action))
	}
	slices.SortFunc(t.uses, func(a, b answerUse) int { return b.answer.Stamp.Compare(a.answer.Stamp) })
	for _, u := range t.uses[:min(len(t.uses), MaxUses)] {
		summary.Uses = append(summary.Uses, u.answer.Use(u.use))
	}
	return summary
}

// Waiting implements Store.
func (m *Memory) Waiting(context.Context) (Waiting, error) {
	type answerWaiting struct {
		answer *Answer
		*decision.Waiting
	}
	var all []answerWaiting
	var result Waiting
	m.snapshot().Ascend(func(a *Answer) bool {
		for i, waiting := range a.Waiting {
			all = append(all, answerWaiting{a, &a.Waiting[i]})
			result.Subjects++
			result.Replicas += int64(waiting.Replicas)
		}
		return true
	})
	slices.SortFunc(all, func(a, b answerWaiting) int {
		return cmp.Or(
			cmp.Compare(b.Replicas, a.Replicas), a.answer.compare(b.answer.Key), strings.Compare(a.Workload, b.Workload))
	})
	for _, w := range all[:min(len(all), MaxWaiting)] {
		result.Largest = append(result.Largest, w.answer.WaitingSubject(*w.Waiting))
	}
	return result, nil
}

// Refused implements Store.
func (m *Memory) Refused(context.Context) (Refused, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim()
	result := Refused{Subjects: int64(m.refusals.byAge.Len())}
	m.refusals.byAge.Descend(func(refusal *Answer) bool {
		var lastAnswer store.ID
		if last := m.answers.get(refusal.ofAnswer()); last != nil {
			lastAnswer = last.Stamp
		}
		result.Newest = append(result.Newest, refusal.RefusedSubject(lastAnswer))
		return len(result.Newest) < MaxRefused
	})
	return result, nil
}

// Warnings implements Store.
func (m *Memory) Warnings(context.Context) (warnings []*umpirev1.AnswerWarning, _ error) {
	// Each code has the newest answer of each subject. The answers of a subject come one after the other.
	byCode := map[string][]*Answer{}
	m.snapshot().Ascend(func(a *Answer) bool {
		for _, code := range a.Warnings {
			answers := byCode[code]
			if last := len(answers) - 1; last < 0 || answers[last].Subject != a.Subject {
				byCode[code] = append(answers, a)
			} else if isOlder(answers[last], a) {
				answers[last] = a
			}
		}
		return true
	})
	for _, code := range slices.Sorted(maps.Keys(byCode)) {
		answers := byCode[code]
		slices.SortFunc(answers, func(a, b *Answer) int { return cmp.Or(b.Stamp.Compare(a.Stamp), a.compare(b.Key)) })
		warning := &umpirev1.AnswerWarning{Code: code, Subjects: int64(len(answers))}
		for _, answer := range answers[:min(len(answers), MaxExamples)] {
			warning.Examples = append(warning.Examples, answer.WarnedSubject())
		}
		warnings = append(warnings, warning)
	}
	return warnings, nil
}
