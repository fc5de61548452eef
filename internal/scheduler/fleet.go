package scheduler

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// item returns the binding for ScheduleFleet, as if it had these clusters.
func (j *job) item(base counts) *policysplit.Item {
	item := &policysplit.Item{
		Name: j.Key, Scheduler: j.placement.scheduler, Binding: j.request(base), Settings: j.settings,
		Priority: j.Priority,
	}
	switch {
	case !j.mayMoveByChoice():
		item.Choice = policysplit.Never
	case j.isFresh():
		item.Choice = policysplit.Rebalance
	case j.next.Goal != nil || j.next.Growth != nil:
		item.Choice = policysplit.Never // its budget of moves is spent one ready step at a time
	}
	return item
}

// decideTogether sets the goals of the waiting bindings that have an annotation.
func (p *pass) decideTogether(ctx context.Context, waiting, all []*job) {
	var jobs []*job
	var items []*policysplit.Item
	for _, j := range waiting {
		if j.settings == nil {
			continue
		}
		item := j.item(j.base())
		if !j.adoptSplit(item) {
			jobs, items = append(jobs, j), append(items, item)
		}
	}
	if len(jobs) == 0 {
		return
	}
	answers, err := policysplit.Schedule(ctx, p.Ask, p.Clusters, items, policysplit.Options{})
	if err != nil {
		p.plan.Err = err
		for _, j := range jobs {
			j.decided, j.problem = true, "The decision could not be made, so nothing is changed. It is tried again."
		}
		return
	}
	if slices.ContainsFunc(answers, waitsForRoom) && p.mayMoveAside(all) {
		jobs, answers = p.makeRoom(ctx, jobs, items, answers, all)
	}
	for i, j := range jobs {
		j.accept(answers[i])
	}
}

// adoptSplit keeps the split of another scheduler, if that is within the annotation's bounds.
func (j *job) adoptSplit(item *policysplit.Item) bool {
	if !j.isTakeover || j.isFresh() {
		return false
	}
	term, keeps := item.Keeps()
	if keeps {
		j.keepAsItIs(term)
		j.next.Outcome.Rebalancing = j.settings.MaxMoves() > 0
	}
	return keeps
}

func waitsForRoom(a policysplit.Answer) bool { return len(a.WaitsFor) > 0 }

func givesWay(a policysplit.Answer) bool { return a.MovedAside+a.Preempted > 0 }

// mayMoveAside reports whether there is a budget of moves. It is spent one step at a time. The room that a step frees
// shows only when the pods have stopped and the summary says so. Until then, another step would free it twice.
func (p *pass) mayMoveAside(jobs []*job) bool {
	if p.MaxMoves == 0 {
		return false
	}
	return !slices.ContainsFunc(jobs, func(j *job) bool {
		if j.next.GaveWayAt.IsZero() {
			return false
		}
		end := j.next.GaveWayAt.Add(2 * p.SummaryLag)
		p.wakeAt(end)
		isStopping := j.hasReplicasToStop() && p.Now.Before(j.next.GaveWayAt.Add(p.ReadyTimeout))
		if isStopping {
			p.wakeAt(j.next.GaveWayAt.Add(p.ReadyTimeout))
		}
		return j.next.Outcome.GivesWay && j.next.Goal != nil || p.Now.Before(end) || isStopping
	})
}

// hasReplicasToStop reports whether a member still reports more replicas than it should have.
func (j *job) hasReplicasToStop() bool {
	for name, report := range j.Reports {
		if report.Replicas != nil && *report.Replicas > j.current[name] {
			return true
		}
	}
	return false
}

