package scheduler

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/bounds"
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
	case j.joins:
		item.Choice = policysplit.OnlyAside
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

// maxRounds is how often a pass asks ScheduleFleet for one binding, and how often more to make room.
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
		proposals, err := p.propose(ctx, jobs, policysplit.Options{})
		if err != nil {
			p.plan.Err = err
			for _, j := range jobs {
				j.decided, j.problem = true, "The decision could not be made, so nothing is changed. It is tried again."
			}
			return
		}
		madeRoom := round == 1 && p.makeRoom(ctx, proposals, all)
		if !madeRoom {
			p.acceptRound(proposals, round == maxRounds)
		}
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.decided })
	}
}

// acceptRound accepts some proposals, or all. If they count on each other's room, it takes those that only give room
// up. Their replicas leave later, or never. So the others are decided again, without that room.
func (p *pass) acceptRound(proposals []proposal, isLast bool) {
	takesAll := isLast || p.haveRoom(proposals) || !slices.ContainsFunc(proposals, proposal.onlyLeaves)
	for _, o := range proposals {
		if takesAll || o.onlyLeaves() {
			o.accept(o.answer)
		}
	}
}

// withoutRoom returns the new replicas of an answer that have no room now.
func (j *job) withoutRoom(a policysplit.Answer) counts {
	gains := countsOf(a.Clusters).above(j.current)
	return gains.above(j.pass.fitting(j.Binding, gains))
}

// adoptSplit keeps the split of another scheduler, if that is within the annotation's bounds.
func (j *job) adoptSplit() bool {
	if !j.isTakeover || j.isFresh() {
		return false
	}
	keeps := j.keepSplit(j.base(), describeKept(j.current))
	if keeps {
		j.next.Outcome.Rebalancing = j.settings.MaxMoves() > 0
	}
	return keeps
}

// keepSplit makes a split the goal, if it is within the annotation's bounds. The annotation's warnings still apply.
func (j *job) keepSplit(split counts, message string) bool {
	if j.pass.keeper == nil {
		j.pass.keeper = policysplit.NewKeeper(j.pass.Clusters)
	}
	a, keeps := j.pass.keeper.Keep(j.item(split))
	if !keeps {
		return false
	}
	outcome := j.outcomeOf(a)
	outcome.Message = oneLine([]string{outcome.Message, message})
	j.setGoal(split, outcome)
	return true
}

// causeRelease is the Outcome.Cause of a binding that waits for others to give up room.
const causeRelease = "release"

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
		message := fmt.Sprintf("It keeps its split, %s. It would move, but there is no room to grow first.", base)
		if j.keepSplit(base, message) {
			return
		}
		goal = goal.above(waiting)
		outcome.Reason, outcome.Cause = Unschedulable, causeRelease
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
	outcome := Outcome{Reason: Success, Term: a.Term, GivesWay: a.MovedAside+a.Preempted > 0}
	if a.Unplaced > 0 || len(a.WaitsFor) > 0 {
		outcome.Reason = Unschedulable
	}
	causes := []string{fmt.Sprint(a.Unplaced), strings.Join(a.WaitsFor, ",")}
	// A survive that waits for no room can be met later only if a bound outside the annotation is lifted,
	// or if spread constraints, which choose by room, select other clusters.
	boundsMayChange := a.HasHiddenBounds || len(j.placement.scheduler.Placement().Spread) > 0
	j.warnings = nil
	for _, warning := range a.Warnings {
		causes = append(causes, warning.GetCode())
		j.warnings = append(j.warnings, warning.GetMessage())
		mayBeMet := bounds.FloorLowered.Is(warning) || bounds.CannotSurvive.Is(warning) && boundsMayChange
		outcome.BelowFloor = outcome.BelowFloor || mayBeMet
	}
	caps := counts(j.caps())
	if j.isCappedBelowFloor(a) {
		outcome.Reason = Unschedulable
	}
	outcome.Cause = digestOf(strings.Join(append(causes, caps.names()...), " "))
	outcome.Message = describeAnswer(a, caps)
	return outcome
}
