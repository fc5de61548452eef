package scheduler

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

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
// It accepts the answers, and says so, only if some give way and all of those have room now to grow first.
// If only some had, they would move or stop for a binding that still could not start.
func (p *pass) makeRoom(ctx context.Context, waiting, all []*job) bool {
	if !p.mayMoveAside(all) {
		return false
	}
	jobs, items := slices.Clone(waiting), itemsOf(waiting)
	for _, j := range all {
		if j.mayJoin() {
			item := j.item(j.current)
			item.Choice = policysplit.OnlyAside
			jobs, items = append(jobs, j), append(items, item)
		}
	}
	options := policysplit.Options{MaxMoves: p.MaxMoves, Preempt: p.Preempt}
	answers, err := policysplit.Schedule(ctx, p.Ask, p.Clusters, items, options)
	if err != nil {
		p.plan.Err = err
		return false
	}
	var giving []*job
	var given []policysplit.Answer
	for i, j := range jobs {
		if givesWay(answers[i]) {
			giving, given = append(giving, j), append(given, answers[i])
		}
	}
	if len(giving) == 0 || !p.haveRoom(giving, given) {
		return false
	}
	// Those that give way take their new room first. The others that joined stay as they are.
	for i, j := range giving {
		j.accept(given[i])
	}
	for i, j := range waiting {
		if !j.decided {
			j.accept(answers[i])
		}
	}
	return true
}

// mayJoin reports whether a binding that needs no decision of its own may be asked to give way.
func (j *job) mayJoin() bool {
	isFree := j.settings != nil && j.problem == "" && !j.decided && j.mayMoveByChoice() && len(j.EvictedFrom) == 0
	return isFree && j.next.Goal == nil && j.next.Growth == nil && !j.needsDecision()
}
