package policysplit_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

type clusters = []*karmada.Cluster

const (
	twoTerms = divided +
		"clusterAffinities: [{affinityName: first, clusterNames: [a]}, {affinityName: second, clusterNames: [b]}]"
	oneCluster = dynamic + "spreadConstraints: [{spreadByField: cluster, maxGroups: 1}]"
	twoGroups  = dynamic + "spreadConstraints: [{spreadByField: cluster, minGroups: 2, maxGroups: 2}]"
	oneRegion  = dynamic +
		"spreadConstraints: [{spreadByField: cluster, maxGroups: 2}, {spreadByField: region, maxGroups: 1}]"
	overflow = dynamic +
		"clusterAffinities: [{affinityName: main, clusterNames: [a], " +
		"overflowAffinities: [{affinityName: o, clusterNames: [b]}]}]"
)

func weights(rules string) string {
	return "replicaScheduling: {replicaSchedulingType: Divided, weightPreference: {staticWeightList: [" + rules + "]}}"
}

func TestOneItem(t *testing.T) {
	roomy := clusters{cluster("a", 50), cluster("b", 50)}
	for _, c := range []struct {
		name                           string
		clusters                       clusters
		placement, annotation, current string
		total                          int32
		change                         func(*policysplit.Item)
		want, term, warning, explains  string
	}{
		{name: "no rules give equal weights", total: 6, want: "a=3 b=3"},
		{
			name: "static weights", total: 8, want: "a=6 b=2",
			placement: weights("{targetCluster: {}, weight: 1}, {targetCluster: {clusterNames: [a]}, weight: 3}"),
		},
		{
			name: "a cluster that no rule matches gets none", total: 4, want: "a=4",
			placement: weights("{targetCluster: {clusterNames: [a]}, weight: 1}"),
		},
		{
			name: "rules that match nothing give equal weights", total: 4, want: "a=2 b=2",
			placement: weights("{targetCluster: {clusterNames: [x]}, weight: 5}"),
		},
		{
			name: "dynamic weights follow allocatable and not free room", placement: dynamic, total: 8, want: "a=6 b=2",
			clusters: clusters{cluster("a", 10, cpus(300)), cluster("b", 90)},
		},
		{
			name: "a cluster with no status keeps its replicas in a rebalance", placement: dynamic,
			clusters: clusters{cluster("a", 0, noStatus), cluster("b", 50), cluster("c", 50)},
			current:  "a=5 b=6", total: 11, want: "a=5 b=3 c=3",
			change: func(item *policysplit.Item) { item.Choice = policysplit.Rebalance },
		},
		{
			name: "a cluster with no status takes only its part of a scale-down", placement: dynamic,
			clusters: clusters{cluster("a", 0, noStatus), cluster("b", 50)}, current: "a=10 b=10", total: 10, want: "a=5 b=5",
		},
		{
			name: "overflow is a tier", placement: overflow, clusters: clusters{cluster("a", 4), cluster("b", 50)},
			total: 6, want: "a=4 b=2", term: "main",
		},
		{name: "nothing is rebalanced unasked", current: "a=6", total: 6, want: "a=6"},
		{name: "maxMoves", annotation: "balanced: {maxMoves: 1}", current: "a=6", total: 6, want: "a=5 b=1"},
		{
			name: "Never ignores maxMoves", annotation: "balanced: {maxMoves: 1}", current: "a=6", total: 6, want: "a=6",
			change: func(item *policysplit.Item) { item.Choice = policysplit.Never },
		},
		{
			name: "a later entry wins field by field", total: 10, want: "a=2 b=8",
			annotation: "targets: [{min: 2, max: 3}, {clusterNames: [b], max: 100%, weight: 100}]",
		},
		{
			name: "selectors read a cluster's own fields", total: 9, want: "a=1 b=2 c=6",
			clusters: clusters{
				cluster("a", 50, zones("x", "y")), cluster("b", 50, zones("x")), cluster("c", 50, region("eu")),
			},
			annotation: "targets: [{labelSelector: zone=y, max: 1}, {labelSelector: 'zone!=y,region!=eu', max: 2}]",
		},
		{
			name: "provider is a cluster's own field, and wins over a label", total: 6, want: "a=1 b=5",
			clusters: clusters{
				cluster("a", 50, func(c *karmada.Cluster) { c.Provider = "x" }, label("provider", "y")),
				cluster("b", 50, label("provider", "y")),
			},
			annotation: "{domainLabel: provider, balanced: {domains: [{name: x, max: 1}]}}",
		},
		{
			name: "survive by region", total: 4, annotation: "{domainLabel: region, balanced: {survive: {minAvailable: 100%}}}",
			clusters: clusters{
				cluster("a", 50, region("eu")), cluster("b", 50, region("eu")), cluster("c", 50, label("region", "us")),
			},
			want: "a=2 b=2 c=4",
		},
		{
			name: "a cluster in several zones is a domain of its own", total: 4, want: "a=4 b=4",
			clusters:   clusters{cluster("a", 50, zones("x", "y")), cluster("b", 50, zones("x"))},
			annotation: "{domainLabel: zone, balanced: {survive: {minAvailable: 100%}}}",
		},
		{
			name: "a cluster with no domain", total: 2, want: "a=1 b=1", annotation: "domainLabel: region",
			clusters: clusters{cluster("a", 50, region("eu")), cluster("b", 50)},
			warning:  "DOMAIN_LABEL_MISSING: The domainLabel region is missing on b.",
		},
		{
			name: "a lost domain is not an error", total: 2, want: "a=1 b=1",
			annotation: "balanced: {domains: [{name: gone, min: 1}]}", warning: "0 of 1 in gone",
		},
		{
			name: "survive cannot be met", clusters: clusters{cluster("a", 50), cluster("b", 1)}, total: 4, want: "a=3 b=1",
			annotation: "balanced: {survive: {minAvailable: 2}}",
			warning:    "CANNOT_SURVIVE: Its minAvailable is 2, but it keeps only 1 if a is lost: cpu ran out.",
		},
		{
			name: "a total below the floors cannot survive", total: 2, want: "b=1 c=1",
			clusters: clusters{
				cluster("a", 50, region("eu")), cluster("b", 50, region("eu")), cluster("c", 50, region("us")),
			},
			annotation: "{domainLabel: region, balanced: {survive: {minAvailable: 2}}, targets: [{min: 1}]}",
			warning:    "if eu is lost: its mins add up to 3, which is more than its total, so each min is also a max.",
		},
		{
			name: "a floor cannot be met", clusters: clusters{cluster("a", 50), cluster("b", 1)}, total: 6, want: "a=5 b=1",
			annotation: "targets: [{min: 2}]", warning: "FLOOR_LOWERED: It gets less than a pin or min asks for: 1 of 2 on b.",
		},
		{name: "a total below the floors is no fault", annotation: "targets: [{min: 2}]", total: 2, want: "a=1 b=1"},
		{
			name: "a floor above the total has no room", clusters: clusters{cluster("a", 50), cluster("b", 0)},
			total: 1, want: "a=1", annotation: "targets: [{clusterNames: [b], min: 2}]", warning: "0 of 2 on b",
		},
		{
			name: "a floor on a cluster that it may not use", clusters: clusters{cluster("a", 50), cluster("b", 50, notReady)},
			total: 6, want: "a=6", annotation: "targets: [{clusterNames: [b], min: 2}]", warning: "0 of 2 on b",
		},
		{
			name: "a cluster that is not ready keeps its replicas and gets no more", current: "a=2 b=2", total: 10,
			clusters: clusters{cluster("a", 50, notReady), cluster("b", 50)}, want: "a=2 b=8",
		},
		{
			name: "a cap moves replicas", current: "a=4 b=4", total: 8, want: "a=1 b=7",
			change: func(item *policysplit.Item) { item.Binding.Caps = map[string]int32{"a": 1} },
		},
		{
			name: "current replicas fit although none is running", clusters: clusters{cluster("a", 3)}, current: "a=5", total: 7,
			change: func(item *policysplit.Item) { item.Binding.Running = map[string]int32{} },
			want:   "a=5", warning: "UNPLACED: It leaves 2 of 7 replicas unplaced: cpu ran out.",
		},
		{
			name: "a summary evicts nothing", clusters: clusters{cluster("a", -9), cluster("b", 9)},
			current: "a=5", total: 5, want: "a=5",
		},
		{
			name: "it says why it leaves", current: "a=2 gone=1", total: 3, want: "b=3",
			change:   func(item *policysplit.Item) { item.Binding.EvictedFrom = []string{"a"} },
			explains: "It must leave a (the resource is being evicted from it) and gone (it does not exist).",
		},
		{
			name: "the next term", placement: twoTerms, clusters: clusters{cluster("a", 3), cluster("b", 50)},
			total: 4, want: "b=4", term: "second",
		},
		{
			name: "the term that places most", placement: twoTerms, clusters: clusters{cluster("a", 2), cluster("b", 3)},
			total: 4, want: "b=3", term: "second", warning: "UNPLACED",
		},
		{
			name: "the earliest of tied terms", placement: twoTerms, clusters: clusters{cluster("a", 3), cluster("b", 3)},
			total: 4, want: "a=3", term: "first", warning: "UNPLACED",
		},
		{
			name: "OnlyAside stays under its term", placement: twoTerms, clusters: clusters{cluster("a", 0), cluster("b", 50)},
			current: "a=3", total: 4, want: "a=3", term: "first", warning: "UNPLACED",
			change: func(item *policysplit.Item) { item.Choice = policysplit.OnlyAside },
		},
		{
			name: "spread with too little room adds what fits", placement: oneCluster,
			clusters: clusters{cluster("a", 2), cluster("b", 3)}, total: 9, want: "b=3", warning: "UNPLACED",
		},
		{
			name: "spread does not move to a cluster that is too small as well", placement: oneCluster,
			clusters: clusters{cluster("a", 1), cluster("b", 8)}, current: "a=5", total: 10, want: "a=6", warning: "UNPLACED",
		},
		{
			name: "spread moves to a cluster that holds all", placement: oneCluster,
			clusters: clusters{cluster("a", 1), cluster("b", 10)}, current: "a=5", total: 10, want: "b=10",
		},
		{
			name: "spread replaces a cluster that is emptied", placement: twoGroups, current: "a=3 b=3", total: 6,
			clusters:   clusters{cluster("a", 50), cluster("b", 47), cluster("c", 50)},
			annotation: "targets: [{weight: 1}, {clusterNames: [a], max: 0}]", want: "b=3 c=3",
		},
		{
			name: "spread with no other cluster", placement: twoGroups, current: "a=3 b=3", total: 6, want: "b=6",
			clusters: clusters{cluster("a", 50), cluster("b", 50)}, annotation: "targets: [{clusterNames: [a], max: 0}]",
			warning: "SPREAD_UNMET: Its spread constraints ask for 2 clusters, but its replicas are in 1.",
		},
		{
			name: "one replica cannot spread", placement: twoGroups, current: "a=1", total: 1, want: "a=1",
			clusters: clusters{cluster("a", 50), cluster("b", 50)},
		},
		{
			name: "unlimited room", total: 500, placement: dynamic, want: "a=3 b=497",
			clusters: clusters{
				cluster("a", 3), cluster("b", 0, func(c *karmada.Cluster) { c.Allocatable, c.UnlimitedRoom = nil, true }),
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.clusters == nil {
				c.clusters = roomy
			}
			scheduler := newScheduler(t, c.clusters, cmp.Or(c.placement, divided))
			item := newItem("web", scheduler, parse(t, c.annotation), c.total, c.current)
			if c.change != nil {
				c.change(item)
			}
			a := schedule(t, c.clusters, policysplit.Options{}, item)[0]
			if a.Err != nil || show(a.Clusters) != c.want || a.Term != c.term || a.DecisionID != "id" {
				t.Errorf("got %q under %q (%v), want %q under %q", show(a.Clusters), a.Term, a.Err, c.want, c.term)
			}
			warnings, explanation := messages(a.Warnings), messages(a.Explanation)
			if !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("the warnings are %q, want %q", warnings, c.warning)
			}
			if explanation == "" || !strings.Contains(explanation, c.explains) {
				t.Errorf("the explanation is %q, want %q", explanation, c.explains)
			}
		})
	}
}
