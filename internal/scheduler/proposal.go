package scheduler

import (
	"context"

	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// proposal is ScheduleFleet's answer for a job, before it is accepted.
type proposal struct {
	*job
	answer policysplit.Answer
}

// propose asks ScheduleFleet about the jobs.
func (p *pass) propose(ctx context.Context, jobs []*job, options policysplit.Options) ([]proposal, error) {
	items := make([]*policysplit.Item, len(jobs))
	for i, j := range jobs {
		items[i] = j.item(j.base())
	}
	answers, err := policysplit.Schedule(ctx, p.Ask, p.Clusters, items, options)
	if err != nil {
		return nil, err
	}
	proposals := make([]proposal, len(jobs))
	for i, j := range jobs {
		proposals[i] = proposal{j, answers[i]}
	}
	return proposals, nil
}

func (o proposal) waitsForRoom() bool { return len(o.answer.WaitsFor) > 0 }

func (o proposal) givesWay() bool { return o.answer.MovedAside+o.answer.Preempted > 0 }

// canGrow reports whether some of its new replicas have room now.
func (o proposal) canGrow() bool {
	return len(o.pass.fitting(o.Binding, countsOf(o.answer.Clusters).above(o.current))) > 0
}

// onlyLeaves reports whether it gives up room, and needs nobody else's.
func (o proposal) onlyLeaves() bool {
	return len(o.current.above(countsOf(o.answer.Clusters))) > 0 && len(o.withoutRoom(o.answer)) == 0
}

// haveRoom reports whether there is room now for all the new replicas of some proposals.
func (p *pass) haveRoom(proposals []proposal) bool {
	defer p.savePromises()()
	for _, o := range proposals {
		if len(o.withoutRoom(o.answer)) > 0 {
			return false
		}
		for name, n := range countsOf(o.answer.Clusters).above(o.current) {
			p.promise(o.Binding, name, n)
		}
	}
	return true
}
