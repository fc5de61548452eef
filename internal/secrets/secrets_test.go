package secrets_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func parse[M proto.Message](t *testing.T, yamlText string, into M) M {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte(yamlText))
	testkit.Must(t, err)
	testkit.Must(t, protojson.Unmarshal(text, into))
	return into
}

// expectMasked checks a masked copy and its original. Both are written as one text, in which
// <<a|b>> is a in the original and b in the copy.
func expectMasked(t *testing.T, text string, original, masked proto.Message) {
	t.Helper()
	for want, got := range map[string]proto.Message{before(text): original, after(text): masked} {
		if diff := cmp.Diff(parse(t, want, proto.Clone(got)), got, protocmp.Transform()); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

var change = regexp.MustCompile(`<<(.*?)\|(.*?)>>`)

func before(text string) string { return change.ReplaceAllString(text, "$1") }
func after(text string) string  { return change.ReplaceAllString(text, "$2") }

func TestMentionedAgreesWithARegularExpression(t *testing.T) {
	slow := regexp.MustCompile(
		`(?s)((^|[^A-Za-z])Secret|kind.{0,8}(Secret|secret|SECRET))(List|[^A-Za-z]|$)|\\u00[567]|\\x[567]`)
	pieces := []string{
		"Secret", "secret", "SECRET", "List", "kind", ": ", " ", "\n", "a", "Z", "@", "{", `\u00`, `\x`, "5", "8",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 9).Draw(t, "pieces"), "")
		if got := secrets.Mentioned(text); got != slow.MatchString(text) {
			t.Fatalf("%q: got %t", text, got)
		}
	})
}

func TestMaskObject(t *testing.T) {
	for _, c := range []struct{ object, earlier string }{
		{`{"kind":"ConfigMap","data":{"a":"1"}}`, `null`},
		{`{"kind":"Secret","type":"Opaque","data":{"a":"<<1|(masked)>>"},"stringData":"<<2|(masked)>>"}`, `null`},
		{`{"data":{"a":"<<1|(masked)>>"}}`, `null`},
		{`{"kind":"Secret","metadata":{"annotations":{"a":"1","` + secrets.LastApplied + `":"<<2|(masked)>>"}}}`, `null`},
		{`{"kind":"Secret","data":{"a":"<<1|(masked)>>","b":"<<2|(masked, changed)>>"}}`, `{"data":{"a":"1","b":"3"}}`},
		{`{"kind":"ConfigMap","data":{"a":"<<1|(masked)>>"}}`, `{"kind":"Secret"}`},
	} {
		object, err := jsontree.Parse(before(c.object), 10)
		testkit.Must(t, err)
		earlier, err := jsontree.Parse(c.earlier, 10)
		testkit.Must(t, err)
		if got := secrets.MaskObject(object, earlier).String(); got != after(c.object) {
			t.Errorf("got %s, want %s", got, after(c.object))
		}
		if object.String() != before(c.object) {
			t.Errorf("the original became %s", object)
		}
	}
}

