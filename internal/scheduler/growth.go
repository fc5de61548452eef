package scheduler

import (
	"maps"
	"time"

	"github.com/umpire/umpire/internal/karmada"
)

// maxBackOffs is how often a cap's back-off doubles.
const maxBackOffs = 5

// readReports brings the record up to date with what the members say.
func (j *job) readReports() {
	j.notePromiseReported()
	if !j.ReportsReady() {
		if !j.DispatchSuspended {
			j.next.Growth = nil // all that can be known of such a kind is that replicas which are held back do not run
		}
		return
	}
	j.forgetStaleReports()
	j.ready = j.current.mapped(func(name string, n int32) int32 {
		if j.next.Growth != nil && j.next.Growth.Stale[name] > 0 {
			n = min(n, j.next.Growth.From[name])
		}
		return j.believed(name, min(n, j.reportedReady(name)))
	})
	if j.isTakeover && (j.current.sum() > int64(j.Replicas) || j.DispatchSuspended) {
		// This may be a move whose record is lost, or growth that is held back.
		// Only the ready replicas are sure to be old ones.
		j.next.Growth = &Growth{From: counts{}}
		for name := range j.current.above(j.ready) {
			j.next.Growth.From[name] = j.ready[name]
		}
	}
	j.capTakenBack()
	j.watchGrowth()
	j.liftCaps()
}

func (b *Binding) reportedReady(cluster string) int32 {
	ready := b.Reports[cluster].Ready
	if ready == nil {
		return 0
	}
	return *ready
}

// believed returns how many of some reported replicas cannot be pods that have been stopped since.
func (j *job) believed(cluster string, reported int32) int32 {
	lowered := j.next.Lowered[cluster]
	if reported <= lowered.Replicas || !j.pass.isBefore(lowered.Until) {
		return reported
	}
	return lowered.Replicas
}

// noteLowered records the clusters that get fewer replicas. The change takes time to reach a member,
// and the member's report takes time to come back.
func (j *job) noteLowered(next counts) {
	losses := j.current.above(next)
	if len(losses) == 0 {
		return
	}
	lowered := map[string]Lowered{}
	for name, last := range j.next.Lowered {
		if j.pass.Now.Before(last.Until) {
			lowered[name] = last
		}
	}
	for name := range losses {
		lowered[name] = Lowered{Replicas: j.believed(name, next[name]), Until: j.pass.Now.Add(2 * j.pass.SummaryLag)}
	}
	j.next.Lowered = lowered
}

func (j *job) notePromiseReported() {
	promise := j.next.Promise
	if promise == nil || !promise.ReportedAt.IsZero() {
		return
	}
	if j.DispatchSuspended && !j.ReportsReady() {
		return // its reports have no count, and are about the replicas that it had before
	}
	for name := range promise.Replicas {
		if j.believed(name, j.reported(name, j.current[name])) < j.current[name] && !j.isOverdue() {
			return
		}
	}
	// What is still not reported after this goes on counting as promised, but the rest does not.
	promise.ReportedAt = j.pass.Now
	if !j.ReportsReady() {
		// A report with no count may be about the replicas that it had before, so the new ones get time to arrive.
		promise.ReportedAt = j.pass.Now.Add(j.pass.SummaryLag)
	}
}

func (j *job) isOverdue() bool {
	growth := j.next.Growth
	return growth != nil && !growth.Deadline.IsZero() && !j.pass.Now.Before(growth.Deadline) && !j.DispatchSuspended
}

// forgetStaleReports trusts a cluster again once its report has changed, or could not mislead.
// At the deadline it is trusted anyway: its member never saw the lower count, and kept its pods.
func (j *job) forgetStaleReports() {
	growth := j.next.Growth
	if growth == nil {
		return
	}
	growth.Stale = growth.Stale.mapped(func(name string, stale int32) int32 {
		ready := j.reportedReady(name)
		if ready < j.current[name] || ready > stale || j.isOverdue() {
			return 0
		}
		return stale
	})
}

// starting returns the replicas that the growth has added, and that are not ready.
func (j *job) starting() counts {
	if j.next.Growth == nil {
		return nil
	}
	return j.current.mapped(func(name string, n int32) int32 {
		from, grows := j.next.Growth.From[name]
		if !grows {
			return 0
		}
		return n - max(from, j.ready[name])
	})
}

// running returns the replicas that may be running. A stale report cannot show that a replacement is ready,
// but it may still be true, so it protects the replicas that it counts.
func (j *job) running() counts {
	starting := j.starting()
	return j.current.mapped(func(name string, n int32) int32 {
		return max(n-starting[name], min(n, j.reportedReady(name)))
	})
}

func (j *job) watchGrowth() {
	growth, starting := j.next.Growth, j.starting()
	switch {
	case growth == nil:
	case len(starting) == 0:
		for name := range growth.From {
			if j.current[name] > j.next.Caps[name].Replicas {
				delete(j.next.Caps, name) // it has grown past its cap, so the next failure is a first one
			}
		}
		j.next.Growth = nil
	case j.DispatchSuspended:
		growth.Deadline = time.Time{}
	case growth.Deadline.IsZero():
		growth.Deadline = j.pass.Now.Add(j.pass.ReadyTimeout)
	case j.isOverdue() && j.canBeCapped():
		for name := range starting {
			j.capAtReady(name)
		}
	}
}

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

// liftCaps forgets the caps of clusters that no longer exist.
func (j *job) liftCaps() {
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

// noteGrowth records that the binding's clusters change to next.
func (j *job) noteGrowth(next counts) {
	gains := next.above(j.current)
	if len(gains) > 0 {
		j.notePromise(gains, next)
	}
	if j.ready == nil && !j.DispatchSuspended || len(gains) == 0 && j.next.Growth == nil {
		return
	}
	growth := Growth{From: counts{}, Stale: counts{}}
	if j.next.Growth != nil {
		growth.Deadline = j.next.Growth.Deadline
		maps.Copy(growth.From, j.next.Growth.From)
		maps.Copy(growth.Stale, j.next.Growth.Stale)
	}
	for name := range gains {
		from, grows := growth.From[name]
		if !grows || from > j.current[name] {
			growth.From[name] = j.current[name]
		}
		if j.reportedReady(name) >= next[name] {
			growth.Stale[name] = j.reportedReady(name) // from before it last shrank
		}
	}
	maps.DeleteFunc(growth.From, func(name string, from int32) bool { return next[name] <= from })
	if len(gains) > 0 && !j.DispatchSuspended {
		growth.Deadline = j.pass.Now.Add(j.pass.ReadyTimeout)
	}
	j.next.Growth = &growth
	if len(growth.From) == 0 {
		j.next.Growth = nil
	}
}

func (j *job) notePromise(gains, next counts) {
	last := j.next.Promise
	if last != nil && j.pass.isOpen(last) {
		gains = gains.plus(last.Replicas.atMost(j.current)).atMost(next)
		for name := range j.current {
			if j.pass.Now.Before(j.next.Lowered[name].Until) && last.Replicas[name] > gains[name] {
				gains[name] = last.Replicas[name] // those that were told to stop may still exist
			}
		}
	}
	j.next.Promise = &Promise{Replicas: gains}
}
