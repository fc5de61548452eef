package scheduler

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

func waitsForRoom(a policysplit.Answer) bool { return len(a.WaitsFor) > 0 }

func givesWay(a policysplit.Answer) bool { return a.MovedAside+a.Preempted > 0 }

// mayMoveAside reports whether there is a budget of moves. It is spent one step at a time.
func (p *pass) mayMoveAside() bool {
	return p.MaxMoves > 0 && !slices.ContainsFunc(p.Bindings, p.isGivingWay)
}

// isGivingWay reports whether a binding frees room for another that the summary may not show yet.
// Until then, another step would free that room twice. The binding may have stopped being ours since.
func (p *pass) isGivingWay(b *Binding) bool {
	r := b.Record
	if r == nil || r.GaveWayAt.IsZero() {
		return false
	}
	isMoving := r.Outcome.GivesWay && r.Goal != nil
	if isMoving && b.Ours {
		return true
	}
	end := r.GaveWayAt.Add(2 * p.SummaryLag)
	if isMoving || b.hasReplicasToStop() {
		end = end.Add(p.ReadyTimeout)
	}
	p.wakeAt(end)
	return p.Now.Before(end)
}

// hasReplicasToStop reports whether a member still reports more replicas than it should have.
func (b *Binding) hasReplicasToStop() bool {
	given := countsOf(b.Clusters)
	for name, report := range b.Reports {
		if report.Replicas != nil && *report.Replicas > given[name] {
			return true
		}
	}
	return false
}

// makeRoom decides again with the bindings that are at rest, which may be moved aside or preempted.
// It accepts the answers, and says so, only if some give way and all of those have room now to grow first.
// If only some had, they would move or stop for a binding that still could not start.
func (p *pass) makeRoom(ctx context.Context, waiting, all []*job) bool {
	if !p.mayMoveAside() {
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
