package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"sigs.k8s.io/yaml"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func parsePlan(t *testing.T, text string) *umpirev1.PlanResponse {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	reply := &umpirev1.PlanResponse{}
	if err := protojson.Unmarshal(data, reply); err != nil {
		t.Fatal(err)
	}
	return reply
}

func printPlan(t *testing.T, reply *umpirev1.PlanResponse, format string) string {
	t.Helper()
	return printed(t, 100, func(p *Printer) error { return p.Plan(reply, format, PlanOptions{}) })
}

const everyAnswer = `
clusters: [east, idle, managed, west]
placementClusters: [east, idle, west]
items:
- {kind: Cluster, name: west, answer: PLAN_ANSWER_REMEDIES, actions: [Drain]}
- kind: Deployment
  name: web
  policy: spread
  answer: PLAN_ANSWER_CLUSTERS
  targets: [{name: east, replicas: 4, current: 3}]
  leaving: [{name: west, current: 1}]
- {kind: Pool, name: api, answer: PLAN_ANSWER_SUBSETS, targets: [{name: b, replicas: 2}, {name: a, replicas: 1}]}
- {kind: Release, name: dns, answer: PLAN_ANSWER_OWNERS, targets: [{name: managed, owner: base, refused: [canary]}]}
`

func TestEachAnswerHasItsTableEvenInAnOlderPlan(t *testing.T) {
	const otherTables = `
ITEM      TOTAL  SUBSETS
Pool/api      3  b 2, a 1

ITEM         OWNER  REFUSED  CLUSTERS
Release/dns  base   canary   managed

REMEDY ACTIONS  CLUSTERS
Drain           west

3 items, 7 replicas, 1 replica starts, 1 replica stops.
`
	reply := parsePlan(t, everyAnswer)
	wantText(t, printPlan(t, reply, Table), `
ITEM            POLICY  east  idle  west  TOTAL
Deployment/web  spread   3→4     -   1→0      4
`+otherTables)

	reply.PlacementClusters = nil
	for _, item := range reply.GetItems() {
		item.Answer = umpirev1.PlanAnswer_PLAN_ANSWER_UNSPECIFIED
	}
	wantText(t, printPlan(t, reply, Table), `
ITEM            POLICY  east  west  TOTAL
Deployment/web  spread   3→4   1→0      4
`+otherTables)
}

func TestTheGridDropsIdleClustersAndThenPolicies(t *testing.T) {
	r := newReport(parsePlan(t, everyAnswer), PlanOptions{})
	for width, want := range map[int]string{
		47: "ITEM POLICY east idle west TOTAL",
		46: "ITEM POLICY east west TOTAL",
		33: "ITEM east west TOTAL",
	} {
		wantText(t, strings.Join(r.clusterGrid(width).headings, " "), want)
	}
	if grid := r.clusterGrid(32); grid != nil {
		t.Errorf("%v does not fit", grid.headings)
	}
}

func TestADiffIsHiddenOnlyIfTheCellSaysAllOfIt(t *testing.T) {
	for fields, want := range map[string]bool{
		"replicas: 2, current: 1, diffIsReplicasOnly: true":  false,
		"replicas: 2, current: 1, diffIsReplicasOnly: false": true,
		"replicas: 2, current: 1":                            true,
		"replicas: 2, diffIsReplicasOnly: true":              true,
	} {
		reply := parsePlan(t, `items: [{kind: K, name: a, targets: [{name: east, diff: "+the diff", `+fields+"}]}]")
		for _, format := range []string{Table, Markdown} {
			if got := printPlan(t, reply, format); strings.Contains(got, "+the diff") != want {
				t.Errorf("with %s:\n%s", fields, got)
			}
		}
	}
}

