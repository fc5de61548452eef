// Package sveltos plans which Sveltos profile owns each Helm release and object on each cluster.
//
// Loading finds the clusters that each profile covers, and what it claims there.
// Planning asks the ownership service which of the claims win.
package sveltos

import "github.com/umpire/umpire/internal/planner/fleet"

const (
	systemName  = "Sveltos"
	configGroup = "config.projectsveltos.io"
	libGroup    = "lib.projectsveltos.io"
)

var (
	clusterProfileKind = fleet.Kind{Group: configGroup, Kind: "ClusterProfile", ClusterScoped: true, HoldsTemplates: true}
	profileKind        = fleet.Kind{Group: configGroup, Kind: "Profile", HoldsTemplates: true}
	summaryKind        = fleet.Kind{Group: configGroup, Kind: "ClusterSummary", HoldsTemplates: true}
	sveltosClusterKind = fleet.Kind{Group: libGroup, Kind: "SveltosCluster"}
	clusterSetKind     = fleet.Kind{Group: libGroup, Kind: "ClusterSet", ClusterScoped: true, Ignored: true}

	// capiClusterKind belongs to Cluster API, so Kinds does not list it.
	capiClusterKind = fleet.Kind{Group: "cluster.x-k8s.io", Kind: "Cluster"}
)

// System plans Sveltos.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return systemName }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return []fleet.Kind{clusterProfileKind, profileKind, summaryKind, sveltosClusterKind, clusterSetKind}
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(string) bool { return false }
