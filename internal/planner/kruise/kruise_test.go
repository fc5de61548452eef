package kruise_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/kruise"
	"github.com/umpire/umpire/internal/planner/plantest"
)

const (
	threeSubsets = "replicas: 7, topology: {subsets: [{name: a}, {name: b}, {name: c}]}"
	twoSubsets   = "subsets: [{name: a, maxReplicas: 4}, {name: b}]"
	adaptive     = "replicas: 6, topology: {" + twoSubsets + ", scheduleStrategy: {type: Adaptive}}"
	reserve      = "topology: {" + twoSubsets +
		", scheduleStrategy: {type: Adaptive, adaptive: {reserveUnschedulablePods: true}}}"
	unschedulable = `conditions: [{type: Schedulable, status: "False"}]`
)

// united adds a valid selector and template, unless the spec has a template.
func united(spec, status string) string {
	if !strings.Contains(spec, "template:") {
		spec += ", " + workloadOf("deploymentTemplate", "")
	}
	return fmt.Sprintf(`apiVersion: apps.kruise.io/v1beta1
kind: UnitedDeployment
metadata: {name: web, uid: u1}
spec: {%s}
status: {%s}
`, spec, status)
}

func withSubsets(replicas int, subsets string) string {
	return united(fmt.Sprintf("replicas: %d, topology: {subsets: [%s]}", replicas, subsets), "")
}

func child(kind, subset, ownerUID string, replicas int) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %s
metadata:
  name: web-%s
  labels: {apps.kruise.io/subset-name: "%[2]s"}
  ownerReferences: [{apiVersion: apps.kruise.io/v1alpha1, kind: UnitedDeployment, name: web, uid: %s, controller: true}]
