package kubeadmiral

import (
	"context"
	"math"
	"strconv"
	"sync"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// toTarget returns the target of one cluster, with the replicas of the object that it receives.
func toTarget(rendered *umpirev1.RenderedObject, log *notes.Log) *umpirev1.PlanTarget {
	target := &umpirev1.PlanTarget{Name: rendered.GetCluster(), Error: rendered.GetError()}
	replicas := replicasOf(parseRendered(rendered))
	if replicas == nil {
		return target
	}
	count, err := strconv.ParseInt(replicas.String(), 10, 32)
	if err != nil || count < 0 {
		log.Warnf(replicasNotACount, target.GetName(),
			"On %s, spec.replicas is not a whole number from 0 to %d, so no replicas are counted there.",
			target.GetName(), math.MaxInt32)
		return target
	}
	target.Replicas = new(int32(count))
	return target
}

// parseRendered returns nil if no object was rendered. It needs no depth limit, because Merge has applied one.
func parseRendered(rendered *umpirev1.RenderedObject) *jsontree.Node {
	object, _ := jsontree.Parse(rendered.GetObjectJson(), math.MaxInt32)
	return object
}

// replicasOf returns spec.replicas, or nil if it is missing or null.
func replicasOf(object *jsontree.Node) *jsontree.Node {
	replicas := object.Get("spec", "replicas")
	if replicas == nil || replicas.String() == "null" {
		return nil
	}
	return replicas
}

// lazyRenderer repeats a successful request when an object is first needed.
// Most plans need none, so they do not keep an object for every cluster in memory.
func lazyRenderer(
	ctx context.Context, req *umpirev1.MergePlacementRequest, limits placement.Limits,
) func(*umpirev1.PlanTarget) fleet.Content {
	renderAll := sync.OnceValue(func() map[string]*umpirev1.RenderedObject {
		reply, _ := placement.Merge(ctx, req, limits) // the same request and limits have already succeeded
		byCluster := map[string]*umpirev1.RenderedObject{}
		for _, rendered := range reply.GetRendered() {
			byCluster[rendered.GetCluster()] = rendered
		}
		return byCluster
	})
	return func(target *umpirev1.PlanTarget) fleet.Content {
		return fleet.Content{Object: parseRendered(renderAll()[target.GetName()])}
	}
}
