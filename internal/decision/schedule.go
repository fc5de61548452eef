package decision

import (
	"context"
	"fmt"
	"iter"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Schedule decides where the replicas of many workloads go.
var Schedule = define[*scheduleRequest, *scheduleReply](scheduleDescriptor{})

type (
	scheduleDescriptor struct{}
	scheduleRequest    = umpirev1.ScheduleFleetRequest
	scheduleReply      = umpirev1.ScheduleFleetResponse
)

func (scheduleDescriptor) identity() Identity {
	return Identity{
		Name:   "schedule",
		Method: umpirev1.DecisionService_ScheduleFleet_FullMethodName,
		Route:  "/v1/fleet:schedule",
	}
}

func (scheduleDescriptor) decide(
	ctx context.Context, server umpirev1.DecisionServiceServer, req *scheduleRequest,
) (*scheduleReply, error) {
	return server.ScheduleFleet(ctx, req)
}

func (scheduleDescriptor) setResult(result *umpirev1.DecisionResult, reply *scheduleReply) {
	result.Result = &umpirev1.DecisionResult_Schedule{Schedule: reply}
}

// isExpensive is always true, because the search in a small but tight fleet can take many steps.
func (scheduleDescriptor) isExpensive(*scheduleRequest, int) bool { return true }

// replyBytes estimates the size in memory, which is several times the encoded size.
func (scheduleDescriptor) replyBytes(reply *scheduleReply) int {
	const bytesPerTarget, bytesPerNote = 100, 300
	size := bytesPerNote * (len(reply.GetExplanation()) + len(reply.GetWarnings()))
	for _, w := range reply.GetWorkloads() {
		for _, t := range w.GetTargets() {
			size += bytesPerTarget + len(t.GetName())
		}
	}
	return size
}

func (scheduleDescriptor) warningCodes(reply *scheduleReply) []string {
	return sets.Of(codesOf(reply.GetWarnings()))
}

func (scheduleDescriptor) rendered(*scheduleReply) *[]*umpirev1.RenderedObject { return nil }

func (scheduleDescriptor) holdsObjects() bool { return false }

func (scheduleDescriptor) mask(*scheduleRequest, *scheduleReply) (*scheduleRequest, *scheduleReply, bool) {
	return nil, nil, false
}

// clusters includes a cluster that is not among the request's, if replicas leave it or a refused workload names it.
func (scheduleDescriptor) clusters(req *scheduleRequest, reply *scheduleReply) []string {
	names := namesOf(req.GetClusters(), (*umpirev1.FleetCluster).GetName)
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		listed[name] = true
	}
	add := func(name string) {
		if !listed[name] {
			listed[name] = true
			names = append(names, name)
		}
	}
	for t := range assignmentsOf(reply) {
		add(t.GetName())
	}
	if reply == nil {
		for _, w := range req.GetWorkloads() {
			for _, t := range w.GetTargets() {
				add(t.GetName())
			}
		}
	}
	return names
}

func (scheduleDescriptor) changed(reply *scheduleReply) bool {
	for t := range assignmentsOf(reply) {
		if t.GetDelta() != 0 {
			return true
		}
	}
	return false
}

func (scheduleDescriptor) clearExplained(reply *scheduleReply) {
	for t := range assignmentsOf(reply) {
		t.Floor, t.Ceiling = nil, nil
	}
}

func (scheduleDescriptor) summary(reply *scheduleReply) []string {
	var placed, moved, preempted, unplaced, surplus int64
	for t := range assignmentsOf(reply) {
		placed += int64(t.GetReplicas())
	}
	for _, w := range reply.GetWorkloads() {
		moved += int64(w.GetMoves())
		preempted += int64(w.GetPreempted())
		unplaced += int64(w.GetUnplaced())
		surplus += int64(w.GetSurplus())
	}
	workloads := prose.Count(len(reply.GetWorkloads()), "workload")
	parts := []string{fmt.Sprintf("%s of %s placed", prose.Count(placed, "replica"), workloads)}
	add := func(count int64, word string) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, word))
		}
	}
	add(unplaced, "unplaced")
	add(preempted, "preempted")
	add(moved, "moved")
	add(surplus, "surplus")
	return parts
}

// digest covers only the workloads that move replicas. In a fleet some other workload is always scaling,
// so the answer as a whole would never repeat.
func (scheduleDescriptor) digest(reply *scheduleReply) digest {
	sum := noDigest
	for _, w := range reply.GetWorkloads() {
		if w.GetMoves() == 0 {
			continue
		}
		for _, t := range w.GetTargets() {
			sum = sum.add(w.GetName()+"\x00"+t.GetName(), uint64(t.GetReplicas()))
		}
	}
	return sum
}

func assignmentsOf(reply *scheduleReply) iter.Seq[*umpirev1.Assignment] {
	return func(yield func(*umpirev1.Assignment) bool) {
		for _, w := range reply.GetWorkloads() {
			for _, t := range w.GetTargets() {
				if !yield(t) {
					return
				}
			}
		}
	}
}

func (scheduleDescriptor) scope() Scope { return WholeSubject }

func (scheduleDescriptor) effect(reply *scheduleReply) Effect {
	e := Effect{Uses: reply.GetClusters()}
	for _, w := range reply.GetWorkloads() {
		e.addReplicas(w.GetName(), w.GetTargets())
		e.addWaiting(Waiting{Workload: w.GetName(), Replicas: w.GetUnplaced(), Resources: w.GetWaitsFor()})
	}
	return e
}
