package override

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
)

const (
	digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	web    = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: default, labels: {app: web}},
  spec: {template: {spec: {containers: [{name: main, image: "web:1", args: [a, b, a]}]}}}}`
	container = "/spec/template/spec/containers/0"
	imagePath = container + "/image"
	setPort   = "{subPath: /port, operator: add, value: 1}"
	// password must appear in no message.
	password = "hunter2"
)

var east = &match.Cluster{Name: "east"}

func decodeSpec(t testing.TB, fields string) *Spec {
	t.Helper()
	var spec Spec
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return &spec
}

func parse(t testing.TB, object string) *jsontree.Node {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte(object))
	if err != nil {
		t.Fatal(err)
	}
	node, err := jsontree.Parse(string(text), maxDepth)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

// specs is policies by name. The one named "all" is cluster-wide.
type specs map[string]string

func (s specs) selectFor(t testing.TB, object *jsontree.Node) *Selection {
	t.Helper()
	var policies []*Policy
	var bad refusal.Fields
	for name, spec := range s {
		namespace := "default"
		if name == "all" {
			namespace = ""
		}
		policies = append(policies, Compile(namespace, name, decodeSpec(t, spec), &bad))
	}
	if bad.Err() != nil {
		t.Fatal(bad.Err())
	}
	return NewSet(policies).For(resourceOf(object))
}

func oneRule(overriders string) string { return "overrideRules: [{overriders: {" + overriders + "}}]" }

func selecting(fields string) string {
	return "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, " + fields + "}], "
}

func label(value string) string {
	return "labelsOverrider: [{operator: add, value: {by: " + value + "}}]"
}

func image(component, operator, value string) string {
	return oneRule(fmt.Sprintf("imageOverrider: [{component: %s, operator: %s, value: %q}]", component, operator, value))
}

func plaintext(path, operator, value string) string {
	return oneRule(fmt.Sprintf("plaintext: [{path: %s, operator: %s, value: %s}]", path, operator, value))
}

func words(list, operator, value string) string {
	return oneRule(fmt.Sprintf("%sOverrider: [{containerName: main, operator: %s, value: %s}]", list, operator, value))
}

func embedded(format, patches string) specs {
	return specs{"a": oneRule("fieldOverrider: [{fieldPath: /stringData/f, " + format + ": [" + patches + "]}]")}
}

func secret(document string) string {
	return fmt.Sprintf("{apiVersion: example.com/v1, kind: Secret, metadata: {namespace: default}, stringData: {f: %q}}",
		document)
}

func aliasBomb() string {
	bomb := "k0: &k0 [hunter2, hunter2]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("k%d: &k%[1]d [*k%d, *k%[2]d]\n", i+1, i)
	}
	return bomb
}

type renderCase struct {
	object     string
	policies   specs
	path, want string
	// code is that of the only warning or failure, if there is one. Its message has the text of says.
	code notes.Code
	says string
}

var renderCases = map[string]renderCase{
	"no rule for the cluster": {
		web, specs{"a": "targetCluster: {exclude: [east]}, overriders: {" + label("a") + "}"},
		"/metadata/labels", `{"app":"web"}`, "", "",
	},
	"the most specific is last": {
		web, specs{"a": selecting("name: web") + oneRule(label("a")), "b": oneRule(label("b"))},
		"/metadata/labels/by", `"a"`, overwritten, "what OverridePolicy/default/b set at /metadata/labels/by",
	},
	"the same value is no overwrite": {
		web, specs{"a": oneRule(label("x")), "b": oneRule(label("x"))}, "/metadata/labels/by", `"x"`, "", "",
	},
	"a changed label selects": {
		web, specs{
			"all": oneRule(label("z")),
			"a":   selecting("labelSelector: {matchLabels: {by: z}}") + image(tag, add, "-rc"),
		}, imagePath, `"web:1-rc"`, "", "",
	},
	"a removed label deselects": {
		web, specs{
			"all": plaintext("/metadata/labels", remove, "null"),
			"a":   selecting("labelSelector: {matchLabels: {app: web}}") + image(tag, add, "-rc"),
		}, imagePath, `"web:1"`, "", "",
	},
	"two components": {
		web, specs{"a": image(registry, replace, "r.io:5000"), "b": image(tag, replace, digest)},
		imagePath, `"r.io:5000/web@` + digest + `"`, "", "",
	},
	"plaintext over a component": {
		web, specs{"a": image(tag, remove, ""), "b": plaintext(imagePath, replace, "x")},
		imagePath, `"x"`, overwritten, "OverridePolicy/default/a",
	},
	"a component over plaintext": {
		web, specs{"a": plaintext(imagePath, replace, "x"), "b": image(tag, replace, "2")},
		imagePath, `"x:2"`, overwritten, "OverridePolicy/default/a",
	},
	"tag and digest": {
		strings.Replace(web, "web:1", "web:1@"+digest, 1), specs{"a": image(repository, add, "-arm")},
		imagePath, `"web-arm:1"`, digestDropped, imagePath,
	},
	"bad tag": {web, specs{"a": image(tag, replace, "no tag")}, imagePath, `"web:1"`, overrideNoEffect, "valid tag"},
	"malformed at the next edit": {
		web, specs{"a": image(registry, add, ".cn"), "b": image(tag, remove, "")}, "", "", overrideFailed,
		"OverridePolicy/default/b spec.overrideRules[0].overriders.imageOverrider[0] " + imagePath,
	},
	"CronJob": {
		strings.Replace(web, "Deployment", "CronJob", 1), specs{"a": image(tag, remove, "")},
		imagePath, `"web:1"`, overrideNoEffect, "CronJob",
	},
	"args": {
		web, specs{"a": words("args", add, "[c, d]"), "b": words("args", remove, "[a, c]")},
		container + "/args", `["b","d"]`, overwritten, "OverridePolicy/default/a",
	},
	"an empty command": {web, specs{"a": words("command", remove, "[a]")}, container + "/command", "[]", "", ""},
	"an insertion moves what was set": {
		web, specs{
			"a": plaintext(container+"/args/0", replace, "x"), "b": plaintext(container+"/args/0", add, "w"),
			"c": plaintext(container+"/args/1", remove, "null"),
		}, container + "/args", `["w","b","a"]`, overwritten, "default/a set at " + container + "/args/1",
	},
	"add erases a map": {
		web, specs{"a": plaintext("/metadata/labels", add, "{a/b: c}")},
		"/metadata/labels", `{"a/b":"c"}`, addErasesKeys, "/metadata/labels/a~1b",
	},
	"an edit inside an added value": {
		web, specs{
			"a": plaintext("/spec/selector", add, "{matchExpressions: []}"),
			"b": plaintext("/spec/selector/matchExpressions/-", add, "{key: k}"),
		}, "/spec/selector", `{"matchExpressions":[{"key":"k"}]}`, "", "",
	},
	"no leading slash": {
		web, specs{"a": plaintext("x/spec/paused", add, "true")}, "/spec/paused", "true", pathNotRooted, "/spec/paused",
	},
	"replace of a missing key": {
		web, specs{"a": plaintext("/spec/paused", replace, "true")}, "", "", overrideFailed, "/spec/paused does not exist",
	},
	"embedded JSON": {
		secret(`{"z": "<", "a": 1.0}`), embedded("json", setPort),
		"/stringData/f", `"{\"z\":\"\\u003c\",\"a\":1.0,\"port\":1}"`, "", "",
	},
	"embedded YAML": {
		secret("z: [x]\n---\nb: 1"), embedded("yaml", setPort),
		"/stringData/f", `"port: 1\nz:\n- x\n"`, documentsDropped, "2 YAML documents",
	},
	"secret keys": {
		secret(`{"m":{"hunter2":1}}`), embedded("json", "{subPath: /m, operator: add, value: {}}"),
		"/stringData/f", `"{\"m\":{}}"`, addErasesKeys, "other keys",
	},
	"no patches":  {secret("a: 1"), embedded("yaml", ""), "/stringData/f", `""`, fieldEmptied, "/stringData/f"},
	"broken JSON": {secret(password), embedded("json", setPort), "", "", overrideFailed, "not valid JSON"},
	"broken YAML": {secret("a: *" + password), embedded("yaml", setPort), "", "", overrideFailed, "not valid YAML"},
	"alias bomb":  {secret(aliasBomb()), embedded("yaml", setPort), "", "", overrideFailed, "aliases"},
}

func (c renderCase) check(t *testing.T, result Result) {
	findings := result.Warnings
	if result.Failure != nil {
		findings = append(findings, *result.Failure)
	} else if got := result.Object.Get(parsePath(c.path)...); got == nil || got.String() != c.want {
		t.Errorf("got %s, want %s at %s", result.Object, c.want, c.path)
	}
	if c.code == "" && len(findings) == 0 {
		return
	}
	text := fmt.Sprint(findings)
	if len(findings) != 1 || findings[0].Code != c.code ||
		!strings.Contains(text, c.says) || strings.Contains(text, password) {
		t.Errorf("got %s, want %s with %q", text, c.code, c.says)
	}
}

func writeTwo(d *jsontree.Draft) { d.Put(jsontree.Pointer{"spec", "replicas"}, jsontree.Int(2)) }

// Each case runs in several goroutines that share its policies.
func TestRender(t *testing.T) {
	for name, c := range renderCases {
		t.Run(name, func(t *testing.T) {
			selection := c.policies.selectFor(t, parse(t, c.object))
			var group sync.WaitGroup
			for range 4 {
				base := Template{Object: parse(t, c.object), Claimed: true, WriteReplicas: writeTwo}
				group.Go(func() {
					renderer := NewRenderer()
					for range 2 { // the second call uses what the first one remembered
						c.check(t, renderer.Render(selection, base, east, false))
					}
					if !jsontree.Equal(base.Object, parse(t, c.object)) {
						t.Errorf("the base became %s", base.Object)
					}
				})
			}
			group.Wait()
		})
	}
}

func TestExplanation(t *testing.T) {
	base := parse(t, web)
	policies := specs{"a": "overrideRules: [{targetCluster: {clusterNames: [west]}}, {overriders: {" + label("a") + "}}]"}
	var got []string
	result := NewRenderer().Render(policies.selectFor(t, base), Template{Object: base}, east, true)
	for _, step := range result.Explanation {
		got = append(got, fmt.Sprintf("%s %s", step.Code, step.Field))
	}
	want := []string{"OVERRIDE_SKIPPED spec.overrideRules[0]", "OVERRIDE_APPLIED spec.overrideRules[1]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkRender(b *testing.B) {
	object := parse(b, web)
	selection := specs{"a": oneRule(label("a")), "b": image(registry, replace, "r.io")}.selectFor(b, object)
	renderer := NewRenderer()
	for b.Loop() {
		base := Template{Object: object, WriteReplicas: writeTwo}
		if result := renderer.Render(selection, base, east, false); result.Object == nil {
			b.Fatal(result)
		}
	}
}
