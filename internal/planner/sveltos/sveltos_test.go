package sveltos_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/plantest"
	"github.com/umpire/umpire/internal/planner/sveltos"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	config = "config.projectsveltos.io/v1beta1"
	prod   = "clusterSelector: {matchLabels: {env: prod}}, "
	mesh   = "helmCharts: [{releaseNamespace: infra, releaseName: mesh}], "
	both   = "helmCharts: [{releaseNamespace: infra, releaseName: mesh}, {releaseNamespace: infra, releaseName: web}], "
	role   = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: view}}"
	usable = "type: addons.projectsveltos.io/cluster-profile, "
)

func object(version, kind, metadata, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", version, kind, metadata, rest)
}

func profile(name, spec string) string {
	return object(config, "ClusterProfile", name, "spec: {"+spec+"}")
}

func cluster(name, rest string) string {
	return object("lib.projectsveltos.io/v1beta1", "SveltosCluster", name+", namespace: f, labels: {env: prod}", rest)
}

func summary(owner, spec string) string {
	return object(config, "ClusterSummary", "s, namespace: f, ownerReferences: [{kind: ClusterProfile, name: "+owner+"}]",
		"spec: {clusterNamespace: f, clusterName: x, clusterProfileSpec: {"+spec+"}}, status: {helmReleaseSummaries: [{releaseNamespace: infra, releaseName: mesh, status: Managing}]}")
}

var x = cluster("x", "status: {ready: true}")

func load(t testing.TB, manifests string) *fleet.Fleet {
	t.Helper()
	f := plantest.Load(t, sveltos.System{}, manifests)
	return f
}

// digest writes each item as its name, cluster=owner-refused…, ~lingering clusters and note codes; then the fleet's codes.
func digest(f *fleet.Fleet, items []*fleet.Item) string {
	var words []string
	codes := func(prefix string, notes ...*umpirev1.Note) {
		for _, note := range notes {
			if note != nil {
				words = append(words, prefix+note.GetCode())
			}
		}
	}
	for _, item := range items {
		words = append(words, item.Key().String()+":")
		for _, target := range item.GetTargets() {
			words = append(words, target.GetName()+"="+strings.Join(append([]string{target.GetOwner()}, target.GetRefused()...), "-"))
		}
		if item.OrphanedOn["f/x"] {
			words = append(words, "~f/x")
		}
		codes("", item.GetWarnings()...)
		codes("!", item.GetError())
	}
	codes("+", f.Warnings...)
	codes("+!", f.Errors...)
	return strings.NewReplacer("HelmRelease/infra/", "", "ClusterProfile/", "").Replace(strings.Join(words, " "))
}

