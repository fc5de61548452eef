package admit

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	pods   = "resourceSelectors: [{apiVersion: v1, kind: Pod}], "
	inShop = "name: p, namespace: shop"
)

func parse(t *testing.T, metadata, rest string) *manifest.Object {
	t.Helper()
	text := fmt.Sprintf("---\n{apiVersion: policy.karmada.io/v1alpha1, kind: Policy, metadata: {%s}, %s}", metadata, rest)
	parsed, err := manifest.Parse(t.Context(), &umpirev1.File{Name: "p.yaml", Content: text})
	if err != nil || len(parsed.Objects) != 1 {
		t.Fatalf("%s: got %+v and %v", text, parsed, err)
	}
	return parsed.Objects[0]
}

func paths(fields *refusal.Fields) string {
	var found []string
	for _, field := range fields.List() {
		found = append(found, strings.TrimPrefix(field.Path.String(), "spec."))
	}
	return strings.Join(found, " ")
}

// example is a spec and its refused fields.
type example struct{ spec, want string }

func check(t *testing.T, admit func(*manifest.Object) *Result, metadata string, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := paths(&admit(parse(t, metadata, "spec: {"+e.spec+"}")).Refused); got != e.want {
			t.Errorf("%s: got %q, want %q", e.spec, got, e.want)
		}
	}
}

func TestPropagationRefusals(t *testing.T) {
	const application = pods + "propagateDeps: true, failover: {application: "
	check(t, Propagation, inShop, []example{
		{"", "resourceSelectors"},
		{"resourceSelectors: []", "resourceSelectors"},
		{"resourceSelectors: [{}, null]", ""},
		{"resourceSelectors: [{name: 1}]", "resourceSelectors[0].name"},
		{"resourceSelectors: [{namespace: shop}, {namespace: other}]", "resourceSelectors[1].namespace"},
		{pods + "preemption: Always", "resourceSelectors[0].name"},
		{pods + `preemption: "", priority: 2.0, placement: null, unknown: 1`, ""},
		{pods + "priority: 2147483648", "priority"},
		{pods + `priority: "1", association: 1, dependentOverrides: a`, "priority association dependentOverrides"},
		{pods + "conflictResolution: abort, activationPreference: Eager", "conflictResolution activationPreference"},
		{pods + "schedulePriority: {priorityClassName: a}", "schedulePriority.priorityClassSource"},
		{pods + "schedulePriority: {priorityClassSource: KubePriorityClass}", ""},
		{pods + "suspension: {dispatching: true, dispatchingOnClusters: {clusterNames: []}}", ""},
		{
			pods + "suspension: {dispatching: true, dispatchingOnClusters: {clusterNames: [a]}}",
			"suspension.dispatchingOnClusters",
		},
		{pods + "failover: {application: {}}", "failover.application"},
		{application + "{gracePeriodSeconds: 1}}", ""},
		{application + "{gracePeriodSeconds: 0}}", "failover.application.gracePeriodSeconds"},
		{application + "{gracePeriodSeconds: 1, purgeMode: Never}}", "failover.application.gracePeriodSeconds"},
		{application + `{purgeMode: ""}}`, "failover.application.gracePeriodSeconds"},
		{application + "{statePreservation: {}}}", "failover.application.statePreservation.rules"},
		{application + "{statePreservation: {rules: []}}}", ""},
		{pods + "failover: {cluster: {purgeMode: Never}}", "failover.cluster.purgeMode"},
		{
			pods + "failover: {cluster: {statePreservation: {rules: [{aliasLabelName: a b}]}}}",
			"failover.cluster.statePreservation.rules[0].aliasLabelName",
		},
	})
	check(t, Propagation, "name: p", []example{{"resourceSelectors: [{namespace: any}]", ""}})
}

