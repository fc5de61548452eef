package sveltos_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/plantest"
	"github.com/umpire/umpire/internal/planner/sveltos"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func load(t testing.TB, manifests string) *fleet.Fleet {
	t.Helper()
	return plantest.Load(t, sveltos.System{}, manifests)
}

// describe plans a fleet, and writes the result in one line. Each item is "NAME:", then "CLUSTER=OWNER-REFUSED" for
// each target, then "~CLUSTER" where it would be orphaned, then its codes. The fleet's codes come last, after "+".
// An error's code has a "!".
func describe(t *testing.T, f *fleet.Fleet, s fleet.Scenario) string {
	t.Helper()
	var words []string
	addCodes := func(prefix string, notes ...*umpirev1.Note) {
		for _, note := range notes {
			if note != nil {
				words = append(words, prefix+note.GetCode())
			}
		}
	}
	for _, item := range plantest.Plan(t, f, s) {
		words = append(words, item.Key().String()+":")
		for _, target := range item.GetTargets() {
			profiles := append([]string{target.GetOwner()}, target.GetRefused()...)
			words = append(words, target.GetName()+"="+strings.Join(profiles, "-"))
		}
		for _, id := range slices.Sorted(maps.Keys(item.OrphanedOn)) {
			words = append(words, "~"+id)
		}
		addCodes("", item.GetWarnings()...)
		addCodes("!", item.GetError())
	}
	addCodes("+", f.Warnings...)
	addCodes("+!", f.Errors...)
	return strings.NewReplacer("HelmRelease/infra/", "", "ClusterProfile/", "").Replace(strings.Join(words, " "))
}

type planCase struct{ name, manifests, want string }

