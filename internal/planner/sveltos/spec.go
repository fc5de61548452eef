package sveltos

import (
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
)

// The values of a profile's fields that affect a plan.
const (
	defaultTier     = 100
	syncDryRun      = "DryRun"
	syncOneTime     = "OneTime"
	leavePolicies   = "LeavePolicies"
	actionUninstall = "Uninstall"
	deployLocal     = "Local"
)

var (
	specPath        = fieldpath.New("spec")
	clusterRefsPath = specPath.Field("clusterRefs")
	dependsOnPath   = specPath.Field("dependsOn")
	helmChartsPath  = specPath.Field("helmCharts")
	policyRefsPath  = specPath.Field("policyRefs")
)

// profileSpec is the spec of a ClusterProfile or Profile. The type of its selector depends on the API version.
type profileSpec[Selector any] struct {
	ClusterSelector      Selector     `json:"clusterSelector"`
	ClusterRefs          []clusterRef `json:"clusterRefs"`
	SetRefs              []string     `json:"setRefs"`
	DependsOn            []string     `json:"dependsOn"`
	SyncMode             string       `json:"syncMode"`
	Tier                 int32        `json:"tier"`
	ContinueOnConflict   bool         `json:"continueOnConflict"`
	StopMatchingBehavior string       `json:"stopMatchingBehavior"`
	HelmCharts           []helmChart  `json:"helmCharts"`
	PolicyRefs           []policyRef  `json:"policyRefs"`

	KustomizationRefs      manifest.IgnoredField `json:"kustomizationRefs"`
	Patches                manifest.IgnoredField `json:"patches"`
	PatchesFrom            manifest.IgnoredField `json:"patchesFrom"`
	ExtraLabels            manifest.IgnoredField `json:"extraLabels"`
	ExtraAnnotations       manifest.IgnoredField `json:"extraAnnotations"`
	ContinueOnError        manifest.IgnoredField `json:"continueOnError"`
	MaxUpdate              manifest.IgnoredField `json:"maxUpdate"`
	MaxConsecutiveFailures manifest.IgnoredField `json:"maxConsecutiveFailures"`
	Reloader               manifest.IgnoredField `json:"reloader"`
	TemplateResourceRefs   manifest.IgnoredField `json:"templateResourceRefs"`
	DriftExclusions        manifest.IgnoredField `json:"driftExclusions"`
	ValidateHealths        manifest.IgnoredField `json:"validateHealths"`
	PreDeployChecks        manifest.IgnoredField `json:"preDeployChecks"`
	PreDeleteChecks        manifest.IgnoredField `json:"preDeleteChecks"`
	PostDeleteChecks       manifest.IgnoredField `json:"postDeleteChecks"`
}

type clusterRef struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`

	APIVersion      manifest.IgnoredField `json:"apiVersion"`
	UID             manifest.IgnoredField `json:"uid"`
	ResourceVersion manifest.IgnoredField `json:"resourceVersion"`
	FieldPath       manifest.IgnoredField `json:"fieldPath"`
}

type helmChart struct {
	ReleaseNamespace string `json:"releaseNamespace"`
	ReleaseName      string `json:"releaseName"`
	RepositoryURL    string `json:"repositoryURL"`
	ChartName        string `json:"chartName"`
	ChartVersion     string `json:"chartVersion"`
	Values           string `json:"values"`
	HelmChartAction  string `json:"helmChartAction"`

	RepositoryName            manifest.IgnoredField `json:"repositoryName"`
	ValuesFrom                manifest.IgnoredField `json:"valuesFrom"`
	Options                   manifest.IgnoredField `json:"options"`
	RegistryCredentialsConfig manifest.IgnoredField `json:"registryCredentialsConfig"`
	SignatureVerification     manifest.IgnoredField `json:"signatureVerification"`
	ProvenanceVerification    manifest.IgnoredField `json:"provenanceVerification"`
}

type policyRef struct {
	Kind           string `json:"kind"`
	Namespace      string `json:"namespace"`
	Name           string `json:"name"`
	DeploymentType string `json:"deploymentType"`
	Optional       bool   `json:"optional"`

	Tier                  manifest.IgnoredField `json:"tier"`
	RemoteURL             manifest.IgnoredField `json:"remoteURL"`
	Path                  manifest.IgnoredField `json:"path"`
	SkipNamespaceCreation manifest.IgnoredField `json:"skipNamespaceCreation"`
	Force                 manifest.IgnoredField `json:"force"`
}

// summarySpec is the spec of a ClusterSummary, which Sveltos makes for each profile on each cluster.
type summarySpec struct {
	ClusterNamespace   string `json:"clusterNamespace"`
	ClusterName        string `json:"clusterName"`
	ClusterProfileSpec struct {
		Tier                 int32  `json:"tier"`
		StopMatchingBehavior string `json:"stopMatchingBehavior"`
	} `json:"clusterProfileSpec"`
}

type summaryStatus struct {
	HelmReleaseSummaries []struct {
		ReleaseNamespace string `json:"releaseNamespace"`
		ReleaseName      string `json:"releaseName"`
		Status           string `json:"status"`
	} `json:"helmReleaseSummaries"`
}

// clusterStatus has the readiness fields of a SveltosCluster, and of each version of Cluster API's Cluster.
type clusterStatus struct {
	Ready             bool `json:"ready"`
	ControlPlaneReady bool `json:"controlPlaneReady"`
	Initialization    struct {
		ControlPlaneInitialized bool `json:"controlPlaneInitialized"`
	} `json:"initialization"`
	Conditions []manifest.Condition `json:"conditions"`
}
