// Package placement merges what several controllers want for one federated
// object, under KubeAdmiral's rules, and renders what each cluster receives.
//
// Each controller owns one placement and one set of overrides. A request replaces
// some of them and never touches the others.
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
	// RenderBytes is the most JSON to render for all clusters together, counting
	// what copy patches duplicate. The default is 64 MiB.
	RenderBytes int
	// Depth is how deep a template, a value or a path may nest. The default is 100.
	Depth int
}

// Merge applies the request's updates and reports their effect. The reply shares
// memory with the request, and its rendered objects with each other, so clone
// what you mean to change. It stops early, with the context's error, once that ends.
func Merge(ctx context.Context, req *umpirev1.MergePlacementRequest, limits Limits) (*umpirev1.MergePlacementResponse, error) {
	limits = Limits{RenderBytes: cmp.Or(limits.RenderBytes, 64<<20), Depth: cmp.Or(limits.Depth, 100)}
	in, err := read(req, limits)
	if err != nil {
		return nil, err
	}
	spec := req.GetSpec()
	log := &notes.Log{Explaining: req.GetExplain()}
	reply := &umpirev1.MergePlacementResponse{
		Placements: mergePlacements(req, log),
		Overrides:  mergeOverrides(req),
	}
	reply.Changed = !slices.EqualFunc(reply.GetPlacements(), spec.GetPlacements(), samePlacement) ||
		!slices.EqualFunc(reply.GetOverrides(), spec.GetOverrides(), sameOverrides)

	known := sets.Of(req.GetKnownClusters().GetNames())
	placed := func(placements []*umpirev1.ControllerPlacement) (kept, unknown []string) {
		all := union(placements)
		if req.GetKnownClusters() == nil {
			return all, nil
		}
		unknown = sets.Minus(all, known)
		return sets.Minus(all, unknown), unknown
	}
	before, _ := placed(spec.GetPlacements())
	after, unknown := placed(reply.GetPlacements())
	reply.Clusters, reply.Added, reply.Removed = after, sets.Minus(after, before), sets.Minus(before, after)
	if log.Explaining {
		explainPlacement(log, req, reply, unknown)
	}

	reply.TemplateMetadata = metadata(in.template, log)
	r := renderer{input: in, limits: limits, asText: spec.GetTemplateJson() != "", log: log}
	steps := stepsByCluster(reply, req.GetControllerOrder(), in, log)
	for _, cluster := range after {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		reply.Conflicts = append(reply.Conflicts, conflicts(cluster, steps[cluster], in.template, log)...)
		if req.GetRender() {
			object, err := r.render(cluster, steps[cluster])
			if err != nil {
				return nil, err
			}
			reply.Rendered = append(reply.Rendered, object)
		}
	}
	reply.Warnings, reply.Explanation = log.Warnings, log.Explanation
	return reply, nil
}

func samePlacement(a, b *umpirev1.ControllerPlacement) bool {
	return a.GetController() == b.GetController() && slices.EqualFunc(a.GetPlacement(), b.GetPlacement(),
		func(x, y *umpirev1.ClusterReference) bool { return x.GetCluster() == y.GetCluster() })
}

func sameOverrides(a, b *umpirev1.ControllerOverrides) bool { return a == b || proto.Equal(a, b) }

func union(placements []*umpirev1.ControllerPlacement) []string {
	var names []string
	for _, p := range placements {
		for _, ref := range p.GetPlacement() {
			names = append(names, ref.GetCluster())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func explainPlacement(log *notes.Log, req *umpirev1.MergePlacementRequest, reply *umpirev1.MergePlacementResponse, unknown []string) {
	now, before := choosers(reply.GetPlacements()), choosers(req.GetSpec().GetPlacements())
	for _, cluster := range reply.GetClusters() {
		log.Explainf("PLACED", cluster, "%s is placed by %s.", cluster, prose.List(now[cluster]))
	}
	for _, cluster := range reply.GetRemoved() {
		log.Explainf("REMOVED", cluster, "%s is removed: it is dropped by %s, and no other controller places it.", cluster, prose.List(before[cluster]))
	}
	for _, cluster := range unknown {
		log.Explainf("UNKNOWN_CLUSTER", cluster, "%s is left out: it is chosen by %s, but is not a known cluster.", cluster, prose.List(now[cluster]))
	}
}

// choosers lists, for each cluster, the controllers that place it.
func choosers(placements []*umpirev1.ControllerPlacement) map[string][]string {
	by := map[string][]string{}
	for _, p := range placements {
		for _, ref := range p.GetPlacement() {
			by[ref.GetCluster()] = append(by[ref.GetCluster()], p.GetController())
		}
	}
	return by
}
