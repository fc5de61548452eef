package karmada

import (
	"context"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/schedule"
)

// This file runs umpire-scheduler until it is at rest, as if every new replica became ready at once.

// maxPasses is enough for maxMoves: 1 to move 5,000 replicas of one workload.
const maxPasses = 10_000

// settle leaves the result in each member's next state.
func (h *hub) settle(ctx context.Context, clusters []*cluster, members []*member) {
	byKey := make(map[string]*member, len(members))
	for _, m := range members {
		for byKey[m.seen.Key] != nil {
			m.seen.Key += "." + m.Group // kinds of two API groups have one name
		}
		byKey[m.seen.Key] = m
	}
	for pass := 0; len(members) > 0 && ctx.Err() == nil; pass++ {
		if pass == maxPasses {
			giveUp(members, fmt.Sprintf("Its moves have not ended after %d steps, so the plan stops there.", maxPasses))
			return
		}
		world := worldOf(h.plannedClusters(clusters, members), members, pass == 0)
		plan := scheduler.Decide(ctx, world, scheduler.Options{Ask: askInProcess})
		if plan.Err != nil {
			giveUp(members, fmt.Sprintf("umpire-scheduler could not decide: %v.", plan.Err))
			return
		}
		isIdle := true
		for _, write := range plan.Writes {
			byKey[write.Binding.Key].apply(write)
			isIdle = isIdle && write.Spec == nil
		}
		if isIdle {
			// Their clusters are those of a move that is half done, and must not pass for the result.
			unfinished := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.isMoving() })
			giveUp(unfinished, "Its move does not end even if every new replica is ready, so the plan stops there.")
			return
		}
		members = stillNeeded(members)
	}
}

// stillNeeded leaves out the members that are at rest, unless a resource of their policy may stay for them.
func stillNeeded(members []*member) []*member {
	hasWaiting := map[string]bool{}
	for _, m := range members {
		if m.staysBesideWorkloads() {
			hasWaiting[m.seen.Policy.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool {
		return m.isAtRest() && !hasWaiting[m.seen.Policy.ID]
	})
}

// staysBesideWorkloads reports whether a resource without replicas keeps a cluster for the workloads of its policy.
func (m *member) staysBesideWorkloads() bool {
	record := m.next.decided.record
	return record != nil && record.Goal != nil && !record.Inputs.Workload
}

func giveUp(members []*member, message string) {
	for _, m := range members {
		m.next.decided.reason, m.next.decided.message = scheduler.SchedulerError, message
	}
}

// plannedClusters returns the clusters with their room so far. A member's cluster that is not given is being deleted.
func (h *hub) plannedClusters(clusters []*cluster, members []*member) []*core.Cluster {
	var planned []*core.Cluster
	isListed := map[string]bool{}
	for _, c := range clusters {
		after := h.umpire.use.apply(*c.Cluster)
		after.Deleting = c.Deleting || members[0].scenario.Removed(c.Name)
		planned = append(planned, after)
		isListed[c.Name] = true
	}
	for _, m := range members {
		for _, t := range m.seen.Clusters {
			if isListed[t.Name] {
				continue
			}
			gone := core.NewCluster(t.Name, nil, core.ClusterSpec{}, core.ClusterStatus{})
			gone.Deleting = true
			planned = append(planned, gone)
			isListed[t.Name] = true
		}
	}
	return planned
}

// worldOf changes the clusters. The scheduler counts promises itself, so each becomes one replica that is not reported.
func worldOf(clusters []*core.Cluster, members []*member, recheck bool) scheduler.World {
	world := scheduler.World{Now: previewTime, Clusters: clusters, Recheck: recheck}
	for _, m := range members {
		world.Bindings = append(world.Bindings, m.seen)
	}
	for _, c := range clusters {
		if len(c.Promised) == 0 {
			continue
		}
		c.Free[capacity.Pods]++ // that replica's own pod
		world.Bindings = append(world.Bindings, &scheduler.Binding{
			Requirements: &core.Requirements{Request: c.Promised}, Clusters: []core.TargetCluster{{Name: c.Name, Replicas: 1}},
		})
	}
	return world
}

// askInProcess is a policysplit.Ask.
func askInProcess(
	ctx context.Context, req *umpirev1.ScheduleFleetRequest,
) (*umpirev1.ScheduleFleetResponse, string, error) {
	reply, err := schedule.Schedule(ctx, req)
	return reply, "", err
}

// apply makes a write. The binding never gets its status, so that each pass gives the status again.
func (m *member) apply(write scheduler.Write) {
	if write.Status != nil {
		m.next.decided.reason, m.next.decided.message = write.Status.Reason, write.Status.Message
	}
	if write.Spec != nil {
		m.applySpec(write.Spec)
	}
}

func (m *member) applySpec(patch *scheduler.SpecPatch) {
	m.next = new(*m.next) // the room has counted the old state
	m.next.Clusters = patch.Clusters
	d := m.next.decided
	if patch.Record != "" {
		d.record = scheduler.ReadRecord(patch.Record)
		m.next.ObservedTerm = d.record.Outcome.Term
	}
	if patch.Applied != "" {
		m.seen.Applied, m.next.AppliedPlacement = patch.Applied, m.next.placement
	}
	m.hub.umpire.use.set(m.resource, m.next)
	m.show(patch.Clusters, d.record)
}

// show gives the binding its clusters. Their replicas are all ready, and the summaries count them.
func (m *member) show(clusters []core.TargetCluster, record *scheduler.Record) {
	m.seen.Clusters, m.seen.Record = clusters, nil
	if record != nil {
		// The plan's time stands still, so it leaves out each part of the record that waits for a member.
		m.seen.Record = &scheduler.Record{
			Version: record.Version, Inputs: record.Inputs, Clusters: record.Clusters, Goal: record.Goal,
			Keep: record.Keep, Outcome: record.Outcome, Caps: record.Caps,
		}
	}
	reportsReady := m.reportsReady()
	m.seen.Reports = make(map[string]scheduler.Report, len(clusters))
	for i, t := range clusters {
		report := scheduler.Report{Applied: true, Replicas: &clusters[i].Replicas}
		if reportsReady {
			report.Ready = report.Replicas
		}
		m.seen.Reports[t.Name] = report
	}
}

// isMoving reports whether the binding has a good decision that is not carried out yet.
func (m *member) isMoving() bool {
	d := m.next.decided
	return d.reason == scheduler.Success && d.record != nil && d.record.Goal != nil && !m.staysBesideWorkloads()
}

// isAtRest reports whether no later pass can change the binding.
func (m *member) isAtRest() bool {
	d := m.next.decided
	if d.record == nil || d.reason == scheduler.SchedulerError {
		return true
	}
	// One that had nothing before has just been given its best split.
	mayRebalance := d.record.Outcome.Rebalancing && len(m.request.Clusters) > 0
	return d.record.Goal == nil && !mayRebalance && d.reason != scheduler.Unschedulable
}
