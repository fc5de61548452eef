package sveltos

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// unit is all profiles and clusters. They are planned together, because any two profiles may claim the same item.
type unit struct {
	// profiles is the valid profiles, in the order that they claim.
	profiles []*profile
	// refused is the profiles that Sveltos would refuse.
	refused []*profile
	// profilesByID has every profile that is not being deleted, valid or not.
	profilesByID map[string]*profile
	// clusters is sorted by id.
	clusters []*cluster
	// summaryHolders is the holders that ClusterSummaries show. It is nil if no summary is used.
	summaryHolders map[manifest.Key]holders
	// summaryDeployments is what the ClusterSummaries show to be deployed, by cluster id.
	summaryDeployments map[string]deployments
	// scope has a key for each custom kind whose scope is known.
	scope manifest.Scope
}

// loader builds a unit, and adds its warnings and errors to the fleet.
type loader struct {
	*unit
	*fleet.Fleet
	clustersByID map[string]*cluster
	sources      map[manifest.Key]*source
}

func newLoader(f *fleet.Fleet) *loader {
	return &loader{
		unit:         &unit{profilesByID: map[string]*profile{}, summaryDeployments: map[string]deployments{}},
		Fleet:        f,
		clustersByID: map[string]*cluster{},
		sources:      map[manifest.Key]*source{},
	}
}

// Load implements fleet.System.
func (System) Load(f *fleet.Fleet) {
	l := newLoader(f)
	l.readProfiles()
	l.readClusters()
	givenClusters := len(l.clustersByID) // findCoverage adds those that are only named
	l.findCoverage()
	f.OtherClusters = slices.AppendSeq(f.OtherClusters, maps.Keys(l.clustersByID))

	if givenClusters == 0 && len(l.profilesByID) > 0 {
		f.Warnf(fleet.NoClusters, systemName, "The manifests have %s but no clusters. Export the clusters with "+
			"`kubectl get sveltosclusters -A -o yaml` or `kubectl get clusters.cluster.x-k8s.io -A -o yaml`.",
			prose.Count(len(l.profilesByID), "Sveltos profile"))
	}
	for _, p := range l.profiles {
		if givenClusters > 0 && len(p.covers) == 0 && len(p.spec.SetRefs) == 0 {
			f.Warn(p.Notef(coversNoCluster, nil, "it covers no cluster (%d given), so it deploys nothing.", givenClusters))
		}
		l.readSources(p)
	}
	l.readScope()
	for _, p := range l.profiles {
		l.addClaims(p)
	}
	l.warnOtherKinds()
	l.readSummaries()
	if len(l.profilesByID) > 0 || len(l.clusters) > 0 {
		f.Units = append(f.Units, l.unit)
	}
}

func (l *loader) addError(errs ...*umpirev1.Note) {
	l.Errors = append(l.Errors, errs...)
}
