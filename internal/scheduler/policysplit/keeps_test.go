package policysplit_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

func TestKeeps(t *testing.T) {
	const survive = "{domainLabel: region, balanced: {survive: {minAvailable: 50%}}}"
	for _, c := range []struct {
		placement, annotation, current string
		want                           bool
		term                           string
	}{
		{current: "a=6", want: true},
		{current: "a=5"},
		{current: "a=7"},
		{current: "a=5 gone=1"},
		{current: "a=6", placement: "{}"},
		{current: "a=6", annotation: "targets: [{min: 1}]"},
		{current: "a=4 b=1 c=1", annotation: "targets: [{min: 1}]", want: true},
		{current: "a=4 b=1 c=1", annotation: "targets: [{max: 50%}]"},
		{current: "a=2 b=2 c=2", annotation: "targets: [{min: 3}]", want: true},
		{current: "a=3 b=3", annotation: "{domainLabel: region, balanced: {domains: [{name: eu, max: 5}]}}"},
		{current: "a=3 b=3", annotation: "{domainLabel: region, balanced: {domains: [{name: us, min: 1}]}}"},
		{current: "a=3 b=3", annotation: survive},
		{current: "a=3 c=3", annotation: survive, want: true},
		{current: "a=9 c=3", annotation: survive, want: true},
		{current: "a=9 c=2", annotation: survive},
		{current: "a=6", annotation: survive, placement: divided + "clusterAffinity: {exclude: [c]}", want: true},
		{current: "b=6", placement: twoTerms, want: true, term: "second"},
		{current: "a=3 b=3", placement: twoTerms},
		{current: "a=3 b=3", placement: oneCluster},
		{current: "c=6", placement: oneCluster, want: true},
		{current: "c=6", placement: oneRegion, want: true},
		{current: "a=3 c=3", placement: oneRegion},
	} {
		for _, free := range []int64{0, 50} {
			all := clusters{cluster("a", 50, region("eu")), cluster("b", free, region("eu")), cluster("c", free, region("us"))}
			item := newItem("web", newScheduler(t, all, cmp.Or(c.placement, divided)), parse(t, c.annotation), 6, c.current)
			term, ok := item.Keeps()
			if ok != c.want || term != c.term {
				t.Errorf("%+v with %d free: got %q, %v", c, free, term, ok)
			}
		}
	}
}

func drawAnnotation(t *rapid.T) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "part") }
	return fmt.Sprintf("{%s balanced: {%s %s}, targets: [{%s}, {labelSelector: region=r0, %s}]}",
		pick("", "domainLabel: region,"), pick("", "survive: {minAvailable: 60%},", "survive: {minAvailable: 2},"),
		pick("", "domains: [{name: r0, max: 50%}]", "domains: [{name: r1, min: 2}, {name: c0, weight: 2}]"),
		pick("", "min: 1", "max: 4", "min: 10%"), pick("", "tier: 1", "weight: 0", "replicas: 2", "limit: 1"))
}

func drawClusters(t *rapid.T) clusters {
	all := make(clusters, rapid.IntRange(1, 5).Draw(t, "clusters"))
	for i := range all {
		all[i] = cluster(fmt.Sprint("c", i), rapid.Int64Range(-1, 12).Draw(t, "free"), region(fmt.Sprint("r", i%3)))
		states := []func(*karmada.Cluster){cpus(100), cpus(50), cpus(20), notReady, noStatus}
		rapid.SampledFrom(states).Draw(t, "state")(all[i])
	}
	return all
}

func drawItem(t *rapid.T, name, annotation string, all clusters, placements ...string) *policysplit.Item {
	var current []string
	for _, c := range all {
		n := rapid.IntRange(-2, 4).Draw(t, "current")
		if n > 0 {
			current = append(current, fmt.Sprint(c.Name, "=", n))
		}
	}
	scheduler := newScheduler(t, all, rapid.SampledFrom(placements).Draw(t, "placement"))
	total := rapid.Int32Range(0, 12).Draw(t, "total")
	return newItem(name, scheduler, parse(t, annotation), total, strings.Join(current, " "))
}

func TestNoClusterGetsMoreThanItsRoom(t *testing.T) {
	const terms = divided + "clusterAffinities: [{affinityName: first, clusterNames: [c0]}, {affinityName: any}]"
	rapid.Check(t, func(t *rapid.T) {
		all := drawClusters(t)
		items := make([]*policysplit.Item, rapid.IntRange(1, 4).Draw(t, "items"))
		for i := range items {
			items[i] = drawItem(t, fmt.Sprint("w", i), drawAnnotation(t), all, divided, dynamic, terms, oneCluster, oneRegion)
		}
		answers := schedule(t, all, policysplit.Options{}, items...)
		for _, c := range all {
			var gain int64
			for i, a := range answers {
				has := karmada.ReplicasByCluster(items[i].Binding.Clusters)[c.Name]
				gets := karmada.ReplicasByCluster(a.Clusters)[c.Name]
				if gets > has && (c.Taints != nil || c.Free == nil) {
					t.Fatalf("%s grows on %s", items[i].Name, c.Name)
				}
				if a.Err == nil {
					gain += int64(gets - has)
				}
			}
			if 1000*gain > c.Room()["cpu"] {
				t.Fatalf("%s gains %d replicas, but its room is %v", c.Name, gain, c.Room())
			}
		}
	})
}

func isComplete(a policysplit.Answer) bool {
	isShort := slices.ContainsFunc(a.Warnings, bounds.IsUnmet)
	return a.Unplaced == 0 && len(a.WaitsFor) == 0 && len(a.Clusters) > 0 && !isShort
}

func TestKeepsAgreesWithSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := drawClusters(t)
		annotation := drawAnnotation(t)
		item := drawItem(t, "web", annotation, all, divided, dynamic)
		a := schedule(t, all, policysplit.Options{}, item)[0]
		if a.Err != nil {
			return
		}
		_, kept := item.Keeps()
		var sum int32
		for _, c := range item.Binding.Clusters {
			sum += c.Replicas
		}
		// Keeps does not look at room, and survive does not count on a cluster of weight 0.
		// So with such a cluster and little room, Schedule may add a surplus to a split that is kept.
		mayDiffer := len(a.WaitsFor) > 0 || a.Surplus > 0 && strings.Contains(annotation, "weight: 0")
		if kept && sum == item.Binding.Replicas && !mayDiffer && show(a.Clusters) != show(item.Binding.Clusters) {
			t.Fatalf("it keeps %v, but Schedule gives %v", item.Binding.Clusters, a.Clusters)
		}
		if !isComplete(a) {
			return
		}
		item.Binding.Clusters = a.Clusters
		for _, c := range all {
			c.Free = nil
		}
		_, kept = item.Keeps()
		if !kept {
			t.Fatalf("Schedule gives %v, but a full fleet does not keep it\n%s", a.Clusters, messages(a.Warnings))
		}
	})
}
