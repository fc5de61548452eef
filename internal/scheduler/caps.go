package scheduler

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// maxBackOffs is how often a cap's back-off doubles.
const maxBackOffs = 5

// canBeCapped reports whether its strategy can send replicas elsewhere. Static weights and Duplicated cannot.
func (j *job) canBeCapped() bool {
	strategy := j.placement.scheduler.Placement().Strategy()
	return j.settings != nil || strategy == karmada.DynamicWeight || strategy == karmada.Aggregated
}

// capTakenBack caps each cluster whose count has been lowered by someone else, as Karmada's descheduler does.
func (j *job) capTakenBack() {
	if j.isTakeover || !j.canBeCapped() {
		return
	}
	for name, n := range j.current {
		if n < j.next.Clusters[name] {
			j.capAtReady(name)
		}
	}
}

// capAtReady stops a cluster from getting more replicas than are ready there, for a time that grows with each failure.
func (j *job) capAtReady(cluster string) {
	last := j.next.Caps[cluster]
	until := last.Until
	if !j.pass.Now.Before(until) {
		until = j.pass.Now.Add(j.pass.ReadyTimeout << min(last.Failures, maxBackOffs))
		last.Failures++
	} else if last.Replicas == j.ready[cluster] {
		return
	}
	if j.next.Caps == nil {
		j.next.Caps = map[string]Cap{}
	}
	j.next.Caps[cluster] = Cap{Replicas: j.ready[cluster], Until: until, Failures: last.Failures}
	j.isDisturbed = true
}

func (j *job) forgetCapsOfMissingClusters() {
	maps.DeleteFunc(j.next.Caps, func(name string, _ Cap) bool { return j.pass.snapshot.Find(name) == nil })
}

// caps returns the caps that are in force. Replicas that have become ready since raise theirs.
func (j *job) caps() map[string]int32 {
	var caps map[string]int32
	for name, c := range j.next.Caps {
		if j.pass.Now.Before(c.Until) {
			if caps == nil {
				caps = map[string]int32{}
			}
			caps[name] = max(c.Replicas, j.ready[name])
		}
	}
	return caps
}

// capped returns the replicas that are above a cap.
func (j *job) capped() counts {
	over := counts{}
	for name, limit := range j.caps() {
		over[name] = max(0, j.current[name]-limit)
	}
	return over
}

// isCappedBelowFloor reports whether an answer misses a pin, a min or survive while it has a cluster at its cap.
func (j *job) isCappedBelowFloor(a policysplit.Answer) bool {
	placed := countsOf(a.Clusters)
	for name, limit := range j.caps() {
		if placed[name] >= limit {
			return slices.ContainsFunc(a.Warnings, bounds.IsUnmet)
		}
	}
	return false
}
