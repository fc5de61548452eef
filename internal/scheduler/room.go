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
		if promised > target.Replicas && !p.waitsUntil(b.Record.Lowered[target.Name].Until) {
			promised = target.Replicas // the others have had the time to stop, or to reach the summary
		}
		return max(unreported, promised)
	}
	// Another scheduler does not say which replicas are new, or when they were reported.
	// So they get one lag to reach the member, and one more to reach its summary.
	if p.waitsUntil(b.Status.ScheduledAt.Add(p.roundTrip())) {
		return target.Replicas
	}
	return unreported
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
