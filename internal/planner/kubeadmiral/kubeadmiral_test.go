package kubeadmiral_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/kubeadmiral"
	"github.com/umpire/umpire/internal/planner/plantest"
	"github.com/umpire/umpire/service/placement"
)

func object(kind, name, rest string) string {
	return fmt.Sprintf("---\napiVersion: core.kubeadmiral.io/v1alpha1\nkind: %s\nmetadata: {name: %s}\n%s\n",
		kind, name, rest)
}

func federated(name string, fields ...string) string {
	template := "template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + "}, spec: {replicas: 1}}"
	return object("FederatedObject", name, "spec: {"+strings.Join(append(fields, template), ", ")+"}")
}

func placed(controller string, clusters ...string) string {
	return fmt.Sprintf("placements: [{controller: kubeadmiral.io/%s, placement: [{cluster: %s}]}]",
		controller, strings.Join(clusters, "}, {cluster: "))
}

func follows(name string) string {
	return "follows: [{group: apps, kind: Deployment, namespace: default, name: " + name + "}]"
}

func eastPatches(controller, patches string) string {
	return "{controller: kubeadmiral.io/" + controller + ", clusters: [{cluster: east, patches: [" + patches + "]}]}"
}

// patched is an object on east and west, with patches for east.
func patched(name, patches string) string {
	return federated(name, placed("x", "east", "west"), "overrides: ["+eastPatches("x", patches)+"]")
}

func cluster(name, joined string) string {
	return object("FederatedCluster", name,
		`status: {conditions: [{type: Ready, status: "True"}, {type: Joined, status: "`+joined+`"}]}`)
}

// typeConfig puts the scheduler last, which is the reverse of the default order.
func typeConfig(name, kind string) string {
	return object("FederatedTypeConfig", name, `spec:
  sourceType: {group: apps, version: v1, kind: `+kind+`, scope: Namespaced}
  controllers: [[kubeadmiral.io/overridepolicy-controller], [kubeadmiral.io/global-scheduler]]`)
}

var joined = cluster("east", "True") + cluster("west", "True")

func plan(t *testing.T, manifests string) []*fleet.Item {
	t.Helper()
	return plantest.Plan(t, plantest.Load(t, kubeadmiral.System{}, manifests), fleet.Scenario{})
}

// summary is each item's error, targets and warnings, then the fleet's warnings.
func summary(f *fleet.Fleet, items []*fleet.Item) string {
	var parts []string
	for _, item := range items {
		parts = append(parts, item.GetName()+":"+item.GetError().GetCode())
		for _, target := range item.GetTargets() {
			parts = append(parts, fmt.Sprintf("%s=%d%s", target.GetName(), target.GetReplicas(), target.GetError().GetCode()))
		}
		for _, warning := range item.GetWarnings() {
			parts = append(parts, warning.GetCode())
		}
	}
	for _, warning := range f.Warnings {
		parts = append(parts, "+"+warning.GetCode())
	}
	return strings.Join(parts, " ")
}

func TestPlans(t *testing.T) {
	scheduled := placed("global-scheduler", "west", "east")
	conflict := joined + federated("a", scheduled, fmt.Sprintf("overrides: [%s, %s]",
		eastPatches("overridepolicy-controller", "{path: /spec/replicas, value: 9}"),
		eastPatches("global-scheduler", "{path: /spec/replicas, value: 4}")))
	chain := federated("a", follows("b"), placed("follower-controller", "west")) +
		federated("b", follows("c")) + federated("c", placed("x", "east"))
	cycle := federated("a", follows("b"), placed("x", "west")) + federated("b", follows("a"), placed("x", "east"))
	sameTemplate := federated("a", placed("x", "east")) +
		strings.Replace(federated("a", placed("x", "west")), "{name: a}", "{name: b}", 1)
	for _, c := range []struct{ name, manifests, without, want string }{
		{"default order", conflict + typeConfig("c", "StatefulSet"), "", "a: east=9 west=1 ORDER_ASSUMED"},
		{"configured order", conflict + typeConfig("c", "Deployment"), "", "a: east=4 west=1"},
		{"two type configs", typeConfig("c", "Job") + typeConfig("d", "Job"), "", "+DUPLICATE_TYPE_CONFIG"},
		{"no clusters", federated("a", scheduled), "", "a: east=1 west=1 +NO_CLUSTERS"},
		{"not joined", cluster("east", "False") + object("FederatedCluster", "west", "") + federated("a", scheduled), "",
			"a: west=1 CLUSTER_NOT_JOINED +NO_STATUS"},
		{"without", federated("a", scheduled), "east", "a: west=1 NOT_RESCHEDULED +NO_CLUSTERS"},
		{"failed patch", joined + patched("a", "{op: remove, path: /none}"), "", "a: east=0PATCH_FAILED west=1"},
		{"bad count", joined + patched("a", "{path: /spec/replicas, value: two}"), "",
			"a: east=0 west=1 REPLICAS_NOT_A_COUNT OVERRIDE_BREAKS_TYPE"},
		{"copy", joined + patched("a", "{op: add, path: /k, value: 5}, {op: copy, from: /k, path: /spec/replicas}"), "",
			"a: east=0PATCH_FAILED west=1 UNKNOWN_FIELD"},
		{"a needless from", joined + patched("a", "{from: /k, path: /spec/replicas, value: 5}"), "",
			"a: east=5 west=1 UNKNOWN_FIELD"},
		{"a pruned value is null", joined + patched("a", "{path: /spec/replicas, vaule: 5}"), "",
			"a: east=0 west=1 UNKNOWN_FIELD NULL_VALUE"},
		{"not ready", strings.Replace(joined, "True", "False", 1) + federated("a", scheduled), "",
			"a: east=1 west=1 NOT_SENT"},
		{"a field of no CRD", typeConfig("c", "Job") + "  rolloutPlan: {}", "", "+UNKNOWN_FIELD"},
		{"chain", joined + chain, "", "a: east=1 b: east=1 c: east=1"},
		{"cycle", joined + cycle, "", "a: east=1 west=1 FOLLOW_CYCLE b: east=1 west=1 FOLLOW_CYCLE"},
		{"same template", joined + sameTemplate + federated("c", follows("a")), "",
			"a: east=1 b: west=1 DUPLICATE_TEMPLATE c: east=1"},
		{"no leader", joined + federated("a", follows("b")), "", "a: LEADER_MISSING"},
		{"typo", joined + federated("a", "placement: []"), "", "a: UNKNOWN_FIELD"},
		{"policy", joined + object("PropagationPolicy", "p", ""), "", "+NOT_MODELLED"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := plantest.Load(t, kubeadmiral.System{}, c.manifests)
			scenario := fleet.Scenario{Without: strings.Fields(c.without)}
			items := plantest.Plan(t, f, scenario)
			if got := summary(f, items); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			plantest.Plan(t, f, fleet.Scenario{Explain: true, Without: []string{"west"}})
			for i, again := range plantest.Plan(t, f, scenario) {
				if !proto.Equal(again.PlanItem, items[i].PlanItem) {
					t.Errorf("planning changed the unit: got %v, want %v", again.PlanItem, items[i].PlanItem)
				}
			}
		})
	}
}

