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
	// skipReason is why every selector skips the cluster, or "".
	skipReason string
	// claims has an element for each profile that covers the cluster, in the order that they claim.
	claims []*profileClaims
}

// clusterID is how a plan names a cluster.
func clusterID(namespace, name string) string { return namespace + "/" + name }

func (l *loader) readClusters() {
	var withoutStatus, paused []string
	for _, o := range l.objectsOf(sveltosClusterKind, capiClusterKind) {
		var status clusterStatus
		var isPaused bool
		if err := cmp.Or(o.Decode(&status, "status"), o.Decode(&isPaused, "spec", "paused")); err != nil {
			l.addError(err)
			continue
		}
		c := &cluster{Key: o.Key, id: clusterID(o.Namespace, o.Name), labels: o.Meta.Labels}
		if l.clustersByID[c.id] != nil {
			l.Warn(o.Notef(fleet.NotModelled, nil,
				"a SveltosCluster has the same namespace and name, and only the SveltosCluster is planned."))
			continue
		}
		l.clustersByID[c.id] = c
		switch {
		case o.Deleting():
			c.skipReason = "its selector skips a cluster that is being deleted"
		case !o.HasStatus():
			withoutStatus = append(withoutStatus, c.id)
		case !status.isReady():
			c.skipReason = "its selector skips a cluster that is not ready"
		}
		if isPaused {
			paused = append(paused, c.id)
		}
	}
	if len(l.profiles) == 0 {
		return
	}
	if len(withoutStatus) > 0 {
		l.Warnf(assumedReady, systemName, "A cluster with no status counts as ready: %s.", prose.List(withoutStatus))
	}
	if len(paused) > 0 {
		l.Warnf(clusterPaused, systemName, "Sveltos changes nothing on a paused cluster until it is resumed: %s.",
			prose.List(paused))
	}
}

func (s clusterStatus) isReady() bool {
	return s.Ready || s.ControlPlaneReady || s.Initialization.ControlPlaneInitialized ||
		slices.Contains(s.Conditions, manifest.Condition{Type: "ControlPlaneInitialized", Status: "True"})
}
