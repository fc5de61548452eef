package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func parse(t *testing.T, documents ...string) *Parsed {
	t.Helper()
	parsed, err := Parse(t.Context(), &umpirev1.File{Name: "f.yaml", Content: strings.Join(documents, "\n---\n")})
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func collect(t *testing.T, documents ...string) *Objects {
	t.Helper()
	parsed := parse(t, documents...)
	objects, _ := Collect(parsed.Objects, Scope{}.WithDefinitions(parsed.Objects), "default")
	return objects
}

// data writes the parts of each note that programs read.
func data(notes ...*umpirev1.Note) []string {
	var lines []string
	for _, n := range notes {
		line := fmt.Sprintln(n.GetCode(), n.GetSource().GetLine(), n.GetField(), n.GetSuggestion())
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func keys(objects []*Object) []string {
	var names []string
	for _, o := range objects {
		names = append(names, o.String())
	}
	return names
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachDocumentIsReadOrReported(t *testing.T) {
	parsed := parse(t,
		`{apiVersion: v1, kind: PodList, items: [{metadata: {name: typed, managedFields: [{}]}}]}`,
		`[{apiVersion: v1, kind: Service, metadata: {name: listed}}]`,
		`replicaCount: 3`,
		`{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, metadata: {name: k}}`,
		`{kind: Pod, metadata: {name: no-version}}`,
		`{apiVersion: v1, kind: Pod, metadata: {generateName: p-}}`,
		`{apiVersion: v1, kind: Pod, metadata: {}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a.b/c: 1}}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: "{{ .Release.Name }}"}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: `+strings.Repeat("x", maxIdentityBytes)+`}}`,
		strings.Repeat("[", MaxDepth+1)+strings.Repeat("]", MaxDepth+1),
	)
	equal(t, keys(parsed.Objects), []string{"Pod/typed", "Service/listed"})
	equal(t, parsed.Objects[0].Tree.String(), `{"metadata":{"name":"typed"},"apiVersion":"v1","kind":"Pod"}`)
	equal(t, parsed.Skipped, []string{"f.yaml:5", "f.yaml:7"})
	equal(t, data(parsed.Warnings...), []string{"NO_NAME 11 metadata.generateName"})
	equal(t, data(parsed.Errors...), []string{
		"UNREADABLE 9", "INVALID_FIELD 13 metadata.name", "INVALID_FIELD 15 metadata.labels.a.b/c",
		"UNREADABLE 17 metadata", "INVALID_FIELD 19 metadata.name", "UNREADABLE 21",
	})
}

func TestNamespacesFollowTheScopeOfTheKind(t *testing.T) {
	objects := collect(t,
		`{apiVersion: v1, kind: Pod, metadata: {name: p}}`,
		`{apiVersion: v1, kind: Node, metadata: {name: node, namespace: x}}`,
		`{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}`,
		`{apiVersion: other.com/v1, kind: Widget, metadata: {name: w}}`,
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: d},
		  spec: {scope: Cluster, group: example.com, names: {kind: Widget}}}`,
	)
	want := []string{"CustomResourceDefinition/d", "Node/node", "Widget/w", "Pod/default/p", "Widget/default/w"}
	equal(t, keys(objects.All()), want)
}

func TestTheLastOfTwoDefinitionsIsUsed(t *testing.T) {
	parsed := parse(t,
		`{apiVersion: v1, kind: Pod, metadata: {name: p, uid: first}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default, uid: last}}`)
	objects, warnings := Collect(parsed.Objects, nil, "default")
	equal(t, objects.Of("", "Pod")[0].Meta.UID, "last")
	equal(t, data(warnings...), []string{"DUPLICATE_OBJECT 3"})
	equal(t, parsed.Objects[0].Namespace, "")
}

type exampleSpec struct {
	Rules []struct {
		Weight int32             `json:"weight"`
		Labels map[string]string `json:"labels"`
		Since  *metav1.Time      `json:"since"`
	} `json:"rules"`
	Extra IgnoredField `json:"extra"`
}

func TestADecodeErrorNamesTheInnermostValue(t *testing.T) {
	for rule, want := range map[string]string{
		"weight: '3'":                     "INVALID_FIELD 7 spec.rules[1].weight",
		"since: yesterday":                "INVALID_FIELD 7 spec.rules[1].since",
		"labels:\n      a.io/enabled: no": "INVALID_FIELD 8 spec.rules[1].labels.a.io/enabled",
	} {
		o := parse(t, "apiVersion: v1\nkind: X\nmetadata: {name: x}\nspec:\n  rules:\n  - weight: 1\n  - "+rule).Objects[0]
		equal(t, data(o.Decode(&exampleSpec{}, "spec")), []string{want})
	}
}

func TestUnknownFieldsHaveSuggestions(t *testing.T) {
	o := parse(t, `{apiVersion: v1, kind: X, metadata: {name: x, lables: {}},
  spec: {extra: {anything: 1}, rules: [{labels: {free: x}}, {Weight: 2}]},
  zzz: 1}`).Objects[0]
	equal(t, data(o.UnknownFields(&exampleSpec{})...), []string{
		"UNKNOWN_FIELD 1 metadata.lables labels", "UNKNOWN_FIELD 2 spec.rules[1].Weight weight", "UNKNOWN_FIELD 3 zzz",
	})
}

func TestFilesAreAppliedOverLiveObjects(t *testing.T) {
	configMap := func(name string) string { return `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `}}` }
	layers := Layers{
		Live: collect(t, configMap("untouched"), configMap("deleted"), `{apiVersion: apps/v1, kind: Deployment,
  metadata: {name: web, uid: u, labels: {claim: p, old: x},
    annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"paused":true}}'}},
  spec: {replicas: 4, paused: true},
  status: {ready: 4}}`,
			`{apiVersion: example.com/v1, kind: Policy, metadata: {name: p}, spec: {old: 1}}`),
		Base: collect(t, configMap("deleted")),
		Files: collect(t,
			`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {minReadySeconds: 5}, status: {}}`,
			`{apiVersion: example.com/v1, kind: Policy, metadata: {name: p}, spec: {new: 1}}`),
		IsControllerKey: func(key string) bool { return key == "claim" },
	}
	before, after := layers.Merge()
	equal(t, len(before.All()), 4)
	equal(t, keys(after.All()), []string{"ConfigMap/default/untouched", "Deployment/default/web", "Policy/default/p"})

	web := after.Of("apps", "Deployment")[0]
	equal(t, web.Tree.Get("spec").String(), `{"replicas":4,"minReadySeconds":5}`)
	equal(t, web.Tree.Get("status").String(), `{"ready":4}`)
	equal(t, fmt.Sprint(web.Meta.UID, web.Meta.Labels), "umap[claim:p old:x]")
	equal(t, after.Of("example.com", "Policy")[0].Tree.Get("spec").String(), `{"new":1}`)
	equal(t, layers.Files.Get(web.Key).Meta.UID, "")
}
