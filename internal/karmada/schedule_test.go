package karmada

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
)

const (
	equal      = "replicaScheduling: {}"
	dynamic    = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}"
	aggregated = "replicaScheduling: {replicaDivisionPreference: Aggregated}"
	twoTerms   = "clusterAffinities: [{affinityName: a, clusterNames: [east]}, {affinityName: b, clusterNames: [west]}], "
)

var deployment = API{"apps/v1", "Deployment"}

func decode[T any](t rapid.TB, fields string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func cluster(t rapid.TB, name string, pods int, spec string) *Cluster {
	status := fmt.Sprintf(`apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}],
		resourceSummary: {allocatable: {pods: %d}}`, pods)
	return NewCluster(name, nil, decode[ClusterSpec](t, spec), decode[ClusterStatus](t, status))
}

func scheduler(t rapid.TB, placement string, clusters ...*Cluster) *Scheduler {
	t.Helper()
	s, err := NewScheduler(NewSnapshot(clusters), new(decode[Placement](t, placement)), nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func binding(replicas int32, bound ...TargetCluster) *Binding {
	return &Binding{API: deployment, Replicas: replicas, State: State{Clusters: bound}}
}

func with(b *Binding, change func(*Binding)) *Binding {
	change(b)
	return b
}

func TestSchedule(t *testing.T) {
	clusters := []*Cluster{
		cluster(t, "west", 6, "region: us"), cluster(t, "east", 2, "region: eu"), cluster(t, "north", 4, "region: eu"),
	}
	const oneRegion = "spreadConstraints: [{spreadByField: region, maxGroups: 1}, {minGroups: 2, maxGroups: 2}], "
	for name, tt := range map[string]struct {
		placement string
		binding   *Binding
		want      string
	}{
		"duplicated":                        {"", binding(1), "[{west 1} {north 1} {east 1}]"},
		"what is not a workload goes whole": {dynamic, binding(0), "[{east 0} {north 0} {west 0}]"},
		"by room":                           {dynamic, binding(6), "[{east 1} {north 2} {west 3}]"},
		"the largest matching weight counts": {
			`replicaScheduling: {weightPreference: {staticWeightList: [
				{targetCluster: {clusterNames: [east]}, weight: 3}, {targetCluster: {exclude: [north]}, weight: 1}]}}`,
			binding(8), "[{east 6} {west 2}]",
		},
		"running replicas add to the room": {aggregated, binding(5, TargetCluster{"east", 3}), "[{east 5}]"},
		"the binding's order decides a tie when scaling down": {
			aggregated, binding(2, TargetCluster{"east", 2}, TargetCluster{"west", 2}), "[{east 2}]",
		},
		"a fresh binding is split again": {
			aggregated, with(binding(2, TargetCluster{"east", 2}), func(b *Binding) { b.Fresh = true }), "[{west 2}]",
		},
		"a bound cluster ranks first": {
			"spreadConstraints: [{maxGroups: 1}], " + dynamic, binding(3, TargetCluster{"east", 1}), "[{east 3}]",
		},
		"unless it has too little room": {
			"spreadConstraints: [{maxGroups: 1}], " + dynamic, binding(5, TargetCluster{"east", 1}), "[{west 5}]",
		},
		"by region":                      {oneRegion + dynamic, binding(3), "[{east 1} {north 2}]"},
		"static weights ignore a spread": {oneRegion + equal, binding(3), "[{east 1} {north 1} {west 1}]"},
		"the first term that fits":       {twoTerms + dynamic, binding(3), "b[{west 3}]"},
		"the observed term comes first": {
			twoTerms + dynamic, with(binding(1), func(b *Binding) { b.ObservedTerm = "b" }), "b[{west 1}]",
		},
		"unless the binding is fresh": {
			twoTerms + dynamic, with(binding(1), func(b *Binding) { b.State = State{ObservedTerm: "b", Fresh: true} }),
			"a[{east 1}]",
		},
		"overflow takes what does not fit": {
			`clusterAffinities: [{affinityName: a, clusterNames: [east],
				overflowAffinities: [{affinityName: o, clusterNames: [west]}]}], ` + dynamic,
			binding(3), "a[{east 2} {west 1}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := scheduler(t, tt.placement, clusters...).Schedule(tt.binding, &notes.Log{})
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Term + fmt.Sprint(result.Clusters); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func unschedulable(t *testing.T, s *Scheduler, b *Binding, log *notes.Log) *UnschedulableError {
	t.Helper()
	result, err := s.Schedule(b, log)
	failed, ok := errors.AsType[*UnschedulableError](err)
	if !ok {
		t.Fatalf("got %v, %v", result, err)
	}
	return failed
}

func TestFailures(t *testing.T) {
	var clusters []*Cluster
	for i := range 40 {
		clusters = append(clusters, cluster(t, fmt.Sprint("c", i), 1, fmt.Sprint("region: r", i)))
	}
	const regions = "spreadConstraints: [{spreadByField: region, minGroups: %d, maxGroups: %[1]d}, {maxGroups: 50}]"
	for placement, want := range map[string]struct {
		reason    FailureReason
		shortfall int64
	}{
		dynamic: {InsufficientRoom, 10},
		"spreadConstraints: [{maxGroups: 3}], " + dynamic:     {InsufficientRoom, 47},
		"spreadConstraints: [{minGroups: 41, maxGroups: 41}]": {SpreadUnsatisfied, 50},
		"spreadConstraints: [{}]":                             {SpreadUnsatisfied, 50},
		fmt.Sprintf(regions, 41):                              {SpreadUnsatisfied, 50},
		fmt.Sprintf(regions, 20):                              {SearchTooLarge, 50},
		`clusterAffinities: [{affinityName: a, clusterNames: [x]}, {affinityName: b, clusterNames: [c1, c2]},
			{affinityName: c, clusterNames: [c1]}], ` + dynamic: {NoCandidate, 48},
	} {
		got := unschedulable(t, scheduler(t, placement, clusters...), binding(50), &notes.Log{})
		if got.Failures[0].Reason != want.reason || got.Shortfall() != want.shortfall {
			t.Errorf("%s: got reason %s and shortfall %d, want %v", placement, got.Failures[0].Reason, got.Shortfall(), want)
		}
	}
}

func TestEachFilterRejects(t *testing.T) {
	const taint = "taints: [{key: k, effect: NoSchedule}]"
	deleting := cluster(t, "a-deleting", 1, "")
	deleting.Deleting = true
	s := scheduler(t, "clusterAffinity: {exclude: [c-excluded]}, spreadConstraints: [{spreadByField: zone}, {}]",
		deleting, cluster(t, "b-removed", 1, ""), cluster(t, "c-excluded", 1, ""), cluster(t, "d-tainted", 1, taint),
		NewCluster("e-new", nil, ClusterSpec{}, ClusterStatus{}), cluster(t, "f-bound", 1, taint),
		cluster(t, "g-evicted", 1, "zones: [z], taints: [{key: k, effect: PreferNoSchedule}]"))
	b := binding(1, TargetCluster{"f-bound", 1})
	b.Removed = []string{"b-removed"}
	b.EvictedFrom = []string{"g-evicted"}
	log := &notes.Log{Explaining: true}
	rejections := unschedulable(t, s, b, log).Failures[0].Rejections
	want := []notes.Code{
		rejectedPresence, rejectedPresence, rejectedAffinity, rejectedTaint, rejectedAPI, rejectedTopology, rejectedEviction,
	}
	if !slices.EqualFunc(want, log.Explanation, notes.Code.Is) {
		t.Errorf("got %v, want %v", log.Explanation, want)
	}
	if !rejections["c-excluded"].Mismatch.Excluded || rejections["d-tainted"].Taint.Key != "k" ||
		rejections["f-bound"].MissingField != "zone" || rejections["b-removed"].Filter != RemovalFilter {
		t.Errorf("got %v", rejections)
	}
}

func TestTolerations(t *testing.T) {
	tainted := cluster(t, "east", 1, "taints: [{key: k, value: v, effect: NoExecute}]")
	for toleration, want := range map[string]bool{
		"operator: Exists": true, "key: k, value: v": true, "key: k": false, "key: other, operator: Exists": false,
		"operator: Exists, effect: NoSchedule": false,
	} {
		_, err := scheduler(t, "clusterTolerations: [{"+toleration+"}]", tainted).Schedule(binding(1), &notes.Log{})
		if (err == nil) != want {
			t.Errorf("%s: got %v", toleration, err)
		}
	}
}

func TestAClusterWithNoStatusHasNoAPIsAndNoRoom(t *testing.T) {
	s := scheduler(t, dynamic, NewCluster("new", nil, ClusterSpec{}, ClusterStatus{}))
	if got := unschedulable(t, s, binding(3), &notes.Log{}).Failures[0].Rejections["new"]; got.Filter != APIFilter {
		t.Errorf("got %v", got)
	}
	// A bound cluster skips the API test.
	got := unschedulable(t, s, binding(3, TargetCluster{"new", 1}), &notes.Log{}).Failures[0]
	if got.Reason != InsufficientRoom || got.Shortfall != 2 {
		t.Errorf("got %+v", *got)
	}
}

func TestRoom(t *testing.T) {
	const summary = "resourceSummary: {allocatable: {pods: 50, cpu: 10}, allocated: {cpu: 2}, allocating: {cpu: 1}, %s}"
	const twoNodes = "allocatableModelings: [{grade: 1, count: 2}]"
	spec := decode[ClusterSpec](t, "resourceModels: [{grade: 1, ranges: [{name: cpu, min: 1500m}]}]")
	oneCPU := &Requirements{capacity.Amounts{capacity.CPU: 1000}}
	for _, tt := range []struct {
		modelings    string
		requirements *Requirements
		want         int64
	}{
		{"", oneCPU, 7}, {twoNodes, oneCPU, 2}, {twoNodes, nil, 50}, {"", &Requirements{capacity.Amounts{"gpu": 1}}, 0},
	} {
		c := NewCluster("east", nil, spec, decode[ClusterStatus](t, fmt.Sprintf(summary, tt.modelings)))
		c.ServesEveryAPI = true
		s := scheduler(t, "", c)
		b := &Binding{Replicas: 60, Requirements: tt.requirements}
		selected, failure := s.Select(b, s.Terms(b)[0], &notes.Log{})
		if failure != nil || selected[0].Room != tt.want {
			t.Fatalf("%+v: got %v, %v", tt, selected, failure)
		}
		result, _ := s.Split(b, selected, &notes.Log{})
		if len(result.Overfull) != 1 || result.Overfull[0].Excess != 60-tt.want {
			t.Errorf("%+v: got %v", tt, result.Overfull)
		}
	}
}

func TestTrigger(t *testing.T) {
	deleting := cluster(t, "old", 1, "")
	deleting.Deleting = true
	s := scheduler(t, twoTerms+equal, cluster(t, "east", 1, ""), deleting)
	applied := func(placement string) *Placement { return new(decode[Placement](t, placement)).WithDefaults() }
	onlyFirstTerm := applied("clusterAffinities: [{affinityName: a, clusterNames: [east]}], " + equal)
	for i, tt := range []struct {
		change func(*Binding)
		want   *Trigger
	}{
		{func(*Binding) {}, nil},
		{func(b *Binding) { b.AppliedPlacement = onlyFirstTerm }, nil},
		{func(b *Binding) { b.Replicas = 0 }, &Trigger{Reason: NotDivided}},
		{func(b *Binding) { b.AppliedPlacement = nil }, &Trigger{Reason: NoAppliedPlacement}},
		{func(b *Binding) { b.AppliedPlacement = applied(twoTerms + dynamic) }, &Trigger{Reason: PlacementChanged}},
		{func(b *Binding) { b.Replicas = 3 }, &Trigger{Reason: ReplicasChanged, Current: 2, Desired: 3}},
		{func(b *Binding) { b.Fresh = true }, &Trigger{Reason: RescheduleRequested}},
		{func(b *Binding) { b.Removed = []string{"east"} }, &Trigger{Reason: ClusterRemoved, Cluster: "east"}},
		{func(b *Binding) { b.Clusters[0].Name = "old" }, &Trigger{Reason: ClusterRemoved, Cluster: "old"}},
	} {
		b := binding(2, TargetCluster{"east", 2})
		b.AppliedPlacement = applied(twoTerms + equal)
		b.ObservedTerm = "a"
		if got := s.Trigger(with(b, tt.change)); !reflect.DeepEqual(got, tt.want) {
			t.Errorf("case %d: got %v, want %v", i, got, tt.want)
		}
	}
}

func TestInvalidPlacements(t *testing.T) {
	for placement, want := range map[string]string{
		twoTerms + "clusterAffinity: {}":                                   "clusterAffinities",
		"clusterAffinities: [{affinityName: a}, {affinityName: a}]":        "clusterAffinities[1].affinityName",
		"clusterAffinities: [{affinityName: a, overflowAffinities: [{}]}]": "clusterAffinities[0].overflowAffinities",
		"replicaScheduling: {replicaSchedulingType: divided}":              "replicaScheduling.replicaSchedulingType",
		"spreadConstraints: [{maxGroups: -1}]":                             "spreadConstraints[0]",
		"spreadConstraints: [{minGroups: 2, maxGroups: 1}]":                "spreadConstraints[0].maxGroups",
		"spreadConstraints: [{}, {}]":                                      "spreadConstraints[1].spreadByField",
		"spreadConstraints: [{spreadByField: region}]":                     "spreadConstraints",
	} {
		_, err := NewScheduler(NewSnapshot(nil), new(decode[Placement](t, placement)), nil)
		if err == nil || refusal.From(err).Fields[0].Path.String() != "spec.placement."+want {
			t.Errorf("%s: got %v, want an error at %s", placement, err, want)
		}
	}
}

func TestASplitByRoomPlacesAllOrCountsWhatIsMissing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var clusters []*Cluster
		rooms := rapid.SliceOfN(rapid.IntRange(0, 9), 1, 6).Draw(t, "rooms")
		for i, pods := range rooms {
			clusters = append(clusters, cluster(t, fmt.Sprint("c", i), pods, ""))
		}
		groups := rapid.IntRange(1, len(rooms)).Draw(t, "maxGroups")
		strategy := rapid.SampledFrom([]string{dynamic, aggregated}).Draw(t, "strategy")
		b := binding(rapid.Int32Range(1, 30).Draw(t, "replicas"))
		shortfall := int64(b.Replicas)
		for _, room := range slices.Sorted(slices.Values(rooms))[len(rooms)-groups:] {
			shortfall -= int64(room)
		}
		s := scheduler(t, fmt.Sprintf("spreadConstraints: [{maxGroups: %d}], %s", groups, strategy), clusters...)
		result, err := s.Schedule(b, &notes.Log{})
		if failed, ok := errors.AsType[*UnschedulableError](err); ok {
			if failed.Shortfall() != shortfall {
				t.Fatalf("got %v, want a shortfall of %d", err, shortfall)
			}
			return
		}
		b.State = State{Clusters: result.Clusters, AppliedPlacement: s.Placement()}
		if shortfall > 0 || len(result.Clusters) > groups || s.Trigger(b) != nil {
			t.Fatalf("got %v, with a shortfall of %d and the trigger %v", result.Clusters, shortfall, s.Trigger(b))
		}
	})
}

func TestGoroutinesShareAScheduler(t *testing.T) {
	clusters := []*Cluster{
		cluster(t, "east", 2, "region: eu"), cluster(t, "north", 4, "region: eu"), cluster(t, "west", 9, "region: us"),
	}
	var bindings []*Binding
	for replicas := range int32(20) {
		bindings = append(bindings, binding(replicas, TargetCluster{"east", 1}, TargetCluster{"west", 1}))
	}
	answers := func(s *Scheduler) (all []string) {
		for _, b := range bindings {
			log := &notes.Log{Explaining: true}
			result, err := s.Schedule(b, log)
			all = append(all, fmt.Sprint(result, err, log.Explanation, s.Trigger(b)))
		}
		return all
	}
	for _, placement := range []string{
		equal, twoTerms + dynamic, "spreadConstraints: [{maxGroups: 2}], " + aggregated,
		"spreadConstraints: [{spreadByField: region, maxGroups: 2}, {maxGroups: 2}], " + dynamic,
	} {
		want := answers(scheduler(t, placement, clusters...))
		shared := scheduler(t, placement, clusters...)
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if got := answers(shared); !slices.Equal(got, want) {
					t.Errorf("%s: got %v, want %v", placement, got, want)
				}
			})
		}
		group.Wait()
	}
}
