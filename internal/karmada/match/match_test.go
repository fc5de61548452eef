package match

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func failedPart(m *Mismatch) string {
	switch {
	case m == nil:
		return ""
	case m.Excluded:
		return "exclude"
	case m.Invalid != "":
		return "invalid"
	case m.Labels != nil:
		return "labels"
	case m.Field != nil:
		return m.Field.Key
	}
	return "names"
}

func TestAffinity(t *testing.T) {
	east := &Cluster{Name: "east", Region: "eu", Zones: []string{"a", "b"}, Labels: map[string]string{"env": "prod"}}
	field := func(expression string) string { return "fieldSelector: {matchExpressions: [{" + expression + "}]}" }
	for affinity, want := range map[string]string{
		"null": "",
		"{clusterNames: [east], exclude: [east]}":                        "exclude",
		"clusterNames: [west]":                                           "names",
		"labelSelector: {matchLabels: {env: prod}}":                      "",
		"{labelSelector: {matchLabels: {env: qa}}, clusterNames: [x]}":   "labels",
		field("key: region, operator: In, values: [eu]"):                 "",
		field("key: zone, operator: In, values: [b, c]"):                 "",
		field("key: zone, operator: NotIn, values: [b, c]"):              "zone",
		field(`key: provider, operator: In, values: [""]`):               "provider",
		field("key: provider, operator: NotIn, values: [some-company]"):  "",
		field("key: zone, operator: NotIn"):                              "",
		field("key: zone, operator: Exists, values: [x]"):                "",
		field("key: zone, operator: DoesNotExist"):                       "zone",
		field("key: region, operator: Exists"):                           "",
		field("key: provider, operator: Exists"):                         "provider",
		field("key: other, operator: DoesNotExist"):                      "",
		field("key: region, operator: NotIn"):                            "invalid",
		field("key: region, operator: In, values: [eu, a b]"):            "invalid",
		field("key: region, operator: in, values: [eu]"):                 "invalid",
		field(`key: zone, operator: Gt, values: ["1"]`):                  "invalid",
		"labelSelector: {matchExpressions: [{key: a, operator: NotIn}]}": "invalid",
	} {
		var bad refusal.Fields
		got := decode[*Affinity](t, affinity).Compile(fieldpath.New("a"), &bad).Mismatch(east)
		if failedPart(got) != want || (bad.Err() != nil) != (want == "invalid") {
			t.Errorf("%s: got %v and %v, want %q", affinity, got, bad.Err(), want)
		}
	}
}

func TestSelectors(t *testing.T) {
	web := &Resource{APIVersion: "v1", Kind: "Pod", Namespace: "shop", Name: "web", Labels: map[string]string{"a": "b"}}
	const pod = "- {apiVersion: v1, kind: Pod"
	for selectors, want := range map[string]Specificity{
		"- {apiVersion: v2, kind: Pod}":                               None,
		pod + ", namespace: other}":                                   None,
		pod + ", name: other}":                                        None,
		pod + ", namespace: shop}":                                    ByKind,
		pod + ", labelSelector: {matchLabels: {a: c}}}":               None,
		pod + ", labelSelector: {matchLabels: {a: b}}}\n" + pod + "}": ByLabel,
		pod + ", labelSelector: {matchLabels: {a: c}}, name: web}":    ByName,
		pod + ", labelSelector: {matchLabels: {a b: c}}, name: web}":  ByName,
	} {
		var bad refusal.Fields
		got := CompileSelectors(decode[[]ResourceSelector](t, selectors), &bad).Match(web)
		if got != want || bad.Err() != nil {
			t.Errorf("%s: got %v and %v, want %v", selectors, got, bad.Err(), want)
		}
	}
}

func TestAnUnusableSelectorMatchesNothing(t *testing.T) {
	for selector, want := range map[string]string{
		"{kind: Pod}": "spec.resourceSelectors[0]",
		"{apiVersion: v1, kind: Pod, labelSelector: {matchExpressions: [{key: a, operator: NotIn}]}}": "" +
			"spec.resourceSelectors[0].labelSelector",
	} {
		var unusable refusal.Fields
		selectors := CompileSelectors(decode[[]ResourceSelector](t, "- "+selector), &unusable)
		got := selectors.Match(&Resource{APIVersion: "v1", Kind: "Pod"})
		if fields := unusable.List(); got != None || len(fields) != 1 || fields[0].Path.String() != want {
			t.Errorf("%s: got %v and %v", selector, got, fields)
		}
	}
}