// makeRoom decides again with the bindings that are at rest, which may be moved aside or preempted.
// It returns the first answers, unless the new ones place more and can all be carried out.
func (p *pass) makeRoom(
	ctx context.Context, jobs []*job, items []*policysplit.Item, first []policysplit.Answer, all []*job,
) ([]*job, []policysplit.Answer) {
	joined := slices.Clone(jobs)
	for _, j := range all {
		isFree := j.settings != nil && j.problem == "" && !j.decided && j.mayMoveByChoice() && len(j.EvictedFrom) == 0
		if isFree && j.next.Goal == nil && j.next.Growth == nil && !j.needsDecision() {
			item := j.item(j.current)
			item.Choice = policysplit.OnlyAside
			joined, items = append(joined, j), append(items, item)
		}
	}
	options := policysplit.Options{MaxMoves: p.MaxMoves, Preempt: p.Preempt}
	answers, err := policysplit.Schedule(ctx, p.Ask, p.Clusters, items, options)
	if err != nil {
		p.plan.Err = err
		return jobs, first
	}
	if !slices.ContainsFunc(answers, givesWay) || !p.canGiveWay(joined, answers) {
		return jobs, first
	}
	// Those that give way take their new room first. The others that joined stay as they are.
	var chosen []*job
	var chosenAnswers []policysplit.Answer
	for _, gives := range []bool{true, false} {
		for i, j := range joined {
			if givesWay(answers[i]) == gives && (gives || i < len(jobs)) {
				chosen, chosenAnswers = append(chosen, j), append(chosenAnswers, answers[i])
			}
		}
	}
	return chosen, chosenAnswers
}

// canGiveWay reports whether all the bindings that give way have room now to grow first.
// If only some had, they would move or stop for a binding that still could not start.
func (p *pass) canGiveWay(jobs []*job, answers []policysplit.Answer) bool {
	defer p.savePromises()()
	for i, j := range jobs {
		if !givesWay(answers[i]) {
			continue
		}
		gains := countsOf(answers[i].Clusters).above(j.current)
		if !maps.Equal(gains, p.fitting(j.Binding, gains)) {
			return false
		}
		for name, n := range gains {
			p.promise(j.Binding, name, n)
		}
	}
	return true
}

// accept makes an answer the goal, as far as its new replicas have room now. The answer may count on room that
// another binding has yet to give up. That part waits, and a later decision finds the room free.
func (j *job) accept(a policysplit.Answer) {
	if a.Err != nil {
		j.refuse(a.Err)
		return
	}
	goal := countsOf(a.Clusters)
	outcome := j.outcomeOf(a)
	base := j.base()
	gains := goal.above(j.current)
	waiting := gains.above(j.pass.fitting(j.Binding, gains))
	if len(waiting) > 0 {
		term, keeps := j.item(base).Keeps()
		if keeps {
			message := fmt.Sprintf("It keeps its split, %s. It would move, but there is no room to grow first.", base)
			j.warnings = nil
			j.setGoal(base, Outcome{Reason: Success, Message: message, Term: term})
			return
		}
		goal = goal.above(waiting)
		outcome.Reason, outcome.Cause = Unschedulable, fmt.Sprint("release ", waiting.sum())
		outcome.Message = fmt.Sprintf("It waits for other workloads to give up the room for %s on %s.",
			prose.Count(waiting.sum(), "replica"), prose.List(waiting.names()))
	}
	outcome.Rebalancing = j.settings.MaxMoves() > 0 && (j.isNews() || !maps.Equal(goal, base) || !j.isAtRest())
	j.preempted = int64(a.Preempted)
	j.setGoal(goal, outcome)
}

func (j *job) refuse(err error) {
	failure, failed := errors.AsType[*karmada.UnschedulableError](err)
	if failed {
		j.fail(failure)
		return
	}
	j.decided, j.problem = true, badSettings(err)
}

func (j *job) outcomeOf(a policysplit.Answer) Outcome {
	outcome := Outcome{Reason: Success, Term: a.Term, GivesWay: givesWay(a)}
	if a.Unplaced > 0 || waitsForRoom(a) {
		outcome.Reason = Unschedulable
	}
	causes := []string{fmt.Sprint(a.Unplaced), strings.Join(a.WaitsFor, ",")}
	var sentences []string
	for _, warning := range a.Warnings {
		causes = append(causes, warning.GetCode())
		sentences = append(sentences, warning.GetMessage())
	}
	j.warnings = slices.Clone(sentences)
	outcome.Cause = digestOf(strings.Join(causes, " "))
	capped := j.caps()
	if len(capped) > 0 {
		sentences = append(sentences, fmt.Sprintf("New replicas did not become ready, so for now it has at most %s.",
			counts(capped)))
	}
	for _, note := range a.Explanation {
		sentences = append(sentences, note.GetMessage())
	}
	outcome.Message = oneLine(sentences)
	if a.DecisionID != "" {
		outcome.Message += " Decision " + a.DecisionID + "."
	}
	return outcome
}
