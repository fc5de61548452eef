package schedule

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/solver"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
)

func TestWarnings(t *testing.T) {
	const small = "clusters: [{name: east, labels: {region: us}, capacity: {cpu: 2}}, {name: west, capacity: {cpu: 9}}], "
	for _, c := range []struct{ workloads, want string }{
		{"{name: w, replicas: 11, request: {cpu: 1}}", ""},
		{"{name: w, replicas: 12, request: {cpu: 1}}", "UNPLACED w"},
		{"{name: w, replicas: 5, request: {cpu: 1}, targets: [{name: east, min: 3}]}", "FLOOR_LOWERED w"},
		{"{name: w, replicas: 5, targets: [{name: east, replicas: 3, limit: 1}]}", "FLOOR_LOWERED w"},
		{"{name: w, replicas: 5, request: {cpu: 1}, balanced: {domains: [{name: east, min: 3}]}}", "FLOOR_LOWERED w"},
		{"{name: w, replicas: 5, request: {cpu: 1}, balanced: {domains: [{name: east, min: 2}]}}", ""},
		{
			"{name: w, replicas: 5, clusterAffinity: {clusterNames: [west]}, targets: [{name: east, min: 1}]}",
			"FLOOR_LOWERED w",
		},
		{
			"{name: w, replicas: 5, clusterAffinity: {clusterNames: [west]}, balanced: {domains: [{name: east, min: 1}]}}",
			"FLOOR_LOWERED w",
		},
		{"{name: w, replicas: 1, balanced: {elastic: true}, targets: [{name: east, min: 3}]}", ""},
		{"{name: w, replicas: 3, request: {cpu: 1}, balanced: {survive: {minAvailable: 2}}}", ""},
		{"{name: w, replicas: 3, request: {cpu: 1}, balanced: {survive: {minAvailable: 3}}}", "CANNOT_SURVIVE w"},
		{
			"{name: w, replicas: 3, clusterAffinity: {}, balanced: {survive: {minAvailable: 1}}}",
			"UNPLACED w; CANNOT_SURVIVE w",
		},
		{"{name: w, replicas: 3, request: {cpu: 1}, targets: [{name: east, current: 3}]}", "OVER_CAPACITY east"},
		{
			"{name: w, replicas: 0, request: {cpus: 1, pods: 1, gpu: 0}}, {name: x, replicas: 0, request: {cpus: 1}}",
			`RESOURCE_NOT_LISTED w workloads[0].request["cpus"] cpu`,
		},
		{
			"{name: w, replicas: 1, clusterAffinity: {clusterNames: [east, wset]}, targets: [{name: eats, weight: 2}]}",
			"CLUSTER_NOT_LISTED w workloads[0].clusterAffinity.clusterNames[1] west; " +
				"CLUSTER_NOT_LISTED w workloads[0].targets[0].name east",
		},
		{"{name: w, replicas: 1, targets: [{name: lost, current: 1}]}", ""},
		{
			"{name: w, replicas: 1, targets: [{name: gone-1, current: 1, min: 1}]}",
			"CLUSTER_NOT_LISTED w workloads[0].targets[0].name; FLOOR_LOWERED w",
		},
		{
			"{name: w, replicas: 1, targets: [{name: eats, current: 1}]}",
			"CLUSTER_NOT_LISTED w workloads[0].targets[0].name east",
		},
		{"{name: w, replicas: 2, targets: [{name: eats, current: 1}, {name: east, current: 1}]}", ""},
		{"{name: w, replicas: 1, targets: [{name: east2, current: 1}]}", ""},
		{
			"{name: w, replicas: 1, clusterAffinity: {labelSelector: 'regoin!=us'}}",
			"LABEL_NOT_LISTED w workloads[0].clusterAffinity.labelSelector region",
		},
		{
			"{name: w, replicas: 2, domainLabel: region, balanced: {domains: [{name: eu, min: 1}]}, " +
				"targets: [{name: c, current: 1}, {name: west, domain: us}]}",
			"DOMAIN_NOT_LISTED w workloads[0].balanced.domains[0].name; FLOOR_LOWERED w",
		},
		{
			"{name: w, replicas: 2, domainLabel: region, balanced: {domains: [{name: usa, max: 1}]}, " +
				"targets: [{name: west, domain: eu}]}",
			"DOMAIN_NOT_LISTED w workloads[0].balanced.domains[0].name us",
		},
		{"{name: w, replicas: 1, domainLabel: regoin}", "DOMAIN_LABEL_MISSING w workloads[0].domainLabel region"},
		{"{name: w, replicas: 1, domainLabel: region}", "DOMAIN_LABEL_MISSING w workloads[0].domainLabel"},
		{"{name: w, replicas: 1, domainLabel: region, targets: [{name: west, domain: eu}]}", ""},
		{"{name: w, replicas: 1, domainLabel: region, clusterAffinity: {labelSelector: region}}", ""},
	} {
		reply := scheduleText(t, small+"workloads: ["+c.workloads+"]")
		if got := servicetest.Notes(reply.GetWarnings()...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.workloads, got, c.want)
		}
		if len(reply.GetExplanation()) > 0 {
			t.Errorf("%s: explained, although nobody asked", c.workloads)
		}
	}
}