func runCases(t *testing.T, cases []planCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(t, load(t, c.manifests), fleet.Scenario{}); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestOwners(t *testing.T) {
	lowerB := profile("b", prod+mesh+"tier: 5")
	olderB := profile("b, creationTimestamp: '2024-01-01T00:00:00Z'", prod+mesh)
	templatedName := "helmCharts: [{" + chart + "releaseName: '{{ .N }}'}]"
	runCases(t, []planCase{
		{"lower tier", clusterX + profileA + lowerB, "mesh: f/x=b-a"},
		{"one tie warning", clusterX + cluster("w", ready) + profileA + profileB, "mesh: f/w=a-b f/x=a-b TIE"},
		{"oldest first", clusterX + profileA + olderB, "mesh: f/x=b-a TIE"},
		{"holder keeps a tie", clusterX + profileA + profileB + summary("b", ""), "mesh: f/x=b-a"},
		{"holder on one of two clusters", clusterX + cluster("w", ready) + profileA + profileB + summary("b", ""),
			"mesh: f/w=a-b f/x=b-a TIE"},
		{"holder is deleted", clusterX + profileA + summary("b", "tier: 1"), "mesh: f/x=a"},
		{"holder is being deleted",
			clusterX + profileA + summary("b", "") + profile("b, deletionTimestamp: '2024-01-01T00:00:00Z'", prod+mesh),
			"mesh: f/x=a +BEING_DELETED"},
		{"no successor", clusterX + summary("b", ""), "mesh:"},
		{"left in place", clusterX + summary("b", "stopMatchingBehavior: LeavePolicies"), "mesh: ~f/x"},
		{"holder's claim is unreadable", clusterX + summary("a", "") + profile("a", prod+templatedName),
			"a: f/x=a mesh: f/x=a HOLDER_ASSUMED +TEMPLATED"},
		{"holder uses a set", clusterX + summary("a", "") + profile("a", mesh+"setRefs: [s]"),
			"mesh: f/x=a HOLDER_ASSUMED +NOT_MODELLED"},
		{"holder is a dry run", clusterX + summary("a", "") + profile("a", prod+mesh+"syncMode: DryRun"), "mesh: f/x=a"},
		{"two holders", clusterX + profileA + profileB + summary("a", "") + summary("b", ""),
			"mesh: f/x=a-b +SEVERAL_HOLDERS"},
		{"summary of an unknown cluster", cluster("w", ready) + summary("a", ""), "+UNKNOWN_CLUSTER"},
		{"summary with no owner", clusterX + object(v1beta1, "ClusterSummary", "s", ""), "+NO_OWNER"},
		{"stops at a conflict", clusterX + profile("a", prod+meshAndWeb) + lowerB,
			"mesh: f/x=b-a web: f/x=a BLOCKED_BY_CONFLICT"},
		{"continues on conflict", clusterX + profile("a", prod+meshAndWeb+"continueOnConflict: true") + lowerB,
			"mesh: f/x=b-a web: f/x=a"},
		{"dry run", clusterX + profileA + profile("b", prod+meshAndWeb+"tier: 5, syncMode: DryRun"),
			"mesh: f/x=a DRY_RUN web: DRY_RUN"},
		{"one release twice", clusterX + profile("a", prod+strings.Replace(meshAndWeb, "web", "mesh", 1)), "mesh: f/x=a"},
	})
}

func TestCoverage(t *testing.T) {
	naming := func(ref string) string { return profile("a", mesh+"clusterRefs: [{"+ref+"}]") }
	cycle := profile("a", prod+"dependsOn: [b]") + profile("b", "dependsOn: [c]") + profile("c", mesh+"dependsOn: [a]")
	runCases(t, []planCase{
		{"empty selector", clusterX + profile("a", mesh+"clusterSelector: {}"), "+COVERS_NO_CLUSTER"},
		{"not ready", cluster("x", notReady) + profileA, "+COVERS_NO_CLUSTER"},
		{"not ready but named", cluster("x", notReady) + naming(namesCluster+"namespace: f, name: x"),
			"mesh: f/x=a CLUSTER_UNUSABLE"},
		{"named with no type", clusterX + naming("namespace: f, name: x"), "mesh: f/x=a +UNKNOWN_CLUSTER"},
		{"only named", clusterX + naming(namesCluster+"namespace: f, name: w") + profileB,
			"mesh: f/w=a f/x=b +UNKNOWN_CLUSTER"},
		{"named with the wrong kind", clusterX + naming("namespace: f, name: x, kind: Cluster"),
			"+UNKNOWN_CLUSTER +COVERS_NO_CLUSTER"},
		{"no status", cluster("x", "") + cluster("w", "") + profileA, "mesh: f/w=a f/x=a +ASSUMED_READY"},
		{"paused", cluster("x", ready+"spec: {paused: true}") + profileA, "mesh: CLUSTER_PAUSED"},
		{"Cluster API", capiCluster("x", "status: {controlPlaneReady: true}") + profileA, "mesh: f/x=a"},
		{"two kinds with one name", clusterX + capiCluster("x", notReady) + profileA, "mesh: f/x=a +NOT_MODELLED"},
		{"no clusters", profileA, "+NO_CLUSTERS"},
		{"own namespace", clusterX + namespacedProfile("f", prod+mesh) + namespacedProfile("g", prod+mesh),
			"mesh: f/x=Profile/f/a +COVERS_NO_CLUSTER"},
		{"other namespace", clusterX + namespacedProfile("f", mesh+"clusterRefs: [{"+namesCluster+"namespace: g, name: x}]"),
			"mesh: f/x=Profile/f/a +OTHER_NAMESPACE"},
		{"v1alpha1", clusterX + object(v1alpha1, "ClusterProfile", "a", "spec: {"+mesh+"clusterSelector: env=prod}"),
			"mesh: f/x=a +NOT_MODELLED"},
		{"dependencies in a cycle", clusterX + cycle, "mesh: WAITS_FOR_PREREQUISITE +DEPENDENCY_CYCLE"},
		{"missing dependency", clusterX + profile("a", prod+mesh+"dependsOn: [b]"),
			"mesh: WAITS_FOR_PREREQUISITE +MISSING_DEPENDENCY"},
	})
}

func TestSources(t *testing.T) {
	const deployed = "ClusterRole/view: f/x=a"
	encoded := "data: {k: " + base64.StdEncoding.EncodeToString([]byte(role)) + "}"
	referring := func(ref string) string { return clusterX + profile("a", prod+policyRefs(ref)) }
	perCluster := referring("kind: ConfigMap, name: '{{ .Cluster.metadata.name }}'") +
		object("v1", "ConfigMap", "x, namespace: f", roleData)
	runCases(t, []planCase{
		{"ConfigMap in the cluster's namespace", perCluster, deployed},
		{"ConfigMap for one of two clusters", perCluster + cluster("w", ready), deployed + " +MISSING_REFERENCE"},
		{"Secret", deploying("Secret", "", secretType+encoded), deployed},
		{"stringData", deploying("Secret", "", secretType+"stringData: {k: '"+role+"'}"), deployed},
		{"opaque Secret", deploying("Secret", "", encoded), "+WRONG_SECRET_TYPE"},
		{"broken Secret", deploying("Secret", "", secretType+"stringData: {k: 'a: ['}"), "a: f/x=a +!UNREADABLE"},
		{"bad base64", deploying("Secret", "", secretType+"data: {k.yaml: '%'}"), "a: f/x=a +!INVALID_FIELD"},
		{"not an object", deploying("ConfigMap", "", "data: {k: 'a: b'}"), "+IGNORED_CONTENT"},
		{"script", deploying("ConfigMap", "annotations: {projectsveltos.io/lua: ok}", roleData), "a: f/x=a +TEMPLATED"},
		{"missing source", referring("kind: ConfigMap, name: m"), "a: f/x=a +MISSING_REFERENCE"},
		{"unresolved name", referring("kind: ConfigMap, name: '{{ .Cluster.spec.x }}'"), "a: f/x=a +TEMPLATED"},
		{"Flux", referring("kind: GitRepository, name: m"), "a: f/x=a +NOT_MODELLED"},
	})
}

func TestBadProfiles(t *testing.T) {
	runCases(t, []planCase{
		{"typo", clusterX + profile("a", prod+mesh+"teir: 5"), "mesh: f/x=a +UNKNOWN_FIELD"},
		{"refused", clusterX + profile("a", prod+mesh+"tier: 0"), "a: !INVALID_FIELD"},
		{"undecodable", clusterX + profile("a", prod+mesh+"tier: low"), "a: !INVALID_FIELD"},
		{"no chart", clusterX + profile("a", prod+"helmCharts: [{releaseNamespace: infra, releaseName: mesh}]"),
			"mesh: f/x=a +NO_CHART"},
	})
}

type changeCase struct{ name, base, next, want string }

// secondScenario starts from the plan of the base.
func secondScenario(t *testing.T, base string) fleet.Scenario {
	t.Helper()
	s := fleet.Scenario{Prior: map[fleet.ItemKey]*fleet.Item{}}
	for _, item := range plantest.Plan(t, load(t, base), fleet.Scenario{}) {
		s.Prior[item.Key()] = item
	}
	return s
}

// runChanges adds clusterX to both sides.
func runChanges(t *testing.T, cases []changeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(t, load(t, clusterX+c.next), secondScenario(t, clusterX+c.base)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestSecondPlan(t *testing.T) {
	const leave = "stopMatchingBehavior: LeavePolicies, "
	onlyNamed := profile("b", mesh+leave+"clusterRefs: [{"+namesCluster+"namespace: f, name: w}]")
	runChanges(t, []changeCase{
		{"the first owner keeps a tie", profileB, profileA + profileB, "mesh: f/x=b-a"},
		{"a successor", profile("b", prod+mesh+"tier: 1") + profileA, profileA, "mesh: f/x=a"},
		{"left in place", profile("b", prod+mesh+leave), "", "mesh: ~f/x"},
		{"left on a cluster that is only named", onlyNamed, "", "mesh: ~f/w"},
		{"not left if only the chart goes", profile("b", prod+meshAndWeb+leave), profile("b", prod+web+leave),
			"mesh: web: f/x=b"},
		{"a refused edit moves nothing", profileB, profile("b", prod+mesh+"tier: 0"),
			"mesh: f/x=b HOLDER_ASSUMED b: !INVALID_FIELD"},
	})
}

func TestARemovedClusterGetsNothing(t *testing.T) {
	s := secondScenario(t, clusterX+profileA)
	s.Without = []string{"f/x"}
	if got := describe(t, load(t, clusterX+profileA), s); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestClustersAreDescribed(t *testing.T) {
	prod := map[string]string{"env": "prod"}
	want := []fleet.Cluster{{Name: "f/x", Labels: prod}, {Name: "f/w", Labels: prod, NotReady: true}}
	if got := load(t, clusterX+capiCluster("w", notReady)).Clusters; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

// takeover has a profile a that takes mesh from b on f/x. Neither covers f/w.
var takeover = clusterX + cluster("w", notReady) + summary("b", "") + profileB + profile("a", prod+
	"tier: 5, helmCharts: [{releaseNamespace: infra, releaseName: mesh, chartVersion: 1.2.3, "+
	"repositoryName: r, chartName: r/mesh, "+
	"repositoryURL: 'https://charts.example'}]")

func TestCurrentOwnerAndExplanation(t *testing.T) {
	item := plantest.Plan(t, load(t, takeover), fleet.Scenario{Explain: true})[0]
	if len(item.Current) != 1 || item.Current[0].GetOwner() != "ClusterProfile/b" {
		t.Errorf("the current targets are %v", item.Current)
	}
	for _, want := range []struct{ code, target, fact string }{
		{"LOWER_TIER", "f/x", "tier 5"},
		{"NOT_COVERED", "f/w", "ClusterProfile/a does not apply: its selector skips a cluster that is not ready"},
	} {
		matches := func(n *umpirev1.Note) bool {
			return n.GetCode() == want.code && n.GetTarget() == want.target && strings.Contains(n.GetMessage(), want.fact)
		}
		if !slices.ContainsFunc(item.GetExplanation(), matches) {
			t.Errorf("%v is not in %v", want, item.GetExplanation())
		}
	}
}

func TestPlanningDoesNotChangeTheUnit(t *testing.T) {
	f := load(t, takeover)
	first := plantest.Plan(t, f, fleet.Scenario{Explain: true})[0]
	want := proto.Clone(first.PlanItem)
	plantest.Plan(t, f, fleet.Scenario{Prior: map[fleet.ItemKey]*fleet.Item{first.Key(): first}})
	plantest.Plan(t, f, fleet.Scenario{Without: []string{"f/x"}})
	if got := plantest.Plan(t, f, fleet.Scenario{Explain: true})[0].PlanItem; !proto.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestPlanningStopsWhenTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := load(t, takeover).Units[0].Plan(ctx, &fleet.Scenario{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFleet(b *testing.B) {
	var manifests strings.Builder
	for i := range 200 {
		manifests.WriteString(cluster(fmt.Sprint("c", i), ""))
	}
	for i := range 500 {
		manifests.WriteString(profile(fmt.Sprint("p", i), prod+strings.Replace(meshAndWeb, "web", fmt.Sprint("web", i), 1)))
	}
	for b.Loop() {
		plantest.Plan(b, load(b, manifests.String()), fleet.Scenario{})
	}
}
