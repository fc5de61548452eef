package kubeapply

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
)

var server = NewServer(func(key string) bool { return key == "claim" }, nil)

func read(text string) *jsontree.Node {
	json, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(err)
	}
	return parse(string(json))
}

func deployment(metadata, spec string) *jsontree.Node {
	return read(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, ` + metadata + `}, spec: {` + spec + `}}`)
}

func policy(spec string) *jsontree.Node {
	return read(`{apiVersion: example.com/v1, kind: Policy, metadata: {name: a}, spec: {` + spec + `}}`)
}

// appliedAs gives a live object the last-applied annotation.
func appliedAs(file, live *jsontree.Node) *jsontree.Node {
	d := jsontree.Draft{Root: live}
	d.Put(lastAppliedPath, jsontree.String(file.String()))
	return d.Root.Snapshot()
}

func entry(name, operation, year, fields string) string {
	const format = `{manager: %s, operation: %s, time: "%s-01-01T00:00:00Z", fieldsV1: {%s}}`
	return read(fmt.Sprintf(format, name, operation, year, fields)).String()
}

func managed(entries ...string) string { return "[" + strings.Join(entries, ",") + "]" }

const (
	ownsAnnotation = `"f:metadata": {"f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}}`
	ownsReplicas   = `"f:spec": {"f:replicas": {}}`
	ownsBoth       = `"f:spec": {"f:replicas": {}, "f:paused": {}}`
	ownsPaused     = `"f:spec": {"f:paused": {}}`
)

func TestManagedFieldsDecideWhetherDroppedReplicasGo(t *testing.T) {
	kubectl := entry("kubectl", "Apply", "2020", ownsBoth)
	for name, c := range map[string]struct{ managedFields, want string }{
		"applied":           {managed(entry("any", "Apply", "2020", ownsBoth)), "1"},
		"only created":      {managed(entry("kubectl-create", "Update", "2020", ownsBoth)), "120"},
		"also another's":    {managed(kubectl, entry("b", "Update", "2021", ownsReplicas)), "120"},
		"client-side since": {managed(kubectl, entry("c", "Update", "2021", ownsAnnotation)), "120"},
		"client-side until": {managed(kubectl, entry("c", "Update", "2019", ownsAnnotation)), "1"},
		"a controller's": {
			managed(entry("a", "Update", "2020", ownsPaused), entry("b", "Apply", "2021", ownsReplicas)), "120",
		},
	} {
		live := Live{deployment("uid: u", "paused: true, replicas: 120"), c.managedFields}
		if got := server.Apply(deployment("", "paused: true"), live).Get("spec", "replicas").String(); got != c.want {
			t.Errorf("%s: got %s replicas, want %s", name, got, c.want)
		}
	}
}

func TestWhatAWebhookDidToAnUnchangedListStays(t *testing.T) {
	file := policy("every: 1h, rules: [{a: 1}]")
	live := appliedAs(file, policy("every: 1h0m0s, rules: [{a: 1, b: 2}, {added: true}]"))
	const ownsSpec = `"f:spec": {"f:every": {}, "f:rules": {}}`
	applier := entry("kubectl-client-side-apply", "Update", "2020", ownsAnnotation+", "+ownsSpec)
	if got := server.Apply(file, Live{live, managed(applier)}); !jsontree.Equal(got, live) {
		t.Errorf("got %s", got)
	}
	edited := managed(entry("c", "Update", "2020", ownsAnnotation), entry("kubectl-edit", "Update", "2021", ownsSpec))
	if got := server.Apply(file, Live{live, edited}); !jsontree.Equal(got.Get("spec"), file.Get("spec")) {
		t.Errorf("an edit by hand stays: %s", got)
	}
}

