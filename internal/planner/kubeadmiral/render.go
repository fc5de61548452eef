package kubeadmiral

import (
	"context"
	"math"
	"strconv"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// parse reads an object that Merge rendered, and so has already bounded. It is nil if there is none.
func parse(text string) *jsontree.Node {
	node, err := jsontree.Parse(text, math.MaxInt32)
	if err != nil {
		return nil
	}
	return node
}

func replicasOf(object *jsontree.Node) *jsontree.Node {
	if node := object.Get("spec", "replicas"); node != nil && node.String() != "null" {
		return node
	}
	return nil
}

func target(rendered *umpirev1.RenderedObject, log *notes.Log) *umpirev1.PlanTarget {
	t := &umpirev1.PlanTarget{Name: rendered.GetCluster(), Error: rendered.GetError()}
	if t.GetError() != nil {
		return t
	}
	if node := replicasOf(parse(rendered.GetObjectJson())); node != nil {
		if n, err := strconv.ParseInt(node.String(), 10, 32); err == nil && n >= 0 {
			t.Replicas = proto.Int32(int32(n))
		} else {
			log.Warnf("REPLICAS_NOT_A_COUNT", t.GetName(), "On %s, spec.replicas is not a whole number from 0 to %d, so no replicas are counted there.", t.GetName(), math.MaxInt32)
		}
	}
	return t
}

// renderer repeats a request that has succeeded, once an object is first asked
// for. Most plans ask for none, and need not hold one for every cluster.
func renderer(ctx context.Context, req *umpirev1.MergePlacementRequest) func(*umpirev1.PlanTarget) fleet.Content {
	objects := sync.OnceValue(func() map[string]string {
		reply, err := placement.Merge(ctx, req, placement.Limits{})
		if err != nil {
			return nil
		}
		byCluster := make(map[string]string, len(reply.GetRendered()))
		for _, rendered := range reply.GetRendered() {
			byCluster[rendered.GetCluster()] = rendered.GetObjectJson()
		}
		return byCluster
	})
	return func(t *umpirev1.PlanTarget) fleet.Content {
		return fleet.Content{Object: parse(objects()[t.GetName()])}
	}
}
