// Package kubeadmiral declares the spec of a KubeAdmiral FederatedObject as Kubernetes stores it,
// and converts it to and from the messages of MergePlacement.
//
// Templates and patch values stay JSON text in both forms, which keeps integers above 2^53 exact.
package kubeadmiral

import "encoding/json"

// Spec is the spec of a FederatedObject or a ClusterFederatedObject.
type Spec struct {
	Template   json.RawMessage `json:"template,omitempty"`
	Placements []Placement     `json:"placements,omitempty"`
	Overrides  []Overrides     `json:"overrides,omitempty"`
	Follows    []Leader        `json:"follows,omitempty"`
}

// Placement is the clusters that one controller has chosen.
type Placement struct {
	Controller string             `json:"controller"`
	Clusters   []ClusterReference `json:"placement"`
}

// ClusterReference names a cluster.
type ClusterReference struct {
	Cluster string `json:"cluster"`
}

// Overrides is the patches that one controller applies.
type Overrides struct {
	Controller string           `json:"controller"`
	Clusters   []ClusterPatches `json:"clusters"`
}

// ClusterPatches is the patches for one cluster.
type ClusterPatches struct {
	Cluster string  `json:"cluster"`
	Patches []Patch `json:"patches,omitempty"`
}

// Patch is an RFC 6902 operation.
type Patch struct {
	Op   string `json:"op,omitempty"`
	Path string `json:"path"`
	// From is a pointer because "" means the whole object. KubeAdmiral's own type does not have this field.
	From  *string         `json:"from,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
}

// PrunePatches changes the patches to what KubeAdmiral applies after its CRD has stored them.
// The CRD drops from. It also drops a null value, but KubeAdmiral reads a missing value as null.
func (s *Spec) PrunePatches() {
	for _, overrides := range s.Overrides {
		for _, cluster := range overrides.Clusters {
			for i := range cluster.Patches {
				patch := &cluster.Patches[i]
				patch.From = nil
				if len(patch.Value) == 0 {
					patch.Value = json.RawMessage("null")
				}
			}
		}
	}
}

// Leader names an object whose clusters this object follows.
type Leader struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}
