package scheduler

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

// inheritPromise records what unseen assumes of another scheduler's decision, so that a takeover does not forget it.
func (j *job) inheritPromise() {
	promise := &Promise{Replicas: j.current, ReportedAt: j.Status.ScheduledAt.UTC().Add(j.pass.SummaryLag)}
	if j.current.sum() > 0 && j.pass.isOpen(promise) {
		j.next.Promise = promise
	}
	heldBack := j.current.mapped(func(name string, n int32) int32 { return n - j.reported(name, n) })
	if j.DispatchSuspended && len(heldBack) > 0 {
		j.notePromise(heldBack, j.current) // they will be reported before the summaries count them
	}
}

// isOpen reports whether the summaries may still be without the replicas of a promise.
func (p *pass) isOpen(promise *Promise) bool {
	return promise.ReportedAt.IsZero() || p.waitsUntil(promise.ReportedAt.Add(p.SummaryLag))
}

// isAbandoned reports whether a binding's promise is old, and nothing will note that it has been reported.
// That is so if the binding is no longer ours, or cannot be decided. Its replicas must not count twice for ever.
func (p *pass) isAbandoned(b *Binding) bool {
	if b.Ours && b.Status.Reason != SchedulerError || b.DispatchSuspended {
		return false
	}
	return !p.waitsUntil(b.Record.Outcome.At.Add(p.ReadyTimeout + p.SummaryLag))
}
