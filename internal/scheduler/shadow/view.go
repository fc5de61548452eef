package shadow

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/scheduler"
)

// views is the clusters at this call and at the last. They are one view if nothing has changed.
// older is from before the change that led to last. It is nil unless that change is recent.
type views struct{ now, last, older *view }

// view is the clusters at one moment. It lasts for one call.
type view struct {
	clusters []*karmada.Cluster
	snapshot *karmada.Snapshot
	// compiled is by the text of the placement.
	compiled map[string]*karmada.Scheduler
}

func newView(clusters []*karmada.Cluster) *view {
	return &view{clusters: clusters, snapshot: karmada.NewSnapshot(clusters), compiled: map[string]*karmada.Scheduler{}}
}

// compile returns the scheduler of a binding's placement, or why umpire cannot schedule the binding.
func (v *view) compile(b *scheduler.Binding) (*karmada.Scheduler, error) {
	if b.Unsupported != "" {
		return nil, errors.New(b.Unsupported)
	}
	s := v.compiled[string(b.Placement)]
	if s != nil {
		return s, nil
	}
	var placement karmada.Placement
	err := json.Unmarshal(b.Placement, &placement)
	if err != nil {
		return nil, err
	}
	if len(placement.WorkloadAffinity) > 0 {
		return nil, errors.New("workloadAffinity is not modelled")
	}
	s, err = karmada.NewScheduler(v.snapshot, &placement, nil)
	v.compiled[string(b.Placement)] = s
	return s, err
}

// requestOf asks what a binding asks now, from the clusters and the status of an earlier state.
func requestOf(b, earlier *scheduler.Binding) *karmada.Binding {
	request := &karmada.Binding{API: b.API, UID: b.UID, Replicas: b.Replicas, Requirements: b.Requirements}
	request.EvictedFrom = b.EvictedFrom
	// An eviction takes its cluster out of the list before Karmada decides.
	request.Clusters = slices.DeleteFunc(slices.Clone(earlier.Clusters), func(t karmada.TargetCluster) bool {
		return slices.Contains(b.EvictedFrom, t.Name)
	})
	request.ObservedTerm = earlier.Status.Term
	request.Fresh = !earlier.Status.ScheduledAt.IsZero() && b.TriggeredAt.After(earlier.Status.ScheduledAt)
	return request
}

// answer is a split, or the reason of a failure, in the words of a Report.
type answer struct {
	text string
	// room is that of each cluster that the replicas were split among.
	room map[string]int64
}

// decide makes a decision with Karmada's strategy.
func decide(s *karmada.Scheduler, request *karmada.Binding) answer {
	result, err := s.Schedule(request, &notes.Log{})
	failure, failed := errors.AsType[*karmada.UnschedulableError](err) // it has no other error
	if failed {
		return answer{text: string(reasonOf(failure))}
	}
	a := answer{text: describe(result.Clusters, request.IsWorkload()), room: map[string]int64{}}
	for _, c := range result.Selected {
		a.room[c.Name] = c.Room
	}
	return a
}

// reasonOf returns the reason that Karmada gives, which is that of the first term.
func reasonOf(err *karmada.UnschedulableError) scheduler.Reason {
	switch {
	case err.EmptiesBinding():
		return scheduler.NoClusterFit
	case err.Failures[0].Reason == karmada.InsufficientRoom:
		return scheduler.Unschedulable
	}
	return scheduler.SchedulerError
}

// answerOf returns the answer that Karmada gave.
func answerOf(b *scheduler.Binding) string {
	if hasFailed(b) {
		return string(b.Status.Reason)
	}
	return describe(b.Clusters, b.Replicas > 0 || b.Requirements != nil)
}

// describe writes "east=2 and west=1", or "east and west" for a resource that has no replicas.
func describe(clusters []karmada.TargetCluster, isWorkload bool) string {
	replicas := karmada.ReplicasByCluster(clusters)
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(replicas)) {
		switch {
		case replicas[name] > 0:
			parts = append(parts, fmt.Sprintf("%s=%d", name, replicas[name]))
		case !isWorkload:
			parts = append(parts, name)
		}
	}
	if len(parts) == 0 {
		return "no cluster"
	}
	return prose.List(parts)
}

// readsRoom reports whether a binding's answer can depend on the clusters' room, or on where it was before.
func readsRoom(p *karmada.Placement, request *karmada.Binding) bool {
	isDynamic := p.Strategy() == karmada.DynamicWeight || p.Strategy() == karmada.Aggregated
	return isDynamic && request.IsWorkload() || len(p.Spread) > 0 && !p.IgnoresSpread()
}
