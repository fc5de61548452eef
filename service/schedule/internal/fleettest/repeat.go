package fleettest

import (
	"slices"

	"google.golang.org/protobuf/proto"
)

// This file checks the guarantees that take more than one call.

// feedbackRounds is how long an answer that a budget holds back is watched for flapping.
const feedbackRounds = 12

func (p Placement) equal(other Placement) bool { return slices.EqualFunc(p, other, slices.Equal) }

func (j *Judge) steady() {
	excused := j.Request.MaxMoves != nil || slices.ContainsFunc(j.Workloads, (*Workload).hasBudget)
	j.meet("no budget", !excused)
	j.meet("a budget", excused)
	seen := []Placement{j.Placed}
	last := j
	for round := 1; round <= feedbackRounds; round++ {
		next := Schedule(j.t, j.FeedBack(last.Placed))
		if next.Placed.equal(last.Placed) {
			return
		}
		excused = excused || last.hitStepLimit() || next.hitStepLimit()
		flaps := slices.ContainsFunc(seen, next.Placed.equal)
		seen = append(seen, next.Placed)
		j.require(!flaps, "fed back, the answer returns to an earlier one: %v", seen)
		j.require(excused || round < 3, "fed back for the third time, the answer still changes: %v", seen)
		j.require(!last.betterThan(next.Placed), "fed back, the answer places less: %v", seen)
		last = next
	}
}

// betterThan reports whether the answer places more demand than p, at the highest priority where they differ.
// It is false if p may have given up that demand for a floor, a surplus or a workload's first replica.
func (j *Judge) betterThan(p Placement) bool {
	j.prepare()
	for _, priority := range j.Priorities() {
		for _, i := range j.withPriority(priority) {
			starved := Sum(j.Placed[i]) == 0 && Sum(p[i]) > 0
			if starved || j.shortOfBound(i, j.alone[i]) && !slices.Equal(p[i], j.Placed[i]) {
				return false
			}
		}
		before, after := j.Demand(j.Placed, priority), j.Demand(p, priority)
		if after < before*(1-1e-12) {
			return true
		}
		if j.gains(p, priority) {
			return false
		}
	}
	return false
}

// gains reports whether p gives more replicas to any workload of a priority.
func (j *Judge) gains(p Placement, priority int32) bool {
	return slices.ContainsFunc(j.withPriority(priority), func(i int) bool { return Sum(p[i]) > Sum(j.Placed[i]) })
}

func (j *Judge) order() {
	j.meet("workloads compete", !j.ownAnswersFit())
	req := proto.CloneOf(j.Request)
	slices.Reverse(req.GetClusters())
	slices.Reverse(req.GetWorkloads())
	for _, w := range req.GetWorkloads() {
		slices.Reverse(w.GetTargets())
		slices.Reverse(w.GetClusterAffinity().GetClusterNames())
	}
	// An explanation must not change the answer either.
	req.Explain = !req.GetExplain()
	reversed := Schedule(j.t, req).Reply.GetWorkloads()
	slices.Reverse(reversed)
	for i, want := range j.Reply.GetWorkloads() {
		j.require(proto.Equal(reversed[i], want), "in reverse order and with explain, {%v} becomes {%v}", want, reversed[i])
	}
}
