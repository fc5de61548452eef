package scheduler

import "slices"

// The views of a binding's replicas on a cluster. Doubt always counts against a drop: a report that may be old
// protects the replicas that it counts, but does not show that a replacement is ready.
//
//	view           meaning                                          used to
//	reported       exist, by the member's report                    count room
//	reportedReady  the report's ready count, as it is               work out the others
//	mayBeReady     reportedReady, up to the count that it was given protect replicas
//	believed       a reported count, less what may be stopped since work out ready
//	ready          surely ready                                     count replacements
//	starting       new, and not surely ready                        time out, and cap
//	running        mayBeReady, or old even if not ready             choose what stays in a move
//	awaited        of the goal, and starting or not given yet       hold a move

// readReports brings the record up to date with what the members say.
func (j *job) readReports() {
	j.noteLoweredSeen()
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
	j.forgetCapsOfMissingClusters()
}

// alwaysReportReady are the kinds that leave readyReplicas out only when it is 0.
var alwaysReportReady = []string{"Deployment", "StatefulSet", "ReplicaSet"}

// ReportsReady reports whether members say how many of the binding's replicas are ready.
func (b *Binding) ReportsReady() bool {
	if b.API.APIVersion == "apps/v1" && slices.Contains(alwaysReportReady, b.API.Kind) {
		return true
	}
	for _, report := range b.Reports {
		if report.Ready != nil {
			return true
		}
	}
	return false
}

// reported returns how many of the replicas that a cluster was given exist there.
func (b *Binding) reported(cluster string, given int32) int32 {
	report := b.Reports[cluster]
	switch {
	case report.Replicas != nil:
		return min(given, *report.Replicas)
	case report.Ready != nil:
		return min(given, *report.Ready)
	case report.Applied && !b.ReportsReady():
		return given // nothing more will be known
	}
	return 0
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
	if reported <= lowered.Replicas || lowered.Seen || !j.pass.waitsUntil(lowered.Until) {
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
		last, isOpen := lowered[name]
		exist := j.Reports[name].Replicas
		lowered[name] = Lowered{
			Replicas: j.believed(name, next[name]), Until: j.pass.Now.Add(j.pass.roundTrip()),
			WasAbove: (!isOpen || last.Seen) && next[name] > 0 && exist != nil && *exist > next[name],
		}
	}
	j.next.Lowered = lowered
}

// noteLoweredSeen ends the doubt about each member that has reported its lower count. Reports arrive in order.
func (j *job) noteLoweredSeen() {
	for name, lowered := range j.next.Lowered {
		exist := j.Reports[name].Replicas
		isDown := exist != nil && max(*exist, j.reportedReady(name)) <= lowered.Replicas
		if lowered.WasAbove && isDown && j.pass.Now.Before(lowered.Until) {
			lowered.Seen = true
			j.next.Lowered[name] = lowered
		}
	}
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

// mayBeReady returns the replicas that are reported ready, even by a report that may be old.
func (j *job) mayBeReady() counts {
	return j.current.mapped(func(name string, n int32) int32 { return min(n, j.reportedReady(name)) })
}
