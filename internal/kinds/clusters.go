package kinds

import (
	"slices"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Clusters lists, in a new slice, the clusters that a decision or a plan involves. Either message may be nil.
func Clusters(req, reply proto.Message) []string {
	switch r := req.(type) {
	case *umpirev1.SplitReplicasRequest:
		return names(r.GetTargets(), (*umpirev1.Target).GetName)
	case *umpirev1.CalculateRemedyActionsRequest:
		return names(r.GetClusters(), (*umpirev1.ClusterState).GetName)
	}
	switch r := reply.(type) {
	case *umpirev1.MergePlacementResponse:
		return slices.Concat(r.GetClusters(), r.GetRemoved())
	case *umpirev1.PlanResponse:
		return slices.Clone(r.GetClusters())
	}
	return nil
}

// Names lists the decisions by name.
func Names() []string { return names(All, func(k *Kind) string { return k.Name }) }

func names[T any](items []T, name func(T) string) []string {
	found := make([]string, len(items))
	for i, item := range items {
		found[i] = name(item)
	}
	return found
}
