package secrets_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type object = map[string]any

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func asYAML(value any) string {
	text, _ := yaml.Marshal(value)
	return string(text)
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func tree(value any) *jsontree.Node {
	node, _ := jsontree.Parse(asJSON(value), 100)
	return node
}

func secretWith(field, value string, annotations object) object {
	metadata := object{"name": "db", "annotations": annotations}
	return object{"apiVersion": "v1", "kind": "Secret", "metadata": metadata, field: object{"password": value}}
}

// secretForms are the ways in which a Secret holds a value.
var secretForms = []func(value string) any{
	func(v string) any { return secretWith("stringData", v, nil) },
	func(v string) any { return secretWith("stringdata", v, nil) },
	func(v string) any { return secretWith("data", inBase64(v), nil) },
	func(v string) any { return secretWith("data", inBase64(v), object{"url": "db://me:" + v + "@host"}) },
	func(v string) any { return secretWith("stringData", v, object{"copy": inBase64(v)}) },
	func(v string) any {
		return secretWith("data", "", object{"old": asJSON(object{"data": object{"k": v}})})
	},
	func(v string) any { return secretWith("data", "", object{"kapp": asJSON(secretWith("data", v, nil))}) },
	func(v string) any { return secretWith("data", "", object{"compressed": "H4sI" + v}) },
	func(v string) any {
		return object{"kind": "SecretList", "items": []any{object{"data": object{"k": v}}}}
	},
	func(v string) any {
		return object{"target": object{"kind": "Secret"}, "patch": "- {op: add, value: " + v + "}"}
	},
}

// wrappers are the ways in which one value holds another.
var wrappers = []func(inner any) any{
	func(inner any) any { return object{"manifest": inner} },
	func(inner any) any { return []any{"first", inner, object{"kind": "Secret", "name": "reference"}} },
	func(inner any) any { return asJSON(inner) },
	func(inner any) any { return asYAML(inner) },
	func(inner any) any { return "kind: Service\n---\n" + asYAML(inner) + "---\n# the end\n" },
	func(inner any) any { return asJSON(inner) + "\n" + asJSON(inner) },
	func(inner any) any { return "name: {{ .Name }}\n" + asYAML(inner) },
	func(inner any) any { return asYAML(object{"a": inner}) + "a: the same key\n" },
	func(inner any) any { return "a: b\n# " + asJSON(inner) },
	func(inner any) any { return "kubectl apply -f - <<EOF\n" + asYAML(inner) + "EOF\n" },
	func(inner any) any { return "? " + asJSON(asJSON(inner)) + "\n: in a key\n" },
}

// drawHolder gives a function that puts a value in a Secret, somewhere in another object.
func drawHolder(t *rapid.T) func(value string) *jsontree.Node {
	form := rapid.IntRange(0, len(secretForms)-1).Draw(t, "form")
	encoded := rapid.Bool().Draw(t, "encoded")
	layers := rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 0, 5).Draw(t, "wrappers")
	return func(value string) *jsontree.Node {
		inner := secretForms[form](value)
		if encoded {
			inner = object{"binaryData": inBase64(asYAML(inner))}
		}
		for _, layer := range layers {
			inner = wrappers[layer](inner)
		}
		return tree(object{"kind": "ConfigMap", "data": object{"held": inner, "other": "readable"}})
	}
}

// canary has the same base64 at each offset, since it repeats every three bytes.
var (
	canary      = strings.Repeat("zqj", 4)
	canaryForms = []string{"zqjzqj", inBase64("zqjzqj"), inBase64("qjzqjz"), inBase64("jzqjzq")}
)

func expectNoCanary(t *rapid.T, text string) {
	for _, form := range canaryForms {
		if strings.Contains(text, form) {
			t.Fatalf("a value is shown: %s", text)
		}
	}
}

func TestNoValueIsShownAndEveryChangeIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hold := drawHolder(t)
		old, next := hold(canary+"1"), hold(canary+"2")
		maskedOld, maskedNext := secrets.MaskObject(old, nil), secrets.MaskObject(next, old)
		expectNoCanary(t, maskedOld.String()+maskedNext.String())
		if !strings.Contains(maskedNext.String(), "changed)") { // YAML may fold the mask at its space
			t.Fatalf("the change is not shown: %s", maskedNext)
		}
		if same := secrets.MaskObject(old, old); !jsontree.Equal(same, maskedOld) {
			t.Fatalf("a change is invented: %s", same)
		}
		if !jsontree.Equal(maskedNext.Get("data", "other"), jsontree.String("readable")) {
			t.Fatalf("the rest is masked: %s", maskedNext)
		}
	})
}

func TestHistoryStoresNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		template := drawHolder(t)(canary).String()
		req := &umpirev1.MergePlacementRequest{Spec: &umpirev1.FederatedSpec{TemplateJson: template}}
		reply := &umpirev1.MergePlacementResponse{TemplateMetadata: &umpirev1.TemplateMetadata{Kind: "ConfigMap"}}
		req, _, masked := secrets.MaskPlacement(req, reply)
		if !masked {
			t.Fatalf("nothing is masked in %s", template)
		}
		expectNoCanary(t, req.GetSpec().GetTemplateJson())
	})
}

func TestTheRestOfATextStaysReadable(t *testing.T) {
	secret := func(name, value string) string {
		return fmt.Sprintf("data:\n  k: %s\nkind: Secret\nmetadata:\n  name: %s\n", value, name)
	}
	const reference = "# kept\nref: {kind: Secret, name: s}\n"
	for name, c := range map[string]struct{ earlier, text, want string }{
		"a reference": {"", reference, reference},
		"documents": {
			secret("a", "v") + "---\n" + secret("b", "v"),
			reference + "---\n" + secret("b", "v") + "---\n" + secret("a", "w"),
			reference + "---\n" + secret("b", "(masked)") + "---\n" + secret("a", "(masked, changed)"),
		},
		"JSON":              {"", `{"kind": "Secret", "data": {"k": "v"}}`, `{"kind":"Secret","data":{"k":"(masked)"}}`},
		"a broken document": {"", "kind: Secret\n{{ v }}\n---\na: b", "(masked)\n---\na: b"},
		"a comment": {
			secret("a", "v"), "# v\n" + secret("a", "v"), "# (masked, changed)\n" + secret("a", "(masked)"),
		},
	} {
		got, _ := secrets.MaskObject(tree(object{"text": c.text}), tree(object{"text": c.earlier})).Get("text").Text()
		if got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestOtherAnnotationsOfASecretStayReadable(t *testing.T) {
	secret := secretWith("stringData", "1", object{"owner": "team-1", "metadata": "see metadata: x", "copy": "1"})
	got := secrets.MaskObject(tree(secret), nil).Get("metadata", "annotations").String()
	testkit.Contains(t, got, `"owner":"team-1"`, `"see metadata: x"`, `"copy":"(masked)"`)
}
