package override

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
)

const podSpecPath = "/spec/template/spec"

func manifest(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web, namespace: default, %s}, %s}",
		apiVersion, kind, metadata, rest)
}

var (
	service    = manifest("v1", "Service", "", "spec: {type: NodePort, ports: [{port: 80}]}")
	job        = manifest("batch/v1", "Job", "", "spec: {template: {spec: {containers: [{name: main, image: web}]}}}")
	autoscaler = manifest("autoscaling/v2", "HorizontalPodAutoscaler", "", "spec: {maxReplicas: 3}")
	plain      = manifest("v1", "Secret", "", "stringData: {a: "+password+", b: b}")
	widget     = manifest("example.com/v1", "Widget", "", "spec: {}")
)

func patching(path, operator, value string) specs {
	return specs{"a": plaintext(path, operator, value)}
}

var storedCases = map[string]renderCase{
	"only the touched default is shown": {
		web, patching("/spec/strategy/rollingUpdate/maxSurge", replace, "1"),
		"/spec/strategy", `{"rollingUpdate":{"maxSurge":1}}`, "", "",
	},
	"an empty struct exists": {
		web, patching(container+"/resources/limits", add, "{cpu: 1}"),
		container + "/resources", `{"limits":{"cpu":1}}`, "", "",
	},
	"the claim makes the annotations": {
		web, patching("/metadata/annotations/a", add, "b"), "/metadata/annotations", `{"a":"b"}`, "", "",
	},
	"an assigned field can be removed": {
		service, patching("/spec/ports/0/nodePort", remove, "null"), "/spec/ports", `[{"port":80}]`, "", "",
	},
	"a defaulted list is shown whole": {
		autoscaler, patching("/spec/metrics/0/resource/target/averageUtilization", replace, "50"), "/spec/metrics",
		`[{"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":50}}}]`, "", "",
	},
	"erasing defaults is no loss": {
		web, patching("/spec/strategy", add, "{type: Recreate}"), "/spec/strategy", `{"type":"Recreate"}`, "", "",
	},
	"a Job has its pods' labels": {
		job, specs{"a": oneRule("labelsOverrider: [{operator: replace, value: {job-name: x}}]")},
		"/metadata/labels", `{"job-name":"x"}`, "", "",
	},
	"stringData is in data": {plain, patching("/data/a", replace, "YQ=="), "/data", `{"a":"YQ==","b":"Yg=="}`, "", ""},
	"stringData is gone":    {plain, patching("/stringData/a", replace, "x"), "", "", overrideFailed, "into its data"},
	"an empty map is not stored": {
		strings.Replace(web, "containers:", "nodeSelector: {}, containers:", 1),
		patching(podSpecPath+"/nodeSelector/a", add, "b"), "", "", overrideFailed, "a field that is empty",
	},
	"a custom kind may have defaults": {widget, patching("/spec/a", replace, "1"), "", "", overrideFailed, "a default"},
	"a custom kind has no types":      {widget, patching("/spec", replace, "1"), "/spec", "1", "", ""},

	"a map for a list": {
		web, patching(container+"/env", add, "{A: b}"), container + "/env", `{"A":"b"}`, overrideBreaksType,
		"OverridePolicy/default/a spec.overrideRules[0].overriders.plaintext[0] " +
			"gives spec.template.spec.containers[0].env a value that is not a list",
	},
	"a later overrider mends the type": {
		web, specs{"a": "overriders: {plaintext: [{path: /spec/paused, operator: add, value: x}, " +
			"{path: /spec/paused, operator: replace, value: true}]}"}, "/spec/paused", "true", "", "",
	},
	"it did not decode before": {
		strings.Replace(web, "[a, b, a]", "a", 1), patching("/spec/paused", add, "x"), "/spec/paused", `"x"`, "", "",
	},
	"a secret is not quoted": {
		plain, patching("/data/a", replace, password), "/data/b", `"Yg=="`, overrideBreaksType, "base64",
	},
	"a huge quantity": {
		web, patching(podSpecPath+"/overhead", add, `{cpu: "1e-999999999"}`), podSpecPath + "/overhead/cpu",
		`"1e-999999999"`, overrideBreaksType, "Quantity",
	},
	"a misspelt field": {
		web, patching("/spec/replica", add, "3"), "/spec/replica", "3", overrideUnknownField, "spec.replica,",
	},
	"a broken Job": {job, patching("/spec/suspend", replace, "x"), "", "", overrideFailed, "cannot decode the Job"},
	"an image after a broken type": {
		web, specs{"a": plaintext("/spec/paused", add, "x"), "b": image(tag, remove, "")}, "", "", overrideFailed,
		"OverridePolicy/default/a spec.overrideRules[0].overriders.plaintext[0] has given spec.paused",
	},

	"pruning comes last": {
		service, patching("/spec/clusterIP", replace, "10.0.0.1"), "/spec/type", `"NodePort"`,
		overrideNoEffect, "removes /spec/clusterIP",
	},
	"an override makes a Service headless": {
		service, patching("/spec/clusterIP", replace, "None"), "/spec/clusterIP", `"None"`, "", "",
	},
}

