package sveltos_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/plantest"
)

const (
	paused = ", annotations: {profile.projectsveltos.io/paused: ''}"
	waits  = "WAITS_FOR_PREREQUISITE"
)

// dependent deploys web after a.
var dependent = profile("d", prod+web+"dependsOn: [a]")

func TestPrerequisites(t *testing.T) {
	lowerB := profile("b", prod+mesh+"tier: 5")
	runCases(t, []planCase{
		{"deployed", clusterX + profileA + dependent, "mesh: f/x=a web: f/x=d"},
		{"does not match", clusterX + profile("a", mesh) + dependent, "mesh: f/x=a web: f/x=d"},
		{"empty", clusterX + profile("a", "") + dependent, "web: f/x=d"},
		{"loses", clusterX + profileA + lowerB + dependent, "mesh: f/x=b-a web: " + waits},
		{"loses but continues", clusterX + profile("a", mesh+"continueOnConflict: true") + lowerB + dependent,
			"mesh: f/x=b-a web: " + waits},
		{"loses on one cluster", clusterX + cluster("w", ready) + profileA + dependent +
			profile("b", mesh+"tier: 5, clusterRefs: [{"+namesCluster+"namespace: f, name: x}]"),
			"mesh: f/w=a f/x=b-a web: f/w=d " + waits},
		{"paused", clusterX + profile("a"+paused, mesh) + dependent, "mesh: PROFILE_PAUSED web: " + waits},
		{"paused after it is deployed", clusterX + profile("a"+paused, mesh) + summary("a", mesh) + dependent,
			"mesh: f/x=a web: f/x=d"},
		{"dry run", clusterX + profile("a", mesh+"syncMode: DryRun") + dependent, "mesh: DRY_RUN web: " + waits},
		{"refused", clusterX + profile("a", "tier: 0") + dependent,
			"web: " + waits + " a: !INVALID_FIELD +MISSING_DEPENDENCY"},
		{"has bad values", clusterX + profile("a", meshWith("values: '[1]'")) + dependent,
			"mesh: f/x=a BLOCKED_BY_ERROR web: " + waits},
		{"waits itself", clusterX + profile("a", "dependsOn: [z]") + dependent, "web: " + waits + " +MISSING_DEPENDENCY"},
		{"what waits takes nothing", clusterX + profileA + profile("d", prod+mesh+"tier: 5, dependsOn: [z]"),
			"mesh: f/x=a " + waits + " +MISSING_DEPENDENCY"},
		{"comes first in a tie", clusterX + profile("a", prod+mesh+"dependsOn: [b]") + profileB, "mesh: f/x=b-a"},
		{"loses to its dependent", clusterX + profileA + profile("d", prod+mesh+"tier: 5, dependsOn: [a]"),
			"mesh: f/x=d-a " + waits},
		{"a paused dependent adds no cluster", clusterX + profile("a", mesh) + profile("d"+paused, prod+"dependsOn: [a]"),
			"+COVERS_NO_CLUSTER"},
	})
	runChanges(t, []changeCase{
		{"starts to lose", profileA + dependent, profileA + lowerB + dependent, "mesh: f/x=b-a web: f/x=d " + waits},
		{"deleted before its dependent", profileA + dependent, dependent,
			"mesh: f/x=a STILL_NEEDED web: f/x=d " + waits + " +MISSING_DEPENDENCY"},
		{"deleted with its dependent", profileA + dependent, "", "mesh: web:"},
	})
}

func TestProfilesThatChangeNothing(t *testing.T) {
	const once = "syncMode: OneTime, "
	newer := meshWith("chartVersion: v2")
	runCases(t, []planCase{
		{"paused", clusterX + profileA + profile("b"+paused, prod+mesh+"tier: 5"), "mesh: f/x=a PROFILE_PAUSED"},
		{"paused and would lose", clusterX + profileA + profile("b"+paused, prod+mesh+"tier: 500"), "mesh: f/x=a"},
		{"paused for Cluster API", clusterX + profile("a, annotations: {cluster.x-k8s.io/paused: ''}", prod+mesh),
			"mesh: PROFILE_PAUSED"},
		{"paused cluster", cluster("x", ready+"spec: {paused: true}") + summary("b", "") + profileA,
			"mesh: f/x=b CLUSTER_PAUSED"},
		{"unused paused cluster", cluster("x", ready+"spec: {paused: true}") + profile("a", prod), ""},
		{"one time", clusterX + profile("a", prod+mesh+once), "mesh: f/x=a"},
	})
	runChanges(t, []changeCase{
		{"only a pause", profileA, profile("a"+paused, prod+mesh), "mesh: f/x=a"},
		{"a pause and an edit", profileA, profile("a"+paused, prod+web),
			"a: EDIT_NOT_PLANNED mesh: f/x=a PROFILE_PAUSED web: PROFILE_PAUSED"},
		{"a dry run removes nothing", profileA, profile("a", mesh+"syncMode: DryRun"),
			"a: EDIT_NOT_PLANNED mesh: f/x=a DRY_RUN +COVERS_NO_CLUSTER"},
		{"one time and no edit", profile("a", prod+mesh+once), profile("a", prod+mesh+once), "mesh: f/x=a"},
		{"one time and an edit", profile("a", prod+mesh+once), profile("a", prod+newer+once), "mesh: f/x=a DEPLOYED_ONCE"},
		{"one time and deleted", profile("a", prod+mesh+once), "", "mesh:"},
	})
}

