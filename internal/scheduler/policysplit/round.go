package policysplit

import (
	"context"
	"fmt"

	"github.com/umpire/umpire/internal/capacity"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// result is what a reply says about one job.
type result struct {
	*umpirev1.ScheduledWorkload
	explanation []*umpirev1.Note
	decisionID  string
}

// ledger has an amount of each resource for each cluster.
type ledger []capacity.Amounts

func (f *fleet) newLedger() ledger {
	l := make(ledger, len(f.clusters))
	for i := range l {
		l[i] = capacity.Amounts{}
	}
	return l
}

// sum adds up what some replicas of the jobs take, on the clusters where they may stay.
func (f *fleet) sum(jobs []*job, replicasOf func(*job) map[string]int32) ledger {
	l := f.newLedger()
	for _, j := range jobs {
		for name, n := range replicasOf(j) {
			i, exists := f.index[name]
			if exists && j.choice.group.has(i) {
				l[i].AddReplicas(j.request(), int64(n))
			}
		}
	}
	return l
}

func currentOf(j *job) map[string]int32 { return j.current }

func runningOf(j *job) map[string]int32 { return j.running }

func placedOf(j *job) map[string]int32 {
	placed := map[string]int32{}
	for _, t := range j.result.GetTargets() {
		placed[t.GetName()] = t.GetReplicas()
	}
	return placed
}

func (l ledger) add(other ledger) {
	for i := range l {
		l[i].Add(other[i])
	}
}

// take subtracts, and stops at 0.
func (l ledger) take(other ledger) {
	for i := range l {
		for resource, amount := range other[i] {
			l[i][resource] = max(0, l[i][resource]-amount)
		}
	}
}

// spare returns the room that is left beside the jobs' current replicas.
func (f *fleet) spare(jobs []*job) ledger {
	spare := f.sum(jobs, runningOf)
	spare.add(f.room)
	spare.take(f.sum(jobs, currentOf))
	return spare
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