func TestOverridesApplyToTheStoredObject(t *testing.T) {
	for name, c := range storedCases {
		t.Run(name, func(t *testing.T) {
			base := Template{Object: parse(t, c.object), Claimed: true}
			c.check(t, NewRenderer().Render(c.policies.selectFor(t, base.Object), base, east, false))
		})
	}
}

func TestAnUnclaimedObjectHasNoAnnotations(t *testing.T) {
	c := renderCase{web, patching("/metadata/annotations/a", add, "b"), "", "", overrideFailed, "kubectl apply"}
	base := Template{Object: parse(t, c.object)}
	c.check(t, NewRenderer().Render(c.policies.selectFor(t, base.Object), base, east, false))
}

func TestPruning(t *testing.T) {
	const generated = "selector: {matchLabels: {controller-uid: u}}, template: {metadata: {labels: {job-name: j, a: b}}}"
	const token = "type: kubernetes.io/service-account-token"
	for _, c := range []struct{ kind, metadata, rest, wantMetadata, wantRest string }{
		{"Pod", "uid: u, generation: 1, resourceVersion: '1', finalizers: [f], ownerReferences: [{}]", "status: {}", "", ""},
		{"Pod", "labels: {propagationpolicy.karmada.io/permanent-id: x}, " +
			"annotations: {clusterpropagationpolicy.karmada.io/name: p, a: b}", "", "annotations: {a: b}", ""},
		{"Deployment", "annotations: {deployment.kubernetes.io/revision: '1', a: b}", "", "annotations: {a: b}", ""},
		{"Service", "", "spec: {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1]}", "", "spec: {}"},
		{"Service", "", "spec: {clusterIP: None, clusterIPs: [None]}", "", "spec: {clusterIP: None, clusterIPs: [None]}"},
		{"Job", "", "spec: {ttlSecondsAfterFinished: 1, " + generated + "}",
			"", "spec: {selector: {matchLabels: {}}, template: {metadata: {labels: {a: b}}}}"},
		{"Job", "", "spec: {ttlSecondsAfterFinished: 1, manualSelector: true, " + generated + "}",
			"", "spec: {manualSelector: true, " + generated + "}"},
		{"Secret", "annotations: {kubernetes.io/service-account.uid: u}", token + ", data: {a: YQ==}",
			"annotations: {}", token},
		{"ServiceAccount", "", "secrets: [{name: web-token-a}, {name: b}, {name: web-token-c}]", "", "secrets: [{name: b}]"},
		{"PersistentVolumeClaim", "annotations: {volume.kubernetes.io/selected-node: a}", "", "annotations: {}", ""},
	} {
		base := Template{Object: parse(t, manifest("v1", c.kind, c.metadata, c.rest))}
		want := parse(t, manifest("v1", c.kind, c.wantMetadata, c.wantRest))
		if got := NewRenderer().Render(nil, base, east, false).Object; !jsontree.Equal(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// pathsIn lists every path in a node.
func pathsIn(node *jsontree.Node, parent jsontree.Pointer) (paths []jsontree.Pointer) {
	index := 0
	for key, child := range node.All() {
		if node.IsArray() {
			key = strconv.Itoa(index)
		}
		index++
		paths = append(append(paths, below(parent, key)), pathsIn(child, below(parent, key))...)
	}
	return paths
}

// Whatever the edits, the shown form has only what Karmada has, and it has each value that was just written.
func TestTheShownFormFollowsEveryEdit(t *testing.T) {
	objects := []string{web, service, job, autoscaler, manifest("v1", "Pod", "", "spec: {tolerations: [{key: a}]}")}
	rapid.Check(t, func(rt *rapid.T) {
		given := parse(t, rapid.SampledFrom(objects).Draw(rt, "object"))
		o := object{edited: jsontree.Draft{Root: kubeapi.Stored(given)}, shown: jsontree.Draft{Root: given}}
		for range 4 {
			path := rapid.SampledFrom(pathsIn(o.edited.Root, nil)).Draw(rt, "path")
			p := patch{operator: rapid.SampledFrom([]string{add, remove, replace}).Draw(rt, "operator"), path: path}
			value, _ := asStored(json.RawMessage(rapid.SampledFrom([]string{"7", `{"a":[1]}`, "[{},2]"}).Draw(rt, "value")))
			made, err := p.apply(&o.edited, value)
			if err != nil {
				rt.Fatal(err)
			}
			o.show(made)
			if made.next != nil && !jsontree.Equal(o.shown.Root.Get(path...), value) {
				rt.Fatalf("%s lacks the value at %s", o.shown.Root, path)
			}
			if slices.ContainsFunc(pathsIn(o.shown.Root, nil), o.differsAt) {
				rt.Fatalf("%s is not a part of %s", o.shown.Root, o.edited.Root)
			}
		}
	})
}

func (o *object) differsAt(path jsontree.Pointer) bool {
	shown, edited := o.shown.Root.Get(path...), o.edited.Root.Get(path...)
	if shown.IsObject() || shown.IsArray() {
		return shown.IsObject() != edited.IsObject() || shown.IsArray() != edited.IsArray()
	}
	return !jsontree.Equal(shown, edited)
}