func TestPlacementRefusals(t *testing.T) {
	const byName = "{fieldSelector: {matchExpressions: [{key: name, operator: Exists}]}}"
	const expression = "clusterAffinity.fieldSelector.matchExpressions[0]"
	term := func(fields string) string { return "clusterAffinities: [{affinityName: " + fields + "}]" }
	weight := func(fields string) string {
		return "replicaScheduling: {weightPreference: {staticWeightList: [{" + fields + "}]}}"
	}
	examples := []example{
		{"clusterAffinity: " + byName, expression + ".key placement." + expression + ".operator"},
		{"clusterAffinity: {labelSelector: {matchExpressions: [{}]}, clusterNames: [null]}", ""},
		{weight("weight: 1, targetCluster: " + byName), ""},
		{weight("weight: 1"), ""},
		{weight("weight: 0"), "replicaScheduling.weightPreference.staticWeightList[0].weight"},
		{term(strings.Repeat("a", 32)), ""},
		{term(strings.Repeat("a", 33)), "clusterAffinities[0].affinityName"},
		{term("a b"), "clusterAffinities[0].affinityName"},
		{term("a, overflowAffinities: []"), ""},
		{term("a, overflowAffinities: [{affinityName: b}]"), "clusterAffinities[0].overflowAffinities"},
		{
			term("a, exclude: [x], overflowAffinities: [{affinityName: a}]"),
			"clusterAffinities[0].overflowAffinities[0].affinityName",
		},
		{
			term("a, exclude: [x], overflowAffinities: [{affinityName: b}]") +
				`, replicaScheduling: {replicaSchedulingType: ""}`,
			"replicaScheduling.replicaSchedulingType",
		},
		{"clusterTolerations: [{operator: In}, {operator: Gt}]", "clusterTolerations[1].operator"},
		{"workloadAffinity: {affinity: {}}", "workloadAffinity.affinity.groupByLabelKey"},
		{
			"workloadAffinity: {affinity: {groupByLabelKey: a}, antiAffinity: {groupByLabelKey: a}}",
			"workloadAffinity.antiAffinity.groupByLabelKey",
		},
	}
	for i, e := range examples {
		examples[i].spec = pods + "placement: {" + e.spec + "}"
		if e.want != "" {
			examples[i].want = "placement." + e.want
		}
	}
	check(t, Propagation, inShop, examples)
}

func TestOnlyTheSchemaChecksTheOlderFormOfAnOverride(t *testing.T) {
	embedded := func(fields string) string { return "fieldOverrider: [{fieldPath: /a, " + fields + "}]" }
	const removeA = "[{subPath: /a, operator: remove}]"
	for _, e := range []example{
		{"imageOverrider: [{component: Tag, operator: add, predicate: {path: a}}]", "imageOverrider[0].predicate.path"},
		{"labelsOverrider: [{operator: add, value: {a: b c}}]", "labelsOverrider[0].value"},
		{"annotationsOverrider: [{operator: add, value: {a b: c, A.B/c: d e}}]", "annotationsOverrider[0].value"},
		{"fieldOverrider: [{fieldPath: a, json: " + removeA + "}]", "fieldOverrider[0].fieldPath"},
		{embedded("json: []"), "fieldOverrider[0]"},
		{embedded("json: " + removeA + ", yaml: " + removeA), "fieldOverrider[0]"},
		{embedded("json: [{subPath: a, operator: add, value: []}]"), "fieldOverrider[0].json[0].subPath"},
		{embedded(`yaml: [{subPath: /a, operator: remove, value: ""}]`), "fieldOverrider[0].yaml[0].value"},
		{embedded("json: [{subPath: /a, operator: add, value: null}]"), "fieldOverrider[0].json[0].value"},
	} {
		check(t, Override, inShop, []example{
			{"overrideRules: [{overriders: {" + e.spec + "}}]", "overrideRules[0].overriders." + e.want},
			{"overriders: {" + e.spec + "}", ""},
		})
	}
}

func TestOnlyANamespacedOverrideIsMutated(t *testing.T) {
	for _, e := range []example{
		{"resourceSelectors: [{kind: Pod}]", "resourceSelectors[0].apiVersion"},
		{"overrideRules: [{}]", "overrideRules[0].overriders"},
		{"overrideRules: [], targetCluster: {}", "overrideRules"},
		{"targetCluster: {exclude: [null]}", "targetCluster.exclude[0]"},
		{"overriders: {plaintext: [{operator: remove}]}", "overriders.plaintext[0].path"},
		{"overriders: {argsOverrider: [{operator: add}]}", "overriders.argsOverrider[0].containerName"},
	} {
		check(t, Override, "name: p", []example{e})
		check(t, Override, inShop, []example{{e.spec, ""}})
	}
}

