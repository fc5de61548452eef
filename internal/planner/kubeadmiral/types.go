package kubeadmiral

import "github.com/umpire/umpire/internal/manifest"

// templateHeader is the fields that identify a template.
type templateHeader struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
	} `json:"metadata"`
}

type clusterStatus struct {
	Cluster string `json:"cluster"`
	Status  string `json:"status"`
}

func (c clusterStatus) wasCreated() bool {
	return c.Status != "CreationFailed" && c.Status != "CreationTimedOut" && c.Status != "AlreadyExists"
}

type sourceType struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// typeConfig declares the spec of a FederatedTypeConfig, so that unknown fields can be reported.
type typeConfig struct {
	SourceType struct {
		sourceType
		PluralName manifest.IgnoredField `json:"pluralName"`
		Scope      manifest.IgnoredField `json:"scope"`
	} `json:"sourceType"`
	Controllers       manifest.IgnoredField `json:"controllers"`
	PathDefinition    manifest.IgnoredField `json:"pathDefinition"`
	StatusCollection  manifest.IgnoredField `json:"statusCollection"`
	StatusAggregation manifest.IgnoredField `json:"statusAggregation"`
	AutoMigration     manifest.IgnoredField `json:"autoMigration"`
	RevisionHistory   manifest.IgnoredField `json:"revisionHistory"`
	RolloutPlan       manifest.IgnoredField `json:"rolloutPlan"`
}
