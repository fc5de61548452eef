package sveltos_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/plantest"
)

func TestARefusedProfileNamesTheField(t *testing.T) {
	const (
		release = "helmCharts: [{releaseNamespace: ns, releaseName: r, "
		check   = "validateHealths: [{name: c, featureID: Helm, "
	)
	for _, c := range []struct{ spec, field, suggestion string }{
		{"tier: 0, syncMode: Dryrun", "tier", ""},
		{"syncMode: Dryrun", "syncMode", "DryRun"},
		{"clusterSelector: env=prod", "clusterSelector", ""},
		{"clusterSelector: {matchExpressions: [{key: a, operator: In}]}", "clusterSelector", ""},
		{"dependsOn: [null]", "dependsOn[0]", ""},
		{"maxUpdate: 101%", "maxUpdate", ""},
		{"helmCharts: [{releaseName: mesh}]", "helmCharts[0].releaseNamespace", ""},
		{release + "chartName: c}]", "helmCharts[0].repositoryURL", ""},
		{release + "repositoryURL: 'oci://r', repositoryName: r, chartName: c}]", "helmCharts[0].chartVersion", ""},
		{meshWith("chartVersion: 1.5"), "helmCharts[0].chartVersion", ""},
		{meshWith("options: {timeout: soon}"), "helmCharts[0].options.timeout", ""},
		{meshWith("valuesFrom: [{kind: Secret, name: ''}]"), "helmCharts[0].valuesFrom[0].name", ""},
		{policyRefs("kind: Secret, name: s", "kind: Configmap, name: m"), "policyRefs[1].kind", "ConfigMap"},
		{policyRefs("name: s"), "policyRefs[0].kind", ""},
		{policyRefs("kind: Secret, tier: -1"), "policyRefs[0].tier", ""},
		{policyRefs("kind: Secret, remoteURL: {url: 'oci://r'}"), "policyRefs[0].remoteURL", ""},
		{policyRefs("remoteURL: {url: 'ftp://r'}"), "policyRefs[0].remoteURL.url", ""},
		{"kustomizationRefs: [{kind: Bucket, targetNamespace: " + strings.Repeat("a", 64) + "}]",
			"kustomizationRefs[0].targetNamespace", ""},
		{"templateResourceRefs: [{identifier: a, resource: {}}, {identifier: a, resource: {}}]",
			"templateResourceRefs[1].identifier", ""},
		{check + "script: s, jobCheck: {jobRef: {kind: Secret, namespace: ns, name: s}}}]",
			"validateHealths[0].jobCheck", ""},
	} {
		err := plantest.Plan(t, load(t, profile("a", c.spec)), fleet.Scenario{})[0].GetError()
		if err.GetField() != "spec."+c.field || err.GetSuggestion() != c.suggestion {
			t.Errorf("%s: got %v, want the field %s and the suggestion %q", c.spec, err, c.field, c.suggestion)
		}
	}
	runCases(t, []planCase{
		{"name", profile("A", ""), "A: !INVALID_FIELD +NO_CLUSTERS"},
		{"version", object("config.projectsveltos.io/v1", "ClusterProfile", "a", ""), "a: !INVALID_FIELD +NO_CLUSTERS"},
		{"null is absent", clusterX + profile("a", prod+meshWith("options: {timeout: null}")+"tier: null"),
			"mesh: f/x=a"},
		{"a nested typo", clusterX + profile("a", prod+meshWith("options: {wiat: true}")), "mesh: f/x=a +UNKNOWN_FIELD"},
	})
}
