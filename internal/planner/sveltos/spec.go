package sveltos

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/umpire/umpire/internal/fieldpath"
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
	patchesPath     = specPath.Field("patches")
	patchesFromPath = specPath.Field("patchesFrom")
	policyRefsPath  = specPath.Field("policyRefs")
)

// profileSpec is the spec of a ClusterProfile or Profile. The type of its selector depends on the API version.
// It has every field of the CRD. See constraints for the tags.
type profileSpec[Selector any] struct {
	ClusterSelector      Selector           `json:"clusterSelector"`
	ClusterRefs          []objectRef        `json:"clusterRefs"`
	SetRefs              []string           `json:"setRefs"`
	DependsOn            []string           `json:"dependsOn"`
	Tier                 int32              `json:"tier" crd:"positive default=100"`
	SyncMode             syncMode           `json:"syncMode" crd:"default=Continuous"`
	StopMatchingBehavior stopBehavior       `json:"stopMatchingBehavior" crd:"default=WithdrawPolicies"`
	ContinueOnConflict   bool               `json:"continueOnConflict"`
	ContinueOnError      bool               `json:"continueOnError"`
	HelmCharts           []helmChart        `json:"helmCharts"`
	PolicyRefs           []policyRef        `json:"policyRefs"`
	KustomizationRefs    []kustomizationRef `json:"kustomizationRefs"`
	Patches              []patchSpec        `json:"patches"`
	PatchesFrom          []sourceRef        `json:"patchesFrom"`
	ExtraLabels          map[string]string  `json:"extraLabels"`
	ExtraAnnotations     map[string]string  `json:"extraAnnotations"`

	MaxUpdate              maxUpdate            `json:"maxUpdate"`
	MaxConsecutiveFailures int64                `json:"maxConsecutiveFailures" crd:"default=none"`
	Reloader               bool                 `json:"reloader"`
	TemplateResourceRefs   templateResourceRefs `json:"templateResourceRefs"`
	DriftExclusions        []driftExclusion     `json:"driftExclusions"`
	ValidateHealths        []healthCheck        `json:"validateHealths"`
	PreDeployChecks        []healthCheck        `json:"preDeployChecks"`
	PreDeleteChecks        []healthCheck        `json:"preDeleteChecks"`
	PostDeleteChecks       []healthCheck        `json:"postDeleteChecks"`
}

type (
	syncMode             string
	stopBehavior         string
	maxUpdate            struct{ intstr.IntOrString }
	templateResourceRefs []templateResourceRef
)

// duration is a pointer, so that null decodes.
type duration = *metav1.Duration

type objectRef struct {
	APIVersion      string `json:"apiVersion"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	UID             string `json:"uid"`
	ResourceVersion string `json:"resourceVersion"`
	FieldPath       string `json:"fieldPath"`
}

type secretRef struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// sourceRef is an element of valuesFrom or patchesFrom.
type sourceRef struct {
	Kind      string `json:"kind" crd:"required enum=ConfigMap,Secret"`
	Namespace string `json:"namespace"`
	Name      string `json:"name" crd:"required nonEmpty"`
	Optional  bool   `json:"optional"`
}

// contentRef is what the elements of policyRefs and kustomizationRefs have in common.
type contentRef struct {
	Kind                  string `json:"kind" crd:"enum=ConfigMap,Secret,GitRepository,OCIRepository,Bucket"`
	Namespace             string `json:"namespace"`
	Name                  string `json:"name"`
	Path                  string `json:"path"`
	DeploymentType        string `json:"deploymentType" crd:"enum=Local,Remote default=Remote"`
	Tier                  int32  `json:"tier" crd:"positive default=100"`
	Optional              bool   `json:"optional"`
	Force                 bool   `json:"force"`
	SkipNamespaceCreation bool   `json:"skipNamespaceCreation"`
}

type policyRef struct {
	contentRef
	RemoteURL struct {
		remoteURL
		Template bool `json:"template"`
	} `json:"remoteURL"`
}

type kustomizationRef struct {
	contentRef
	RemoteURL       remoteURL         `json:"remoteURL"`
	Components      []string          `json:"components"`
	TargetNamespace namespaceName     `json:"targetNamespace" crd:"nonEmpty"`
	Values          map[string]string `json:"values"`
	ValuesFrom      []sourceRef       `json:"valuesFrom"`
}

type (
	namespaceName string
	sourceURL     string
)

type remoteURL struct {
	URL                   sourceURL `json:"url" crd:"required"`
	Interval              duration  `json:"interval"`
	SecretRef             secretRef `json:"secretRef"`
	InsecureSkipTLSVerify bool      `json:"insecureSkipTLSVerify"`
	PlainHTTP             bool      `json:"plainHTTP"`
}

type patchSpec struct {
	Patch  string       `json:"patch" crd:"required"`
	Target *patchTarget `json:"target" crd:"default=none"`
}

type patchTarget struct {
	Group              string `json:"group"`
	Version            string `json:"version"`
	Kind               string `json:"kind"`
	Namespace          string `json:"namespace"`
	Name               string `json:"name"`
	LabelSelector      string `json:"labelSelector"`
	AnnotationSelector string `json:"annotationSelector"`
}

type driftExclusion struct {
	Paths  []string    `json:"paths" crd:"required"`
	Target patchTarget `json:"target"`
}

type templateResourceRef struct {
	Identifier          string    `json:"identifier" crd:"required"`
	Resource            objectRef `json:"resource" crd:"required"`
	Optional            bool      `json:"optional"`
	IgnoreStatusChanges bool      `json:"ignoreStatusChanges"`
	WatchFields         []string  `json:"watchFields"`
}

type healthCheck struct {
	Name         string `json:"name" crd:"required"`
	FeatureID    string `json:"featureID" crd:"required enum=Resources,Helm,Kustomize"`
	Group        string `json:"group"`
	Version      string `json:"version"`
	Kind         string `json:"kind"`
	Namespace    string `json:"namespace"`
	Script       string `json:"script"`
	LabelFilters []struct {
		Key       string `json:"key" crd:"required"`
		Operation string `json:"operation" crd:"required enum=Equal,Different,Has,DoesNotHave"`
		Value     string `json:"value"`
	} `json:"labelFilters"`
	EvaluateCEL []struct {
		Name string `json:"name" crd:"required"`
		Rule string `json:"rule" crd:"required"`
	} `json:"evaluateCEL"`
	JobCheck struct {
		JobRef struct {
			Kind      string `json:"kind" crd:"required enum=ConfigMap,Secret"`
			Namespace string `json:"namespace" crd:"required"`
			Name      string `json:"name" crd:"required nonEmpty"`
		} `json:"jobRef" crd:"required"`
		Timeout duration `json:"timeout"`
	} `json:"jobCheck"`
	MetricQueries []struct {
		Name  string `json:"name" crd:"required nonEmpty"`
		Query string `json:"query" crd:"required nonEmpty"`
	} `json:"metricQueries"`
	MetricSource struct {
		URL       string    `json:"url" crd:"required nonEmpty"`
		Path      string    `json:"path"`
		SecretRef secretRef `json:"secretRef"`
	} `json:"metricSource"`
}
