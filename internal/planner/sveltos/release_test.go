package sveltos_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/secrets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// planChange runs the whole planner, because that is what masks Secrets and makes diffs.
func planChange(t *testing.T, base, next string) *umpirev1.PlanResponse {
	t.Helper()
	reply, err := planner.Plan(t.Context(), &umpirev1.PlanRequest{
		Render: true, Strict: true,
		Base:  []*umpirev1.File{{Name: "old.yaml", Content: clusterX + base}},
		Files: []*umpirev1.File{{Name: "new.yaml", Content: clusterX + next}},
	}, planner.Options{MaxReplyBytes: 1 << 20, Progress: func(string, int, int) {}})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestAReleaseIsDiffed(t *testing.T) {
	with := func(fields string) string { return profile("a", prod+meshWith(fields)) }
	secret := func(value string) string {
		return object("v1", "Secret", "v, namespace: f", secretType+"stringData: {k: 'password: "+value+"'}")
	}
	// In each case, old and next replace the @.
	for _, c := range []struct{ name, manifests, old, next, want string }{
		{"values", with("values: 'replicas: @'"), "2", "0", "+    replicas: 0"},
		{"a comment in values", with("values: 'replicas: 2 # @'"), "a", "b", ""},
		{"version", with("chartVersion: @"), "v1", "v2", "+  chartVersion: v2"},
		{"options", with("options: {@}"), "", "installOptions: {createNamespace: false}", "createNamespace: false"},
		{"values in a ConfigMap", profile("a", prod+valuesFrom("ConfigMap")) + holding("v", "replicas: @"), "2", "0",
			"replicas: 0"},
		{"values in a Secret", profile("a", prod+valuesFrom("Secret")) + secret("@"), "hush1", "hush2", secrets.MaskChanged},
		{"the version, beside a Secret", with("chartVersion: @, valuesFrom: [{kind: Secret, name: v}]") + secret("hush"),
			"v1", "v2", "+  chartVersion: v2"},
		{"a URL's password", strings.Replace(profileA, "//flux", "//u:@@flux", 1), "hush1", "hush2", secrets.MaskChanged},
		{"patches", profile("a", prod+mesh+"patches: [{patch: @}]"), "one", "two", "patch: two"},
		{"patches in a Secret", profile("a", prod+mesh+"patchesFrom: [{kind: Secret, name: v}]") + secret("@"),
			"hush1", "hush2", secrets.MaskChanged},
	} {
		t.Run(c.name, func(t *testing.T) {
			reply := planChange(t, strings.Replace(c.manifests, "@", c.old, 1), strings.Replace(c.manifests, "@", c.next, 1))
			item := reply.GetItems()[0]
			if !strings.Contains(item.GetTargets()[0].GetDiff(), c.want) || item.GetChanged() != (c.want != "") ||
				reply.GetFailed() || strings.Contains(reply.String(), "hush") {
				t.Errorf("got %v", reply)
			}
		})
	}
}

func TestDefaultsAreNoChange(t *testing.T) {
	written := profile("a", prod+fromConfigMaps("s")+meshWith("options: {timeout: 5m}"))
	exported := profile("a", prod+"tier: 100, syncMode: Continuous, stopMatchingBehavior: WithdrawPolicies, "+
		"reloader: false, continueOnError: false, "+fromConfigMaps("s, tier: 100, deploymentType: Remote, force: false")+
		meshWith("helmChartAction: Install, options: {timeout: 5m0s, wait: false, upgradeOptions: {maxHistory: 2}, "+
			"installOptions: {createNamespace: true, replace: true, recoverAfterConsecutiveFailures: 5}}"))
	reply := planChange(t, holding("s", role)+exported, holding("s", role)+written)
	if reply.GetFailed() || slices.ContainsFunc(reply.GetItems(), (*umpirev1.PlanItem).GetChanged) {
		t.Errorf("got %v", reply)
	}
}

func TestAPatchFromASecretMakesTheObjectSecret(t *testing.T) {
	patch := `stringData: {k: '{patch: "[{op: add, path: /rules, value: hush}]", target: {}}'}`
	content := rendered(t, holding("s", role)+object("v1", "Secret", "p, namespace: f", secretType+patch)+
		profile("a", prod+fromConfigMaps("s")+"patchesFrom: [{kind: Secret, name: p}]"))
	if !content.FromSecret || content.Object.Get("rules") == nil {
		t.Errorf("got %v", content)
	}
}
