package policysplit

import (
	"context"
	"fmt"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// result is what a reply says about one job.
type result struct {
	*umpirev1.ScheduledWorkload
	explanation []*umpirev1.Note
	decisionID  string
}

// round places the jobs under their present choices, and sets their results. The jobs are in the order of priority.
// If one request cannot hold them all, each gets the room and the moves that the earlier ones leave.
func (f *fleet) round(ctx context.Context, ask Ask, jobs []*job, options Options) error {
	spare := f.spare(jobs)
	for len(jobs) > 0 {
		r := f.newRequest(options)
		for len(r.Workloads) == 0 || len(r.Workloads) < len(jobs) && !r.isFull() {
			r.add(jobs[len(r.Workloads)])
		}
		part := jobs[:len(r.Workloads)]
		jobs = jobs[len(part):]
		spare.add(f.sum(part, currentOf))
		for i := range spare {
			r.setCapacity(i, spare[i])
		}
		reply, id, err := ask(ctx, r.ScheduleFleetRequest)
		if err != nil {
			return err
		}
		err = setResults(part, reply, id)
		if err != nil {
			return err
		}
		spare.take(f.sum(part, placedOf))
		for _, j := range part {
			options.MaxMoves = max(0, options.MaxMoves-j.result.GetMovedAside()-j.result.GetPreempted())
		}
	}
	return nil
}

func setResults(jobs []*job, reply *umpirev1.ScheduleFleetResponse, id string) error {
	if len(reply.GetWorkloads()) != len(jobs) {
		return fmt.Errorf("the reply has %d workloads, but the request has %d", len(reply.GetWorkloads()), len(jobs))
	}
	explanations := map[string][]*umpirev1.Note{}
	for _, note := range reply.GetExplanation() {
		explanations[note.GetTarget()] = append(explanations[note.GetTarget()], note)
	}
	for i, j := range jobs {
		j.result = result{reply.GetWorkloads()[i], explanations[j.Name], id}
	}
	return nil
}
