package kubeadmiral

import (
	"encoding/json"

	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type spec struct {
	Template   json.RawMessage `json:"template"`
	Placements []struct {
		Controller string `json:"controller"`
		Placement  []struct {
			Cluster string `json:"cluster"`
		} `json:"placement"`
	} `json:"placements"`
	Overrides []struct {
		Controller string `json:"controller"`
		Clusters   []struct {
			Cluster string  `json:"cluster"`
			Patches []patch `json:"patches"`
		} `json:"clusters"`
	} `json:"overrides"`
	Follows []struct {
		Group     string `json:"group"`
		Kind      string `json:"kind"`
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
	} `json:"follows"`
}

type patch struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

// message gives the spec as Merge takes it, with numbers exact.
func (s *spec) message() *umpirev1.FederatedSpec {
	m := &umpirev1.FederatedSpec{TemplateJson: string(s.Template)}
	for _, p := range s.Placements {
		placed := &umpirev1.ControllerPlacement{Controller: p.Controller}
		for _, ref := range p.Placement {
			placed.Placement = append(placed.Placement, &umpirev1.ClusterReference{Cluster: ref.Cluster})
		}
		m.Placements = append(m.Placements, placed)
	}
	for _, o := range s.Overrides {
		overrides := &umpirev1.ControllerOverrides{Controller: o.Controller}
		for _, c := range o.Clusters {
			cluster := &umpirev1.ClusterPatches{Cluster: c.Cluster}
			for _, p := range c.Patches {
				cluster.Patches = append(cluster.Patches, &umpirev1.Patch{Op: p.Op, Path: p.Path, ValueJson: string(p.Value)})
			}
			overrides.Clusters = append(overrides.Clusters, cluster)
		}
		m.Overrides = append(m.Overrides, overrides)
	}
	for _, l := range s.Follows {
		m.Follows = append(m.Follows, &umpirev1.LeaderReference{Group: l.Group, Kind: l.Kind, Namespace: l.Namespace, Name: l.Name})
	}
	return m
}

// templateHead is what identifies a template.
type templateHead struct {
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

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

type sourceType struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// typeConfig declares the spec of a FederatedTypeConfig, to find typos.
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
