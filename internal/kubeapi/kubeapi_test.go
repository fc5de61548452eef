package kubeapi_test

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
	"github.com/umpire/umpire/internal/testkit"
)

// test/e2e/stored checks each default. These tests are for what a real server cannot show.

func parse(t *testing.T, text string) *jsontree.Node {
	t.Helper()
	asJSON, err := yaml.YAMLToJSON([]byte(text))
	testkit.Must(t, err)
	node, err := jsontree.Parse(string(asJSON), 100)
	testkit.Must(t, err)
	return node
}

func TestStored(t *testing.T) {
	for _, c := range []struct{ object, path, want string }{
		{"{apiVersion: apps/v1, kind: Deployment, spec: {fromANewerVersion: {}}}", "/spec/fromANewerVersion", "{}"},
		{"{apiVersion: apps/v1, kind: Deployment, spec: {strategy: wrong}}", "/spec/strategy", "wrong"},
		{"{apiVersion: v1, kind: Service, spec: {type: NodePort, ports: {a: {}}}}", "/spec/ports", "{a: {}}"},
		{"{apiVersion: v1, kind: Secret, stringData: {a: 1}}", "/stringData", "{a: 1}"},
		{"{apiVersion: example.com/v1, kind: Deployment, spec: {a: []}}", "/spec", "{a: []}"},
	} {
		object := parse(t, c.object)
		path, err := jsontree.ParsePointer(c.path)
		testkit.Must(t, err)
		stored := kubeapi.Stored(object)
		if !jsontree.Equal(stored.Get(path...), parse(t, c.want)) {
			t.Errorf("got %s, want %s at %s", stored, c.want, c.path)
		}
		if again := kubeapi.Stored(stored); !jsontree.Equal(again, stored) {
			t.Errorf("storing %s again gives %s", stored, again)
		}
		if !jsontree.Equal(object, parse(t, c.object)) {
			t.Errorf("the argument became %s", object)
		}
	}
}

func TestCheckOfOneValue(t *testing.T) {
	pod := kubeapi.KindOf(parse(t, "{apiVersion: v1, kind: Pod}"))
	for _, c := range []struct{ path, value, want string }{
		{"/spec/containers/1", "{name: a, env: null, ports: [{containerPort: 80}]}", "[]"},
		{"/spec/containers/1", "{Name: a, tty: 1}", "[{spec.containers[1].Name } {spec.containers[1].tty true or false}]"},
		{"/spec/volumes/0/secret/optional", "x", "[{spec.volumes[0].secret.optional true or false}]"},
		{"/spec/priority", "1.5", "[{spec.priority a whole number that is in range}]"},
		{"/spec/nope/a", "1", "[{spec.nope }]"},
		{"/metadata/labels", "[]", "[{metadata.labels an object}]"},
	} {
		path, err := jsontree.ParsePointer(c.path)
		testkit.Must(t, err)
		if got := fmt.Sprint(pod.Check(path, parse(t, c.value))); got != c.want {
			t.Errorf("%s at %s: got %s, want %s", c.value, c.path, got, c.want)
		}
	}
}
