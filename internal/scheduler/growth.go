package scheduler

import (
	"maps"
	"time"
)

// isOverdue reports whether new replicas have had their time. They have not while a report of them is in doubt.
func (j *job) isOverdue() bool {
	growth := j.next.Growth
	if growth == nil || growth.Deadline.IsZero() || j.pass.Now.Before(growth.Deadline) || j.DispatchSuspended {
		return false
	}
	for name := range growth.From {
		ready := min(j.current[name], j.reportedReady(name))
		if j.believed(name, ready) < ready {
			return false
		}
	}
	return true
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
