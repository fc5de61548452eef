package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func tableOf(t *testing.T, width int, kind *decision.Kind, replyJSON string) string {
	t.Helper()
	reply := kind.NewReply()
	if err := protojson.Unmarshal([]byte(replyJSON), reply); err != nil {
		t.Fatal(err)
	}
	return printed(t, width, func(p *Printer) error { return p.Decision(nil, reply, Table) })
}

func TestScheduleShowsProblemsLast(t *testing.T) {
	got := tableOf(t, 100, decision.Schedule, `{"workloads": [
		{"name": "batch", "targets": [{"name": "east", "replicas": 1, "delta": -2}], "unplaced": 2, "preempted": 2,
		 "waitsFor": ["cpu"]},
		{"name": "pinned", "unplaced": 1},
		{"name": "web", "targets": [{"name": "east", "replicas": 3, "delta": 1}, {"name": "west", "delta": -1}], "moves": 1},
		{"name": "new", "targets": [{"name": "lab", "replicas": 2, "delta": 2}]},
		{"name": "db\u001b[2J", "targets": [{"name": "west", "replicas": 1}]}
	], "clusters": [
		{"name": "east", "used": {"cpu": "8", "memory": "1Gi"}, "free": {"cpu": "0", "memory": "31Gi"}},
		{"name": "west", "used": {"cpu": "7900m"}, "free": {"cpu": "100m", "memory": "32Gi"}},
		{"name": "lab", "used": {"cpu": "2"}}
	]}`)
	wantText(t, got, `
WORKLOAD   PLACED  UNPLACED  PREEMPTED  MOVES  WHERE
db\x1b[2J       1         -          -      -  west 1
new             2         -          -      -  lab +2
web             3         -          -      1  west 1→0, east 2→3
batch           1         2          2      -  east 3→1
pinned          0         1          -      -  -

CLUSTER  cpu                  memory
east     ██████████ 8 of 8    █░░░░░░░░░ 1Gi of 32Gi
west     █████████░ 7.9 of 8  ░░░░░░░░░░ 0 of 32Gi
lab      2, no limit          -

SHORT OF REPLICAS  UNPLACED  PREEMPTED  WAITS FOR
batch                     2          2  cpu
pinned                    1          -  a change to its bounds or affinity

7 replicas of 5 workloads placed, 3 unplaced, 2 preempted and 1 moved
`)
}

func TestAWorkloadWithAllItsReplicasIsNotShortOfThem(t *testing.T) {
	got := tableOf(t, 100, decision.Schedule, `{"workloads": [
		{"name": "ha", "survivors": 1, "waitsFor": ["cpu"]}, {"name": "min", "waitsFor": ["memory"]}, {"name": "fine"}
	], "warnings": [{"code": "CANNOT_SURVIVE", "target": "ha"}]}`)
	const want = `
PLACED IN FULL  BUT MISSES  WAITS FOR
ha              survive     cpu
min             a floor     memory

`
	if !strings.Contains(got, want) || strings.Contains(got, "SHORT OF") {
		t.Errorf("got\n%s", got)
	}
}

func TestANarrowScreenHasARowForEachResource(t *testing.T) {
	got := tableOf(t, 40, decision.Schedule, `{"clusters": [
		{"name": "east", "used": {"cpu": "4"}, "free": {"cpu": "4", "gpu": "1e999999999", "memory": "32Gi"}}]}`)
	wantText(t, got, `
CLUSTER  RESOURCE  USE
east     cpu       █████░░░░░ 4 of 8
east     gpu       0 used, 1e999999999 free
east     memory    ░░░░░░░░░░ 0 of 32Gi

0 replicas of 0 workloads placed
`)
}

func TestALargeFleetHasOneLineForEachWorkload(t *testing.T) {
	const workloads = maxWorkloadsInFull + 1
	w := &umpirev1.ScheduledWorkload{Name: "web"}
	for c := range 200 {
		w.Targets = append(w.Targets, &umpirev1.Assignment{Name: fmt.Sprint("cluster-", c), Replicas: 1})
	}
	w.Targets[199].Delta = -1
	reply := &umpirev1.ScheduleFleetResponse{Workloads: slices.Repeat([]*umpirev1.ScheduledWorkload{w}, workloads)}
	got := printed(t, 60, func(p *Printer) error { return p.Decision(nil, reply, Table) })
	const row = "web          200  cluster-199 2→1, cluster-0 1 and 198 more\n"
	if strings.Count(got, row) != workloads || !strings.Contains(got, "-o yaml") {
		t.Errorf("got:\n%.500s", got)
	}
}

func TestSplitShowsDomainsAndSurvivors(t *testing.T) {
	got := tableOf(t, 100, decision.Split, `{"strategy": "balanced", "surplus": 1, "survivors": 2,
		"targets": [{"name": "a", "replicas": 1}, {"name": "b", "replicas": 2}, {"name": "c", "replicas": 2}],
		"domains": [{"name": "eu", "replicas": 3, "targets": ["a", "b"]}, {"name": "us", "replicas": 2, "targets": ["c"]}]}`)
	wantText(t, got, `
TARGET  NOW  REPLICAS  CHANGE
a         1         1          █
b         2         2          ██
c         2         2          ██

DOMAIN  REPLICAS  LEFT IF LOST  TARGETS
eu             3             2  a, b
us             2             3  c

balanced: 5 replicas placed, 0 moved, 1 surplus
The worst loss of one domain leaves 2 replicas.
`)
}