func TestEditsThatThePlanCannotFollow(t *testing.T) {
	kustomize := func(path string) string {
		return profile("a", prod+"kustomizationRefs: [{kind: GitRepository, name: g, path: "+path+"}]")
	}
	once := profile("a", prod+policyRefs("kind: Bucket, name: b")+"syncMode: OneTime")
	runChanges(t, []changeCase{
		{"reloader", profileA, profile("a", prod+mesh+"reloader: true"), "a: EDIT_NOT_PLANNED mesh: f/x=a"},
		{"a kustomization", kustomize("one"), kustomize("two"), "a: f/x=a EDIT_NOT_PLANNED +NOT_MODELLED"},
		{"no edit", kustomize("one"), kustomize("one"), "a: f/x=a +NOT_MODELLED"},
		{"a kustomization becomes a chart", kustomize("one"), profileA, "a: f/x=a EDIT_NOT_PLANNED mesh: f/x=a"},
		{"a one-time source stays", once, once, "a: f/x=a +NOT_MODELLED"},
		{"a deleted kustomization", kustomize("one"), "", "a: EDIT_NOT_PLANNED"},
		{"a tier is followed", profileA, profile("a", prod+mesh+"tier: 5"), "mesh: f/x=a"},
	})
}

func TestOtherKindsAreNamed(t *testing.T) {
	lib := func(kind, spec string) string {
		return object("lib.projectsveltos.io/v1beta1", kind, "o", "spec: {"+spec+"}")
	}
	runCases(t, []planCase{
		{"promotion", object(v1beta1, "ClusterPromotion", "o", ""), "+NOT_MODELLED"},
		{"event trigger", lib("EventTrigger", ""), "+NOT_MODELLED"},
		{"role request", lib("RoleRequest", ""), "+NOT_MODELLED"},
		{"classifier", clusterX + profileA + lib("Classifier", "classifierLabels: [{key: env}]"),
			"mesh: f/x=a +NOT_MODELLED"},
		{"classifier of an unused label", clusterX + profileA + lib("Classifier", "classifierLabels: [{key: k}]"),
			"mesh: f/x=a"},
	})
}

// Each profile has a release of its own, so it is deployed exactly if all that it needs, directly or not, can be.
func TestAProfileIsDeployedOnlyAfterItsPrerequisites(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		const count = 6
		manifests := clusterX
		needs := make([][]int, count)
		canRun := make([]bool, count)
		for i := range count {
			needs[i] = rapid.SliceOfN(rapid.IntRange(0, count), 0, 2).Draw(r, "needs") // the last one is missing
			mode := rapid.SampledFrom([]string{"Continuous", "Continuous", "OneTime", "DryRun"}).Draw(r, "mode")
			canRun[i] = mode != "DryRun"
			var names string
			for _, need := range needs[i] {
				names += fmt.Sprintf("p%d, ", need)
			}
			manifests += profile(fmt.Sprint("p", i), fmt.Sprintf(
				"%s helmCharts: [{%s releaseName: r%d}], syncMode: %s, dependsOn: [%s]", prod, chart, i, mode, names))
		}
		var deploys func(i, depth int) bool
		deploys = func(i, depth int) bool {
			return i < count && depth < count && canRun[i] &&
				!slices.ContainsFunc(needs[i], func(need int) bool { return !deploys(need, depth+1) })
		}
		items := plantest.Plan(t, load(t, manifests), fleet.Scenario{})
		for i := range count {
			if placed := len(items[i].GetTargets()) > 0; placed != deploys(i, 0) || placed == (len(items[i].GetWarnings()) > 0) {
				r.Fatalf("got %v for\n%s", items[i].PlanItem, manifests)
			}
		}
	})
}
