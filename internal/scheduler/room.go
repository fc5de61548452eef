package scheduler

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
)

// countPromises copies the clusters, and gives each what bindings have there that its summary may not count yet.
func (p *pass) countPromises() {
	p.Clusters = slices.Clone(p.Clusters)
	for i, c := range p.Clusters {
		p.Clusters[i] = new(*c)
		p.Clusters[i].Promised = capacity.Amounts{}
	}
	p.snapshot = karmada.NewSnapshot(p.Clusters)
	for _, b := range p.Bindings {
		for _, target := range b.Clusters {
			p.promise(b, target.Name, p.unseen(b, target))
		}
	}
}

// unseen counts a binding's replicas on one cluster that the summary may not count yet.
func (p *pass) unseen(b *Binding, target karmada.TargetCluster) int32 {
	unreported := target.Replicas - b.reported(target.Name, target.Replicas)
	if b.Record != nil && b.Record.Clusters[target.Name] == target.Replicas {
		promise := b.Record.Promise
		if promise == nil || !p.isOpen(promise) || p.isAbandoned(b) {
			return unreported
		}
		promised := promise.Replicas[target.Name]
		if promised > target.Replicas && !p.isBefore(b.Record.Lowered[target.Name].Until) {
			promised = target.Replicas // the others have had the time to stop, or to reach the summary
		}
		return max(unreported, promised)
	}
	// Another scheduler does not say which replicas are new, or when they were reported.
	// So they get one lag to reach the member, and one more to reach its summary.
	if p.isBefore(b.Status.ScheduledAt.Add(2 * p.SummaryLag)) {
		return target.Replicas
	}
	return unreported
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
	return promise.ReportedAt.IsZero() || p.isBefore(promise.ReportedAt.Add(p.SummaryLag))
}

// isAbandoned reports whether a binding's promise is old, and nothing will note that it has been reported.
// That is so if the binding is no longer ours, or cannot be decided. Its replicas must not count twice for ever.
func (p *pass) isAbandoned(b *Binding) bool {
	if b.Ours && b.Status.Reason != SchedulerError || b.DispatchSuspended {
		return false
	}
	return !p.isBefore(b.Record.Outcome.At.Add(p.ReadyTimeout + p.SummaryLag))
}

// promise takes the room of some replicas from a cluster.
func (p *pass) promise(b *Binding, cluster string, replicas int32) {
	c := p.snapshot.Find(cluster)
	if c != nil && replicas > 0 {
		c.Promised.AddReplicas(b.eachTakes(), int64(replicas))
	}
}

// savePromises returns a function that takes back all promises made until it is called.
func (p *pass) savePromises() (restore func()) {
	saved := make([]capacity.Amounts, len(p.Clusters))
	for i, c := range p.Clusters {
		saved[i] = maps.Clone(c.Promised)
	}
	return func() {
		for i, c := range p.Clusters {
			c.Promised = saved[i]
		}
	}
}

// fitting returns the part of some new replicas for which their clusters have room now.
func (p *pass) fitting(b *Binding, gains counts) counts {
	needs := b.eachTakes().Needs()
	return gains.mapped(func(name string, n int32) int32 {
		c := p.snapshot.Find(name)
		if c == nil {
			return 0
		}
		room := c.Room()
		return min(n, int32(needs.Fit(room, min(room[capacity.Pods], math.MaxInt32))))
	})
}

// isFullFor reports whether no cluster had room for one of a binding's replicas, when this was first asked in the pass.
func (p *pass) isFullFor(b *Binding) bool {
	size := fmt.Sprint(b.eachTakes())
	isFull, known := p.isFull[size]
	if !known {
		one := make(counts, len(p.Clusters))
		for _, c := range p.Clusters {
			one[c.Name] = 1
		}
		isFull = len(p.fitting(b, one)) == 0
		p.isFull[size] = isFull
	}
	return isFull
}

func (b *Binding) eachTakes() capacity.Amounts {
	if b.Requirements == nil {
		return nil
	}
	return b.Requirements.Request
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
