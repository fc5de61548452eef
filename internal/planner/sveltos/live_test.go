package sveltos_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/plantest"
	"github.com/umpire/umpire/internal/planner/sveltos"
)

func liveNeeds(t *testing.T, manifests string) []fleet.Need {
	t.Helper()
	return sveltos.System{}.LiveNeeds(plantest.Objects(t, sveltos.System{}, manifests))
}

func TestNothingIsNeededWithoutAProfile(t *testing.T) {
	if needs := liveNeeds(t, clusterX+summary("a", "")); len(needs) > 0 {
		t.Errorf("got %v", needs)
	}
}

func TestLiveNeeds(t *testing.T) {
	configMap := policyRefs("kind: ConfigMap, name: m")
	perCluster := policyRefs("kind: Secret, namespace: s, name: '{{ .Cluster.kind }}-{{.Cluster.metadata.name}}'")
	for _, c := range []struct{ name, manifests, sources string }{
		{"v1beta1 selector", clusterX + profile("a", prod+configMap), "ConfigMap/f/m"},
		{"v1alpha1 selector",
			clusterX + object(v1alpha1, "ClusterProfile", "a", "spec: {"+configMap+"clusterSelector: env=prod}"),
			"ConfigMap/f/m"},
		{"v1alpha1 selector that does not match",
			clusterX + object(v1alpha1, "ClusterProfile", "a", "spec: {"+configMap+"clusterSelector: env=dev}"), ""},
		{"one source for two clusters", clusterX + cluster("w", ready) + profile("a", prod+configMap), "ConfigMap/f/m"},
		{"ready or not", clusterX + capiCluster("w", notReady) + profile("a", prod+perCluster),
			"Secret/s/Cluster-w Secret/s/SveltosCluster-x"},
		{"cluster that is only named", profile("a", configMap+"clusterRefs: [{namespace: g, name: w}]"), "ConfigMap/g/m"},
		{"dependency", clusterX + profile("a", prod+"dependsOn: [b]") + profile("b", configMap), "ConfigMap/f/m"},
		{"Profile", clusterX + namespacedProfile("f", prod+perCluster) + namespacedProfile("g", prod+configMap),
			"Secret/f/SveltosCluster-x"},
		{"values and patches", clusterX + profile("a", prod+valuesFrom("Secret")+"patchesFrom: [{kind: ConfigMap, name: p}]"),
			"Secret/f/v ConfigMap/f/p"},
		{"labels in a name", clusterX + profile("a", prod+policyRefs(
			`kind: Secret, name: '{{ index .Cluster.metadata.labels "env" }}-{{ .Cluster.metadata.labels.env }}'`,
			"kind: Secret, name: '{{ .ClusterName }}'", "kind: Secret, name: '{{ .Cluster.metadata.labels.zone }}'")),
			"Secret/f/prod-prod Secret/f/x"},
		{"refused profile", clusterX + profile("a", prod+configMap+"tier: 0"), ""},
		{"sources that are not planned", clusterX + profile("a", prod+policyRefs(
			"kind: Secret, name: s, deploymentType: Local",
			"kind: GitRepository, name: s",
			"kind: Secret, name: '{{ .Cluster.spec.x }}'")), ""},
		{"template that gives an empty name",
			profile("a", policyRefs("kind: Secret, name: '{{ .Cluster.kind }}'")+"clusterRefs: [{namespace: f, name: w}]"), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := []fleet.Need{{GroupVersionKind: schema.GroupVersionKind{Group: "cluster.x-k8s.io", Kind: "Cluster"}}}
			for source := range strings.FieldsSeq(c.sources) {
				parts := strings.Split(source, "/")
				kind := schema.GroupVersionKind{Kind: parts[0]}
				want = append(want, fleet.Need{GroupVersionKind: kind, Namespace: parts[1], Name: parts[2], GetByName: true})
			}
			if got := liveNeeds(t, c.manifests); !slices.Equal(got, want) {
				t.Errorf("got  %#v\nwant %#v", got, want)
			}
		})
	}
}
