package karmada

import (
	"maps"

	"github.com/umpire/umpire/internal/capacity"
	core "github.com/umpire/umpire/internal/karmada"
)

const (
	// maxChange bounds what one binding takes of a resource on a cluster, so that a sum of them fits an int64.
	maxChange = 1 << 48
	// unlimitedAmount and unlimitedPods stand for the room of a cluster with no status.
	unlimitedAmount = capacity.MaxAmount / 4
	unlimitedPods   = 1 << 30
)

// plannedUse is how the plan changes what the clusters' summaries count. It is kept from one round to the next,
// because a round for one loss changes few bindings.
type plannedUse struct {
	states map[*resource]*savedState
	// change is by cluster. An amount is negative if the plan frees it.
	change map[string]capacity.Amounts
	// requested has a key for each resource that a replica has ever requested.
	requested capacity.Amounts
}

func newPlannedUse() *plannedUse {
	return &plannedUse{
		states: map[*resource]*savedState{}, change: map[string]capacity.Amounts{}, requested: capacity.Amounts{},
	}
}

// set replaces what is counted for a resource. The state may be nil, and must not change afterwards.
func (u *plannedUse) set(r *resource, state *savedState) {
	if u.states[r] == state {
		return
	}
	u.count(u.states[r], -1)
	u.count(state, 1)
	u.states[r] = state
}

func (u *plannedUse) count(state *savedState, sign int64) {
	if state == nil {
		return
	}
	var request capacity.Amounts
	if state.requirements != nil {
		request = state.requirements.Request
	}
	for name := range request {
		u.requested[name] = unlimitedAmount
	}
	u.add(state.Clusters, request, sign)
	if state.counted == nil {
		return
	}
	// The summaries count the replicas at their old size. A binding that is written by hand may not give it.
	if state.counted.requirements != nil {
		request = state.counted.requirements.Request
	}
	u.add(state.counted.Clusters, request, -sign)
}

func (u *plannedUse) add(clusters []core.TargetCluster, request capacity.Amounts, sign int64) {
	for _, t := range clusters {
		if t.Replicas == 0 {
			continue
		}
		if u.change[t.Name] == nil {
			u.change[t.Name] = capacity.Amounts{}
		}
		change, replicas := u.change[t.Name], int64(t.Replicas)
		change[capacity.Pods] += sign * replicas
		for name, amount := range request {
			change[name] += sign * replicas * min(max(0, amount), maxChange/replicas)
		}
	}
}

// apply gives a cluster the room that it has once the plan so far has taken effect.
// What is taken becomes Promised, because resource models do not read Free.
func (u *plannedUse) apply(c core.Cluster) *core.Cluster {
	if c.UnlimitedRoom {
		c.Free = maps.Clone(u.requested)
		c.Free[capacity.Pods] = unlimitedPods
		c.Allocatable = c.Free
		return &c
	}
	c.Free, c.Promised = maps.Clone(c.Free), capacity.Amounts{}
	for name, free := range c.Free {
		change := u.change[c.Name][name]
		if change > 0 && name != capacity.Pods {
			c.Promised[name] = change
		} else {
			// A summary that is written by hand may not count the bindings. It cannot get back more than it has.
			c.Free[name] = min(free-change, c.Allocatable[name])
		}
	}
	return &c
}
