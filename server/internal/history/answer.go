package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/kinds"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// mostClusters bounds the names that one refused request can put in the index.
const mostClusters = 20_000

// clustersOf lists the clusters that a call involves, as a store can hold them.
func clustersOf(req, reply proto.Message) []string {
	clusters := kinds.Clusters(req, reply)
	if len(clusters) > mostClusters {
		clusters = slices.Clone(clusters[:mostClusters])
	}
	for i := range clusters {
		clusters[i] = storable(clusters[i])
	}
	return clusters
}

// digest identifies what a reply decides, whatever it started from and in whatever
// order. It is stored, so a change to it would show once as a switch of every answer.
func digest(reply proto.Message) int64 {
	sum := uint64(1) // not 0, which means no answer
	add := func(name string, value uint64) { sum += (xxhash.Sum64String(name) | 1) * (2*value + 1) }
	switch r := reply.(type) {
	case *umpirev1.SplitReplicasResponse:
		// Scaling up and down returns to earlier answers without flapping, so only a relocation counts.
		if r.GetMoves() == 0 {
			return 0
		}
		for _, a := range r.GetTargets() {
			add(a.GetName(), uint64(a.GetReplicas()))
		}
	case *umpirev1.ResolveOwnershipResponse:
		add(r.GetOwner().GetName(), xxhash.Sum64String(r.GetOwner().GetKind())^xxhash.Sum64String(r.GetOwner().GetNamespace()))
	case *umpirev1.CalculateRemedyActionsResponse:
		for _, c := range r.GetClusters() {
			for _, action := range c.GetActions() {
				add(c.GetName(), xxhash.Sum64String(action))
			}
		}
	case *umpirev1.MergePlacementResponse:
		for _, cluster := range r.GetClusters() {
			add(cluster, 0)
		}
	case *umpirev1.UpdateConditionsResponse:
		for _, c := range r.GetConditions() {
			add(c.GetType(), xxhash.Sum64String(c.GetStatus()))
		}
	default:
		return 0
	}
	return int64(sum)
}

// summary is a reply in one line.
func summary(reply proto.Message) string {
	var parts []string
	add := func(format string, args ...any) { parts = append(parts, prose.Clip(fmt.Sprintf(format, args...))) }
	switch r := reply.(type) {
	case *umpirev1.SplitReplicasResponse:
		for _, a := range r.GetTargets() {
			if a.GetDelta() != 0 {
				add("%s %d→%d", a.GetName(), a.GetReplicas()-a.GetDelta(), a.GetReplicas())
			} else if a.GetReplicas() > 0 {
				add("%s %d", a.GetName(), a.GetReplicas())
			}
		}
	case *umpirev1.ResolveOwnershipResponse:
		if len(r.GetRequeue()) > 0 {
			add("%s takes over from %s", r.GetOwner().GetName(), r.GetRequeue()[0].GetName())
		} else if r.GetOwner() != nil {
			add("%s owns it", r.GetOwner().GetName())
		}
	case *umpirev1.CalculateRemedyActionsResponse:
		for _, c := range r.GetClusters() {
			if len(c.GetActions()) > 0 {
				add("%s under %s", c.GetName(), strings.Join(c.GetActions(), "+"))
			} else if len(c.GetRemoved()) > 0 {
				add("%s off %s", c.GetName(), strings.Join(c.GetRemoved(), "+"))
			}
		}
	case *umpirev1.MergePlacementResponse:
		for _, cluster := range r.GetClusters() {
			if sets.Has(r.GetAdded(), cluster) {
				cluster = "+" + cluster
			}
			add("%s", cluster)
		}
		for _, cluster := range r.GetRemoved() {
			add("−%s", cluster)
		}
	case *umpirev1.UpdateConditionsResponse:
		for _, c := range r.GetConditions() {
			add("%s=%s", c.GetType(), c.GetStatus())
		}
	case *umpirev1.PlanResponse:
		add("%s on %s", prose.Count(len(r.GetItems()), "item"), prose.Count(len(r.GetClusters()), "cluster"))
	}
	return prose.List(parts)
}
