package sveltos_test

import (
	"fmt"
	"strings"
)

// Parts of objects, in YAML's flow style. Those that end with a comma can be joined.
const (
	v1beta1      = "config.projectsveltos.io/v1beta1"
	v1alpha1     = "config.projectsveltos.io/v1alpha1"
	prod         = "clusterSelector: {matchLabels: {env: prod}}, "
	mesh         = "helmCharts: [{" + chart + "releaseName: mesh}], "
	web          = "helmCharts: [{" + chart + "releaseName: web}], "
	meshAndWeb   = "helmCharts: [{" + chart + "releaseName: mesh}, {" + chart + "releaseName: web}], "
	chart        = "repositoryURL: 'gitrepository://flux/charts', releaseNamespace: infra, "
	namesCluster = "apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, "
	ready        = "status: {ready: true}, "
	notReady     = "status: {ready: false}, "
	secretType   = "type: addons.projectsveltos.io/cluster-profile, "
	role         = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: view}}"
	roleData     = "data: {k: '" + role + "'}"
)

var (
	clusterX = cluster("x", ready)
	profileA = profile("a", prod+mesh)
	profileB = profile("b", prod+mesh)
)

// object writes one document. The metadata starts with the value of name.
func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, metadata, rest)
}

func profile(name, spec string) string {
	return object(v1beta1, "ClusterProfile", name, "spec: {"+spec+"}")
}

func namespacedProfile(namespace, spec string) string {
	return object(v1beta1, "Profile", "a, namespace: "+namespace, "spec: {"+spec+"}")
}

// cluster is in the namespace f, and matches prod.
func cluster(name, rest string) string {
	return object("lib.projectsveltos.io/v1beta1", "SveltosCluster", name+", namespace: f, labels: {env: prod}", rest)
}

func capiCluster(name, rest string) string {
	return object("cluster.x-k8s.io/v1beta1", "Cluster", name+", namespace: f, labels: {env: prod}", rest)
}

// summary says that a ClusterProfile manages mesh on f/x.
func summary(owner, profileSpec string) string {
	metadata := owner + "-x, namespace: f, ownerReferences: [{kind: ClusterProfile, name: " + owner + "}]"
	return object(v1beta1, "ClusterSummary", metadata,
		"spec: {clusterNamespace: f, clusterName: x, clusterProfileSpec: {"+profileSpec+"}}, "+
			"status: {helmReleaseSummaries: [{releaseNamespace: infra, releaseName: mesh, status: Managing}]}")
}

func policyRefs(refs ...string) string {
	return "policyRefs: [{" + strings.Join(refs, "}, {") + "}], "
}

// deploying gives f/x, the source f/s, and a profile that deploys that source on that cluster.
func deploying(kind, metadata, rest string) string {
	return clusterX + profile("a", prod+policyRefs("name: s, kind: "+kind)) +
		object("v1", kind, "s, namespace: f, "+metadata, rest)
}

// meshWith is helmCharts, with more fields for the release.
func meshWith(fields string) string {
	return "helmCharts: [{" + chart + "releaseName: mesh, " + fields + "}], "
}

// valuesFrom takes the values of mesh from f/v.
func valuesFrom(kind string) string { return meshWith("valuesFrom: [{name: v, kind: " + kind + "}]") }

// holding is a ConfigMap in f with these documents under one key.
func holding(name string, documents ...string) string {
	data := fmt.Sprintf("data: {k: %q}", strings.Join(documents, "\n---\n"))
	return object("v1", "ConfigMap", name+", namespace: f", data)
}

// fromConfigMaps is policyRefs. A name may be followed by more fields.
func fromConfigMaps(names ...string) string {
	return "policyRefs: [{kind: ConfigMap, name: " + strings.Join(names, "}, {kind: ConfigMap, name: ") + "}], "
}

// namespace is a document for holding.
func namespace(name, version string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + ", labels: {version: " + version + "}}}"
}