func TestMaskPlacement(t *testing.T) {
	patches := func(list string) string { return `[{clusters: [{patches: [` + list + `]}]}]` }
	const secret = `{kind: Secret, data: {k: <<v|(masked)>>}}`
	for name, c := range map[string]struct{ request, reply string }{
		"a Secret": {
			`{spec: {template: {kind: Secret, data: {k: <<v|(masked)>>}, metadata: {annotations: {a: b}}}},
			  setOverrides: ` + patches(`{path: /type, value: <<v|(masked)>>}`) + `}`,
			`{templateMetadata: {kind: Secret, annotations: {a: b, ` + secrets.LastApplied + `: <<v|(masked)>>}},
			  overrides: ` + patches(`{<<valueJson: "1"|value: (masked)>>}, {op: remove}`) + `,
			  rendered: [{object: ` + secret + `}, {error: {code: FAILED}}]}`,
		},
		"a Secret as text": {
			`{spec: {templateJson: '{"kind":"Secret","data":{"k":"<<v|(masked)>>"}}'}}`,
			`{rendered: [{objectJson: '{"kind":"Secret","data":{"k":"<<v|(masked)>>"}}'}]}`,
		},
		"a value that is copied to another field": {
			`{spec: {template: ` + secret + `, overrides: ` + patches(`{op: copy, from: /data/k, path: /type}`) + `}}`,
			`{rendered: [{<<object: {kind: Secret, type: v}|>>}]}`,
		},
		"nested Secrets": {
			`{spec: {template: {kind: List, items: [{kind: Secret, name: reference}, ` + secret + `,
			  {kind: SecretList, items: <<[v]|(masked)>>}, {manifest: <<"kind: Secret: v"|(masked)>>}]}}}`,
			`{templateMetadata: {kind: List}, rendered: [{<<objectJson: v|>>}]}`,
		},
		"a Secret in a patch": {
			`{spec: {template: {kind: List}}, setOverrides: ` + patches(`{path: /a, value: <<{kind: Secret}|(masked)>>}`) + `}`,
			`{templateMetadata: {kind: List}}`,
		},
		"a patch of data with no template": {
			`{setOverrides: ` + patches(`{path: stringData/k, value: <<v|(masked)>>}`) + `}`, `{}`,
		},
		"broken JSON":       {`{spec: {templateJson: '<<{"a": v|"(masked)">>'}}`, `{}`},
		"both of the forms": {`{spec: {<<template: {a: v},|>> templateJson: '<<{}|"(masked)">>'}}`, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			req := parse(t, before(c.request), &umpirev1.MergePlacementRequest{})
			reply := parse(t, before(c.reply), &umpirev1.MergePlacementResponse{})
			maskedReq, maskedReply, masked := secrets.MaskPlacement(req, reply)
			if !masked {
				t.Fatal("nothing was masked")
			}
			expectMasked(t, c.request, req, maskedReq)
			expectMasked(t, c.reply, reply, maskedReply)
		})
	}
}

func TestAReferenceToASecretIsNotMasked(t *testing.T) {
	req := parse(t, `{spec: {template: {kind: ConfigMap, data: {a: b}, ref: {kind: Secret, name: s}}},
		setOverrides: [{clusters: [{patches: [{path: /data/a, value: c}]}]}]}`, &umpirev1.MergePlacementRequest{})
	reply := parse(t, `templateMetadata: {kind: ConfigMap}`, &umpirev1.MergePlacementResponse{})
	if _, _, masked := secrets.MaskPlacement(req, reply); masked {
		t.Error("the placement was masked")
	}
	plan := parse(t, `files: [{content: "secretName: s"}]`, &umpirev1.PlanRequest{})
	if _, _, masked := secrets.MaskPlan(plan, nil); masked {
		t.Error("the plan was masked")
	}
}

func TestMaskPlan(t *testing.T) {
	const (
		request = `{files: [{name: a, content: <<v|(masked)>>}], base: [{content: <<v|(masked)>>}],
			live: [{content: <<"kind: Secret"|(masked)>>}]}`
		note  = `{code: C, target: t, source: {file: a, line: 2}, message: <<v, field: v, suggestion: v|(masked)>>}`
		kept  = `{code: C, message: m, field: f, suggestion: s}`
		reply = `{errors: [` + note + `], warnings: [` + kept + `], items: [
			{kind: Secret, error: ` + note + `, warnings: [` + note + `], targets: [{error: ` + note + `}, {}]},
			{kind: Deployment, warnings: [` + kept + `],
			 targets: [{name: east<<, object: {a: v}, objectJson: v, diff: v, diffIsReplicasOnly: true|>>}]}]}`
	)
	req := parse(t, before(request), &umpirev1.PlanRequest{})
	original := parse(t, before(reply), &umpirev1.PlanResponse{})
	maskedReq, maskedReply, masked := secrets.MaskPlan(req, original)
	if !masked {
		t.Fatal("nothing was masked")
	}
	expectMasked(t, request, req, maskedReq)
	expectMasked(t, reply, original, maskedReply)
}

func TestMaskRefusal(t *testing.T) {
	for _, text := range []string{
		`{code: 3, message: <<v|the request is invalid>>,
		  fields: [{field: spec, code: C, description: <<v, suggestion: v|(masked)>>}]}`,
		`{code: 8, message: over a limit}`,
	} {
		original := parse(t, before(text), &umpirev1.Refusal{})
		masked := proto.CloneOf(original)
		secrets.MaskRefusal(masked)
		expectMasked(t, text, original, masked)
	}
}
