package sveltos_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/plantest"
)

// rendered returns the first item's object on its first cluster.
func rendered(t *testing.T, manifests string) fleet.Content {
	t.Helper()
	item := plantest.Plan(t, load(t, clusterX+manifests), fleet.Scenario{})[0]
	return item.Render(item.GetTargets()[0])
}

func TestOneObjectTwice(t *testing.T) {
	const continues = "continueOnConflict: true"
	first, second := namespace("a", "one"), namespace("a", "two")
	sources := holding("one", first) + holding("two", second, namespace("b", "one")) + holding("z", namespace("c", "one"))
	for _, c := range []struct{ name, manifests, version, want string }{
		{"in two sources", sources + profile("p", prod+fromConfigMaps("one", "two", "z")), "one",
			"a: f/x=p CLAIMED_TWICE b: f/x=p BLOCKED_BY_CONFLICT c: f/x=p BLOCKED_BY_CONFLICT"},
		{"continueOnConflict finishes one source", sources + profile("p", prod+fromConfigMaps("one", "two", "z")+continues),
			"one", "a: f/x=p CLAIMED_TWICE b: f/x=p c: f/x=p BLOCKED_BY_CONFLICT"},
		{"the second has a lower tier", sources + profile("p", prod+fromConfigMaps("one", "two, tier: 5")), "two",
			"a: f/x=p CLAIMED_TWICE b: f/x=p"},
		{"one source twice", sources + profile("p", prod+fromConfigMaps("one", "one")), "one", "a: f/x=p"},
		{"in one source", holding("s", first, second) + profile("p", prod+fromConfigMaps("s")), "two",
			"a: f/x=p CLAIMED_TWICE"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := strings.ReplaceAll(describe(t, load(t, clusterX+c.manifests), fleet.Scenario{}), "Namespace/", "")
			version, _ := rendered(t, c.manifests).Object.Get("metadata", "labels", "version").Text()
			if got != c.want || version != c.version {
				t.Errorf("got  %s, version %s\nwant %s, version %s", got, version, c.want, c.version)
			}
		})
	}
}

func TestObjectsAfterAFailure(t *testing.T) {
	a, b := holding("a", namespace("a", "one")), holding("b", namespace("b", "one"))
	both := profile("p", prod+fromConfigMaps("a", "b"))
	rival := profile("r", prod+fromConfigMaps("b")+"tier: 5")
	twoKeys := object("v1", "ConfigMap", "s, namespace: f",
		fmt.Sprintf("data: {a: %q, b: %q}", namespace("a", "one"), namespace("b", "one")))
	runCases(t, []planCase{
		{"keys have no order", clusterX + twoKeys + b + profile("p", prod+fromConfigMaps("s")) + rival,
			"Namespace/a: f/x=p BLOCKED_BY_CONFLICT Namespace/b: f/x=r-p"},
		{"a document is no object", clusterX + holding("a", "a: b") + b + both,
			"Namespace/b: f/x=p BLOCKED_BY_ERROR +IGNORED_CONTENT"},
		{"a list of documents", clusterX + holding("a", fmt.Sprintf("- %q", namespace("a", "one"))) + b + both,
			"Namespace/a: f/x=p Namespace/b: f/x=p"},
	})
	runChanges(t, []changeCase{
		{"a conflict removes nothing", a + b + both, b + profile("p", prod+fromConfigMaps("b")) + rival,
			"Namespace/a: f/x=p NOT_REMOVED Namespace/b: f/x=r-p"},
		{"nor does a missing source", a + b + both, a + both,
			"Namespace/a: f/x=p Namespace/b: f/x=p HOLDER_ASSUMED +MISSING_REFERENCE"},
	})
}

