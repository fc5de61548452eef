package policysplit_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func manyItems(t tester, all clusters, placement, annotation string, count int, total int32) []*policysplit.Item {
	scheduler, settings := newScheduler(t, all, placement), parse(t, annotation)
	items := make([]*policysplit.Item, count)
	for i := range items {
		items[i] = newItem(fmt.Sprint("shop/web-", i), scheduler, settings, total, "")
	}
	return items
}

func manyClusters(count int, free int64) clusters {
	all := make(clusters, count)
	for i := range all {
		all[i] = cluster(fmt.Sprintf("member-%03d", i), free, region(fmt.Sprint("region-", i%5)), cpus(free+int64(i)))
	}
	return all
}

func TestABadItemDoesNotFailTheOthers(t *testing.T) {
	all := clusters{cluster("a", 50)}
	item := func(name, placement string) *policysplit.Item {
		return newItem(name, newScheduler(t, all, placement), parse(t, ""), 2, "")
	}
	longName := item("long", divided)
	longName.Binding.Requirements.Request[strings.Repeat("x", 2000)] = 1
	answers := schedule(t, all, policysplit.Options{}, item("duplicated", "{}"), longName,
		item("aggregated", "replicaScheduling: {replicaDivisionPreference: Aggregated}"),
		item("nowhere", divided+"clusterAffinity: {clusterNames: [x]}"), item("good", divided))
	for i, want := range []string{"Duplicated", "not the name of a resource", "Aggregated"} {
		refused, ok := errors.AsType[*refusal.Error](answers[i].Err)
		if !ok || !strings.Contains(refused.Error(), want) {
			t.Errorf("answer %d: got %v, want a refusal with %q", i, answers[i].Err, want)
		}
	}
	failure, ok := errors.AsType[*karmada.UnschedulableError](answers[3].Err)
	if !ok || failure.Failures[0].Reason != karmada.NoCandidate {
		t.Errorf("got %v, want no candidate", answers[3].Err)
	}
	if show(answers[4].Clusters) != "a=2" {
		t.Errorf("the good item gets %+v", answers[4])
	}
}