func TestOverrideRefusals(t *testing.T) {
	check(t, Override, inShop, []example{
		{"resourceSelectors: [{namespace: other}]", "resourceSelectors[0].namespace"},
		{"overrideRules: [{}], overriders: {plaintext: [{operator: remove}]}", "overrideRules"},
		{"overrideRules: [{}], overriders: {fieldOverrider: [{}]}", ""},
		{"overriders: {plaintext: [null, {operator: copy}]}", "overriders.plaintext[0] overriders.plaintext[1].operator"},
		{"overriders: {argsOverrider: [{operator: replace}]}", "overriders.argsOverrider[0].operator"},
		{"overriders: {labelsOverrider: [{operator: remove}]}", "overriders.labelsOverrider[0].value"},
	})
}

func TestMetadataRefusals(t *testing.T) {
	for metadata, want := range map[string]string{
		"name: " + strings.Repeat("a", 253): "",
		"name: Web":                         "metadata.name",
		"name: p, namespace: a.b":           "metadata.namespace",
		"name: p, labels: {a: b c}":         "metadata.labels",
		"name: p, annotations: {a b: c}":    "metadata.annotations",
		"name: p, finalizers: [a b]":        "metadata.finalizers",
	} {
		check(t, Override, metadata, []example{{"", want}})
	}
	o := *parse(t, "name: p", "")
	o.APIVersion = "policy.karmada.io/v1"
	if got := paths(&Remedy(&o).Refused); got != "apiVersion spec" {
		t.Errorf("got %q", got)
	}
}

func TestTheStoredSpec(t *testing.T) {
	r := Propagation(parse(t, inShop, `spec: {unknown: 1, placement: {clusterAffinities: []}, resourceSelectors: [
  {apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ServiceImport, labelSelector: {matchLabels: {a: null}}}]}`))
	const want = `{"resourceSelectors":[{"apiVersion":"multicluster.x-k8s.io/v1alpha1","kind":"ServiceImport",` +
		`"labelSelector":{"matchLabels":{}},"namespace":"shop"}],"placement":{},"preemption":"Never",` +
		`"schedulerName":"default-scheduler","propagateDeps":true}`
	var got json.RawMessage
	r.Decode(&got)
	if string(got) != want || paths(&r.Pruned) != "unknown" || r.Refused.Err() != nil {
		t.Errorf("got %s, pruned %q, and %v", got, paths(&r.Pruned), r.Refused.Err())
	}
}

// randomValue has real field names, in any place and with values of any type.
func randomValue(t *rapid.T, depth int) string {
	names := []string{
		"resourceSelectors", "name", "placement", "clusterAffinities", "affinityName", "failover", "application",
		"overrideRules", "overriders", "fieldOverrider", "json", "operator", "value", "priority",
	}
	scalars := []string{"null", "true", "1", "1.5", `""`, `"add"`, "[]", "{}"}
	switch shape := rapid.IntRange(0, 3).Draw(t, "shape"); {
	case depth == 0 || shape == 3:
		return rapid.SampledFrom(scalars).Draw(t, "scalar")
	case shape == 2:
		return "[" + randomValue(t, depth-1) + "]"
	}
	var members []string
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 4, rapid.ID).Draw(t, "names") {
		members = append(members, name+": "+randomValue(t, depth-1))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func TestAStoredSpecAlwaysHasTheRightTypes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		o := parse(t, inShop, "spec: "+randomValue(rt, 5))
		var spec propagationSpec
		if err := json.Unmarshal([]byte(Propagation(o).spec.Root.String()), &spec); err != nil {
			rt.Fatal(err)
		}
		first := Override(o)
		again := Override(parse(t, inShop, "spec: "+first.spec.Root.String()))
		if first.Refused.Err() == nil && again.Refused.Err() != nil {
			rt.Fatalf("the stored spec is refused: %v", again.Refused.Err())
		}
	})
}
