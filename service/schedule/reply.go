package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/umpire/umpire/internal/bounds"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func (j *job) reply(ctx context.Context) (*umpirev1.ScheduleFleetResponse, error) {
	reply := &umpirev1.ScheduleFleetResponse{
		Workloads: make([]*umpirev1.ScheduledWorkload, len(j.workloads)),
		Clusters:  make([]*umpirev1.ScheduledCluster, len(j.clusters)),
	}
	j.log.Explaining = j.req.GetExplain()
	j.warnAboutNames()
	j.warnAboutBytes()
	j.addUpUsage()
	for c := range j.clusters {
		j.warnIfOverCapacity(c)
		reply.Clusters[j.clusters[c].index] = j.clusterReply(c)
	}
	for i := range j.workloads {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		o := j.newOutcome(i)
		reply.Workloads[i] = o.reply()
		o.warn()
		if j.log.Explaining {
			o.explain()
		}
	}
	if j.result.OutOfMoves {
		j.log.Warnf(codeOutOfMoves, "", "maxMoves is %d. With more moves the answer could be better.", j.req.GetMaxMoves())
	}
	if j.result.OutOfSteps {
		j.log.Warnf(codeOutOfSteps, "",
			"The search stopped at its limit on steps. Send this answer as the current replicas to continue it.")
	}
	reply.Warnings = j.log.finish()
	reply.Explanation = j.log.Explanation
	return reply, nil
}

func (o *outcome) reply() *umpirev1.ScheduledWorkload {
	toInt32 := func(count int64) int32 { return bounds.ToInt32(&o.log.Log, count, o.w.GetName()) }
	reply := &umpirev1.ScheduledWorkload{
		Name:       o.w.GetName(),
		Targets:    o.assignments(),
		Unplaced:   int32(max(0, o.total-o.sum)),
		Surplus:    toInt32(max(0, o.sum-o.total)),
		Preempted:  toInt32(o.placed.Preempted),
		MovedAside: toInt32(o.placed.MovedAside),
		WaitsFor:   o.waitsFor,
	}
	var gains, losses int64
	for _, a := range reply.Targets {
		gains += int64(max(0, a.Delta))
		losses += int64(max(0, -a.Delta))
	}
	reply.Moves = toInt32(min(gains, losses))
	if o.w.balanced.MinAvailable != nil {
		reply.Survivors = new(toInt32(o.survivors()))
	}
	return reply
}

// assignments lists the targets that have or lose replicas, by name.
func (o *outcome) assignments() []*umpirev1.Assignment {
	var list []*umpirev1.Assignment
	for slot, replicas := range o.placed.Replicas {
		t := &o.targets[slot]
		if replicas > 0 || t.Current > 0 {
			list = append(list, &umpirev1.Assignment{
				Name: t.Name, Replicas: int32(replicas), Delta: int32(replicas - t.Current),
			})
		}
	}
	for _, t := range o.unusable {
		if t.fields.Current > 0 {
			list = append(list, &umpirev1.Assignment{Name: t.fields.Name, Delta: int32(-t.fields.Current)})
		}
	}
	slices.SortFunc(list, func(a, b *umpirev1.Assignment) int { return cmp.Compare(a.Name, b.Name) })
	return list
}
