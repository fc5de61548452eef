package controller

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.uber.org/zap"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/hub"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

// readWorld builds the world from the caches and from our own writes.
func (l *loop) readWorld(ctx context.Context) (scheduler.World, error) {
	var (
		bindings        hub.List[hub.ResourceBinding]
		clusterBindings hub.List[hub.ClusterResourceBinding]
		policies        hub.List[hub.PropagationPolicy]
		clusterPolicies hub.List[hub.ClusterPropagationPolicy]
		clusters        hub.List[hub.Cluster]
	)
	// Bindings are read first, because they follow from the others.
	for _, list := range []client.ObjectList{&bindings, &clusterBindings, &policies, &clusterPolicies, &clusters} {
		if err := l.client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return scheduler.World{}, err
		}
	}
	byKey := hub.Policies{}
	for _, p := range policies.Items {
		byKey[p.Key()] = &p.Policy
	}
	for _, p := range clusterPolicies.Items {
		byKey[p.Key()] = &p.Policy
	}

	world := scheduler.World{Now: l.now(), Clusters: l.readClusters(clusters.Items)}
	before := l.bindings
	l.bindings = make(map[string]*tracked, len(before))
	add := func(cached hub.Binding) {
		t := before[cached.Key()]
		if t == nil || t.latest.UID != cached.UID {
			t = &tracked{}
		}
		t.follow(&cached)
		value := t.latest.Value(l.Name)
		value.Policy = byKey.Of(t.latest)
		// Clusters may have changed while its scheduling was suspended.
		l.recheck = l.recheck || value.Ours && !t.wasOurs && value.Record != nil
		t.wasOurs = value.Ours
		t.applyHold(&value, world.Now)
		l.bindings[value.Key] = t
		world.Bindings = append(world.Bindings, &value)
	}
	for _, b := range bindings.Items {
		add(b.Binding)
	}
	for _, b := range clusterBindings.Items {
		add(b.Binding)
	}
	slices.SortFunc(world.Bindings, func(a, b *scheduler.Binding) int { return strings.Compare(a.Key, b.Key) })
	world.Recheck = l.recheck
	return world, nil
}

// readClusters also notes whether the bindings must be tested against them again.
func (l *loop) readClusters(items []hub.Cluster) []*karmada.Cluster {
	before := l.clusters
	l.clusters = make(map[string]*hub.Cluster, len(items))
	values := make([]*karmada.Cluster, len(items))
	for i := range items {
		c := &items[i]
		l.clusters[c.Name] = c
		values[i] = c.Value
		old := before[c.Name]
		if c.Problem != "" && (old == nil || old.Problem != c.Problem) {
			l.Log.Warn("a cluster cannot be read, so it has no room and no APIs",
				zap.String("cluster", c.Name), zap.String("cause", c.Problem))
		}
	}
	l.recheck = l.recheck || !maps.EqualFunc(before, l.clusters, (*hub.Cluster).FiltersLike)
	slices.SortFunc(values, func(a, b *karmada.Cluster) int { return strings.Compare(a.Name, b.Name) })
	return values
}
