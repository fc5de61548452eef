package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// replan plans one entry again under another scenario. It is nil if the item is then gone.
func replan(ctx context.Context, e entry, s *fleet.Scenario) (*fleet.Item, error) {
	items, err := e.unit.Plan(ctx, s)
	if i := slices.IndexFunc(items, func(item *fleet.Item) bool { return item.Key() == e.Key() }); i >= 0 && err == nil {
		return items[i], ctx.Err()
	}
	return nil, err
}

// sweep scales each workload through its range, one replica at a time, as an autoscaler would.
func (j *job) sweep(ctx context.Context, q *questions, entries []entry, base fleet.Scenario) error {
	for _, sc := range q.scales {
		if !sc.sweeps {
			continue
		}
		e := entries[slices.IndexFunc(entries, func(e entry) bool { return e.Key() == sc.key })]
		result := &umpirev1.Sweep{Item: sc.key.String(), From: sc.from, To: sc.to}
		s := base
		s.Scale, s.Prior = maps.Clone(base.Scale), map[fleet.ItemKey]*fleet.Item{sc.key: e.Item}
		var last *fleet.Item
		var failingSince int64
		var firstFailure string
		for total := int64(sc.from); total <= int64(sc.to); total++ {
			j.progress("sweeping", int(total)-int(sc.from), int(sc.to-sc.from)+1)
			s.Scale[sc.key.Key] = int32(total)
			item, err := replan(ctx, e, &s)
			if err != nil || item == nil {
				return err
			}
			switch failure := item.GetError(); {
			case failure != nil && last != nil && last.GetError().GetCode() == failure.GetCode():
				span := fmt.Sprintf("%d..%d", failingSince, total)
				result.Failures[len(result.Failures)-1] = notes.Newf(notes.Code(failure.GetCode()), span, "At %s replicas; at the first, %s", span, firstFailure)
			case failure != nil:
				failingSince, firstFailure = total, failure.GetMessage()
				result.Failures = append(result.Failures, notes.Newf(notes.Code(failure.GetCode()), fmt.Sprint(total), "At %s: %s", prose.Count(total, "replica"), firstFailure))
			default:
				if shrunk := shrinkage(last, item); len(shrunk) > 0 {
					result.Shrinks = append(result.Shrinks, notes.Newf("SHRINKS", fmt.Sprint(total), "Going from %d to %d replicas shrinks %s.", total-1, total, prose.List(shrunk)))
				}
				s.Prior[sc.key] = item
			}
			last = item
		}
		j.reply.Sweeps = append(j.reply.Sweeps, result)
	}
	return nil
}

func shrinkage(last, next *fleet.Item) (shrunk []string) {
	if last == nil {
		return nil
	}
	now := byName(next.GetTargets())
	for _, was := range last.GetTargets() {
		if n := now[was.GetName()].GetReplicas(); n < was.GetReplicas() {
			shrunk = append(shrunk, fmt.Sprintf("%s from %d to %d", was.GetName(), was.GetReplicas(), n))
		}
	}
	return shrunk
}

// tenant is a workload on one cluster.
type tenant struct {
	entry
	replicas int32
	alone    bool // it runs nowhere else
}

// survive loses each cluster in turn, and replans only the workloads that are on it.
func (j *job) survive(ctx context.Context, shown, all []entry, base fleet.Scenario) error {
	tenants := map[string][]tenant{}
	for _, name := range j.reply.GetClusters() {
		if !base.Removed(name) {
			tenants[name] = nil
		}
	}
	for _, e := range shown {
		var total int64
		for _, t := range e.GetTargets() {
			total += int64(t.GetReplicas())
		}
		for _, t := range e.GetTargets() {
			if n := t.GetReplicas(); e.Workload && n > 0 {
				tenants[t.GetName()] = append(tenants[t.GetName()], tenant{e, n, int64(n) == total})
			}
		}
	}
	settled := ledgerOf(all)
	for i, name := range slices.Sorted(maps.Keys(tenants)) {
		j.progress("losing clusters", i, len(tenants))
		s := base
		s.Without = append(slices.Clone(base.Without), name)
		loss, err := lose(ctx, name, tenants[name], &s, settled)
		if err != nil {
			return err
		}
		j.reply.Losses = append(j.reply.Losses, loss)
	}
	return nil
}

func lose(ctx context.Context, cluster string, tenants []tenant, s *fleet.Scenario, settled *ledger) (*umpirev1.Loss, error) {
	loss := &umpirev1.Loss{Cluster: cluster, Workloads: int32(len(tenants))}
	moved := settled.branch()
	for _, t := range tenants {
		loss.Lost += int64(t.replicas)
		name, unfit := t.Key().String(), ""
		if !t.Redundant {
			item, err := replan(ctx, t.entry, s)
			if err != nil {
				return nil, err
			}
			if unfit = whyUnfit(t.Item, item); unfit == "" {
				moved.move(t.Item, item)
			}
		}
		if unfit != "" {
			loss.Casualties = append(loss.Casualties, notes.Newf("WOULD_NOT_FIT", name, "Without %s: %s", cluster, unfit))
		} else if t.alone {
			loss.Casualties = append(loss.Casualties, notes.Newf("LOSES_EVERY_REPLICA", name, "%s runs only on %s (%s), so it would be down until it is placed again.", name, cluster, prose.Count(t.replicas, "replica")))
		}
	}
	loss.Warnings = moved.overdrawn()
	return loss, nil
}

// whyUnfit says why a workload that was placed no longer fits, or is "" if it does.
func whyUnfit(was, item *fleet.Item) string {
	if item == nil {
		return was.Key().String() + " is placed nowhere."
	}
	if item.GetError() != nil {
		return item.GetError().GetMessage()
	}
	for _, w := range item.GetWarnings() {
		short := w.GetCode() == fleet.NoRoom || w.GetCode() == fleet.Unplaced
		if short && !slices.ContainsFunc(was.GetWarnings(), func(old *umpirev1.Note) bool { return old.GetCode() == w.GetCode() }) {
			return w.GetMessage()
		}
	}
	return ""
}
