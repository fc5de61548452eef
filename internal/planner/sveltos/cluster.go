package sveltos

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

// cluster is a SveltosCluster, a Cluster of Cluster API, or a cluster that is only named in clusterRefs.
type cluster struct {
	// Key has no Group if the cluster is only named.
	manifest.Key
	id     string
	labels labels.Set
	// unusable is "not ready", "being deleted" or "".
	unusable string
	paused   bool
	// claims has an element for each profile that covers the cluster, in the order that they claim.
	claims []*profileClaims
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

// clusterID is how a plan names a cluster.
func clusterID(namespace, name string) string { return namespace + "/" + name }

func (l *loader) readClusters() {
	var withoutStatus []string
	for _, o := range manifest.OfKinds(l.Objects, sveltosClusterKind, capiClusterKind) {
		var status clusterStatus
		var isPaused bool
		if err := cmp.Or(o.Decode(&status, "status"), o.Decode(&isPaused, "spec", "paused")); err != nil {
			l.addError(err)
			continue
		}
		c := &cluster{Key: o.Key, id: clusterID(o.Namespace, o.Name), labels: o.Meta.Labels, paused: isPaused}
		if l.clustersByID[c.id] != nil {
			l.Warn(o.Notef(fleet.NotModelled, nil,
				"a SveltosCluster has the same namespace and name, and only the SveltosCluster is planned."))
			continue
		}
		l.clustersByID[c.id] = c
		switch {
		case o.Deleting():
			c.unusable = "being deleted"
		case !o.HasStatus():
			withoutStatus = append(withoutStatus, c.id)
		case !status.isReady():
			c.unusable = "not ready"
		}
		l.Clusters = append(l.Clusters, fleet.Cluster{Name: c.id, Labels: c.labels, NotReady: c.unusable != ""})
		if len(l.profilesByID) > 0 {
			l.Inputs[o.Key] = true // Cluster API's kind is not one of Sveltos's own
		}
	}
	if len(l.profiles) > 0 && len(withoutStatus) > 0 {
		l.Warnf(assumedReady, systemName, "A cluster with no status counts as ready: %s.", prose.List(withoutStatus))
	}
}

// isOnlyNamed reports whether the manifests have no object for the cluster.
func (c *cluster) isOnlyNamed() bool { return c.Group == "" }

func (s clusterStatus) isReady() bool {
	return s.Ready || s.ControlPlaneReady || s.Initialization.ControlPlaneInitialized ||
		slices.Contains(s.Conditions, manifest.Condition{Type: "ControlPlaneInitialized", Status: "True"})
}
