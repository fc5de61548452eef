package kubeadmiral_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/kubeadmiral"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func object(kind, name, rest string) string {
	return "---\napiVersion: core.kubeadmiral.io/v1alpha1\nkind: " + kind + "\nmetadata: {name: " + name + "}\n" + rest + "\n"
}

func federated(name string, fields ...string) string {
	template := "template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + "}, spec: {replicas: 1}}"
	return object("FederatedObject", name, "spec: {"+strings.Join(append(fields, template), ", ")+"}")
}

func placed(controller string, clusters ...string) string {
	return "placements: [{controller: kubeadmiral.io/" + controller + ", placement: [{cluster: " + strings.Join(clusters, "}, {cluster: ") + "}]}]"
}

func follows(name string) string {
	return "follows: [{group: apps, kind: Deployment, namespace: default, name: " + name + "}]"
}

func patches(controller, list string) string {
	return "{controller: kubeadmiral.io/" + controller + ", clusters: [{cluster: east, patches: [" + list + "]}]}"
}

func cluster(name, joined string) string {
	return object("FederatedCluster", name, `status: {conditions: [{type: Joined, status: "`+joined+`"}]}`)
}

func plan(t *testing.T, manifests string, s fleet.Scenario) (*fleet.Fleet, []*fleet.Item) {
	t.Helper()
	f := plantest.Load(t, kubeadmiral.System{}, manifests)
	return f, plantest.Plan(t, f, s)
}

// summary is each item's targets and warnings, then the fleet's warnings.
func summary(f *fleet.Fleet, items []*fleet.Item) string {
	var parts []string
	for _, item := range items {
		parts = append(parts, item.GetName()+":")
		for _, t := range item.GetTargets() {
			parts = append(parts, fmt.Sprintf("%s=%d%s", t.GetName(), t.GetReplicas(), t.GetError().GetCode()))
		}
		for _, w := range item.GetWarnings() {
			parts = append(parts, w.GetCode())
		}
	}
	for _, w := range f.Warnings {
		parts = append(parts, "+"+w.GetCode())
	}
	return strings.Join(parts, " ")
}

func TestPlans(t *testing.T) {
	joined, both := cluster("east", "True")+cluster("west", "True"), placed("global-scheduler", "west", "east")
	contested := federated("a", both, "overrides: ["+patches("overridepolicy-controller", "{path: /spec/replicas, value: 9}")+", "+patches("global-scheduler", "{path: /spec/replicas, value: 4}")+"]")
	config := func(kind string) string {
		return object("FederatedTypeConfig", "c", "spec: {sourceType: {group: apps, version: v1, kind: "+kind+", scope: Namespaced}, controllers: [[kubeadmiral.io/overridepolicy-controller], [kubeadmiral.io/global-scheduler]]}")
	}
	for _, c := range []struct{ name, manifests, without, want string }{
		{"default order", joined + contested + config("StatefulSet"), "", "a: east=9 west=1 ORDER_ASSUMED"},
		{"configured order", joined + contested + config("Deployment"), "", "a: east=4 west=1"},
		{"no clusters", federated("a", both), "", "a: east=1 west=1 +NO_CLUSTERS"},
		{"not joined", cluster("east", "False") + object("FederatedCluster", "west", "") + federated("a", both), "", "a: west=1 CLUSTER_NOT_JOINED +NO_STATUS"},
		{"without", federated("a", both), "east", "a: west=1 NOT_RESCHEDULED +NO_CLUSTERS"},
		{"failed patch", joined + federated("a", both, "overrides: ["+patches("x", "{op: remove, path: /none}")+"]"), "", "a: east=0PATCH_FAILED west=1"},
		{"bad count", joined + federated("a", both, "overrides: ["+patches("x", "{path: /spec/replicas, value: two}")+"]"), "", "a: east=0 west=1 REPLICAS_NOT_A_COUNT"},
		{"chain", joined + federated("a", follows("b"), placed("follower-controller", "west")) + federated("b", follows("c")) + federated("c", placed("x", "east")), "", "a: east=1 b: east=1 c: east=1"},
		{"cycle", joined + federated("a", follows("b"), placed("x", "west")) + federated("b", follows("a"), placed("x", "east")), "", "a: east=1 west=1 FOLLOW_CYCLE b: east=1 west=1 FOLLOW_CYCLE"},
		{"no leader", joined + federated("a", follows("b")), "", "a: LEADER_MISSING"},
		{"typo", joined + federated("a", "placement: []"), "", "a: UNKNOWN_FIELD"},
		{"policy", joined + object("PropagationPolicy", "p", ""), "", "+NOT_MODELLED"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := summary(plan(t, c.manifests, fleet.Scenario{Without: strings.Fields(c.without)})); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for manifests, want := range map[string]string{
		object("ClusterFederatedObject", "a", "spec: {}"): "spec.template: is required",
		federated("a", placed("x", `""`)):                 "fleet.yaml:5: FederatedObject/default/a: spec.placements[0].placement[0].cluster: is required.",
		federated("a", "overrides: 3"):                    "spec.overrides: must be a list",
	} {
		if _, items := plan(t, manifests, fleet.Scenario{}); !strings.Contains(items[0].GetError().GetMessage(), want) {
			t.Errorf("got %v, want %q", items[0].GetError(), want)
		}
	}
}

func TestRenderAndState(t *testing.T) {
	manifests := federated("a", placed("x", "east"), "overrides: ["+patches("x", "{op: add, path: /spec/n, value: 9007199254740993}, {op: add, path: /spec/none, value: null}")+"]") +
		"status: {clusters: [{cluster: north, status: OK}, {cluster: east, status: CreationFailed}]}\n"
	_, items := plan(t, manifests, fleet.Scenario{})
	item := items[0]
	if got, want := item.Render(item.GetTargets()[0]).Object.Get("spec").String(), `{"replicas":1,"n":9007199254740993,"none":null}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if item.Workload == nil || len(item.Current) != 1 || item.Current[0].GetName() != "north" {
		t.Errorf("workload is %v, standing on %v", item.Workload, item.Current)
	}
}
