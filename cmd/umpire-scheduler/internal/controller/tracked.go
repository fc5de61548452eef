package controller

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/hub"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

// tracked is what the loop knows of one binding. That may be more than the cache knows.
type tracked struct {
	// latest is the newest version that is known.
	latest *hub.Binding
	// replaced has the resource versions that our own patches have replaced, until the cache has passed them.
	replaced []string
	wasOurs  bool
	hold     *hold
	// failures counts the failed writes since the last one that succeeded.
	failures int
}

// hold keeps a binding out of the decisions after a write that failed.
type hold struct {
	until time.Time
	// from is the binding that the write was decided for, and version is its resource version after the failure.
	from    *scheduler.Binding
	version string
	// isStale says that the API server has a newer version. The hold ends when the cache shows one.
	isStale bool
	// doubt is a spec patch that may have been stored. Its room stays taken until that is known.
	doubt *scheduler.SpecPatch
	// report is the status that says why the spec patch failed. If the API server stores that on the same version,
	// the spec patch was not stored. It is nil if nothing is left to report.
	report *scheduler.StatusPatch
}

// follow takes the cache's version, unless one of our patches has replaced that. Each patch names the version that
// it replaces, so no version lies between the two. Any other version in the cache is therefore at least as new as
// ours, and resource versions need not be compared as numbers.
func (t *tracked) follow(cached *hub.Binding) {
	if !slices.Contains(t.replaced, cached.ResourceVersion) {
		t.latest, t.replaced = cached, nil
	}
}

// wrote takes the version that a patch returned.
func (t *tracked) wrote(stored *hub.Binding) {
	if stored.ResourceVersion != t.latest.ResourceVersion {
		t.replaced = append(t.replaced, t.latest.ResourceVersion)
	}
	t.latest = stored
}

// applyHold ends a hold that is over. Otherwise it changes the value so that it only counts for its room.
func (t *tracked) applyHold(value *scheduler.Binding, now time.Time) {
	h := t.hold
	if h == nil {
		return
	}
	hasChanged := t.latest.ResourceVersion != h.version
	if hasChanged {
		h.doubt, h.report = nil, nil
	}
	isEdited := value.Generation != h.from.Generation || !reflect.DeepEqual(value.Policy, h.from.Policy)
	isOver := !now.Before(h.until) || isEdited || h.isStale && hasChanged || !value.Ours
	if isOver && h.report == nil {
		t.hold = nil
		return
	}
	value.Ours = false
	if h.doubt == nil {
		return
	}
	larger := karmada.ReplicasByCluster(value.Clusters)
	for _, target := range h.doubt.Clusters {
		larger[target.Name] = max(larger[target.Name], target.Replicas)
	}
	value.Clusters = nil
	for _, name := range slices.Sorted(maps.Keys(larger)) {
		value.Clusters = append(value.Clusters, karmada.TargetCluster{Name: name, Replicas: larger[name]})
	}
	if h.doubt.Record != "" {
		value.Record = scheduler.ReadRecord(h.doubt.Record)
	}
}

// nextRetry returns when the first hold ends. It is zero if there is none.
func (l *loop) nextRetry() time.Time {
	var first time.Time
	for _, t := range l.bindings {
		if t.hold != nil {
			first = earliest(first, t.hold.until)
		}
	}
	return first
}
