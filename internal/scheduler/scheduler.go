// Package scheduler works out what umpire-scheduler writes to Karmada's bindings. docs/scheduler-reference.md has its
// rules. It is a pure function of the bindings, the clusters and the time: all that it remembers is in each binding's
// Record.
//
// For each binding it does three things:
//
//  1. It reads what has happened since the Record was written (observe.go, reports.go).
//  2. If that calls for a new decision (triggers.go), it finds the goal: where the replicas should end up. That is
//     Karmada's own strategy (karmada.go), or ScheduleFleet for a policy with an annotation (fleet.go).
//  3. It takes the next safe step towards the goal (step.go). Every goal passes through that step, which keeps the
//     first rule: running replicas are not dropped until their replacements are ready. Only a cluster that is being
//     deleted is dropped elsewhere (observe.go, write.go).
package scheduler

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// World is what the scheduler sees at one moment.
type World struct {
	Now      time.Time
	Clusters []*karmada.Cluster
	// Bindings has every binding, also those of other schedulers. It must include the caller's own earlier writes.
	Bindings []*Binding
	// Recheck asks to test the bindings that are at rest against the clusters. Set it at the start,
	// and after a cluster is added or removed, or its labels, spec or APIs change.
	// Keep it set until all the writes of such a pass have succeeded.
	Recheck bool
}

// Options are the scheduler's settings.
type Options struct {
	// MaxMoves is how many running replicas may be moved aside or preempted at a time.
	MaxMoves int32
	Preempt  bool
	// ReadyTimeout is how long new replicas have to become ready. It is also the first back-off.
	ReadyTimeout time.Duration
	// SummaryLag is how long after a member's report its cluster's summary may still be without those replicas.
	SummaryLag time.Duration
	Ask        policysplit.Ask
}

// The defaults of Options.
const (
	DefaultReadyTimeout = 10 * time.Minute
	DefaultSummaryLag   = 30 * time.Second
)

// Plan is what to do now.
type Plan struct {
	// Writes is in the order of priority. None depends on another, so they may be made at the same time.
	Writes []Write
	// Wake is when to decide again, even if nothing changes. It is zero if there is no such time.
	Wake time.Time
	// Err is an error of Options.Ask. The writes are still valid. Decide again after a while.
	Err error
}

// Decide returns what to write. It changes nothing in the world.
func Decide(ctx context.Context, world World, options Options) Plan {
	p := newPass(world, options)
	var jobs, waiting []*job
	for _, b := range p.ours() {
		j := p.observe(b)
		if j == nil {
			continue
		}
		jobs = append(jobs, j)
		if j.needsDecision() {
			waiting = append(waiting, j)
		}
	}
	waiting = p.withoutOutranked(waiting)
	// ScheduleFleet serves all priorities in one call, which takes the turn of its most important binding.
	for i, j := range waiting {
		if j.decided {
			continue
		}
		if j.settings == nil {
			p.decideAsKarmada(j)
		} else {
			p.decideTogether(ctx, waiting[i:], jobs)
		}
	}
	for _, j := range jobs {
		p.add(j)
	}
	return p.plan
}

// pass is one call of Decide.
type pass struct {
	World
	Options
	// snapshot has copies of the clusters, with what is promised on each.
	snapshot *karmada.Snapshot
	// Bindings of one policy share what is compiled from its text.
	placements map[string]*placement
	settings   map[string]parsedSettings
	// isFull is by the size of a replica.
	isFull map[string]bool
	// namespaces is filled by workloadNamespaces.
	namespaces map[policyOnCluster]map[string]bool
	// keeper is made by keepSplit.
	keeper *policysplit.Keeper
	plan   Plan
}

func newPass(world World, options Options) *pass {
	options.ReadyTimeout = cmp.Or(options.ReadyTimeout, DefaultReadyTimeout)
	options.SummaryLag = cmp.Or(options.SummaryLag, DefaultSummaryLag)
	world.Now = world.Now.UTC().Truncate(time.Second) // Kubernetes stores whole seconds
	p := &pass{
		World: world, Options: options, placements: map[string]*placement{}, settings: map[string]parsedSettings{},
		isFull: map[string]bool{},
	}
	p.countPromises()
	return p
}

// ours lists this scheduler's bindings by priority, and the oldest first.
func (p *pass) ours() []*Binding {
	ours := slices.DeleteFunc(slices.Clone(p.Bindings), func(b *Binding) bool { return !b.Ours })
	slices.SortFunc(ours, func(a, b *Binding) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), a.Created.Compare(b.Created), strings.Compare(a.Key, b.Key))
	})
	return ours
}

// roundTrip is how long a write may take to reach a member, and its effect to come back in a report or a summary.
func (p *pass) roundTrip() time.Duration { return 2 * p.SummaryLag }

// waitsUntil reports whether a time is still to come. If so, it asks for a pass then.
func (p *pass) waitsUntil(t time.Time) bool {
	p.wakeAt(t)
	return p.Now.Before(t)
}

// wakeAt asks for a pass at a time, if that is in the future.
func (p *pass) wakeAt(t time.Time) {
	if t.After(p.Now) && (p.plan.Wake.IsZero() || t.Before(p.plan.Wake)) {
		p.plan.Wake = t
	}
}
