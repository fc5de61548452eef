package karmada

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/scheduler"
)

// This file builds the bindings that umpire-scheduler would see in one round of a plan.

// umpirePreview is what a hub keeps between the units of a round, and between rounds.
type umpirePreview struct {
	round   *fleet.Round
	results map[manifest.Key]*savedState
	use     *plannedUse
	// placements has the JSON of each placement.
	placements map[*core.Placement]json.RawMessage
}

// previewTime is later than every time in a binding. So each wait has ended, and the plan needs no clock.
var previewTime = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

// umpireResult returns where umpire-scheduler leaves a resource. The first call of a round decides for all.
func (h *hub) umpireResult(ctx context.Context, s *fleet.Scenario, key manifest.Key) *savedState {
	if !s.Round.Has(key) {
		alone := *s
		alone.Round = fleet.RoundOf(key)
		return h.decideRound(ctx, alone)[key]
	}
	if s.Round == nil || s.Round != h.umpire.round {
		h.umpire.round, h.umpire.results = s.Round, h.decideRound(ctx, *s)
	}
	return h.umpire.results[key]
}

func (h *hub) decideRound(ctx context.Context, s fleet.Scenario) map[manifest.Key]*savedState {
	if h.umpire.use == nil {
		h.umpire.use, h.umpire.placements = newPlannedUse(), map[*core.Placement]json.RawMessage{}
	}
	needsNotes := !s.CountsOnly
	s.Explain, s.CountsOnly = false, true
	members := h.startRound(ctx, &s)
	decide := func(clusters []*cluster, together []*member) {
		h.settle(ctx, clusters, together)
		h.review(ctx, clusters, together, needsNotes)
	}
	if h.clusters.fromPolicyNames {
		for _, m := range members { // they share no room, and each knows other clusters
			decide(m.assumedClusters(), []*member{m})
		}
	} else {
		decide(h.clusters.all, members)
	}
	results := make(map[manifest.Key]*savedState, len(members))
	for _, m := range members {
		results[m.Key] = m.next
	}
	return results
}

// startRound counts the room of every resource, and returns those of the round that umpire-scheduler schedules.
// Karmada's own scheduler goes first, because it does not look at what others have been given.
func (h *hub) startRound(ctx context.Context, s *fleet.Scenario) []*member {
	var members []*member
	for _, r := range h.resources {
		if !s.Round.Has(r.Key) {
			h.umpire.use.set(r, savedIn(s.Prior[itemKey(r.Key)]))
			continue
		}
		c := r.newCycle(s)
		if c == nil {
			h.umpire.use.set(r, nil)
			continue
		}
		if c.prepare() {
			c.requestFreshSchedule()
			if c.isForUmpire() {
				members = append(members, c.newMember())
			} else if c.request.Replicas > 0 && ctx.Err() == nil {
				c.schedule()
			}
		}
		h.umpire.use.set(r, c.next)
	}
	return members
}

// member is a binding of umpire-scheduler in a round.
type member struct {
	*cycle
	// seen is the binding as the scheduler sees it.
	seen *scheduler.Binding
}

func (c *cycle) newMember() *member {
	b := c.request
	decided := &umpireDecision{}
	if c.before.decided != nil {
		decided.record = c.before.decided.record
	}
	c.next.decided, c.next.Fresh = decided, false
	seen := &scheduler.Binding{
		Key: c.bindingKey(), Ours: true, Created: previewTime.Add(-time.Hour),
		API: b.API, UID: b.UID, Replicas: b.Replicas, Requirements: b.Requirements, Priority: c.next.priority,
		Placement: c.hub.jsonOf(c.storedPlacement()), Applied: string(c.hub.jsonOf(c.before.AppliedPlacement)),
		EvictedFrom: b.EvictedFrom,
		Status:      scheduler.Status{Term: b.ObservedTerm, ScheduledAt: time.Unix(0, 0)},
	}
	if c.next.counted != nil && !c.next.counted.created.IsZero() {
		seen.Created = c.next.counted.created
	}
	seen.TriggeredAt = seen.Status.ScheduledAt
	seen.Policy.ID = c.next.claim.id
	if decided.record != nil {
		seen.TriggeredAt = decided.record.Inputs.Trigger
		seen.Policy.ID = cmp.Or(seen.Policy.ID, decided.record.Inputs.Policy)
	}
	if b.Fresh {
		seen.TriggeredAt = seen.TriggeredAt.Add(time.Second)
	}
	if p := c.claimant(); p != nil {
		seen.Policy = scheduler.Policy{ID: cmp.Or(seen.Policy.ID, p.String()), Found: true, Split: p.split.text}
		if p.options.Activation == "Lazy" && p.scheduler != nil {
			seen.Policy.LazyPlacement = c.hub.jsonOf(p.scheduler.Placement())
		}
	}
	m := &member{c, seen}
	m.show(b.Clusters, decided.record)
	return m
}

// bindingKey has the name that Karmada gives a binding, because the scheduler orders by it.
func (c *cycle) bindingKey() string {
	if c.next.counted != nil {
		return path.Join(c.Namespace, c.next.counted.name)
	}
	return path.Join(c.Namespace, strings.ToLower(strings.ReplaceAll(c.Name, ":", ".")+"-"+c.Kind))
}

// storedPlacement is the binding's placement, to which an old hub adds its tolerations again.
func (c *cycle) storedPlacement() *core.Placement {
	was, is := c.before.placement, c.next.placement
	if was != nil && len(was.Tolerations) > len(is.Tolerations) && samePlacement(is, was) {
		return was
	}
	return is
}

// jsonOf returns nil for a nil placement.
func (h *hub) jsonOf(placement *core.Placement) json.RawMessage {
	known := h.umpire.placements
	if placement != nil && known[placement] == nil {
		known[placement], _ = json.Marshal(placement) // every field came from JSON
	}
	return known[placement]
}

// reportsReady reports whether the clusters are known to report the resource's ready replicas.
func (c *cycle) reportsReady() bool {
	withoutReports := scheduler.Binding{API: c.request.API}
	return withoutReports.ReportsReady() || c.next.counted != nil && c.next.counted.reportsReady
}

// assumedClusters is for manifests with no Cluster. It gives those that the placement names, or else the current ones.
func (m *member) assumedClusters() []*cluster {
	names := m.next.placement.ClusterNames()
	for _, name := range namesOf(m.seen.Clusters) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	all := make([]*cluster, len(names))
	for i, name := range names {
		all[i] = assumedCluster(name)
	}
	return all
}
