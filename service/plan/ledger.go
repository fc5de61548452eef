package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// ledger adds up what workloads will take of each cluster beyond what they have
// now. Karmada schedules each against the same summary, so it cannot see this.
// The sums are floats: they only raise a warning, and may pass int64.
type ledger struct {
	accounts map[string]*account
	// trunk holds the sums that this ledger's are added to, if it is a branch.
	trunk *ledger
}

type account struct {
	left    map[string]int64
	taken   map[string]float64
	gainers []string
}

func ledgerOf(entries []entry) *ledger {
	l := &ledger{accounts: map[string]*account{}}
	for _, e := range entries {
		if e.Demand != nil {
			l.post(e.Item, e.Demand.Running)
		}
	}
	return l
}

func overcommitted(entries []entry) []*umpirev1.Note { return ledgerOf(entries).overdrawn() }

func (l *ledger) branch() *ledger { return &ledger{accounts: map[string]*account{}, trunk: l} }

// move posts the difference between two placements of one workload.
func (l *ledger) move(was, item *fleet.Item) {
	if item.Demand == nil {
		return
	}
	from := make(map[string]int32, len(was.GetTargets()))
	for _, t := range was.GetTargets() {
		from[t.GetName()] = t.GetReplicas()
	}
	l.post(item, from)
}

// post counts gains only: a new pod must fit before an old one has gone.
func (l *ledger) post(item *fleet.Item, from map[string]int32) {
	name := item.Key().String()
	for _, t := range item.GetTargets() {
		gain := float64(t.GetReplicas() - from[t.GetName()])
		if gain <= 0 {
			continue
		}
		a := l.accounts[t.GetName()]
		if a == nil {
			a = &account{left: item.Demand.Left(t.GetName()), taken: map[string]float64{}}
			l.accounts[t.GetName()] = a
		}
		if a.left == nil {
			continue
		}
		a.taken["pods"] += gain
		for resource, amount := range item.Demand.Pod {
			a.taken[resource] += gain * float64(amount)
		}
		a.gainers = append(a.gainers, name)
	}
}

// overdrawn warns of each cluster that cannot hold its gainers together. One alone has a warning of its own.
func (l *ledger) overdrawn() (warnings []*umpirev1.Note) {
	for _, cluster := range slices.Sorted(maps.Keys(l.accounts)) {
		a, earlier := l.accounts[cluster], &account{}
		if l.trunk != nil && l.trunk.accounts[cluster] != nil {
			earlier = l.trunk.accounts[cluster]
		}
		var short []string
		for _, resource := range slices.Sorted(maps.Keys(a.taken)) {
			taken, left := a.taken[resource]+earlier.taken[resource], float64(max(0, a.left[resource]))
			if taken > left && earlier.taken[resource] <= left {
				short = append(short, fmt.Sprintf("%s %s where %s are left", amount(resource, taken), resource, amount(resource, left)))
			}
		}
		if len(short) == 0 {
			continue
		}
		if gainers := sets.Of(slices.Concat(a.gainers, earlier.gainers)); len(gainers) > 1 {
			warnings = append(warnings, notes.Newf("DO_NOT_FIT_TOGETHER", cluster, "%s do not fit on %s together: they need %s.", prose.List(gainers), cluster, prose.List(short)))
		}
	}
	return warnings
}

func amount(resource string, n float64) string {
	switch {
	case resource == "cpu":
		return fmt.Sprintf("%g", n/1000)
	case n >= 1<<20:
		return fmt.Sprintf("%.0fMi", n/(1<<20))
	}
	return fmt.Sprintf("%.0f", n)
}
