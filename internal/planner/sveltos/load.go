// Package sveltos plans which Sveltos profile owns each Helm release and object on each cluster.
//
// It works out who claims what and where. The ownership service settles every contest.
package sveltos

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	system      = "Sveltos"
	configGroup = "config.projectsveltos.io"
)

// unit is all profiles and clusters, since any two profiles may contend.
type unit struct {
	profiles []*profile          // those in force, in the order that they claim
	byID     map[string]*profile // with the faulty ones, without those being deleted
	refused  []*profile
	clusters []*cluster // by name
	// held is the holders that ClusterSummaries show, or nil if none is given.
	held map[manifest.Key]holders
}

type loader struct {
	*unit
	fleet   *fleet.Fleet
	byName  map[string]*cluster
	sources map[manifest.Key]*source
}

// load adds the profiles, and the clusters that they may cover, to a fleet.
func load(f *fleet.Fleet) {
	l := loader{unit: &unit{byID: map[string]*profile{}}, fleet: f, byName: map[string]*cluster{}, sources: map[manifest.Key]*source{}}
	l.readProfiles()
	l.readClusters()
	given := len(l.byName)
	l.cover()
	for _, name := range slices.Sorted(maps.Keys(l.byName)) {
		l.clusters, f.OtherClusters = append(l.clusters, l.byName[name]), append(f.OtherClusters, name)
	}
	if given == 0 && len(l.byID) > 0 {
		f.Warnf("NO_CLUSTERS", system, "The manifests have %s but no clusters; export them with `kubectl get sveltosclusters -A -o yaml` or `kubectl get clusters.cluster.x-k8s.io -A -o yaml`.",
			prose.Count(len(l.byID), "Sveltos profile"))
	}
	for _, p := range l.profiles {
		if given > 0 && len(p.covers) == 0 && len(p.spec.SetRefs) == 0 {
			f.Warn(p.Notef("COVERS_NO_CLUSTER", nil, "it deploys nothing, since it covers no cluster of the %d given.", given))
		}
		l.bid(p)
	}
	l.readSummaries()
	if len(l.byID)+len(l.clusters) > 0 {
		f.Units = append(f.Units, l.unit)
	}
}

// failed records an object that could not be read, if problem is not nil.
func (l *loader) failed(problem *umpirev1.Note) bool {
	if problem != nil {
		l.fleet.Errors = append(l.fleet.Errors, problem)
	}
	return problem != nil
}