func TestErrorsNameTheManifestField(t *testing.T) {
	for field, manifests := range map[string]string{
		"spec.template": object("ClusterFederatedObject", "a", "spec: {}"),
		"spec.placements[0].placement[0].cluster": federated("a", placed("x", `""`)),
		"spec.overrides": federated("a", "overrides: 3"),
		"spec.overrides[0].clusters[0].patches[0].path": patched("a", "{value: {}}"),
		"spec.overrides[0].clusters":                    federated("a", "overrides: [{controller: x}]"),
		"spec.placements[0].placement":                  federated("a", "placements: [{controller: x, placement: null}]"),
		"spec.follows[0].kind":                          federated("a", "follows: [{name: b}]"),
	} {
		err := plan(t, manifests)[0].GetError()
		hasLine := strings.HasPrefix(err.GetMessage(), "fleet.yaml:5: ")
		if err.GetCode() != "INVALID_FIELD" || err.GetField() != field || !hasLine {
			t.Errorf("got %v, want INVALID_FIELD at %s on line 5", err, field)
		}
	}
}

func TestAnObjectOverALimitFailsAlone(t *testing.T) {
	value := "[[[[[[" + strings.Repeat("x", 1000) + "]]]]]]"
	manifests := joined + patched("a", "{op: add, path: /large, value: "+value+"}") + federated("b", placed("x", "east"))
	for wantLimit, limits := range map[string]placement.Limits{
		"--max-render-bytes, which is 500": {RenderBytes: 500},
		"--max-depth, which is 5":          {Depth: 5},
	} {
		f := &fleet.Fleet{Objects: plantest.Objects(t, kubeadmiral.System{}, manifests), RenderLimits: limits}
		kubeadmiral.System{}.Load(f)
		items := plantest.Plan(t, f, fleet.Scenario{})
		if got, want := summary(f, items), "a:LIMIT_EXCEEDED b: east=1"; got != want {
			t.Errorf("%+v: got %q, want %q", limits, got, want)
		}
		if got := items[0].GetError().GetMessage(); !strings.Contains(got, wantLimit) {
			t.Errorf("got %q, want it to name %s", got, wantLimit)
		}
	}
}

func TestRenderUsesARaisedLimit(t *testing.T) {
	// The path is deeper than the default limit, so the whole request is refused unless the limit is raised.
	manifests := patched("a", "{op: remove, path: "+strings.Repeat("/k", 150)+"}")
	if got := plan(t, manifests)[0].GetError(); got.GetCode() != "LIMIT_EXCEEDED" {
		t.Fatalf("with the default limits: got %v, want LIMIT_EXCEEDED", got)
	}
	f := &fleet.Fleet{
		Objects: plantest.Objects(t, kubeadmiral.System{}, manifests), RenderLimits: placement.Limits{Depth: 200},
	}
	kubeadmiral.System{}.Load(f)
	item := plantest.Plan(t, f, fleet.Scenario{})[0]
	if item.GetError() != nil || item.Render(item.GetTargets()[1]).Object == nil {
		t.Errorf("west is not rendered: %v", item.PlanItem)
	}
}

func TestACancelledPlanFails(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f := plantest.Load(t, kubeadmiral.System{}, federated("a", placed("x", "east")))
	if _, err := f.Units[0].Plan(ctx, &fleet.Scenario{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func TestRenderKeepsValuesExact(t *testing.T) {
	patches := "{op: add, path: /spec/n, value: 9007199254740993}, {op: add, path: /spec/none, value: null}"
	item := plan(t, patched("a", patches))[0]
	got := item.Render(item.GetTargets()[0]).Object.Get("spec").String()
	if want := `{"replicas":1,"n":9007199254740993,"none":null}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCurrentIsWhereTheObjectWasCreated(t *testing.T) {
	status := "status: {clusters: [{cluster: north, status: OK}, {cluster: east, status: CreationFailed}]}\n"
	item := plan(t, federated("a", placed("x", "east"))+status)[0]
	if item.Workload == nil || len(item.Current) != 1 || item.Current[0].GetName() != "north" {
		t.Errorf("the workload is %v, and the current targets are %v", item.Workload, item.Current)
	}
}
