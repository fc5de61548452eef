package karmada_test

import (
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func TestARefusedPolicyGivesItsErrorToTheResource(t *testing.T) {
	for refused, want := range map[string]string{
		policyOf("PropagationPolicy", "p", deployments+", priority: high"):    "spec.priority",
		policyOf("PropagationPolicy", "Web", deployments):                     "metadata.name",
		policy("") + overridePolicy("resourceSelectors: {}"):                  "spec.resourceSelectors",
		policy("clusterAffinity: {}, clusterAffinities: [{affinityName: a}]"): "spec.placement.clusterAffinities",
		policy("clusterAffinity: {}, clusterAffinities: []"):                  "",
	} {
		items := plantest.Plan(t, plantest.Load(t, karmada.System{}, two+web(2)+refused), fleet.Scenario{})
		got := items[0].GetError()
		if items[0].GetName() != "web" || got.GetField() != want || (got.GetCode() == "POLICY_REFUSED") != (want != "") {
			t.Errorf("%s: got %v, want a refusal at %q", refused, got, want)
		}
	}
}

func TestFieldsThatKarmadaAcceptsButCannotUse(t *testing.T) {
	const (
		invalid  = "labelSelector: {matchExpressions: [{key: a, operator: NotIn}]}"
		weights  = "weightPreference: {staticWeightList: [{weight: 1, targetCluster: {" + invalid + "}}]}"
		unusable = "POLICY_FIELD_UNUSABLE@spec."
	)
	base := two + web(2)
	tainted := cluster("east", "") + cluster("west", "taints: [{key: a, effect: NoSchedule}]") + web(2)
	check(t, map[string]example{
		"a term with an invalid selector is passed over": {
			manifests: base + policy("clusterAffinities: [{affinityName: a, "+invalid+"}, {affinityName: b, exclude: [east]}]"),
			want:      "west=2 " + unusable + "placement.clusterAffinities[0].labelSelector",
		},
		"weights that do not count give no warning": {
			manifests: base + policy("replicaScheduling: {replicaSchedulingType: Duplicated, "+weights+"}"),
			want:      "east=2 west=2",
		},
		"an override rule with an invalid selector": {
			manifests: base + policy("") + overridePolicy("targetCluster: {"+invalid+"}"),
			want:      "east=2 west=2 " + unusable + "targetCluster.labelSelector",
		},
		"a toleration": {
			manifests: tainted + policy("clusterTolerations: [{key: a, operator: exists}]"),
			want:      "east=2 " + unusable + "placement.clusterTolerations[0].operator",
		},
		"a toleration that no taint needs gives no warning": {
			manifests: tainted + policy("clusterTolerations: [{key: b, operator: exists}]"), want: "east=2",
		},
		"an empty status differs from every status": {
			manifests: bareCluster("east", `status: {conditions: [{type: Ready, status: "False"}]}`) +
				remedy(`actions: [Stop], decisionMatches: [
  {clusterConditionMatch: {conditionType: Ready, operator: NotEqual, conditionStatus: ""}}]`),
			want: "Stop " + unusable + "decisionMatches[0].clusterConditionMatch.conditionStatus",
		},
	})
}
