// Package shadow compares the answers of Karmada's own scheduler with umpire's. It writes nothing.
//
// It remembers each binding as it was before Karmada wrote to it, and makes the same decision from that state
// (replay.go). A decision that it did not see is compared only if it does not depend on room (recompute.go).
package shadow

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// Verdict says whether Karmada's strategy, as umpire computes it, gives the answer that Karmada gave.
type Verdict string

// The verdicts.
const (
	Agrees      Verdict = "agrees"
	Differs     Verdict = "differs"
	NotCompared Verdict = "notCompared"
)

// Report is the comparison for one binding. Each split is written as "east=2 and west=1".
type Report struct {
	Key     string
	Verdict Verdict
	// Karmada is what the binding has, Umpire is what umpire computes with Karmada's strategy,
	// and Balanced is what balanced would give. Balanced is empty if it does not apply.
	Karmada, Umpire, Balanced string
	// Moves is how many replicas balanced would move.
	Moves int64
	// Note says what else a reader must know, such as why it was not compared.
	Note string
}

// Observer follows the bindings that are marked as Ours, which here are those of Karmada's own scheduler.
// Call Observe soon after each change of a binding or a cluster, and from one goroutine at a time.
// It keeps the bindings and clusters that it is given, so the caller must not change them.
type Observer struct {
	Ask policysplit.Ask

	// bindings is nil before the first call.
	bindings map[string]*followed
	// last is the clusters of the last call. They replaced older at changedAt.
	last, older []*karmada.Cluster
	changedAt   time.Time
}

// cacheLag is how long Karmada may go on deciding with clusters that have changed.
const cacheLag = 5 * time.Second

// Observe returns a report for each binding that has a new answer since the last call,
// and how many of all the bindings have each verdict. One that waits for Karmada counts as NotCompared.
// After an error the counts are valid, and the next call returns the reports.
func (o *Observer) Observe(ctx context.Context, world scheduler.World) ([]Report, map[Verdict]int, error) {
	views := o.viewsOf(world)
	bindings := map[string]*followed{}
	verdicts := map[Verdict]int{Agrees: 0, Differs: 0, NotCompared: 0}
	var news []*followed
	for _, b := range world.Bindings {
		if !b.Ours {
			continue
		}
		f := o.follow(b)
		f.see(b, views)
		bindings[b.Key] = f
		verdicts[f.verdict()]++
		if f.isNews {
			news = append(news, f)
		}
	}
	o.bindings = bindings
	slices.SortFunc(news, func(a, b *followed) int { return strings.Compare(a.seen.Key, b.seen.Key) })
	reports, err := withBalanced(ctx, o.Ask, views.now, news)
	if err != nil {
		return nil, verdicts, err
	}
	for _, f := range news {
		f.isNews = false
	}
	return reports, verdicts, nil
}

// follow returns what is remembered of a binding.
func (o *Observer) follow(b *scheduler.Binding) *followed {
	f := o.bindings[b.Key]
	switch {
	case f != nil && f.seen.UID == b.UID && f.seen.Created.Equal(b.Created):
		return f
	case o.bindings != nil && b.Generation <= maxWrites:
		return &followed{seen: &scheduler.Binding{}} // it was created since the last call, with no clusters
	}
	return firstSeen(b)
}

// viewsOf returns the clusters that Karmada may have read since the last call, and remembers the new ones.
func (o *Observer) viewsOf(world scheduler.World) views {
	clusters := slices.Clone(world.Clusters)
	slices.SortFunc(clusters, func(a, b *karmada.Cluster) int { return strings.Compare(a.Name, b.Name) })
	v := views{now: newView(clusters)}
	v.last = v.now
	if world.Now.Before(o.changedAt.Add(cacheLag)) && o.older != nil {
		v.older = newView(o.older)
	}
	if o.bindings != nil && !reflect.DeepEqual(o.last, clusters) {
		v.last = newView(o.last)
		o.older, o.changedAt = o.last, world.Now
	}
	o.last = clusters
	return v
}
