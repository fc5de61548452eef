package kruise_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/kruise"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func united(spec, status string) string {
	return "apiVersion: apps.kruise.io/v1beta1\nkind: UnitedDeployment\nmetadata: {name: web, uid: u1}\nspec: {" + spec + "}\nstatus: {" + status + "}\n"
}

func child(kind, subset, uid string, replicas int) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %s
metadata:
  name: web-%s
  labels: {apps.kruise.io/subset-name: "%[2]s"}
  ownerReferences: [{apiVersion: apps.kruise.io/v1alpha1, kind: UnitedDeployment, name: web, uid: %s, controller: true}]
spec: {replicas: %d}
`, kind, subset, uid, replicas)
}

func plan(t *testing.T, manifests string, s fleet.Scenario) *fleet.Item {
	t.Helper()
	f := plantest.Load(t, kruise.System{}, manifests)
	return plantest.Plan(t, f, s)[0]
}

// summary is the targets, then the codes of the warnings.
func summary(item *fleet.Item) string {
	var parts []string
	for _, t := range item.GetTargets() {
		parts = append(parts, fmt.Sprintf("%s=%d", t.GetName(), t.GetReplicas()))
	}
	for _, w := range item.GetWarnings() {
		parts = append(parts, w.GetCode())
	}
	return strings.Join(parts, " ")
}

const (
	three    = "replicas: 7, topology: {subsets: [{name: a}, {name: b}, {name: c}]}"
	adaptive = "replicas: 6, topology: {subsets: [{name: a, maxReplicas: 4}, {name: b}], scheduleStrategy: {type: Adaptive}}"
	reserve  = "topology: {subsets: [{name: a, maxReplicas: 4}, {name: b}], scheduleStrategy: {type: Adaptive, adaptive: {reserveUnschedulablePods: true}}}"
	stuck    = `conditions: [{type: Schedulable, status: "False"}]`
)

func TestSplits(t *testing.T) {
	for _, c := range []struct{ name, manifests, want string }{
		{"default total", united("topology: {subsets: [{name: a}]}", ""), "a=1"},
		{"pins", united("replicas: 8, topology: {subsets: [{name: z, replicas: 25%}, {name: b, replicas: 0}, {name: c, replicas: null}]}", ""), "z=2 b=0 c=6"},
		{"fill", united("replicas: 5, topology: {subsets: [{name: a, maxReplicas: 2}, {name: b}]}", "subsetReplicas: {a: 2, b: 3}"), "a=2 b=3"},
		{"no state", united(three, ""), "a=2 b=2 c=3 CURRENT_UNKNOWN"},
		{"subsetReplicas", united(three, "subsetReplicas: {a: 3}"), "a=3 b=2 c=2"},
		{"subsetStatuses", united(three, "subsetStatuses: [{name: b, replicas: 3}]"), "a=2 b=3 c=2"},
		{"children before status", united(three, "subsetReplicas: {b: 3}") + child("Deployment", "a", "u1", 3), "a=3 b=2 c=2 CHILD_MISSING"},
		{"another owner", united(three, "subsetReplicas: {b: 3}") + child("Deployment", "a", "u2", 3), "a=2 b=3 c=2 CHILD_IGNORED"},
		{"a revision is no child", united(three, "subsetReplicas: {b: 3}") + child("ControllerRevision", "x", "u1", 3), "a=2 b=3 c=2"},
		{"no pod state", united(adaptive, ""), "a=4 b=2 POD_STATE_UNKNOWN"},
		{"unschedulable", united(adaptive, "subsetStatuses: [{name: a, replicas: 4, readyReplicas: 1, "+stuck+"}]"), "a=1 b=5"},
		{"reserved", united("replicas: 2, "+reserve, "subsetStatuses: [{name: a, replicas: 4, reservedPods: 3}]"), "a=2 b=1 SURPLUS"},
		{"recovering", united("replicas: 6, "+reserve, "subsetStatuses: [{name: a, replicas: 2, "+stuck+"}]"), "a=4 b=4 SURPLUS"},
		{"typo", united("topology: {subsets: [{name: a, maxReplica: 3}]}", ""), "a=1 UNKNOWN_FIELD"},
	} {
		t.Run(c.name, func(t *testing.T) {
			first := plan(t, c.manifests, fleet.Scenario{})
			if got := summary(first); got != c.want || first.GetError() != nil || len(first.GetExplanation()) > 0 {
				t.Fatalf("got %q, want %q: %v", got, c.want, first.PlanItem)
			}
			second := plan(t, c.manifests, fleet.Scenario{Explain: true, Prior: map[fleet.ItemKey]*fleet.Item{first.Key(): first}})
			if got := summary(second); !strings.HasPrefix(c.want, got) || len(second.GetExplanation()) == 0 {
				t.Errorf("planned again it is %q, was %q: %v", got, c.want, second.PlanItem)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	subsets := func(list string) string { return united("replicas: 4, topology: {subsets: ["+list+"]}", "") }
	for _, c := range []struct{ manifests, want string }{
		{subsets(""), "fleet.yaml:4: UnitedDeployment/default/web: spec.topology.subsets: needs"},
		{subsets("{name: gone}"), "every subset is removed"},
		{subsets("{name: a, replicas: 1}, {name: b, minReplicas: 1}"), "subsets[0].replicas: OpenKruise refuses a pin together"},
		{subsets("{name: a, maxReplicas: 9}, {name: gone}"), "subsets[0].maxReplicas: OpenKruise refuses"},
		{subsets("{name: gone}, {name: a, minReplicas: 3, maxReplicas: 2}, {name: b}"), "subsets[1].minReplicas: is 3"},
		{subsets("{name: a, replicas: 5}, {name: b}"), "spec.replicas: is 4"},
		{subsets("{name: a, replicas: [1]}"), "subsets[0].replicas: must be a count"},
		{subsets("{name: a}, {name: a}"), "subsets[1].name"},
		{united("topology: {subsets: [{name: a, replicas: 1}], scheduleStrategy: {type: Adaptive}}", ""), "under the Adaptive"},
		{united("topology: {subsets: [{name: a}], scheduleStrategy: {type: adaptive}}", ""), "scheduleStrategy.type"},
		{united("template: {advancedStatefulSetTemplate: {}}, "+reserve, ""), "StatefulSet template"},
		{united("replicas: many", ""), "spec.replicas: must be a whole number"},
		{united(three, "subsetReplicas: {a: -1}"), "status.subsetReplicas.a: must not be negative"},
		{united(three, "") + child("StatefulSet", "", "u1", 1), "StatefulSet/default/web-: metadata.labels"},
	} {
		if got := plan(t, c.manifests, fleet.Scenario{Without: []string{"gone"}}).GetError().GetMessage(); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestWhatIf(t *testing.T) {
	manifests := united(three, "subsetReplicas: {a: 3, b: 2, c: 2}")
	scale := map[manifest.Key]int32{manifest.KeyOf("apps.kruise.io/v1", "UnitedDeployment", "default", "web"): 9}
	item := plan(t, manifests, fleet.Scenario{Without: []string{"b"}, Scale: scale})
	if got := summary(item); got != "a=5 c=4" || len(item.Current) != 3 {
		t.Errorf("got %q, standing on %v", got, item.Current)
	}
	first := plan(t, united(three, "subsetReplicas: {b: 3}"), fleet.Scenario{})
	if got := summary(plan(t, manifests, fleet.Scenario{Prior: map[fleet.ItemKey]*fleet.Item{first.Key(): first}})); got != "a=2 b=3 c=2" {
		t.Errorf("the first plan is not the current state: got %q", got)
	}
}
