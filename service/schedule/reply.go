package schedule

import (
	"cmp"
	"context"
	"math"
	"slices"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/bounds"
)

func (j *job) reply(ctx context.Context) (*umpirev1.ScheduleFleetResponse, error) {
	reply := &umpirev1.ScheduleFleetResponse{Clusters: make([]*umpirev1.ScheduledCluster, len(j.clusters))}
	used := make([][]wideSum, len(j.clusters))
	for c := range used {
		used[c] = make([]wideSum, len(j.resources))
	}
	for i := range j.workloads {
		w, placed := &j.workloads[i], &j.result.Workloads[i]
		out := &umpirev1.ScheduledWorkload{
			Name: w.GetName(), Preempted: int32(placed.Preempted), MovedAside: int32(placed.MovedAside),
		}
		targets := j.targetsOf(w)
		var sum, gains, losses int64
		add := func(name string, replicas, current int64) {
			if replicas > 0 || current > 0 {
				out.Targets = append(out.Targets,
					&umpirev1.Assignment{Name: name, Replicas: int32(replicas), Delta: int32(replicas - current)})
			}
			sum += replicas
			gains += max(0, replicas-current)
			losses += max(0, current-replicas)
		}
		for slot, c := range w.clusters {
			add(targets[slot].Name, placed.Replicas[slot], targets[slot].Current)
			for r, each := range j.problem.Workloads[i].Request {
				used[c][r].add(placed.Replicas[slot], each)
			}
		}
		for t := range w.allTargets {
			if !w.mayUse(t) {
				add(t.fields.Name, 0, t.fields.Current)
			}
		}
		slices.SortFunc(out.Targets, func(a, b *umpirev1.Assignment) int { return cmp.Compare(a.GetName(), b.GetName()) })
		out.Unplaced = int32(max(0, w.scale.Total-sum))
		out.Surplus = int32(max(0, sum-w.scale.Total))
		out.Moves = int32(min(gains, losses, math.MaxInt32))
		if w.balanced.MinAvailable != nil {
			survivors, _ := bounds.Survivors(targets, placed.Replicas)
			out.Survivors = new(int32(survivors))
		}
		reply.Workloads = append(reply.Workloads, out)
	}
	for c, cl := range j.clusters {
		out := &umpirev1.ScheduledCluster{Name: cl.GetName(), Used: map[string]string{}, Free: map[string]string{}}
		for _, r := range j.resources {
			if used[c][r.index].isAbove(0) && (r.name != "pods" || cl.GetCapacity()["pods"] != nil) {
				out.Used[r.name] = r.describe(used[c][r.index])
			}
		}
		for _, q := range cl.capacity {
			out.Free[q.name] = q.minus(wideSum{}, 0)
			if r := j.resourceNamed[q.name]; r != nil {
				out.Free[q.name] = q.minus(used[c][r.index], r.decimals)
			}
		}
		reply.Clusters[cl.index] = out
	}
	return reply, ctx.Err()
}