func TestTheEarlierFileSaysWhatGoesFromAnObjectThatWasNeverApplied(t *testing.T) {
	live := Live{policy("a: 1, b: 2, c: 3"), managed(entry("a", "Update", "2020", `"f:spec": {"f:a": {}}`))}
	got := server.ApplyAfter(policy("a: 1"), policy("a: 1, b: 2"), live.Object, live)
	if !jsontree.Equal(got, policy("a: 1, c: 3")) {
		t.Errorf("got %s", got)
	}
}

func TestHelmRemovesWhatAChartDropsAndKeepsItsMarks(t *testing.T) {
	const marks = "labels: {app.kubernetes.io/managed-by: Helm}"
	const owned = `"f:metadata": {"f:labels": {".": {}, "f:app.kubernetes.io/managed-by": {}}}, ` + ownsBoth
	live := Live{deployment(marks, "paused: true, replicas: 120"), managed(entry("helm", "Update", "2020", owned))}
	got := server.Apply(deployment("", "paused: true"), live)
	if !jsontree.Equal(got, deployment(marks, "paused: true, replicas: 1")) {
		t.Errorf("got %s", got)
	}
}

func TestReplace(t *testing.T) {
	const labels = "labels: {claim: p, old: x}, finalizers: [f]"
	for name, c := range map[string]struct{ earlier, want *jsontree.Node }{
		"a plain file": {deployment(labels, "replicas: 3"), deployment("labels: {claim: p}", "")},
		"an export": {
			deployment("uid: u, "+labels, "replicas: 3, revisionHistoryLimit: 10"),
			deployment("uid: u, labels: {claim: p}, finalizers: [f]", "replicas: 1, revisionHistoryLimit: 10"),
		},
	} {
		if got := server.Replace(deployment("", ""), Live{Object: c.earlier}); !jsontree.Equal(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// drawDeployment also draws values of the wrong type, and lists that lack their keys.
func drawDeployment(t *rapid.T, label string) *jsontree.Node {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	container := func() string {
		return pick("", "{name: a},", "{name: b, image: i},", "{image: i},", "null,", "{name: {a: b}},", "[],", "{},",
			"{name: a, ports: [{containerPort: 1}, {containerPort: 1, protocol: UDP}]},", "{name: a, env: []},",
			"{name: a, $patch: delete},", "{name: b, unknown: {a: [1]}},", "{name: a, resources: {limits: {cpu: 0.5}}},")
	}
	return deployment(pick("", "labels: {a: b}", "labels: null", "finalizers: [a, a]", "finalizers: []"),
		pick("", "replicas: 2,", "replicas: x,", "strategy: {type: Recreate},", "strategy: null,")+
			"template: {spec: {containers: ["+container()+container()+"]}}")
}

func TestAnyFileGivesAnObjectAndLeavesTheLiveOneAlone(t *testing.T) {
	containers := `"f:spec": {"f:replicas": {}, "f:template": {"f:spec": {"f:containers": {'k:{"name":"a"}': {".": {}}}}}}`
	records := []string{"", managed(entry("kubectl", "Apply", "2020", containers))}
	rapid.Check(t, func(t *rapid.T) {
		object := appliedAs(drawDeployment(t, "applied"), drawDeployment(t, "live"))
		live := Live{object, rapid.SampledFrom(records).Draw(t, "managedFields")}
		before := object.String()
		got := server.Apply(drawDeployment(t, "file"), live)
		if got.TextAt("metadata", "name") != "a" || parse(got.String()) == nil || object.String() != before {
			t.Fatalf("got %s over %s", got, object)
		}
	})
}

func BenchmarkApplyAnUnchangedFile(b *testing.B) {
	file := deployment("labels: {a: b}", `replicas: 3, selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}},
		spec: {containers: [{name: c, image: i, ports: [{containerPort: 80}], resources: {requests: {cpu: 100m}}}]}}`)
	live := appliedAs(file, server.normalize(file)).String()
	managedFields := managed(entry("kubectl-client-side-apply", "Update", "2020", ownsAnnotation+", "+ownsReplicas))
	for b.Loop() {
		server.Apply(parse(file.String()), Live{parse(live), managedFields})
	}
}