spec: {replicas: %d}
`, kind, subset, ownerUID, replicas)
}

func plan(t *testing.T, manifests string, s fleet.Scenario) *fleet.Item {
	t.Helper()
	return plantest.Plan(t, plantest.Load(t, kruise.System{}, manifests), s)[0]
}

func priorOf(item *fleet.Item) map[fleet.ItemKey]*fleet.Item {
	return map[fleet.ItemKey]*fleet.Item{item.Key(): item}
}

// summary is the targets, then the codes of the warnings.
func summary(item *fleet.Item) string {
	var parts []string
	for _, target := range item.GetTargets() {
		parts = append(parts, fmt.Sprintf("%s=%d", target.GetName(), target.GetReplicas()))
	}
	for _, warning := range item.GetWarnings() {
		parts = append(parts, warning.GetCode())
	}
	return strings.Join(parts, " ")
}

func TestSplits(t *testing.T) {
	threeInB := united(threeSubsets, "subsetReplicas: {b: 3}")
	for _, c := range []struct{ name, manifests, want string }{
		{"default total", united("topology: {subsets: [{name: a}]}", ""), "a=1"},
		{"pins", withSubsets(8, "{name: z, replicas: 25%}, {name: b, replicas: 0}, {name: c, replicas: null}"),
			"z=2 b=0 c=6"},
		{"a sign", withSubsets(8, "{name: a, replicas: +25%}, {name: b}"), "a=2 b=6"},
		{"fill", withSubsets(5, "{name: a, maxReplicas: 2}, {name: b}"), "a=2 b=3"},
		{"no state", united(threeSubsets, ""), "a=2 b=2 c=3 CURRENT_UNKNOWN"},
		{"subsetReplicas", united(threeSubsets, "subsetReplicas: {a: 3}"), "a=3 b=2 c=2"},
		{"subsetStatuses", united(threeSubsets, "subsetStatuses: [{name: b, replicas: 3}]"), "a=2 b=3 c=2"},
		{"a status with no count", united(threeSubsets, "subsetStatuses: [{name: b}]"), "a=2 b=2 c=3"},
		{"children before status", threeInB + child("Deployment", "a", "u1", 3), "a=3 b=2 c=2 CHILD_MISSING"},
		{"another owner", threeInB + child("Deployment", "a", "u2", 3), "a=2 b=3 c=2 CHILD_IGNORED"},
		{"another kind", united(threeSubsets+", "+workloadOf("cloneSetTemplate", ""), "subsetReplicas: {b: 3}") +
			child("Deployment", "a", "u1", 3), "a=2 b=3 c=2 CHILD_IGNORED"},
		{"two children", united(threeSubsets, "") + child("Deployment", "a", "u1", 3) +
			strings.Replace(child("Deployment", "a", "u1", 0), "web-a", "web-a2", 1),
			"a=3 b=2 c=2 CHILD_IGNORED"},
		{"a revision is not a child", threeInB + child("ControllerRevision", "x", "u1", 3), "a=2 b=3 c=2"},
		{"no pod state", united(adaptive, ""), "a=4 b=2 POD_STATE_UNKNOWN"},
		{"unschedulable", united(adaptive, "subsetStatuses: [{name: a, replicas: 4, readyReplicas: 1, "+unschedulable+"}]"),
			"a=1 b=5"},
		{"reserved", united("replicas: 2, "+reserve, "subsetStatuses: [{name: a, replicas: 4, reservedPods: 3}]"),
			"a=2 b=1 SURPLUS"},
		{"recovering", united("replicas: 6, "+reserve, "subsetStatuses: [{name: a, replicas: 2, "+unschedulable+"}]"),
			"a=4 b=4 SURPLUS"},
		{"typo", withSubsets(1, "{name: a, maxReplica: 3}"), "a=1 UNKNOWN_FIELD"},
		{"version", strings.Replace(withSubsets(1, "{name: a}"), "v1beta1", "v2", 1), "a=1 UNKNOWN_VERSION"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := plantest.Load(t, kruise.System{}, c.manifests)
			first := plantest.Plan(t, f, fleet.Scenario{})[0]
			if got := summary(first); got != c.want || first.GetError() != nil || len(first.GetExplanation()) > 0 {
				t.Fatalf("got %q, want %q: %v", got, c.want, first.PlanItem)
			}
			second := plantest.Plan(t, f, fleet.Scenario{Explain: true, Prior: priorOf(first)})[0]
			if got := summary(second); !strings.HasPrefix(c.want, got) || len(second.GetExplanation()) == 0 {
				t.Errorf("the second plan is %q, and the first was %q: %v", got, c.want, second.PlanItem)
			}
			again := plantest.Plan(t, f, fleet.Scenario{})[0]
			if !proto.Equal(again.PlanItem, first.PlanItem) {
				t.Errorf("planning changed the unit: got %v, want %v", again.PlanItem, first.PlanItem)
			}
		})
	}
}

func TestErrorsNameTheManifestField(t *testing.T) {
	const subsets = "INVALID_FIELD spec.topology.subsets"
	const schedule = "INVALID_FIELD spec.topology.scheduleStrategy"
	// Each case wants the code, the field and the suggestion.
	for _, c := range []struct{ manifests, want string }{
		{withSubsets(4, ""), subsets},
		{withSubsets(4, "{name: gone}"), "NO_SUBSET spec.topology.subsets"},
		{withSubsets(4, "{name: a, replicas: 1}, {name: b, minReplicas: 1}"), subsets + "[0].replicas"},
		{withSubsets(4, "{name: a, maxReplicas: 9}, {name: gone}"), subsets + "[0].maxReplicas"},
		{withSubsets(4, "{name: gone}, {name: a, minReplicas: 3, maxReplicas: 2}, {name: b}"), subsets + "[1].minReplicas"},
		{withSubsets(4, "{name: a, maxReplicas: -1}, {name: b}"), subsets + "[0].maxReplicas"},
		{withSubsets(4, "{name: a, minReplicas: 1000001}"), subsets + "[0].minReplicas"},
		{withSubsets(4, "{name: a, replicas: 5}, {name: b}"), "INVALID_FIELD spec.replicas"},
		{withSubsets(4, "{name: a, replicas: [1]}"), subsets + "[0].replicas"},
		{withSubsets(4, "{name: a}, {name: a}"), subsets + "[1].name"},
		{united("topology: {subsets: [{name: a, replicas: 1}], scheduleStrategy: {type: Adaptive}}", ""),
			subsets + "[0].replicas"},
		{united("topology: {subsets: [{name: a}], scheduleStrategy: {type: adaptive}}", ""), schedule + ".type Adaptive"},
		{united(workloadOf("advancedStatefulSetTemplate", "")+", "+reserve, ""),
			schedule + ".adaptive.reserveUnschedulablePods"},
		{united("replicas: many", ""), "INVALID_FIELD spec.replicas"},
		{united(threeSubsets, "subsetReplicas: {a: -1}"), "INVALID_FIELD status.subsetReplicas.a"},
		{united(threeSubsets, "subsetStatuses: [{name: a}, {name: b, replicas: -1}]"),
			"INVALID_FIELD status.subsetStatuses[1].replicas"},
		{united(threeSubsets, "") + child("Deployment", "", "u1", 1), "INVALID_FIELD metadata.labels"},
		{united(threeSubsets, "") + child("Deployment", "a", "u1", -1), "INVALID_FIELD spec.replicas"},
	} {
		err := plan(t, c.manifests, fleet.Scenario{Without: []string{"gone"}}).GetError()
		got := strings.TrimSpace(err.GetCode() + " " + err.GetField() + " " + err.GetSuggestion())
		if got != c.want {
			t.Errorf("got %v, want %q, for:\n%s", err, c.want, c.manifests)
		}
	}
}

func TestRepeatedNamePointsToTheFirstSubset(t *testing.T) {
	item := plan(t, withSubsets(4, "{name: gone}, {name: a}, {name: a}"), fleet.Scenario{Without: []string{"gone"}})
	got := item.GetError().GetMessage()
	want := `fleet.yaml:4: UnitedDeployment/default/web: spec.topology.subsets[2].name: ` +
		`"a" is already used by spec.topology.subsets[1].`
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScenarios(t *testing.T) {
	manifests := united(threeSubsets, "subsetReplicas: {a: 3, b: 2, c: 2}")
	key := manifest.KeyOf("apps.kruise.io/v1", "UnitedDeployment", "default", "web")
	item := plan(t, manifests, fleet.Scenario{Without: []string{"b"}, Scale: map[manifest.Key]int32{key: 9}})
	if got := summary(item); got != "a=5 c=4" || len(item.Current) != 3 {
		t.Errorf("got %q, with the current targets %v", got, item.Current)
	}
	first := plan(t, united(threeSubsets, "subsetReplicas: {b: 3}"), fleet.Scenario{})
	second := plan(t, manifests, fleet.Scenario{Prior: priorOf(first)})
	if got := summary(second); got != "a=2 b=3 c=2" {
		t.Errorf("the first plan is not the current state: got %q", got)
	}
}

func liveNeeds(t *testing.T, manifests string) []fleet.Need {
	t.Helper()
	return kruise.System{}.LiveNeeds(plantest.Objects(t, kruise.System{}, manifests))
}

func TestLiveNeedsAreTheChildrenThatLoadCounts(t *testing.T) {
	for template, kind := range map[string]schema.GroupKind{
		"statefulSetTemplate":         {Group: "apps", Kind: "StatefulSet"},
		"deploymentTemplate":          {Group: "apps", Kind: "Deployment"},
		"advancedStatefulSetTemplate": {Group: "apps.kruise.io", Kind: "StatefulSet"},
		"cloneSetTemplate":            {Group: "apps.kruise.io", Kind: "CloneSet"},
	} {
		manifests := united(threeSubsets+", "+workloadOf(template, ""), "")
		want := []fleet.Need{{
			GroupVersionKind: kind.WithVersion(""),
			Namespace:        "default",
			Owner:            schema.GroupKind{Group: "apps.kruise.io", Kind: "UnitedDeployment"},
		}}
		if got := liveNeeds(t, manifests); !slices.Equal(got, want) {
			t.Errorf("%s: got %#v, want %#v", template, got, want)
		}
		manifests += strings.Replace(child(kind.Kind, "a", "u1", 3), "apps/v1", kind.Group+"/v1", 1)
		if got := summary(plan(t, manifests, fleet.Scenario{})); got != "a=3 b=2 c=2" {
			t.Errorf("%s: the child is not counted: got %q", template, got)
		}
	}
}

func TestNoLiveNeeds(t *testing.T) {
	const template = "template: {deploymentTemplate: {}}"
	for name, manifests := range map[string]string{
		"not created yet": strings.Replace(united(template, ""), ", uid: u1", "", 1),
		"invalid spec":    united(template+", replicas: many", ""),
	} {
		if got := liveNeeds(t, manifests); len(got) > 0 {
			t.Errorf("%s: got %#v, want none", name, got)
		}
	}
}