func TestFractionsOfAByteGetAWarning(t *testing.T) {
	suggestions := map[string]string{"512m": " 512Mi", "2000m": " 2000Mi", "1.1Gi": " 1126Mi", "0.5": ""}
	for amount, suggestion := range suggestions {
		reply := scheduleText(t, "clusters: [{name: a, capacity: {cpu: 1500m, memory: 1.5Gi, storage: "+amount+"}}], "+
			"workloads: [{name: w, replicas: 1, request: {cpu: 500m, memory: "+amount+"}}]")
		want := `FRACTIONAL_BYTES a clusters[0].capacity["storage"]` + suggestion +
			`; FRACTIONAL_BYTES w workloads[0].request["memory"]` + suggestion
		if got := servicetest.Notes(reply.GetWarnings()...); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

// checkMessages compares the code and message of each note.
func checkMessages(t *testing.T, notes []*umpirev1.Note, want ...string) {
	t.Helper()
	var got []string
	for _, n := range notes {
		got = append(got, n.GetCode()+" "+n.GetMessage())
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestExplanationNamesWhatRanOutAndWhoHoldsIt(t *testing.T) {
	reply := scheduleText(t, `explain: true,
		clusters: [{name: east, capacity: {memory: 1Gi}}, {name: west, capacity: {memory: 9Gi}}],
		workloads: [{name: web, replicas: 3, request: {memory: 2Gi}, targets: [{name: lost, current: 2}]},
			{name: db, replicas: 1, priority: 1, request: {memory: 6Gi}}]`)
	checkMessages(t, reply.GetWarnings(), "UNPLACED web gets 1 of 3 replicas, and leaves 2 unplaced: memory ran out.")
	checkMessages(t, reply.GetExplanation(),
		"WAITS_FOR_ROOM web gets 1 of 3 replicas: memory ran out. "+
			"west has 1Gi memory free, and a replica needs 2Gi; the rest is held by db (6Gi) and web (2Gi). "+
			"east offers 1Gi memory, and a replica needs 2Gi.",
		"MUST_LEAVE web must stop 2 running replicas. It has 2 on lost, but that cluster is not in the request.",
		"PLACED db gets 1 replica on 1 cluster.")
}

func TestExplanationNamesOwnBounds(t *testing.T) {
	reply := scheduleText(t, regions+`explain: true, workloads: [{name: none, replicas: 1, clusterAffinity: {}},
		{name: w, replicas: 9, domainLabel: region, balanced: {domains: [{name: eu, max: 3}]}, targets: [{name: c, max: 1}]},
		{name: x, replicas: 2, clusterAffinity: {clusterNames: [a]}, targets: [{name: a, weight: 0, current: 1}]},
		{name: z, replicas: 2, domainLabel: region, balanced: {survive: {minAvailable: 2}}}]`)
	checkMessages(t, reply.GetExplanation(),
		"OWN_BOUNDS none gets 0 of 1 replica: its clusterAffinity selects no cluster.",
		"OWN_BOUNDS w gets 4 of 9 replicas: its own bounds allow at most 4 on the 3 clusters that it may use. "+
			"In the domain eu its max is 3. On c its max is 1.",
		"OWN_BOUNDS x gets 1 of 2 replicas: its own bounds allow at most 1 on the 1 cluster that it may use. "+
			"On a it is draining (weight 0).",
		"PLACED z gets 4 replicas on 3 clusters, 2 more than its total. Its worst loss is eu, which leaves 2.")
}

// The result is written by hand, so that one reply has every cause that the solver can report.
func TestReplyGivesTheSolversCauses(t *testing.T) {
	j := newJob(parseFleet(t, `explain: true, preempt: true, maxMoves: 3,
		clusters: [{name: east, capacity: {cpu: 4}}, {name: west, capacity: {cpu: 1}}],
		workloads: [{name: batch, replicas: 5, request: {cpu: 1}, targets: [{name: east, current: 5}]},
			{name: db, replicas: 3, priority: 1, request: {cpu: 1}, clusterAffinity: {clusterNames: [east]}}]`))
	err := j.read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	j.buildProblem()
	j.result = solver.Result{OutOfMoves: true, OutOfSteps: true, Workloads: []solver.Placement{
		{
			Replicas: []int64{1, 1}, MovedAside: 1, Preempted: 2,
			Stops: []solver.Stop{{Replicas: 1, OverCapacity: true}, {Replicas: 3}},
		},
		{Replicas: []int64{3}},
	}}
	reply, err := j.reply(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := "batch: east=1(-4) west=1(+1) unplaced=3 moves=1 preempted=2 movedAside=1 waitsFor=[cpu]; db: east=3(+3)"
	if got := summarize(reply); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	want = "OVER_CAPACITY east; UNPLACED batch; PREEMPTED batch; OUT_OF_MOVES; OUT_OF_STEPS"
	if got := servicetest.Notes(reply.GetWarnings()...); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	checkMessages(t, reply.GetExplanation()[1:3],
		"OVER_CAPACITY batch runs on 1 cluster that cannot hold all current replicas. It gives up 1 on east.",
		"PREEMPTED batch has 2 running replicas preempted, and moves 1 aside. It gives up 3 on east for db (+3).")
}

func TestALargeFleetHasASmallReply(t *testing.T) {
	const workloads, defaultMessageLimit = 5000, 4 << 20
	cpu := func(cores float64) map[string]*structpb.Value {
		return map[string]*structpb.Value{"cpu": structpb.NewNumberValue(cores)}
	}
	req := &umpirev1.ScheduleFleetRequest{Explain: true}
	for c := range 5 {
		req.Clusters = append(req.Clusters, &umpirev1.FleetCluster{Name: fmt.Sprint("production-", c), Capacity: cpu(1000)})
	}
	for i := range workloads {
		req.Workloads = append(req.Workloads, &umpirev1.Workload{
			Name: fmt.Sprint("deployment/checkout/service-", i), Replicas: new(int32(1_000_000)), Request: cpu(1),
			Targets: []*umpirev1.WorkloadTarget{{Name: "lost", Current: new(int32(1))}},
		})
	}
	reply, err := Schedule(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	if size := proto.Size(reply); size > defaultMessageLimit || len(reply.GetExplanation()) != 2*workloads {
		t.Errorf("%d bytes, and %d notes of explanation", size, len(reply.GetExplanation()))
	}
	warnings := reply.GetWarnings()
	if len(warnings) > maxWarningsOfCode+2 {
		t.Fatalf("%d warnings", len(warnings))
	}
	checkMessages(t, warnings[len(warnings)-1:],
		"UNPLACED There are 5000 warnings with the code UNPLACED. Only the first 50 are listed.")
}
