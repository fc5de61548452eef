package sveltos

import "github.com/umpire/umpire/internal/manifest"

// profileSpec is the spec of a ClusterProfile or Profile. The selector is text in v1alpha1.
type profileSpec[Selector any] struct {
	ClusterSelector      Selector     `json:"clusterSelector"`
	ClusterRefs          []clusterRef `json:"clusterRefs"`
	SetRefs              []string     `json:"setRefs"`
	DependsOn            []string     `json:"dependsOn"`
	SyncMode             string       `json:"syncMode"`
	Tier                 *int32       `json:"tier"`
	ContinueOnConflict   bool         `json:"continueOnConflict"`
	StopMatchingBehavior string       `json:"stopMatchingBehavior"`
	HelmCharts           []helmChart  `json:"helmCharts"`
	PolicyRefs           []policyRef  `json:"policyRefs"`

	KustomizationRefs      manifest.Unread `json:"kustomizationRefs"`
	Patches                manifest.Unread `json:"patches"`
	PatchesFrom            manifest.Unread `json:"patchesFrom"`
	ExtraLabels            manifest.Unread `json:"extraLabels"`
	ExtraAnnotations       manifest.Unread `json:"extraAnnotations"`
	ContinueOnError        manifest.Unread `json:"continueOnError"`
	MaxUpdate              manifest.Unread `json:"maxUpdate"`
	MaxConsecutiveFailures manifest.Unread `json:"maxConsecutiveFailures"`
	Reloader               manifest.Unread `json:"reloader"`
	TemplateResourceRefs   manifest.Unread `json:"templateResourceRefs"`
	DriftExclusions        manifest.Unread `json:"driftExclusions"`
	ValidateHealths        manifest.Unread `json:"validateHealths"`
	PreDeployChecks        manifest.Unread `json:"preDeployChecks"`
	PreDeleteChecks        manifest.Unread `json:"preDeleteChecks"`
	PostDeleteChecks       manifest.Unread `json:"postDeleteChecks"`
}

type clusterRef struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`

	APIVersion      manifest.Unread `json:"apiVersion"`
	UID             manifest.Unread `json:"uid"`
	ResourceVersion manifest.Unread `json:"resourceVersion"`
	FieldPath       manifest.Unread `json:"fieldPath"`
}

type helmChart struct {
	ReleaseNamespace string `json:"releaseNamespace"`
	ReleaseName      string `json:"releaseName"`
	RepositoryURL    string `json:"repositoryURL"`
	ChartName        string `json:"chartName"`
	ChartVersion     string `json:"chartVersion"`
	Values           string `json:"values"`
	HelmChartAction  string `json:"helmChartAction"`

	RepositoryName            manifest.Unread `json:"repositoryName"`
	ValuesFrom                manifest.Unread `json:"valuesFrom"`
	Options                   manifest.Unread `json:"options"`
	RegistryCredentialsConfig manifest.Unread `json:"registryCredentialsConfig"`
	SignatureVerification     manifest.Unread `json:"signatureVerification"`
	ProvenanceVerification    manifest.Unread `json:"provenanceVerification"`
}

type policyRef struct {
	Kind           string `json:"kind"`
	Namespace      string `json:"namespace"`
	Name           string `json:"name"`
	DeploymentType string `json:"deploymentType"`
	Optional       bool   `json:"optional"`

	Tier                  manifest.Unread `json:"tier"`
	RemoteURL             manifest.Unread `json:"remoteURL"`
	Path                  manifest.Unread `json:"path"`
	SkipNamespaceCreation manifest.Unread `json:"skipNamespaceCreation"`
	Force                 manifest.Unread `json:"force"`
}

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

// clusterStatus is what says that a SveltosCluster, or any version of Cluster API's Cluster, is ready.
type clusterStatus struct {
	Ready             bool `json:"ready"`
	ControlPlaneReady bool `json:"controlPlaneReady"`
	Initialization    struct {
		ControlPlaneInitialized bool `json:"controlPlaneInitialized"`
	} `json:"initialization"`
	Conditions []struct {
		Type   string `json:"type"`
		Status string `json:"status"`
	} `json:"conditions"`
}
