package placement

import (
	"path"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// entry is a controller's placement or its overrides.
type entry interface {
	comparable
	GetController() string
}

// applyUpdates returns the stored entries after the updates. An update replaces its controller's
// entry in place, or is added at the end. An empty update deletes the entry.
func applyUpdates[E entry](stored, updates []E, isEmpty func(E) bool) []E {
	if len(updates) == 0 {
		return stored
	}
	// A deleted entry is nil until the end, so that the indexes stay valid.
	var deleted E
	entries := slices.Clone(stored)
	indexes := make(map[string]int, len(entries))
	for i, e := range entries {
		indexes[e.GetController()] = i
	}
	for _, update := range updates {
		controller := update.GetController()
		switch i, exists := indexes[controller]; {
		case exists && isEmpty(update):
			entries[i] = deleted
			delete(indexes, controller)
		case exists:
			entries[i] = update
		case !isEmpty(update):
			indexes[controller] = len(entries)
			entries = append(entries, update)
		}
	}
	return slices.DeleteFunc(entries, func(e E) bool { return e == deleted })
}

func mergePlacements(req *umpirev1.MergePlacementRequest, log *notes.Log) []*umpirev1.ControllerPlacement {
	var updates []*umpirev1.ControllerPlacement
	for _, set := range req.GetSetPlacements() {
		updates = append(updates, newPlacement(set.Controller, set.Clusters))
	}
	if follow := req.GetFollow(); follow != nil {
		clusters := followedClusters(req.GetSpec().GetFollows(), follow.Leaders, log)
		updates = append(updates, newPlacement(follow.Controller, clusters))
	}
	isEmpty := func(p *umpirev1.ControllerPlacement) bool { return len(p.Placement) == 0 }
	return applyUpdates(req.GetSpec().GetPlacements(), updates, isEmpty)
}

func newPlacement(controller string, clusters []string) *umpirev1.ControllerPlacement {
	names := sets.Of(clusters)
	refs := make([]umpirev1.ClusterReference, len(names)) // one allocation for all
	p := &umpirev1.ControllerPlacement{Controller: controller, Placement: make([]*umpirev1.ClusterReference, len(names))}
	for i, name := range names {
		refs[i].Cluster = name
		p.Placement[i] = &refs[i]
	}
	return p
}

// followedClusters returns the clusters of the leaders that follows names.
func followedClusters(follows []*umpirev1.LeaderReference, leaders []*umpirev1.Leader, log *notes.Log) []string {
	type leaderKey struct{ group, kind, namespace, name string }
	clustersByLeader := map[leaderKey][]string{}
	for _, l := range leaders {
		key := leaderKey{l.GetGroup(), l.GetKind(), l.GetNamespace(), l.GetName()}
		clustersByLeader[key] = append(clustersByLeader[key], l.GetClusters()...)
	}
	var followed []string
	for _, ref := range follows {
		key := leaderKey{ref.GetGroup(), ref.GetKind(), ref.GetNamespace(), ref.GetName()}
		clusters, found := clustersByLeader[key]
		if !found {
			name := path.Join(key.kind, key.namespace, key.name)
			log.Warnf(codeLeaderMissing, name, "The leader %s was not supplied, so its clusters are not followed.", name)
			continue
		}
		followed = append(followed, clusters...)
		clustersByLeader[key] = nil // so that a leader that is named many times is copied once
	}
	return followed
}

func mergeOverrides(req *umpirev1.MergePlacementRequest) []*umpirev1.ControllerOverrides {
	var updates []*umpirev1.ControllerOverrides
	for _, set := range req.GetSetOverrides() {
		clusters := slices.Clone(set.Clusters)
		slices.SortFunc(clusters, func(a, b *umpirev1.ClusterPatches) int { return strings.Compare(a.Cluster, b.Cluster) })
		updates = append(updates, &umpirev1.ControllerOverrides{Controller: set.Controller, Clusters: clusters})
	}
	isEmpty := func(o *umpirev1.ControllerOverrides) bool { return len(o.Clusters) == 0 }
	return applyUpdates(req.GetSpec().GetOverrides(), updates, isEmpty)
}
