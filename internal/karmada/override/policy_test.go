package override

import (
	"testing"

	"github.com/umpire/umpire/internal/refusal"
)

func TestRefusals(t *testing.T) {
	const at = "spec.overrideRules[0].overriders."
	embedded := func(fields string) string { return oneRule("fieldOverrider: [{fieldPath: /a, " + fields + "}]") }
	const removeA = "[{subPath: /a, operator: remove}]"
	for _, tt := range []struct{ spec, field string }{
		{oneRule(label("a")) + ", targetCluster: {}", "spec.overrideRules"},
		{oneRule("plaintext: [{path: /a, operator: copy}]"), at + "plaintext[0].operator"},
		{oneRule("plaintext: [{operator: remove}]"), at + "plaintext[0].path"},
		{oneRule("plaintext: [null]"), at + "plaintext[0]"},
		{oneRule("argsOverrider: [{containerName: a, operator: replace}]"), at + "argsOverrider[0].operator"},
		{oneRule("imageOverrider: [{component: tag, operator: add}]"), at + "imageOverrider[0].component"},
		{
			oneRule("imageOverrider: [{component: Tag, operator: add, predicate: {path: spec}}]"),
			at + "imageOverrider[0].predicate.path",
		},
		{oneRule(label("a b")), at + "labelsOverrider[0].value"},
		{embedded("json: " + removeA + ", yaml: " + removeA), at + "fieldOverrider[0]"},
		{embedded("json: [{subPath: /a, operator: remove, value: 1}]"), at + "fieldOverrider[0].json[0].value"},
		{embedded("json: [{subPath: /a, operator: add}]"), at + "fieldOverrider[0].json[0].value"},
		{"targetCluster: {labelSelector: {matchExpressions: [{key: a}]}}", "spec.targetCluster.labelSelector"},
	} {
		var bad refusal.Fields
		p := Compile("default", "a", decodeSpec(t, tt.spec), &bad)
		if fields := bad.List(); len(fields) != 1 || fields[0].Path.String() != tt.field {
			t.Errorf("%s: got %v, want an error at %s", tt.spec, fields, tt.field)
		}
		base := parse(t, web)
		got := NewRenderer().Render(NewSet([]*Policy{p}).For(resourceOf(base)), base, east, false)
		if got.Refused != p || got.Object != nil {
			t.Errorf("%s: got %+v", tt.spec, got)
		}
	}
}

func TestOnlyTheSchemaChecksTheOlderForm(t *testing.T) {
	var bad refusal.Fields
	Compile("default", "a", decodeSpec(t, "overriders: {"+label("a b")+"}"), &bad)
	if bad.Err() != nil {
		t.Error(bad.Err())
	}
}
