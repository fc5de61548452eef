package scheduler

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

// decideAsKarmada sets the goal by the placement's own strategy.
func (p *pass) decideAsKarmada(j *job) {
	if j.inputs.Workload && j.Replicas == 0 {
		j.setGoal(counts{}, Outcome{Reason: Success, Message: "It has no replicas.", Term: j.next.Outcome.Term})
		return
	}
	request := j.request(j.base())
	if j.adopt(request) {
		return
	}
	result, err := j.placement.scheduler.Schedule(request, &notes.Log{})
	failure, failed := errors.AsType[*karmada.UnschedulableError](err) // it has no other error
	if failed {
		j.fail(failure)
		return
	}
	goal := countsOf(result.Clusters)
	if j.inputs.Workload && j.ready == nil && !j.isRuleChanged() && j.isDivided() {
		goal = withoutMoves(j.current, goal, result.Selected)
	}
	// Static weights and Duplicated do not look at room. They may overfill a cluster, but not by a move.
	gains := goal.above(j.current)
	missing := gains.above(p.fitting(j.Binding, gains))
	if len(missing) > 0 && len(j.current.above(goal)) > 0 && !j.canBeCapped() {
		j.hold(Unschedulable, "no room to move", fmt.Sprintf("It stays as it is. It should move to %s, "+
			"but there is no room for %s on %s.", goal, prose.Count(missing.sum(), "replica"), prose.List(missing.names())))
		return
	}
	message := describeCaps(j.caps()) + describe(goal, j.inputs.Workload)
	j.setGoal(goal, Outcome{Reason: Success, Message: message, Term: result.Term})
}

// adopt keeps the split of another scheduler, if that is whole. Either Karmada would keep it too,
// or it is only on clusters that the placement allows.
func (j *job) adopt(request *karmada.Binding) bool {
	if !j.isTakeover || j.isFresh() || !j.isDivided() || j.current.sum() != int64(j.Replicas) {
		return false
	}
	applied := *request
	isRecorded := json.Unmarshal([]byte(j.Applied), &applied.AppliedPlacement) == nil
	if isRecorded && j.placement.scheduler.Trigger(&applied) == nil {
		j.keepAsItIs(j.termInUse(request))
		return true
	}
	for _, term := range j.placement.scheduler.Terms(request) {
		selected, failure := j.placement.scheduler.Select(request, term, &notes.Log{})
		if failure == nil && len(j.current.above(unbounded(selected))) == 0 {
			j.keepAsItIs(term.Name)
			return true
		}
	}
	return false
}

// termInUse returns the first term that allows all its clusters. The status may still name an earlier one.
func (j *job) termInUse(request *karmada.Binding) string {
	for _, term := range j.placement.scheduler.Terms(request) {
		rejections := j.placement.scheduler.Rejections(request, term)
		if !slices.ContainsFunc(j.current.names(), func(name string) bool { return rejections[name] != nil }) {
			return term.Name
		}
	}
	return j.Status.Term
}

func (j *job) keepAsItIs(term string) {
	j.setGoal(j.current, Outcome{Reason: Success, Message: describeKept(j.current), Term: term})
}

func describeKept(split counts) string {
	return fmt.Sprintf("It keeps the split that it has: %s.", split)
}

// unbounded has no limit for each of the candidates.
func unbounded(candidates []karmada.Candidate) counts {
	limits := make(counts, len(candidates))
	for _, c := range candidates {
		limits[c.Name] = math.MaxInt32
	}
	return limits
}

// withoutMoves goes from the current replicas towards a goal, but moves none between the selected clusters.
func withoutMoves(current, goal counts, selected []karmada.Candidate) counts {
	staying := current.atMost(unbounded(selected))
	change := goal.sum() - staying.sum()
	if change >= 0 {
		return staying.plus(goal.above(staying).first(change))
	}
	return staying.above(staying.above(goal).first(-change))
}

func describe(goal counts, isWorkload bool) string {
	if !isWorkload {
		return "It goes to " + prose.List(goal.names()) + "."
	}
	return "Karmada's strategy gives " + goal.String() + "."
}
