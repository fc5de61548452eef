package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
)

func parseFleet(t *testing.T, fields string) *umpirev1.ScheduleFleetRequest {
	t.Helper()
	return servicetest.Parse(t, &umpirev1.ScheduleFleetRequest{}, fields)
}

func scheduleText(t *testing.T, fields string) *umpirev1.ScheduleFleetResponse {
	t.Helper()
	req := parseFleet(t, fields)
	reply, err := Schedule(t.Context(), req)
	if err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	if !proto.Equal(req, parseFleet(t, fields)) {
		t.Errorf("%s: the request was modified", fields)
	}
	return reply
}

// summarize writes each workload as its targets, and then the other fields that are set.
func summarize(reply *umpirev1.ScheduleFleetResponse) string {
	var lines []string
	for _, w := range reply.GetWorkloads() {
		line := w.GetName() + ":"
		for _, a := range w.GetTargets() {
			line += fmt.Sprintf(" %s=%d(%+d)", a.GetName(), a.GetReplicas(), a.GetDelta())
		}
		names := []string{"unplaced", "surplus", "moves", "preempted", "movedAside"}
		for i, n := range []int32{w.GetUnplaced(), w.GetSurplus(), w.GetMoves(), w.GetPreempted(), w.GetMovedAside()} {
			if n != 0 {
				line += fmt.Sprintf(" %s=%d", names[i], n)
			}
		}
		if w.Survivors != nil {
			line += fmt.Sprint(" survivors=", w.GetSurvivors())
		}
		if len(w.GetWaitsFor()) > 0 {
			line += fmt.Sprint(" waitsFor=", w.GetWaitsFor())
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestReplyHasTargetsAndRoom(t *testing.T) {
	got := scheduleText(t, `
		clusters: [{name: west, labels: {region: eu}, capacity: {cpu: "8", memory: 32Gi}},
			{name: east, labels: {region: us}, capacity: {cpu: "8", memory: 32Gi}}],
		workloads: [{name: web, replicas: 8, request: {cpu: "1"}},
			{name: ledger, replicas: 3, request: {cpu: "2"}, clusterAffinity: {labelSelector: "region in (eu)"}}]`)
	want := servicetest.Parse(t, &umpirev1.ScheduleFleetResponse{}, `
		workloads: [{name: web, targets: [{name: east, replicas: 6, delta: 6}, {name: west, replicas: 2, delta: 2}]},
			{name: ledger, targets: [{name: west, replicas: 3, delta: 3}]}],
		clusters: [{name: west, used: {cpu: "8"}, free: {cpu: "0", memory: 32Gi}},
			{name: east, used: {cpu: "6"}, free: {cpu: "2", memory: 32Gi}}]`)
	if !proto.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

const regions = `clusters: [{name: a, labels: {region: eu}}, {name: b, labels: {region: eu}},
	{name: c, labels: {region: us}}], `

func TestWorkloadFields(t *testing.T) {
	for _, c := range []struct{ request, want string }{
		{"", ""},
		{"workloads: [{name: w, replicas: 2}]", "w: unplaced=2"},
		{regions + "workloads: [{name: w, replicas: 2, clusterAffinity: {}}]", "w: unplaced=2"},
		{
			regions + `workloads: [{name: w, replicas: 2, clusterAffinity: {clusterNames: [b, c], labelSelector: region=eu},
				targets: [{name: lost, current: 1}, {name: a, current: 3}, {name: c}]}]`,
			"w: a=0(-3) b=2(+2) lost=0(-1) moves=2",
		},
		// Its own fields win one by one, even with a value of 0. A percentage is of each workload's total.
		{
			regions + `targetSets: [{name: s, targets: [{name: c, max: 10%, current: 1}, {name: a, weight: 0, tier: 1}]}],
				workloads: [{name: x, replicas: 10, targetSet: s}, {name: z, replicas: 20, targetSet: s,
					targets: [{name: a, weight: 1, tier: 0}, {name: c, current: 0, max: null}]}]`,
			"x: b=9(+9) c=1(+0); z: a=9(+9) b=9(+9) c=2(+2)",
		},
		{
			regions + "workloads: [{name: w, replicas: 4, domainLabel: region, balanced: {survive: {minAvailable: 100%}}}]",
			"w: a=2(+2) b=2(+2) c=4(+4) surplus=4 survivors=4",
		},
		{
			regions + `workloads: [{name: w, replicas: 4, domainLabel: region, targets: [{name: b, domain: ap}],
				balanced: {survive: {minAvailable: 100%}}}]`,
			"w: a=2(+2) b=2(+2) c=2(+2) surplus=2 survivors=4",
		},
		// A floor on a cluster that it may not use does not count against its total.
		{
			regions + `workloads: [{name: w, replicas: 1, clusterAffinity: {clusterNames: [c]}, domainLabel: region,
				targets: [{name: a, min: 5}], balanced: {domains: [{name: eu, min: 5}]}}]`,
			"w: c=1(+1)",
		},
		// A cluster with no GPU does not make the workload wait for its CPU.
		{
			`clusters: [{name: a, capacity: {cpu: 9, gpu: 1, memory: 1}}, {name: b, capacity: {cpu: 1}}],
				workloads: [{name: w, replicas: 2, request: {cpu: 1, gpu: 1, memory: 1}},
					{name: x, replicas: 1, request: {cpu: 1}, clusterAffinity: {clusterNames: [b]}}]`,
			"w: a=1(+1) unplaced=1 waitsFor=[gpu memory]; x: b=1(+1)",
		},
		{
			`clusters: [{name: a, capacity: {cpu: 1}}],
				workloads: [{name: w, replicas: 2, request: {cpu: 1}, targets: [{name: a, max: 1}]}]`,
			"w: a=1(+1) unplaced=1",
		},
		{
			`clusters: [{name: a, capacity: {cpu: 1}}, {name: b}],
				workloads: [{name: w, replicas: 3, request: {cpu: 1}, targets: [{name: a, min: 2}]}]`,
			"w: a=1(+1) b=2(+2) waitsFor=[cpu]",
		},
		// A replica on b would not raise a's floor, although both are in one domain.
		{
			`clusters: [{name: a, capacity: {cpu: 1}}, {name: b, capacity: {cpu: 9, pods: 0}}, {name: c}],
				workloads: [{name: w, replicas: 3, request: {cpu: 1}, balanced: {domains: [{name: eu}]},
					targets: [{name: a, min: 2, domain: eu}, {name: b, domain: eu}]}]`,
			"w: a=1(+1) c=2(+2) waitsFor=[cpu]",
		},
		{
			`clusters: [{name: a, capacity: {cpu: 1}}, {name: b, capacity: {cpu: 4, pods: 2}}],
				workloads: [{name: w, replicas: 2, request: {cpu: 1}, balanced: {survive: {minAvailable: 2}},
					targets: [{name: b, current: 1}, {name: a, current: 1}]}]`,
			"w: a=1(+0) b=1(+0) survivors=1 waitsFor=[cpu]",
		},
	} {
		if got := summarize(scheduleText(t, c.request)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.request, got, c.want)
		}
	}
}

func TestBadFields(t *testing.T) {
	for _, c := range []struct{ request, want string }{
		{
			"clusters: [{name: a}, {name: a}, {}], targetSets: [{name: s}, {name: s}], maxMoves: -1",
			"DUPLICATE_VALUE clusters[1].name; MISSING_FIELD clusters[2].name; DUPLICATE_VALUE targetSets[1].name; " +
				"INVALID_FIELD maxMoves",
		},
		{
			"workloads: [{name: w}, {name: w, replicas: -1, targets: [{name: a, min: 50%}]}]",
			"DUPLICATE_VALUE workloads[1].name; MISSING_FIELD workloads[0].replicas; INVALID_FIELD workloads[1].replicas",
		},
		{
			`clusters: [{name: a, capacity: {cpu: -1, "": 1}}], workloads: [{name: w, replicas: 1, request: {b: 1GB, a: 2Ei}}]`,
			`INVALID_FIELD clusters[0].capacity[""]; INVALID_FIELD clusters[0].capacity["cpu"]; ` +
				`INVALID_FIELD workloads[0].request["a"]; INVALID_FIELD workloads[0].request["b"]`,
		},
		{
			`workloads: [{name: w, replicas: 1, clusterAffinity: {labelSelector: "a in"}},
				{name: x, replicas: 1, clusterAffinity: {labelSelector: "a in"}}]`,
			"INVALID_FIELD workloads[0].clusterAffinity.labelSelector; INVALID_FIELD workloads[1].clusterAffinity.labelSelector",
		},
		{
			"targetSets: [{name: spread}], workloads: [{name: w, replicas: 1, targetSet: spraed}]",
			"UNKNOWN_VALUE workloads[0].targetSet spread",
		},
		{
			`targetSets: [{name: s, targets: [{name: b, tier: -1}, {name: a, max: x}]}],
				workloads: [{name: w, replicas: 1, targets: [{name: b}, {name: b, current: -1, weight: -1}]}]`,
			"INVALID_FIELD targetSets[0].targets[0].tier; INVALID_FIELD targetSets[0].targets[1].max; " +
				"DUPLICATE_VALUE workloads[0].targets[1].name; INVALID_FIELD workloads[0].targets[1].current; " +
				"INVALID_FIELD workloads[0].targets[1].weight",
		},
		// A conflict within a set is reported once. One with a workload's own field is reported there.
		{
			regions + `targetSets: [{name: s, targets: [{name: b}, {name: a, min: 2, max: 10%}]}], workloads: [
				{name: w, replicas: 5, targetSet: s, targets: [{name: a, current: 1}]}, {name: x, replicas: 5, targetSet: s},
				{name: z, replicas: 50, targetSet: s, targets: [{name: c, min: 2, replicas: 1}, {name: a, max: 1}]}]`,
			"INVALID_FIELD targetSets[0].targets[1].min; INVALID_FIELD workloads[2].targets[1].max; " +
				"INVALID_FIELD workloads[2].targets[0].replicas",
		},
		{
			regions + `workloads: [{name: w, replicas: 1, domainLabel: region, targets: [{name: a, min: 2}],
				balanced: {maxMoves: -1, survive: {minAvailable: 2}, domains: [{name: eu, max: 1}, {name: usa}]}}]`,
			"INVALID_FIELD workloads[0].replicas; INVALID_FIELD workloads[0].balanced.maxMoves; " +
				"INVALID_FIELD workloads[0].balanced.domains[0].max; INVALID_FIELD workloads[0].balanced.survive.minAvailable",
		},
		{
			regions + "workloads: [{name: w, replicas: 1, balanced: {domains: [{name: eu}]}}]",
			"UNKNOWN_VALUE workloads[0].balanced.domains[0].name",
		},
	} {
		_, err := Schedule(t.Context(), parseFleet(t, c.request))
		if err == nil {
			t.Errorf("%s was accepted", c.request)
		} else if got := servicetest.BadFields(err); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.request, got, c.want)
		}
	}
}

// A Go caller can leave an element nil, which the network cannot.
func TestNilElementsAreRefused(t *testing.T) {
	_, err := Schedule(t.Context(), &umpirev1.ScheduleFleetRequest{
		Clusters: []*umpirev1.FleetCluster{nil}, TargetSets: []*umpirev1.TargetSet{nil},
		Workloads: []*umpirev1.Workload{nil, {
			Name: "w", Replicas: new(int32(1)), Targets: []*umpirev1.WorkloadTarget{nil},
			Balanced: &umpirev1.Balanced{Domains: []*umpirev1.Domain{nil}},
		}},
	})
	want := "MISSING_FIELD clusters[0].name; MISSING_FIELD targetSets[0].name; MISSING_FIELD workloads[0].name; " +
		"MISSING_FIELD workloads[0].replicas; MISSING_FIELD workloads[1].targets[0].name; " +
		"MISSING_FIELD workloads[1].balanced.domains[0].name"
	if got := servicetest.BadFields(err); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestAnEndedContextStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Schedule(ctx, parseFleet(t, "workloads: [{name: w, replicas: 1}]"))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSizeCountsTheLargestTable(t *testing.T) {
	const two = "workloads: [{name: w}, {name: x}], "
	for request, want := range map[string]int64{
		regions + two: 6,
		regions + two + "targetSets: [{targets: [{}, {}, {}, {}]}]":        8,
		regions + "workloads: [{request: {a: 1, b: 1, c: 1, d: 1, e: 1}}]": 15,
		"workloads: [{request: {a: 1}}, {request: {b: 1}}]":                4,
	} {
		if got := Size(parseFleet(t, request)); got != want {
			t.Errorf("%s: got %d, want %d", request, got, want)
		}
	}
}

func TestFillingTargetsAllocatesNothing(t *testing.T) {
	j := newJob(parseFleet(t, regions+`targetSets: [{name: s, targets: [{name: a, max: 50%}]}],
		workloads: [{name: w, replicas: 4, domainLabel: region, targetSet: s, targets: [{name: c, current: 1}]}]`))
	err := j.read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if n := testing.AllocsPerRun(10, func() { j.targetsOf(&j.workloads[0]) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
