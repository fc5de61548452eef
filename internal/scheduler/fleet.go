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
	case j.pass.isGivingWay(j.Binding):
		item.Choice = policysplit.Never // it would rebalance into the room that it has just left
	}
	return item
}

// maxRounds is how often a pass asks ScheduleFleet for one binding, apart from the call that may make room.
const maxRounds = 3

// decideTogether sets the goals of the waiting bindings that have an annotation.
func (p *pass) decideTogether(ctx context.Context, waiting, all []*job) {
	var jobs []*job
	for _, j := range waiting {
		if j.settings != nil && !j.adoptSplit() {
			jobs = append(jobs, j)
		}
	}
	for round := 1; len(jobs) > 0; round++ {
		answers, err := policysplit.Schedule(ctx, p.Ask, p.Clusters, itemsOf(jobs), policysplit.Options{})
		if err != nil {
			p.plan.Err = err
			for _, j := range jobs {
				j.decided, j.problem = true, "The decision could not be made, so nothing is changed. It is tried again."
			}
			return
		}
		if round == 1 && slices.ContainsFunc(answers, waitsForRoom) && p.makeRoom(ctx, jobs, all) {
			return
		}
		if round == maxRounds || p.haveRoom(jobs, answers) || !p.acceptLeaving(jobs, answers) {
			for i, j := range jobs {
				j.accept(answers[i])
			}
		}
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.decided })
	}
}

func itemsOf(jobs []*job) []*policysplit.Item {
	items := make([]*policysplit.Item, len(jobs))
	for i, j := range jobs {
		items[i] = j.item(j.base())
	}
	return items
}

// haveRoom reports whether there is room now for all the new replicas of some answers.
func (p *pass) haveRoom(jobs []*job, answers []policysplit.Answer) bool {
	defer p.savePromises()()
	for i, j := range jobs {
		if len(j.withoutRoom(answers[i])) > 0 {
			return false
		}
		for name, n := range countsOf(answers[i].Clusters).above(j.current) {
			p.promise(j.Binding, name, n)
		}
	}
	return true
}

// withoutRoom returns the new replicas of an answer that have no room now.
func (j *job) withoutRoom(a policysplit.Answer) counts {
	gains := countsOf(a.Clusters).above(j.current)
	return gains.above(j.pass.fitting(j.Binding, gains))
}

// acceptLeaving accepts the answers that give up room and need nobody else's, and reports whether there is one.
// Their replicas leave later, or never. So the others are decided again, without that room.
func (p *pass) acceptLeaving(jobs []*job, answers []policysplit.Answer) (accepted bool) {
	for i, j := range jobs {
		if len(j.current.above(countsOf(answers[i].Clusters))) > 0 && len(j.withoutRoom(answers[i])) == 0 {
			j.accept(answers[i])
			accepted = true
		}
	}
	return accepted
}

// adoptSplit keeps the split of another scheduler, if that is within the annotation's bounds.
func (j *job) adoptSplit() bool {
	if !j.isTakeover || j.isFresh() {
		return false
	}
	term, keeps := j.item(j.base()).Keeps()
	if keeps {
		j.keepAsItIs(term)
		j.next.Outcome.Rebalancing = j.settings.MaxMoves() > 0
	}
	return keeps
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
	waiting := j.withoutRoom(a)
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
	mayMoveMore := j.isNews() || !maps.Equal(goal, base) || !j.isAtRest()
	outcome.Rebalancing = j.settings.MaxMoves() > 0 && mayMoveMore && !outcome.GivesWay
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
	capped := j.caps()
	outcome.Cause = digestOf(strings.Join(append(causes, counts(capped).names()...), " "))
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
