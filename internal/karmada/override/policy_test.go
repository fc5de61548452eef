package override

import (
	"fmt"
	"testing"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestRefusals(t *testing.T) {
	for want, spec := range map[string]string{
		"cannot be given along with":          oneRule(label("a")) + ", targetCluster: {}",
		`add, remove or replace, not "copy"`:  oneRule("plaintext: [{path: /a, operator: copy}]"),
		`add or remove, not "replace"`:        oneRule("argsOverrider: [{containerName: a, operator: replace}]"),
		`Registry, Repository or Tag, not`:    oneRule("imageOverrider: [{component: tag, operator: add}]"),
		"predicate.path: must start with /":   oneRule("imageOverrider: [{component: Tag, operator: add, predicate: {path: spec}}]"),
		"plaintext[0].path: is required":      oneRule("plaintext: [{operator: remove}]"),
		"plaintext[0]: must not be empty":     oneRule("plaintext: [null]"),
		"plaintext: must be a list":           oneRule("plaintext: {}"),
		"not a valid label value":             oneRule(label("a b")),
		"cannot have both json and yaml":      oneRule("fieldOverrider: [{fieldPath: /a, json: [{subPath: /a, operator: remove}], yaml: [{subPath: /a, operator: remove}]}]"),
		"value: must be left out of a remove": oneRule("fieldOverrider: [{fieldPath: /a, json: [{subPath: /a, operator: remove, value: 1}]}]"),
		"value: is required":                  oneRule("fieldOverrider: [{fieldPath: /a, json: [{subPath: /a, operator: add}]}]"),
		"targetCluster.labelSelector":         "targetCluster: {labelSelector: {matchExpressions: [{key: a, operator: Near}]}}",
	} {
		t.Run(want, func(t *testing.T) {
			f, _, r := load(t, web+policyOf("OverridePolicy", "a", spec))
			expect(t, f.Warnings)
			expect(t, []*umpirev1.Note{r.Refused()}, "POLICY_REFUSED "+want)

			f, _, r = load(t, web+policyOf("OverridePolicy", "a", fmt.Sprintf(anyDeployment, ", name: other")+spec))
			expect(t, []*umpirev1.Note{r.Refused()})
			expect(t, f.Warnings, "POLICY_REFUSED "+want)
		})
	}
}

func TestPoliciesThatSelectNothing(t *testing.T) {
	for spec, want := range map[string][]string{
		fmt.Sprintf(anyDeployment, ", name: other") + "overrideRule: []": {"UNKNOWN_FIELD overrideRules", "POLICY_UNUSED selects no propagated resource"},
		"resourceSelectors: {}": {"INVALID_FIELD fleet.yaml:4"},
	} {
		f, _, r := load(t, web+policyOf("OverridePolicy", "a", spec))
		if r != nil {
			t.Errorf("%s selects the resource", spec)
		}
		expect(t, append(f.Warnings, f.Errors...), want...)
	}
}
