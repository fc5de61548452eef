//go:build e2e

package live_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// applyCase is an element of testdata/applies.yaml.
type applyCase struct {
	Name, File  string
	Edit, Other json.RawMessage
	// Reverts says that only managedFields shows the edit to be no default.
	Reverts bool
}

var (
	alternatives = regexp.MustCompile(`(?s)<<(.*?)\|(.*?)>>`)
	applyFlags   = map[string][]string{"client": nil, "server": {"--server-side", "--force-conflicts"}}
)

func TestApply(t *testing.T) {
	h := startHub(t)
	h.admin = h.kubeconfig(t, "admin", "system:masters")
	h.create(t, "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	definition, err := os.ReadFile("testdata/gadget.yaml")
	testkit.Must(t, err)
	h.kubectl(t, string(definition), "create")
	h.kubectl(t, string(definition), "wait", "--for=condition=Established")

	var cases []applyCase
	text, err := os.ReadFile("testdata/applies.yaml")
	testkit.Must(t, err)
	testkit.Must(t, yaml.Unmarshal(text, &cases))
	for i, c := range cases {
		for side := range applyFlags {
			t.Run(c.Name+"/"+side, func(t *testing.T) {
				h.testApply(t, c, fmt.Sprintf("%s-%d", side, i), side, string(definition))
			})
		}
	}
	t.Run("a live plan knows server-side apply", h.testALivePlanKnowsServerSideApply)
}

func (h *hub) testApply(t *testing.T, c applyCase, name, side, definition string) {
	file := strings.ReplaceAll(c.File, "NAME", name)
	first, second := alternatives.ReplaceAllString(file, "$1"), alternatives.ReplaceAllString(file, "$2")
	apply := append([]string{"apply", "-o", "json", "--show-managed-fields"}, applyFlags[side]...)
	live := h.kubectl(t, first, apply...)

	// Server-side apply keeps no copy of the file, so only the definition shows the defaults inside an atomic list.
	needed := map[string]string{"server": definition}[side]
	for _, export := range exports(t, live, side == "client") {
		before, after := merge(t, "", export, first+"\n---\n"+needed, name)
		if !jsontree.Equal(before, after) {
			t.Errorf("the same file is a change:\n%s\n%s", before, after)
		}
	}

	live = h.changeAsAnother(t, c, name, first)
	want := withoutRecords(t, h.kubectl(t, second, apply...))
	check := func(source, live, base string) {
		_, after := merge(t, live, base, second+"\n---\n"+definition, name)
		if diff := cmp.Diff(want, withoutRecords(t, after.String())); diff != "" {
			t.Errorf("over %s, -server +plan:\n%s", source, diff)
		}
	}
	check("the live object", live, "")
	check("the live object and a base", live, first)
	for _, export := range exports(t, live, side == "client" && !c.Reverts) {
		check("an export", "", export)
	}
}

// changeAsAnother returns the object after the case's other manager has changed it.
func (h *hub) changeAsAnother(t *testing.T, c applyCase, name, file string) string {
	if c.Edit != nil {
		patchType := map[bool]string{true: "merge", false: "strategic"}[strings.Contains(file, "example.com")]
		h.kubectl(t, file, "patch", "--type", patchType, "-p", string(c.Edit))
	}
	if c.Other != nil {
		// Not with kubectl, which would give this manager the fields of the client-side apply.
		other := &unstructured.Unstructured{}
		testkit.Must(t, other.UnmarshalJSON([]byte(strings.ReplaceAll(string(c.Other), "NAME", name))))
		other.SetNamespace("shop")
		testkit.Must(t, h.client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(other), client.FieldOwner("o")))
	}
	return h.kubectl(t, file, "get", "-o", "json", "--show-managed-fields")
}

func (h *hub) testALivePlanKnowsServerSideApply(t *testing.T) {
	file := deployment("name: web", 120)
	h.kubectl(t, file, "apply", "--server-side")
	h.create(t, `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p, namespace: shop},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}],
    placement: {clusterAffinity: {clusterNames: [east]}}}}`)
	_, items := plan(t, strings.Replace(file, "replicas: 120,", "", 1), "--kubeconfig", h.admin, "-n", "shop", "-f", "-")
	if got := counts(items["Deployment/shop/web"]); got != "east=120>1" {
		t.Errorf("got %s", got)
	}
}

// kubectl runs a command on the object in a file.
func (h *hub) kubectl(t *testing.T, file string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "kubectl",
		append(args, "--kubeconfig", h.admin, "--cache-dir", h.auditLog+".cache", "-n", "shop", "-f", "-")...)
	var stderr strings.Builder
	command.Stdin, command.Stderr = strings.NewReader("---\n"+file), &stderr // without the marker, "{" starts JSON
	out, err := command.Output()
	if err != nil {
		t.Fatalf("kubectl %v: %v: %s", args, err, &stderr)
	}
	return string(out)
}

// exports gives an object as it is, and if asked also without managedFields, as `kubectl get` writes it by default.
func exports(t *testing.T, object string, alsoWithout bool) []string {
	if !alsoWithout {
		return []string{object}
	}
	var fields map[string]any
	testkit.Must(t, json.Unmarshal([]byte(object), &fields))
	unstructured.RemoveNestedField(fields, "metadata", "managedFields")
	without, err := json.Marshal(fields)
	testkit.Must(t, err)
	return []string{object, string(without)}
}

// withoutRecords drops what only counts or records the applies.
func withoutRecords(t *testing.T, object string) map[string]any {
	var fields map[string]any
	testkit.Must(t, json.Unmarshal([]byte(object), &fields))
	for _, field := range []string{"managedFields", "resourceVersion", "generation"} {
		unstructured.RemoveNestedField(fields, "metadata", field)
	}
	unstructured.RemoveNestedField(fields, "metadata", "annotations", secrets.LastApplied)
	return fields
}

// merge returns the named object before and after the files are applied.
func merge(t *testing.T, live, base, files, name string) (before, after *jsontree.Node) {
	read := func(content string) *manifest.Objects {
		parsed, err := manifest.Parse(t.Context(), &umpirev1.File{Content: content})
		testkit.Must(t, err)
		if len(parsed.Errors) > 0 {
			t.Fatal(parsed.Errors)
		}
		objects, _ := manifest.Collect(parsed.Objects, nil, "shop")
		return objects
	}
	find := func(objects *manifest.Objects) *jsontree.Node {
		for _, o := range objects.All() {
			if o.Name == name {
				return o.Tree
			}
		}
		return nil
	}
	layers := manifest.Layers{Live: read(live), Base: read(base), Files: read(files)}
	layers.IsControllerKey = func(string) bool { return false }
	objectsBefore, objectsAfter := layers.Merge()
	return find(objectsBefore), find(objectsAfter)
}
