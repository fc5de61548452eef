// Package sveltos plans which Sveltos profile owns each Helm release and object on each cluster.
//
// Loading finds the clusters that each profile covers, and what it claims there.
// Planning starts each profile after its prerequisites, and asks the ownership service which of the claims win.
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

	// These kinds are not modelled. A plan only names them.
	promotionKind            = unmodelledKind(configGroup, "ClusterPromotion")
	eventTriggerKind         = unmodelledKind(libGroup, "EventTrigger")
	roleRequestKind          = unmodelledKind(libGroup, "RoleRequest")
	classifierKind           = unmodelledKind(libGroup, "Classifier")
	managementClassifierKind = unmodelledKind(libGroup, "ManagementClusterClassifier")
	clusterSetKind           = unmodelledKind(libGroup, "ClusterSet")

	// capiClusterKind belongs to Cluster API, so Kinds does not list it.
	capiClusterKind = fleet.Kind{Group: "cluster.x-k8s.io", Kind: "Cluster"}
)

func unmodelledKind(group, kind string) fleet.Kind {
	return fleet.Kind{Group: group, Kind: kind, ClusterScoped: true, HoldsTemplates: true, Ignored: true}
}

// System plans Sveltos.
type System struct{}

// Name implements fleet.System.
func (System) Name() string { return systemName }

// Kinds implements fleet.System.
func (System) Kinds() []fleet.Kind {
	return []fleet.Kind{
		clusterProfileKind, profileKind, summaryKind, sveltosClusterKind,
		promotionKind, eventTriggerKind, roleRequestKind, classifierKind, managementClassifierKind, clusterSetKind,
	}
}

// IsControllerKey implements fleet.System.
func (System) IsControllerKey(string) bool { return false }
