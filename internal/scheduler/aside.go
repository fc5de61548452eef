package scheduler

import (
	"context"
	"slices"

	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// isMakingRoom reports whether a step of the budget of moves is under way. It is spent one step at a time.
func (p *pass) isMakingRoom() bool { return slices.ContainsFunc(p.Bindings, p.isGivingWay) }

// isGivingWay reports whether a binding frees room for another that the summary may not show yet.
// Until then, another step would free that room twice. The binding may have stopped being ours since.
func (p *pass) isGivingWay(b *Binding) bool {
	r := b.Record
	if r == nil || r.GaveWayAt.IsZero() {
		return false
	}
	end := r.GaveWayAt.Add(p.roundTrip())
	if r.Outcome.GivesWay && r.Goal != nil || b.hasReplicasToStop() {
		end = end.Add(p.ReadyTimeout)
	}
	return p.waitsUntil(end)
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

// withoutOutranked leaves out the retries of lower priorities while a preemption frees room. That room shows bit by
// bit. They would take a part that is too small for the higher priority, and be preempted again.
func (p *pass) withoutOutranked(waiting []*job) []*job {
	first := slices.IndexFunc(waiting, func(j *job) bool { return j.isNews() || j.next.Outcome.Reason == Unschedulable })
	if first < 0 || !p.Preempt || !p.isMakingRoom() {
		return waiting
	}
	highest := waiting[first].Priority
	return slices.DeleteFunc(waiting, func(j *job) bool {
		return j.Priority < highest && j.next.Outcome.Reason == Unschedulable && !j.isNews()
	})
}

// makeRoom decides again with the bindings that are at rest, which may be moved aside or preempted.
// It accepts the answers, and says so, only if some give way and all of those have room now to grow first.
// If only some had, they would move or stop for a binding that still could not start.
func (p *pass) makeRoom(ctx context.Context, first []proposal, all []*job) bool {
	if p.MaxMoves == 0 || !slices.ContainsFunc(first, proposal.surelyLacksRoom) || p.isMakingRoom() {
		return false
	}
	var waiting []*job
	for _, o := range first {
		if !o.waitsForRoom() || o.surelyLacksRoom() {
			waiting = append(waiting, o.job)
		} else if o.canGrow() {
			return false // it takes its share first, or a lower priority would
		}
	}
	for _, j := range all {
		j.joins = j.mayJoin()
	}
	joining := slices.DeleteFunc(slices.Clone(all), func(j *job) bool { return !j.joins })
	proposals := p.proposeRoom(ctx, slices.Concat(waiting, joining))
	giving := slices.DeleteFunc(slices.Clone(proposals), func(o proposal) bool { return !o.givesWay() })
	if len(giving) == 0 || !p.haveRoom(giving) {
		return false
	}
	// Those that give way take their new room first. The others that joined stay as they are.
	for _, o := range giving {
		o.accept(o.answer)
	}
	for _, o := range proposals {
		if !o.decided && !o.joins {
			o.accept(o.answer)
		}
	}
	return true
}

// surelyLacksRoom reports whether a binding has lacked room for long enough that the lack is real.
// Before that, new replicas may count twice, and the summaries may count replicas that have stopped.
func (o proposal) surelyLacksRoom() bool {
	last := o.next.Outcome
	isSame := !o.isNews() && last.Reason == Unschedulable && !o.canGrow()
	if !o.waitsForRoom() || !isSame || o.next.Promise != nil && o.pass.isOpen(o.next.Promise) {
		return false
	}
	return !o.pass.waitsUntil(last.At.Add(o.pass.roundTrip()))
}

// proposeRoom asks with the budget of moves. It leaves out the bindings that would give up room for reasons of their
// own. Their replicas leave later, or never, and so others would be stopped for too little room.
func (p *pass) proposeRoom(ctx context.Context, jobs []*job) []proposal {
	for range maxRounds {
		proposals, err := p.propose(ctx, jobs, policysplit.Options{MaxMoves: p.MaxMoves, Preempt: p.Preempt})
		if err != nil {
			p.plan.Err = err
			return nil
		}
		if !slices.ContainsFunc(proposals, proposal.givesWay) {
			return nil
		}
		jobs = nil
		for _, o := range proposals {
			if o.givesWay() || !o.onlyLeaves() {
				jobs = append(jobs, o.job)
			}
		}
		if len(jobs) == len(proposals) {
			return proposals
		}
	}
	return nil
}

// mayJoin reports whether a binding that needs no decision of its own may be asked to give way.
func (j *job) mayJoin() bool {
	isFree := j.settings != nil && j.problem == "" && !j.decided && j.mayMoveByChoice() && len(j.EvictedFrom) == 0
	return isFree && j.next.Goal == nil && j.next.Growth == nil && !j.needsDecision()
}
