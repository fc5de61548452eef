package kubeadmiral

import (
	"slices"

	"github.com/umpire/umpire/internal/manifest"
)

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
	return !slices.Contains([]string{"PendingCreate", "CreationFailed", "CreationTimedOut", "AlreadyExists"}, c.Status)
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
	Controllers    manifest.IgnoredField `json:"controllers"`
	PathDefinition struct {
		LabelSelector           string `json:"labelSelector"`
		ReplicasSpec            string `json:"replicasSpec"`
		ReplicasStatus          string `json:"replicasStatus"`
		AvailableReplicasStatus string `json:"availableReplicasStatus"`
		ReadyReplicasStatus     string `json:"readyReplicasStatus"`
	} `json:"pathDefinition"`
	StatusCollection struct {
		feature
		Fields []string `json:"fields"`
	} `json:"statusCollection"`
	StatusAggregation feature `json:"statusAggregation"`
	AutoMigration     feature `json:"autoMigration"`
}

type feature struct {
	Enabled bool `json:"enabled"`
}