func TestScope(t *testing.T) {
	twice := func(kind string) string {
		return clusterX + profile("a", prod+fromConfigMaps("a")) + profile("b", prod+fromConfigMaps("b")+"tier: 5") +
			holding("a", "{"+kind+", metadata: {name: o, namespace: ns}}") + holding("b", "{"+kind+", metadata: {name: o}}")
	}
	definition := func(scope string) string {
		return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "crd",
			"spec: {group: x.io, names: {kind: K}, scope: "+scope+"}")
	}
	custom := twice("apiVersion: x.io/v1, kind: K")
	runCases(t, []planCase{
		{"unknown", custom, "K/default/o: f/x=b SCOPE_GUESSED K/ns/o: f/x=a SCOPE_GUESSED"},
		{"namespaced", custom + definition("Namespaced"), "K/default/o: f/x=b K/ns/o: f/x=a"},
		{"a profile deploys the CRD", custom + holding("c", definition("Cluster")) + profile("c", prod+fromConfigMaps("c")),
			"CustomResourceDefinition/crd: f/x=c K/o: f/x=b-a"},
		{"built in", twice("apiVersion: v1, kind: Pod"), "Pod/default/o: f/x=b Pod/ns/o: f/x=a"},
	})
}

func TestPatches(t *testing.T) {
	const (
		pod       = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","namespace":"ns"},"spec":{"a":1}}`
		setA      = "[{op: replace, path: /spec/a, value: 2}]"
		mergeHead = "{apiVersion: v1, kind: Pod, metadata: {name: any}, spec: "
	)
	patches := func(patch, target string) string { return fmt.Sprintf("patches: [{patch: %q, %s}]", patch, target) }
	for _, c := range []struct{ name, spec, old, next, warning string }{
		{"JSON patch", patches(setA, "target: {kind: Pod, name: 'w.*'}"), `"a":1`, `"a":2`, ""},
		{"a pattern must match all of the name", patches(setA, "target: {name: we}"), "", "", ""},
		{"labels do not match", patches(setA, "target: {labelSelector: a=b}"), "", "", ""},
		{"removing nothing", patches("[{op: remove, path: /spec/z}]", "target: {}"), "", "", ""},
		{"a new namespace", patches("[{op: add, path: /metadata/namespace, value: m}]", "target: {}"), `"ns"`, `"m"`, ""},
		{"merge", patches(mergeHead+"{a: null, b: {c: 3}}}", "target: {}"), `"a":1`, `"b":{"c":3}`, ""},
		{"merge of a list", patches(mergeHead+"{l: [1]}}", "target: {}"), "", "", "NOT_MODELLED"},
		{"not applied and not selected", patches(mergeHead+"{l: [1]}}", "target: {kind: Job}"), "", "", ""},
		{"no target", patches(setA, ""), "", "", "NOT_MODELLED"},
		{"no parent", patches("[{op: add, path: /spec/z/z, value: 1}]", "target: {}"), "", "", "BLOCKED_BY_ERROR"},
		{"bad target", patches(setA, "target: {name: '('}"), "", "", "BLOCKED_BY_ERROR"},
		{"extra labels", "extraLabels: {k: v}", `"ns"`, `"ns","labels":{"k":"v"}`, ""},
		{"from a ConfigMap", "patchesFrom: [{kind: ConfigMap, name: p}]", `"a":1`, `"a":2`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			manifests := holding("s", pod) + holding("p", fmt.Sprintf("{patch: %q, target: {}}", setA)) +
				profile("a", prod+fromConfigMaps("s")+c.spec)
			want, _ := jsontree.Parse(strings.Replace(pod, c.old, c.next, 1), 9)
			if got := rendered(t, manifests).Object; !jsontree.Equal(got, want) {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			_, warning, _ := strings.Cut(describe(t, load(t, clusterX+manifests), fleet.Scenario{}), "f/x=a")
			if strings.TrimSpace(warning) != c.warning {
				t.Errorf("got the warnings %q, want %q", warning, c.warning)
			}
		})
	}
}

func TestOnlySourcesThatAreUsedAreInputs(t *testing.T) {
	template := object("v1", "ConfigMap", "t, namespace: f, annotations: {projectsveltos.io/template: ok}",
		"data: {k: '{{ .Objects }}'}")
	f := load(t, clusterX+template+holding("s", role)+holding("v", "a: 1")+holding("unused", role)+holding("l", role)+
		holding("p", "{patch: '[{op: move}]', target: {}}")+profile("a", prod+valuesFrom("ConfigMap")+
		fromConfigMaps("s", "t", "l, deploymentType: Local")+"patchesFrom: [{kind: ConfigMap, name: p}]"))
	var got []string
	for key := range f.Inputs {
		got = append(got, key.Name)
	}
	slices.Sort(got)
	if !slices.Equal(got, []string{"s", "v", "x"}) {
		t.Errorf("got %v", got)
	}
}
