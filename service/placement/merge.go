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

// replaced returns stored with each update in its controller's place, or at the
// end. An update that is empty deletes the entry.
func replaced[E entry](stored, updates []E, empty func(E) bool) []E {
	if len(updates) == 0 {
		return stored
	}
	var hole E
	entries := slices.Clone(stored)
	place := make(map[string]int, len(entries))
	for i, e := range entries {
		place[e.GetController()] = i
	}
	for _, update := range updates {
		controller := update.GetController()
		switch i, exists := place[controller]; {
		case empty(update) && exists:
			entries[i] = hole
			delete(place, controller)
		case empty(update):
		case exists:
			entries[i] = update
		default:
			place[controller] = len(entries)
			entries = append(entries, update)
		}
	}
	return slices.DeleteFunc(entries, func(e E) bool { return e == hole })
}

func mergePlacements(req *umpirev1.MergePlacementRequest, log *notes.Log) []*umpirev1.ControllerPlacement {
	var updates []*umpirev1.ControllerPlacement
	for _, set := range req.GetSetPlacements() {
		updates = append(updates, placementOf(set.GetController(), set.GetClusters()))
	}
	if follow := req.GetFollow(); follow != nil {
		updates = append(updates, placementOf(follow.GetController(), followed(req.GetSpec().GetFollows(), follow, log)))
	}
	return replaced(req.GetSpec().GetPlacements(), updates, func(p *umpirev1.ControllerPlacement) bool { return len(p.GetPlacement()) == 0 })
}

func placementOf(controller string, clusters []string) *umpirev1.ControllerPlacement {
	names := sets.Of(clusters)
	refs := make([]umpirev1.ClusterReference, len(names))
	p := &umpirev1.ControllerPlacement{Controller: controller, Placement: make([]*umpirev1.ClusterReference, len(names))}
	for i, name := range names {
		refs[i].Cluster = name
		p.Placement[i] = &refs[i]
	}
	return p
}

// followed is the clusters of the leaders that follows names.
func followed(follows []*umpirev1.LeaderReference, follow *umpirev1.Follow, log *notes.Log) []string {
	type identity struct{ group, kind, namespace, name string }
	supplied := map[identity][]string{}
	for _, l := range follow.GetLeaders() {
		id := identity{l.GetGroup(), l.GetKind(), l.GetNamespace(), l.GetName()}
		supplied[id] = append(supplied[id], l.GetClusters()...)
	}
	var clusters []string
	for _, ref := range follows {
		id := identity{ref.GetGroup(), ref.GetKind(), ref.GetNamespace(), ref.GetName()}
		theirs, ok := supplied[id]
		if !ok {
			name := path.Join(id.kind, id.namespace, id.name)
			log.Warnf("LEADER_MISSING", name, "The leader %s was not supplied, so its clusters are not followed.", name)
			continue
		}
		clusters = append(clusters, theirs...)
		supplied[id] = nil // a leader named twice adds nothing more
	}
	return clusters
}

func mergeOverrides(req *umpirev1.MergePlacementRequest) []*umpirev1.ControllerOverrides {
	var updates []*umpirev1.ControllerOverrides
	for _, set := range req.GetSetOverrides() {
		clusters := slices.Clone(set.GetClusters())
		slices.SortFunc(clusters, func(a, b *umpirev1.ClusterPatches) int { return strings.Compare(a.GetCluster(), b.GetCluster()) })
		updates = append(updates, &umpirev1.ControllerOverrides{Controller: set.GetController(), Clusters: clusters})
	}
	return replaced(req.GetSpec().GetOverrides(), updates, func(o *umpirev1.ControllerOverrides) bool { return len(o.GetClusters()) == 0 })
}
