package shadow

import (
	"slices"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/scheduler"
)

// recompute compares an answer whose decision was not seen, if today's clusters are enough to compute it.
// why says why it was not seen.
func recompute(b *scheduler.Binding, now *view, why string) Report {
	r := Report{Key: b.Key, Verdict: NotCompared, Karmada: answerOf(b)}
	s, err := now.compile(b)
	if err != nil {
		r.Note = "umpire cannot schedule it: " + sentence(err.Error())
		return r
	}
	request := requestOf(b, b)
	switch {
	case hasFailed(b):
		r.Note = why + ", and a failure does not say what was asked."
		return r
	case readsRoom(s.Placement(), request):
		r.Note = why + ", and its answer depends on the room and the replicas of that time."
		return r
	}
	r.Umpire = decide(s, request).text
	r.Note = why + ", so its answer was computed again with today's clusters."
	switch {
	case r.Umpire == r.Karmada:
		r.Verdict = Agrees
	case isForOtherClusters(s, request, now, r.Karmada):
		r.Note += " Karmada may have had other clusters to choose from."
	default:
		r.Verdict = Differs
	}
	return r
}

// isForOtherClusters reports whether a change of the clusters can explain an answer. Karmada does not divide again
// when a cluster joins, or stops matching. For what it does not divide, it may not have acted yet.
func isForOtherClusters(s *karmada.Scheduler, request *karmada.Binding, now *view, given string) bool {
	used := karmada.ReplicasByCluster(request.Clusters)
	narrowed := *request
	for _, c := range now.clusters {
		_, isUsed := used[c.Name]
		if !isUsed {
			narrowed.Removed = append(narrowed.Removed, c.Name)
		}
	}
	selected, _ := s.Select(&narrowed, s.Terms(request)[0], &notes.Log{}) // after a failure, none is selected
	hasWeight := func(c karmada.Candidate) bool { return c.Weight > 0 }
	lostWeight := slices.ContainsFunc(selected, hasWeight) &&
		slices.ContainsFunc(selected, func(c karmada.Candidate) bool { return !hasWeight(c) })
	return len(selected) < len(used) || lostWeight || decide(s, &narrowed).text == given
}
