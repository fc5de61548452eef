// Package placement merges what several controllers want for one federated
// object, under KubeAdmiral's rules, and renders what each cluster receives.
//
// Each controller owns one placement and one set of overrides. A request replaces
// some of them and never changes the others.
package placement

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Limits bounds the work that a request can cause. A zero field takes its default.
type Limits struct {
	// RenderBytes is the most JSON to render for all clusters together, including
	// what copy patches duplicate. The default is 64 MiB.
	RenderBytes int
	// Depth is how deep a template, a value or a path may nest. The default is 100.
	Depth int
}

// Merge applies the request's updates and reports their effect.
// If the context ends, it stops and returns the context's error.
//
// The reply shares memory with the request, and its rendered objects share memory
// with each other. Clone a part before you change it.
func Merge(
	ctx context.Context, req *umpirev1.MergePlacementRequest, limits Limits,
) (*umpirev1.MergePlacementResponse, error) {
	limits = Limits{RenderBytes: cmp.Or(limits.RenderBytes, 64<<20), Depth: cmp.Or(limits.Depth, 100)}
	in, err := read(req, limits)
	if err != nil {
		return nil, err
	}
	spec := req.GetSpec()
	log := &notes.Log{Explaining: req.GetExplain()}
	reply := &umpirev1.MergePlacementResponse{Placements: mergePlacements(req, log), Overrides: mergeOverrides(req)}
	reply.Changed = !equalLists(reply.Placements, spec.GetPlacements()) ||
		!equalLists(reply.Overrides, spec.GetOverrides())
	setClusters(reply, req, log)
	reply.TemplateMetadata = metadata(in.template, log)

	r := renderer{template: in.template, limits: limits, asText: spec.GetTemplateJson() != "", log: log}
	steps := in.stepsByCluster(reply, req.GetControllerOrder(), log)
	for i, cluster := range reply.Clusters {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		reply.Conflicts = append(reply.Conflicts, conflicts(cluster, steps[i], in.template, log)...)
		if req.GetRender() {
			object, err := r.render(cluster, steps[i])
			if err != nil {
				return nil, err
			}
			reply.Rendered = append(reply.Rendered, object)
		}
	}
	reply.Warnings = log.Warnings
	reply.Explanation = log.Explanation
	return reply, nil
}

func equalLists[M proto.Message](a, b []M) bool {
	return slices.EqualFunc(a, b, func(x, y M) bool { return proto.Equal(x, y) })
}

// setClusters sets the reply's clusters, added and removed, from its placements.
func setClusters(reply *umpirev1.MergePlacementResponse, req *umpirev1.MergePlacementRequest, log *notes.Log) {
	stored := req.GetSpec().GetPlacements()
	before := clustersOf(stored)
	after := clustersOf(reply.Placements)
	var unknown []string
	if req.GetKnownClusters() != nil {
		known := sets.Of(req.KnownClusters.Names)
		unknown = sets.Minus(after, known)
		after = sets.Minus(after, unknown)
		before = slices.DeleteFunc(before, func(cluster string) bool { return !sets.Has(known, cluster) })
	}
	reply.Clusters = after
	reply.Added = sets.Minus(after, before)
	reply.Removed = sets.Minus(before, after)
	if !log.Explaining {
		return
	}
	placedBy := controllersByCluster(reply.Placements)
	wasPlacedBy := controllersByCluster(stored)
	for _, cluster := range after {
		log.Explainf(codePlaced, cluster, "%s is placed by %s.", cluster, prose.List(placedBy[cluster]))
	}
	for _, cluster := range reply.Removed {
		log.Explainf(codeRemoved, cluster, "%s is removed: it is dropped by %s, and no other controller places it.",
			cluster, prose.List(wasPlacedBy[cluster]))
	}
	for _, cluster := range unknown {
		log.Explainf(codeUnknownCluster, cluster, "%s is left out: it is chosen by %s, but is not a known cluster.",
			cluster, prose.List(placedBy[cluster]))
	}
}

// clustersOf returns the set of clusters that any of the placements has.
func clustersOf(placements []*umpirev1.ControllerPlacement) []string {
	var names []string
	for _, p := range placements {
		for _, ref := range p.Placement {
			names = append(names, ref.Cluster)
		}
	}
	return sets.Of(names)
}

func controllersByCluster(placements []*umpirev1.ControllerPlacement) map[string][]string {
	controllers := map[string][]string{}
	for _, p := range placements {
		for _, ref := range p.Placement {
			controllers[ref.Cluster] = append(controllers[ref.Cluster], p.Controller)
		}
	}
	return controllers
}