func TestEachNoteNamesItsItemOnce(t *testing.T) {
	r := newReport(parsePlan(t, `
warnings: [{code: A, message: About the plan.}]
items:
- kind: K
  name: a
  error: {target: K/a, message: "f.yaml:1: K/a: bad.", source: {file: f.yaml, line: 1}}
  warnings:
  - {code: B, message: Shared.}
  - {code: C, target: K/a, message: "f.yaml:2: K/a: odd.", source: {file: f.yaml, line: 2}}
- kind: K
  name: b
  error: {target: P/p, message: "f.yaml:3: P/p: bad.", source: {file: f.yaml, line: 3}}
  warnings:
  - {code: B, message: Shared.}
  - {code: D, target: K/b, message: It follows K/b too.}
losses:
- cluster: east
  casualties: [{target: K/a, message: It does not fit.}]
  warnings: [{code: E, message: west is full.}]
`), PlanOptions{})
	var got [][]string
	for _, s := range append(r.warnings(), r.failures()...) {
		if len(s.lines) > 0 {
			got = append(got, s.lines)
		}
	}
	want := [][]string{
		{
			"About the plan.", "K/a and K/b: Shared.", "f.yaml:2: K/a: odd.", "K/b: It follows K/b too.",
			"Losing east: west is full.",
		},
		{"K/a: It does not fit."},
		{"f.yaml:1: K/a: bad.", "K/b: f.yaml:3: P/p: bad."},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSummary(t *testing.T) {
	const still, failing = "{name: a, targets: [{replicas: 2, current: 2}]}", "{name: b, error: {}}"
	const moved = "{name: c, changed: true, lost: 1, targets: [{replicas: 3, current: 1}]}"
	for _, c := range []struct{ compared, items, want string }{
		{"false", still, "1 item, 2 replicas."},
		{"false", "{answer: PLAN_ANSWER_REMEDIES}", "Remedies decided for 1 cluster; nothing is placed."},
		{"true", still, "No changes to 1 item."},
		{"true", still + "," + failing, "1 item cannot be placed; 1 item unchanged."},
		{"true", moved, "1 item changes, 2 replicas start. An outage would lose 1 replica until someone acts."},
	} {
		reply := parsePlan(t, "{compared: "+c.compared+", items: ["+c.items+"]}")
		wantText(t, strings.Join(newReport(reply, PlanOptions{}).summary(), " "), c.want)
	}
}

func TestAPlanAsDataEqualsOneEncodingOfIt(t *testing.T) {
	const rest = `
warnings: [{message: "\n  \"items\": []\nitems: []\u009b"}]
errors: [{message: "two\nlines\n\n"}]
losses: [{cluster: east, lost: 3}]
failed: true
`
	const lastItem = `- {name: z, targets: [{diff: "a\nb\n\n", object: {items: []}}]}`
	for _, text := range []string{everyAnswer + lastItem + rest, everyAnswer, rest} {
		reply := parsePlan(t, text)
		for _, format := range []string{JSON, YAML} {
			want := printed(t, 100, func(p *Printer) error { return p.Message(reply, format) })
			wantText(t, printPlan(t, reply, format), want)
		}
	}
}

func TestMarkdownFitsACommentAndKeepsItsErrors(t *testing.T) {
	reply := parsePlan(t, "errors: [{message: The last error.}]")
	for i := range 3000 {
		name := fmt.Sprint("workload-", i)
		note := &umpirev1.Note{Code: name, Message: name}
		reply.Items = append(reply.Items, &umpirev1.PlanItem{
			Name: name, Targets: []*umpirev1.PlanTarget{{Name: "east", Diff: "+" + name}},
			Warnings: []*umpirev1.Note{note}, Explanation: []*umpirev1.Note{note},
		})
	}
	for _, item := range reply.GetItems() {
		item.DeletedEverywhere = true
		change := &umpirev1.Note{Code: string(planner.ChangeNotPlanned), Message: item.GetName()}
		reply.Warnings = append(reply.Warnings, change)
	}
	for _, options := range []PlanOptions{{}, {Full: true}} {
		got := printed(t, 100, func(p *Printer) error { return p.Plan(reply, Markdown, options) })
		if len(got) > 65_536 || !strings.HasSuffix(got, "- The last error.\n") || strings.Count(got, "do not fit") != 5 {
			t.Errorf("with %+v got %d bytes that end in:\n%s", options, len(got), got[len(got)-500:])
		}
	}
}

func TestMarkdownShowsTheStartOfALongDiff(t *testing.T) {
	reply := parsePlan(t, "items: [{kind: K, name: a, targets: [{name: east}]}]")
	reply.Items[0].Targets[0].Diff = "+first\n" + strings.Repeat("+é more\n", 20_000)
	got := printPlan(t, reply, Markdown)
	if len(got) > 65_536 || !strings.Contains(got, "+first") || !strings.Contains(got, "+é more\n… the rest") {
		t.Errorf("got %d bytes that end in:\n%s", len(got), got[max(0, len(got)-200):])
	}
}

func TestTablesShowTheReplicasAfterOverrides(t *testing.T) {
	reply := parsePlan(t, `items: [{kind: K, name: a, answer: PLAN_ANSWER_CLUSTERS, targets: [
  {name: east, replicas: 2, effectiveReplicas: 5, current: 2, currentEffectiveReplicas: 0},
  {name: west, replicas: 2, effectiveReplicas: 0}]}]`)
	wantText(t, printPlan(t, reply, Table), `
ITEM  east  west  TOTAL
K/a    0→5     0    0→5

1 item, 5 replicas, 5 replicas start.
`)
}

func TestADeletionComesFirst(t *testing.T) {
	reply := parsePlan(t, `{compared: true, items: [{kind: K, name: a, changed: true, deletedEverywhere: true,
  leaving: [{name: east, current: 2}, {name: west, current: 1}]}]}`)
	const heading = "DELETED EVERYWHERE: 1 running item would be removed from every cluster"
	const line = "K/a leaves east and west, and 3 replicas stop.\n\n"
	for format, want := range map[string]string{
		Table: heading + "\n  " + line, Markdown: "> [!CAUTION]\n> **" + heading + "**\n> - " + line,
	} {
		if got := printPlan(t, reply, format); !strings.HasPrefix(got, want) {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestAChangeIsNeverCalledNoChange(t *testing.T) {
	for text, want := range map[string]string{
		"otherChanges: [{kind: P, name: p, type: CHANGE_TYPE_EDITED, planned: true}]": "P/p is edited.",
		"warnings: [{code: CHANGE_NOT_PLANNED, message: The chart differs.}]":         "The chart differs.",
		"errors: [{message: It is broken.}]":                                          "It is broken.",
	} {
		reply := parsePlan(t, "{compared: true, items: [{name: a, targets: [{name: east}]}], "+text+"}")
		for _, format := range []string{Table, Markdown} {
			if got := printPlan(t, reply, format); strings.Contains(got, "No changes") || !strings.Contains(got, want) {
				t.Errorf("got:\n%s", got)
			}
		}
	}
}

func TestByCluster(t *testing.T) {
	reply := parsePlan(t, everyAnswer+`
clusterUse:
- {cluster: east, resources: [{resource: cpu, allocatable: 8000, before: 1500, after: 2000},
    {resource: hugepages-1Gi, allocatable: 0}, {resource: pods, allocatable: 3, before: 3, after: 4}]}
- {cluster: west, resources: [{resource: pods, before: 1}]}`)
	got := printed(t, 100, func(p *Printer) error { return p.Plan(reply, Table, PlanOptions{ByCluster: true}) })
	table, _, _ := strings.Cut(got, "\n\n")
	wantText(t, table, `
CLUSTER               CPU             PODS  ITEMS
east     1.5→2 of 8 (25%)  3→4 of 3 (133%)  Deployment/web 3→4
west                    -         1→0 of ?  Deployment/web 1→0`)
}
