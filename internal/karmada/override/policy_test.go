package override

import (
	"testing"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/refusal"
)

func renderOne(t *testing.T, p *Policy) Result {
	base := parse(t, web)
	return NewRenderer().Render(NewSet([]*Policy{p}).For(resourceOf(base)), Template{Object: base}, east, false)
}

func TestARefusedPolicyIsNotApplied(t *testing.T) {
	p := Compile("default", "a", decodeSpec(t, oneRule(label("a"))), &refusal.Fields{})
	p.Refuse()
	if got := renderOne(t, p); got.Refused != p || got.Object != nil {
		t.Errorf("got %+v", got)
	}
}

func TestAnUnusablePathFailsWhenItIsApplied(t *testing.T) {
	for overriders, want := range map[string]string{
		"imageOverrider: [{component: Tag, operator: add, predicate: {path: spec}}]": "imageOverrider[0].predicate.path",
		`fieldOverrider: [{fieldPath: "", json: [{subPath: /a, operator: remove}]}]`: "fieldOverrider[0].fieldPath",
	} {
		got := renderOne(t, Compile("default", "a", decodeSpec(t, "overriders: {"+overriders+"}"), &refusal.Fields{}))
		if got.Failure == nil || got.Failure.Field.String() != "spec.overriders."+want {
			t.Errorf("%s: got %+v, want a failure at %s", overriders, got, want)
		}
	}
}

func TestAnOverriderWithNoContainerNameDoesNothing(t *testing.T) {
	spec := decodeSpec(t, oneRule("argsOverrider: [{operator: add, value: [x]}]"))
	got := renderOne(t, Compile("default", "a", spec, &refusal.Fields{}))
	if !jsontree.Equal(got.Object, parse(t, web)) || len(got.Warnings) != 1 || got.Warnings[0].Code != overrideNoEffect {
		t.Errorf("got %+v", got)
	}
}

func TestARuleWithAnInvalidSelectorMatchesNoCluster(t *testing.T) {
	var unusable refusal.Fields
	spec := decodeSpec(t, "targetCluster: {labelSelector: {matchExpressions: [{key: a, operator: NotIn}]}}, "+
		"overriders: {"+label("a")+"}")
	got := renderOne(t, Compile("default", "a", spec, &unusable))
	if !jsontree.Equal(got.Object, parse(t, web)) {
		t.Errorf("got %+v", got)
	}
	if fields := unusable.List(); len(fields) != 1 || fields[0].Path.String() != "spec.targetCluster.labelSelector" {
		t.Errorf("got %v", fields)
	}
}