func TestPlan(t *testing.T) {
	a, b := profile("a", prod+mesh), profile("b", prod+mesh)
	refs := func(ref string) string { return x + profile("a", prod+"policyRefs: [{"+ref+"}]") }
	encoded := "data: {k: " + base64.StdEncoding.EncodeToString([]byte(role)) + "}"
	for _, c := range []struct{ name, manifests, want string }{
		{"lower tier", x + a + profile("b", prod+mesh+"tier: 5"), "mesh: f/x=b-a"},
		{"one tie warning", x + cluster("w", "status: {ready: true}") + a + b, "mesh: f/w=a-b f/x=a-b TIE"},
		{"oldest first", x + a + profile("b, creationTimestamp: '2024-01-01T00:00:00Z'", prod+mesh), "mesh: f/x=b-a TIE"},
		{"holder keeps a tie", x + a + b + summary("b", ""), "mesh: f/x=b-a"},
		{"holder is gone", x + a + summary("b", "tier: 1"), "mesh: f/x=a"},
		{"no successor", x + summary("b", ""), "mesh:"},
		{"left in place", x + summary("b", "stopMatchingBehavior: LeavePolicies"), "mesh: ~f/x"},
		{"holder's claim is unreadable", x + summary("a", "") + profile("a", prod+"helmCharts: [{releaseNamespace: infra, releaseName: '{{ .N }}'}]"), "mesh: f/x=a HOLDER_ASSUMED +TEMPLATED"},
		{"stops at a loss", x + profile("a", prod+both) + profile("b", prod+mesh+"tier: 5"), "mesh: f/x=b-a web: f/x=a BLOCKED_BY_CONFLICT"},
		{"continues", x + profile("a", prod+both+"continueOnConflict: true") + profile("b", prod+mesh+"tier: 5"), "mesh: f/x=b-a web: f/x=a"},
		{"dry run", x + a + profile("b", prod+both+"tier: 5, syncMode: DryRun"), "mesh: f/x=a DRY_RUN web: DRY_RUN"},
		{"empty selector", x + profile("a", mesh+"clusterSelector: {}"), "+COVERS_NO_CLUSTER"},
		{"not ready", cluster("x", "status: {ready: false}") + a, "+COVERS_NO_CLUSTER"},
		{"not ready but named", cluster("x", "status: {ready: false}") + profile("a", mesh+"clusterRefs: [{namespace: f, name: x}]"), "mesh: f/x=a"},
		{"no status", cluster("x", "") + cluster("w", "") + a, "mesh: f/w=a f/x=a +ASSUMED_READY"},
		{"Cluster API", object("cluster.x-k8s.io/v1beta1", "Cluster", "x, namespace: f, labels: {env: prod}", "status: {controlPlaneReady: true}") + a, "mesh: f/x=a"},
		{"no clusters", a, "+NO_CLUSTERS"},
		{"own namespace", x + object(config, "Profile", "a, namespace: f", "spec: {"+prod+mesh+"}") + object(config, "Profile", "a, namespace: g", "spec: {"+prod+mesh+"}"), "mesh: f/x=Profile/f/a +COVERS_NO_CLUSTER"},
		{"v1alpha1", x + object("config.projectsveltos.io/v1alpha1", "ClusterProfile", "a", "spec: {"+mesh+"clusterSelector: env=prod}"), "mesh: f/x=a"},
		{"prerequisites in a cycle", x + profile("a", prod+"dependsOn: [b]") + profile("b", "dependsOn: [c]") + profile("c", mesh+"dependsOn: [a]"), "mesh: f/x=c +DEPENDENCY_CYCLE"},
		{"typo", x + profile("a", prod+mesh+"teir: 5"), "mesh: f/x=a +UNKNOWN_FIELD"},
		{"refused", x + profile("a", prod+mesh+"tier: 0"), "a: !INVALID_FIELD"},
		{"undecodable", x + profile("a", prod+mesh+"tier: low"), "+!INVALID_FIELD"},
		{"ConfigMap in the cluster's namespace", refs("kind: ConfigMap, name: '{{ .Cluster.metadata.name }}'") + object("v1", "ConfigMap", "x, namespace: f", "data: {k: '"+role+"'}"), "ClusterRole/view: f/x=a"},
		{"Secret", refs("kind: Secret, name: s") + object("v1", "Secret", "s, namespace: f", usable+encoded), "ClusterRole/view: f/x=a"},
		{"stringData", refs("kind: Secret, name: s") + object("v1", "Secret", "s, namespace: f", usable+"stringData: {k: '"+role+"'}"), "ClusterRole/view: f/x=a"},
		{"opaque Secret", refs("kind: Secret, name: s") + object("v1", "Secret", "s, namespace: f", encoded), "+WRONG_SECRET_TYPE"},
		{"broken Secret", refs("kind: Secret, name: s") + object("v1", "Secret", "s, namespace: f", usable+"stringData: {k: 'a: ['}"), "+!UNREADABLE"},
		{"missing source", refs("kind: ConfigMap, name: m"), "+MISSING_REFERENCE"},
		{"Flux", refs("kind: GitRepository, name: m"), "+NOT_MODELLED"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := load(t, c.manifests)
			if got := digest(f, plantest.Plan(t, f, fleet.Scenario{})); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestSecondPlan(t *testing.T) {
	a, b := profile("a", prod+mesh), profile("b", prod+mesh)
	for _, c := range []struct{ name, base, next, without, want string }{
		{"the first owner keeps a tie", b, a + b, "", "mesh: f/x=b-a"},
		{"a successor", profile("b", prod+mesh+"tier: 1") + a, a, "", "mesh: f/x=a"},
		{"left in place", profile("b", prod+mesh+"stopMatchingBehavior: LeavePolicies"), "", "", "mesh: ~f/x"},
		{"a refused edit moves nothing", b, profile("b", prod+mesh+"tier: 0"), "", "mesh: f/x=b HOLDER_ASSUMED b: !INVALID_FIELD"},
		{"without", a, a, "f/x", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := fleet.Scenario{Prior: map[fleet.ItemKey]*fleet.Item{}, Without: strings.Fields(c.without)}
			for _, item := range plantest.Plan(t, load(t, x+c.base), fleet.Scenario{}) {
				s.Prior[item.Key()] = item
			}
			f := load(t, x+c.next)
			if got := digest(f, plantest.Plan(t, f, s)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestRenderStateAndExplanation(t *testing.T) {
	f := load(t, x+cluster("w", "status: {ready: false}")+summary("b", "")+profile("b", prod+mesh)+profile("a", prod+
		"tier: 5, helmCharts: [{releaseNamespace: infra, releaseName: mesh, chartVersion: 1.2.3, repositoryURL: 'https://u:hush@charts.example', values: 'key: hush'}]"))
	item := plantest.Plan(t, f, fleet.Scenario{Explain: true})[0]
	if got := item.Render(item.GetTargets()[0]).Object.String(); !strings.Contains(got, "1.2.3") || !strings.Contains(got, "sha256:") || strings.Contains(got, "hush") {
		t.Errorf("rendered %s", got)
	}
	if len(item.Current) != 1 || item.Current[0].GetOwner() != "ClusterProfile/b" {
		t.Errorf("stands at %v", item.Current)
	}
	for _, want := range []string{
		"On f/x, a takes over from b: tier 5 beats 100.",
		"On f/w, ClusterProfile/a does not apply: its selector skips a cluster that is not ready.",
	} {
		if !slices.ContainsFunc(item.GetExplanation(), func(n *umpirev1.Note) bool { return n.GetMessage() == want }) {
			t.Errorf("%q is not in %v", want, item.GetExplanation())
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Units[0].Plan(ctx, &fleet.Scenario{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

func BenchmarkFleet(b *testing.B) {
	var manifests strings.Builder
	for i := range 200 {
		manifests.WriteString(cluster(fmt.Sprint("c", i), ""))
	}
	for i := range 500 {
		manifests.WriteString(profile(fmt.Sprint("p", i), prod+strings.Replace(both, "web", fmt.Sprint("web", i), 1)))
	}
	for b.Loop() {
		plantest.Plan(b, load(b, manifests.String()), fleet.Scenario{})
	}
}
