package override

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	digest    = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	container = "/spec/template/spec/containers/0"
	web       = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {app: web}},
  spec: {template: {spec: {containers: [{name: main, image: "web:1", args: [a, b, a]}]}}}}`
	anyDeployment = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment%s}], "
)

var east = &match.Cluster{Name: "east"}

func policyOf(kind, name, spec string) string {
	return fmt.Sprintf("\n---\n{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec)
}

func oneRule(overriders string) string { return "overrideRules: [{overriders: {" + overriders + "}}]" }

func local(name, overriders string) string {
	return policyOf("OverridePolicy", name, oneRule(overriders))
}

func label(value string) string {
	return "labelsOverrider: [{operator: add, value: {by: " + value + "}}]"
}

func secret(document string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {f: %q}}", document)
}

// load reads manifests in which the object named web is propagated.
func load(t testing.TB, manifests string) (*fleet.Fleet, *manifest.Object, *Resource) {
	t.Helper()
	parsed, _ := manifest.Parse(t.Context(), &umpirev1.File{Name: "fleet.yaml", Content: manifests})
	objects, _ := manifest.Collect(parsed.Objects, manifest.Scope{{Group: "policy.karmada.io", Kind: "ClusterOverridePolicy"}: true}, "default")
	f := &fleet.Fleet{Objects: objects}
	o := f.Objects.All()[slices.IndexFunc(f.Objects.All(), func(o *manifest.Object) bool { return o.Name == "web" })]
	policies := Load(f)
	r := policies.For(o)
	policies.WarnUnused(f)
	return f, o, r
}

// expect checks that each note, written as "CODE message", holds the wanted text.
func expect(t *testing.T, got []*umpirev1.Note, want ...string) {
	t.Helper()
	got = slices.DeleteFunc(got, func(n *umpirev1.Note) bool { return n == nil })
	if !slices.EqualFunc(got, want, func(n *umpirev1.Note, w string) bool {
		code, phrase, _ := strings.Cut(w, " ")
		return n.GetCode() == code && strings.Contains(n.GetMessage(), phrase) && !strings.Contains(n.GetMessage(), "hunter2")
	}) {
		t.Errorf("got notes %v, want %q", got, want)
	}
}

func TestRender(t *testing.T) {
	image := func(component, op, value string) string {
		return fmt.Sprintf("imageOverrider: [{component: %s, operator: %s, value: %q}]", component, op, value)
	}
	field := func(format, patches string) string {
		return local("a", "fieldOverrider: [{fieldPath: /stringData/f, "+format+": ["+patches+"]}]")
	}
	const setPort = "{subPath: /port, operator: add, value: 1}"
	bomb := "k0: &k0 [hunter2, hunter2]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("k%d: &k%[1]d [*k%d, *k%[2]d]\n", i+1, i)
	}
	for _, tt := range []struct {
		name, manifests, path, want string
		notes                       []string
	}{
		{"no rule for the cluster", web + policyOf("OverridePolicy", "a", "targetCluster: {exclude: [east]}, overriders: {"+label("a")+"}"), "/metadata/labels", `{"app":"web"}`, nil},
		{"the most specific is last", web + policyOf("OverridePolicy", "a", fmt.Sprintf(anyDeployment, ", name: web")+oneRule(label("a"))) + local("b", label("b")),
			"/metadata/labels/by", `"a"`, []string{"OVERWRITTEN what OverridePolicy/default/b set at /metadata/labels/by"}},
		{"the same value is no overwrite", web + local("a", label("x")) + local("b", label("x")), "/metadata/labels/by", `"x"`, nil},
		{"a changed label selects", web + policyOf("ClusterOverridePolicy", "z", oneRule(label("z"))) +
			policyOf("OverridePolicy", "a", fmt.Sprintf(anyDeployment, ", labelSelector: {matchLabels: {by: z}}")+oneRule(image("Tag", "add", "-rc"))), container + "/image", `"web:1-rc"`, nil},
		{"a removed label deselects", web + policyOf("ClusterOverridePolicy", "z", oneRule("plaintext: [{path: /metadata/labels, operator: remove}]")) +
			policyOf("OverridePolicy", "a", fmt.Sprintf(anyDeployment, ", labelSelector: {matchLabels: {app: web}}")+oneRule(image("Tag", "add", "-rc"))), container + "/image", `"web:1"`, nil},
		{"two components", web + local("a", image("Registry", "replace", "r.io:5000")) + local("b", image("Tag", "replace", digest)), container + "/image", `"r.io:5000/web@` + digest + `"`, nil},
		{"plaintext over a component", web + local("a", image("Tag", "remove", "")) + local("b", "plaintext: [{path: "+container+"/image, operator: replace, value: x}]"),
			container + "/image", `"x"`, []string{"OVERWRITTEN OverridePolicy/default/a"}},
		{"tag and digest", strings.Replace(web, "web:1", "web:1@"+digest, 1) + local("a", image("Repository", "add", "-arm")), container + "/image", `"web-arm:1"`, []string{"DIGEST_DROPPED drops the digest"}},
		{"bad tag", web + local("a", image("Tag", "replace", "no tag")), container + "/image", `"web:1"`, []string{"OVERRIDE_NO_EFFECT neither a valid tag"}},
		{"malformed at the next edit", web + local("a", image("Registry", "add", ".cn")) + local("b", image("Tag", "remove", "")), "", "",
			[]string{"OVERRIDE_FAILED OverridePolicy/default/b: spec.overrideRules[0].overriders.imageOverrider[0]: " + container + "/image is not a valid image"}},
		{"CronJob", strings.Replace(web, "Deployment", "CronJob", 1) + local("a", image("Tag", "remove", "")), container + "/image", `"web:1"`, []string{"OVERRIDE_NO_EFFECT nothing to a CronJob"}},
		{"args", web + local("a", "argsOverrider: [{containerName: main, operator: add, value: [c, d]}]") + local("b", "argsOverrider: [{containerName: main, operator: remove, value: [a, c]}]"),
			container + "/args", `["b","d"]`, []string{"OVERWRITTEN OverridePolicy/default/a"}},
		{"an empty command is written", web + local("a", "commandOverrider: [{containerName: main, operator: remove, value: [a]}]"), container + "/command", "[]", nil},
		{"an insertion moves what was set", web + local("a", "plaintext: [{path: "+container+"/args/0, operator: replace, value: x}]") +
			local("b", "plaintext: [{path: "+container+"/args/0, operator: add, value: w}, {path: "+container+"/args/1, operator: remove}]"),
			container + "/args", `["w","b","a"]`, []string{"OVERWRITTEN args/1"}},
		{"add erases a map", web + local("a", "plaintext: [{path: /metadata/labels, operator: add, value: {a/b: c}}]"), "/metadata/labels", `{"a/b":"c"}`, []string{"ADD_ERASES_KEYS /metadata/labels/a~1b"}},
		{"no leading slash", web + local("a", "plaintext: [{path: spec/paused, operator: add, value: true}]"), "/paused", "true", []string{"PATH_NOT_ROOTED /paused"}},
		{"replace of a missing key", web + local("a", "plaintext: [{path: /spec/paused, operator: replace, value: true}]"), "", "", []string{"OVERRIDE_FAILED /spec/paused does not exist"}},
		{"embedded JSON", secret(`{"z": "<", "a": 1.0}`) + field("json", setPort), "/stringData/f", `"{\"z\":\"\\u003c\",\"a\":1.0,\"port\":1}"`, nil},
		{"embedded YAML", secret("z: [x]\n---\nb: 1") + field("yaml", setPort), "/stringData/f", `"port: 1\nz:\n- x\n"`, []string{"DOCUMENTS_DROPPED 2 YAML documents"}},
		{"secret keys", secret(`{"m":{"hunter2":1}}`) + field("json", "{subPath: /m, operator: add, value: {}}"), "/stringData/f", `"{\"m\":{}}"`, []string{"ADD_ERASES_KEYS other keys"}},
		{"no patches", secret("a: 1") + field("yaml", ""), "/stringData/f", `""`, []string{"FIELD_EMPTIED empties /stringData/f"}},
		{"broken JSON", secret("hunter2") + field("json", setPort), "", "", []string{"OVERRIDE_FAILED not valid JSON"}},
		{"broken YAML", secret("a: *hunter2") + field("yaml", setPort), "", "", []string{"OVERRIDE_FAILED not valid YAML"}},
		{"alias bomb", secret(bomb) + field("yaml", setPort), "", "", []string{"OVERRIDE_FAILED aliases"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f, o, r := load(t, tt.manifests)
			expect(t, append(f.Warnings, r.Refused()))
			base := jsontree.Draft{Root: o.Tree}
			base.Put(jsontree.Pointer{"spec", "replicas"}, jsontree.Int(2))
			before := base.Root.String()
			for range 2 { // the second finds what the first remembered
				var log notes.Log
				got, failure := r.Render(base.Root, east, &log)
				expect(t, append(log.Warnings, failure), tt.notes...)
				if failure == nil && got.Get(tokens(tt.path)...).String() != tt.want {
					t.Errorf("got %s, want %s at %s", got, tt.want, tt.path)
				}
			}
			if base.Root.String() != before {
				t.Errorf("the base became %s", base.Root)
			}
		})
	}
}

func TestExplanation(t *testing.T) {
	_, o, r := load(t, web+policyOf("OverridePolicy", "a", "overrideRules: [{targetCluster: {clusterNames: [west]}}, {overriders: {"+label("a")+"}}]"))
	log := notes.Log{Explaining: true}
	_, failure := r.Render(o.Tree, east, &log)
	expect(t, append(log.Explanation, failure), "OVERRIDE_SKIPPED [0] does not apply to east: it is not in clusterNames", "OVERRIDE_APPLIED [1] applies 1 overrider to east")
}

func BenchmarkRender(b *testing.B) {
	_, o, r := load(b, web+local("a", label("a"))+local("b", "imageOverrider: [{component: Registry, operator: replace, value: r.io}]"))
	for b.Loop() {
		base := jsontree.Draft{Root: o.Tree}
		base.Put(jsontree.Pointer{"spec", "replicas"}, jsontree.Int(2))
		if _, failure := r.Render(base.Root, east, &notes.Log{}); failure != nil {
			b.Fatal(failure)
		}
	}
}