func TestTheErrorOfAskIsReturned(t *testing.T) {
	all := clusters{cluster("a", 50)}
	fails := func(context.Context, *umpirev1.ScheduleFleetRequest) (*umpirev1.ScheduleFleetResponse, string, error) {
		return nil, "", context.DeadlineExceeded
	}
	_, err := policysplit.Schedule(t.Context(), fails, all, manyItems(t, all, divided, "", 1, 1), policysplit.Options{})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestMakingRoom(t *testing.T) {
	for _, c := range []struct {
		name, annotation string
		spare            int64
		options          policysplit.Options
		choice           policysplit.Choice
		urgent, batch    string
	}{
		{name: "no budget", spare: 9, batch: "a=4"},
		{name: "aside", spare: 9, options: policysplit.Options{MaxMoves: 2}, urgent: "a=2", batch: "a=2 b=2"},
		{name: "immovable", spare: 9, options: policysplit.Options{MaxMoves: 2}, annotation: "immovable: true", batch: "a=4"},
		{name: "never", spare: 9, options: policysplit.Options{MaxMoves: 2}, choice: policysplit.Never, batch: "a=4"},
		{name: "no preemption", options: policysplit.Options{MaxMoves: 2}, batch: "a=4"},
		{name: "preemption", options: policysplit.Options{MaxMoves: 2, Preempt: true}, urgent: "a=2", batch: "a=2"},
	} {
		all := clusters{cluster("a", 0), cluster("b", c.spare)}
		urgent := newItem("urgent", newScheduler(t, all, divided+"clusterAffinity: {clusterNames: [a]}"), parse(t, ""), 2, "")
		urgent.Priority = 1
		batch := newItem("batch", newScheduler(t, all, divided), parse(t, c.annotation), 4, "a=4")
		batch.Choice = c.choice
		answers := schedule(t, all, c.options, batch, urgent)
		if show(answers[0].Clusters) != c.batch || show(answers[1].Clusters) != c.urgent {
			t.Errorf("%s: batch gets %v and urgent %v", c.name, answers[0].Clusters, answers[1].Clusters)
		}
	}
}

func TestOnlyThoseThatDoNotFitLeaveATerm(t *testing.T) {
	all := clusters{cluster("a", 42), cluster("b", 100)}
	byTerm := map[string]int{}
	for _, a := range schedule(t, all, policysplit.Options{}, manyItems(t, all, twoTerms, "", 20, 4)...) {
		byTerm[fmt.Sprint(a.Term, " ", show(a.Clusters))]++
	}
	if byTerm["first a=4"] != 10 || byTerm["second b=4"] != 10 {
		t.Errorf("got %v", byTerm)
	}
}

func TestSpreadConstraintsDoNotAllSelectTheSameCluster(t *testing.T) {
	all := manyClusters(10, 8)
	for i, a := range schedule(t, all, policysplit.Options{}, manyItems(t, all, oneCluster, "", 20, 4)...) {
		if a.Unplaced > 0 || len(a.Clusters) != 1 {
			t.Errorf("item %d gets %v", i, a.Clusters)
		}
	}
}

func TestSpreadConstraintsSelectByTheRoomThatTheBoundsAllow(t *testing.T) {
	all := clusters{cluster("a", 0, region("eu")), cluster("b", 9, region("us")), cluster("c", 5, region("us"))}
	for _, c := range []struct{ annotation, current, want string }{
		{"", "a=2", "b=4"},
		{"targets: [{max: 50%}]", "a=2", "a=2"},
		{"{domainLabel: region, balanced: {domains: [{name: us, max: 2}]}}", "a=2", "a=2"},
		{"targets: [{clusterNames: [b], max: 2}]", "", "c=4"},
		{"targets: [{clusterNames: [b], max: 2}]", "b=2", "c=4"},
	} {
		item := newItem("web", newScheduler(t, all, oneCluster), parse(t, c.annotation), 4, c.current)
		got := show(schedule(t, all, policysplit.Options{}, item)[0].Clusters)
		if got != c.want {
			t.Errorf("%q from %q: got %s, want %s", c.annotation, c.current, got, c.want)
		}
	}
}

func TestEveryItemGetsItsWarning(t *testing.T) {
	all := clusters{cluster("a", 0)}
	for i, a := range schedule(t, all, policysplit.Options{}, manyItems(t, all, divided, "", 120, 1)...) {
		if messages(a.Warnings) != "UNPLACED: It leaves 1 of 1 replica unplaced: cpu ran out." {
			t.Fatalf("item %d has the warnings %q", i, messages(a.Warnings))
		}
	}
}

func TestAResourceModelBoundsATarget(t *testing.T) {
	var object struct {
		Spec   karmada.ClusterSpec
		Status karmada.ClusterStatus
	}
	err := yaml.Unmarshal([]byte(`
spec: {resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0}]}, {grade: 1, ranges: [{name: cpu, min: 1}]}]}
status:
  resourceSummary:
    allocatable: {cpu: 50, pods: 100}
    allocatableModelings: [{grade: 0, count: 90}, {grade: 1, count: 3}]`), &object)
	if err != nil {
		t.Fatal(err)
	}
	all := clusters{karmada.NewCluster("a", nil, object.Spec, object.Status)}
	all[0].ServesEveryAPI = true
	for current, want := range map[string]string{"": "a=3", "a=4": "a=7"} {
		item := newItem("web", newScheduler(t, all, dynamic), parse(t, ""), 9, current)
		a := schedule(t, all, policysplit.Options{}, item)[0]
		if show(a.Clusters) != want || !strings.Contains(messages(a.Warnings), "no node has room on a") {
			t.Errorf("from %q: got %v and %q, want %s", current, a.Clusters, messages(a.Warnings), want)
		}
	}
}

func TestALargeGroupOfClustersGetsALabel(t *testing.T) {
	all := manyClusters(50, 1)
	for operator, want := range map[string]int{"In": 10, "NotIn": 40} {
		placement := divided + "clusterAffinity: {fieldSelector: {matchExpressions: " +
			"[{key: region, operator: " + operator + ", values: [region-0]}]}}"
		a := schedule(t, all, policysplit.Options{}, manyItems(t, all, placement, "", 1, 50)...)[0]
		if len(a.Clusters) != want || (a.Clusters[0].Name == "member-000") != (operator == "In") {
			t.Errorf("%s: got %v", operator, a.Clusters)
		}
	}
}

// askServer asks a server that has the default limits on size, with no fallback. It counts the calls.
func askServer(t testing.TB, calls *int) policysplit.Ask {
	var config server.Config
	config.Limits.CallTimeout = time.Hour // the machine may be slow
	s := testkit.Start(t, config)
	history := umpirev1.NewHistoryServiceClient(s.Dial(t))
	c, err := client.New(s.GRPCAddr(), client.WithTimeout(time.Hour))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return func(ctx context.Context, req *umpirev1.ScheduleFleetRequest) (*umpirev1.ScheduleFleetResponse, string, error) {
		*calls++
		reply, err := c.ScheduleFleet(ctx, req)
		state, stateErr := history.SummarizePlacements(ctx, &umpirev1.SummarizePlacementsRequest{PageSize: 1})
		testkit.Must(t, stateErr)
		if len(state.GetClusters()) > 0 {
			t.Errorf("a proposal for some bindings is in the current state: %v", state.GetClusters())
		}
		return reply, "", err
	}
}

func TestALargeFleetFitsAServer(t *testing.T) {
	all := manyClusters(200, 1000)
	for _, c := range all {
		c.Name += strings.Repeat("x", 38) // the longest name that Karmada allows
	}
	items := manyItems(t, all, divided, "{domainLabel: region, targets: [{max: 50%}]}", 5000, 15)
	for i, item := range items {
		for k := range 15 {
			item.Binding.Clusters = append(item.Binding.Clusters, karmada.TargetCluster{Name: all[(i+k)%200].Name, Replicas: 1})
		}
	}
	var calls int
	answers, err := policysplit.Schedule(t.Context(), askServer(t, &calls), all, items, policysplit.Options{})
	testkit.Must(t, err)
	for i, a := range answers {
		if !maps.Equal(karmada.ReplicasByCluster(a.Clusters), karmada.ReplicasByCluster(items[i].Binding.Clusters)) {
			t.Fatalf("item %d gets %+v", i, a)
		}
	}
	if calls != 2 {
		t.Errorf("it takes %d requests, want 2", calls)
	}
}

func TestALargeRequestIsSplitByPriority(t *testing.T) {
	all := manyClusters(2, 3000)
	items := manyItems(t, all, divided, "", 12_000, 1)
	for i, item := range items {
		item.Name += strings.Repeat("x", 300)
		item.Priority = int32(i % 3)
	}
	// The last request has this one, and no earlier one may take its room.
	items[11_997].Binding.Clusters = []karmada.TargetCluster{{Name: "member-000", Replicas: 1}}
	var calls int
	answers, err := policysplit.Schedule(t.Context(), askServer(t, &calls), all, items, policysplit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var placed [3]int
	for i, a := range answers {
		placed[i%3] += len(a.Clusters)
	}
	if calls < 2 || placed != [3]int{1, 2000, 4000} || len(answers[11_997].Clusters) != 1 {
		t.Errorf("%d calls place %v by priority", calls, placed)
	}
}

func BenchmarkSchedule(b *testing.B) {
	const annotation = "{domainLabel: region, balanced: {survive: {minAvailable: 70%}}, " +
		"targets: [{labelSelector: region=region-1, max: 20%, tier: 1}]}"
	for _, c := range []struct {
		name, placement, annotation string
		free                        int64
		requests                    int
	}{
		{"equal", divided, "{}", 1000, 1},
		{"survive", divided, annotation, 1000, 50},
		{"available", dynamic, annotation, 1000, 50},
		{"available-tight", dynamic, annotation, 100, 50},
		{"available-all-different", dynamic, "{}", 1000, 5000},
		{"spread", dynamic + "spreadConstraints: [{spreadByField: cluster, maxGroups: 3}]", "{}", 1000, 50},
	} {
		b.Run(c.name, func(b *testing.B) {
			all := manyClusters(200, c.free)
			items := manyItems(b, all, c.placement, c.annotation, 5000, 10)
			for i, item := range items {
				cpu := 100 + i%c.requests*1000/c.requests + i%c.requests/5
				item.Binding.Requirements.Request = capacity.Amounts{"cpu": int64(cpu)}
			}
			b.ReportAllocs()
			var calls int
			ask := askServer(b, &calls)
			for b.Loop() {
				calls = 0
				_, err := policysplit.Schedule(b.Context(), ask, all, items, policysplit.Options{})
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(calls), "requests")
		})
	}
}
