package sveltos

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// findCoverage finds the clusters that each profile applies to, and then fills in l.clusters.
func (l *loader) findCoverage() {
	var onlyNamed []string
	for _, p := range l.profiles {
		for _, c := range l.clustersByID {
			if p.whyNotSelected(c) == "" {
				p.covers[c] = nil
			}
		}
		onlyNamed = append(onlyNamed, l.coverClusterRefs(p)...)
		l.readDependencies(p)
	}
	if len(onlyNamed) > 0 {
		l.Warnf(fleet.UnknownCluster, systemName, "clusterRefs names clusters that are not in the manifests. "+
			"The plan assumes that they exist and match no selector: %s.", prose.List(sets.Of(onlyNamed)))
	}

	l.warnCycles()
	for _, p := range l.profiles {
		for c := range p.covers {
			p.coverDependencies(c)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(l.clustersByID)) {
		l.clusters = append(l.clusters, l.clustersByID[id])
	}
}

// clustersCoveredBy returns the clusters that a profile applies to, sorted by id.
func (u *unit) clustersCoveredBy(p *profile) []*cluster {
	return slices.DeleteFunc(slices.Clone(u.clusters), func(c *cluster) bool {
		_, covered := p.covers[c]
		return !covered
	})
}

// whyNotSelected says why the profile's selector does not select a cluster. It is "" if the cluster is selected.
func (p *profile) whyNotSelected(c *cluster) string {
	switch {
	case p.Namespace != "" && p.Namespace != c.Namespace:
		return "a Profile selects clusters only in its own namespace"
	case p.selector == nil:
		return "an empty selector matches no cluster"
	case c.isOnlyNamed():
		return "the cluster's labels are not in the manifests"
	case !p.selector.Matches(c.labels):
		return "its selector does not match the cluster's labels"
	case c.unusable != "":
		return "its selector skips a cluster that is " + c.unusable
	}
	return ""
}

// coverClusterRefs covers the clusters that a profile names, ready or not.
// It adds the clusters that are not known yet, and returns their ids.
func (l *loader) coverClusterRefs(p *profile) (added []string) {
	for i, ref := range p.spec.ClusterRefs {
		id := clusterID(ref.Namespace, ref.Name)
		c := l.clustersByID[id]
		switch {
		case ref.Namespace == "" || ref.Name == "":
			l.Warn(p.Notef(fleet.UnknownCluster, clusterRefsPath.Index(i),
				"it needs both a namespace and a name to refer to a cluster."))
			continue
		case c == nil:
			key := manifest.Key{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
			c = &cluster{Key: key, id: id}
			l.clustersByID[id] = c
			added = append(added, id)
		case !c.isOnlyNamed() && ref.Kind != "" && ref.Kind != c.Kind:
			l.Warn(p.Notef(fleet.UnknownCluster, clusterRefsPath.Index(i),
				"%s is a %s, not a %s, so it is not covered.", id, c.Kind, prose.Quote(ref.Kind)))
			continue
		}
		l.checkClusterType(p, i)
		p.covers[c] = nil
	}
	return added
}

func (l *loader) checkClusterType(p *profile, index int) {
	ref := p.spec.ClusterRefs[index]
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
	if kind != sveltosClusterKind.GroupKind() && kind.Group != capiClusterKind.Group {
		l.Warn(p.Notef(fleet.UnknownCluster, clusterRefsPath.Index(index), "Sveltos needs the apiVersion and kind of a "+
			"SveltosCluster or of Cluster API's Cluster here. The plan assumes that they are right."))
	}
}

// siblingID is the id of the profile that has this name, and the kind and namespace of another.
func siblingID(id, name string) string { return id[:strings.LastIndex(id, "/")+1] + name }

func (l *loader) readDependencies(p *profile) {
	for i, name := range p.spec.DependsOn {
		id := siblingID(p.id, name)
		p.prerequisiteIDs = append(p.prerequisiteIDs, id)
		if dependency := l.profilesByID[id]; dependency != nil && dependency.err == nil {
			p.dependencies = append(p.dependencies, dependency)
			continue
		}
		l.Warn(p.Notef(missingDependency, dependsOnPath.Index(i), "the manifests have no valid %s %s. "+
			"Sveltos deploys nothing of this profile until that one is deployed.", p.Kind, prose.Quote(name)))
	}
}

// coverDependencies makes every direct and indirect dependency of a profile cover the cluster too.
// Sveltos does not do that for a paused profile.
func (p *profile) coverDependencies(c *cluster) {
	if p.isPaused() {
		return
	}
	for _, dependency := range p.dependencies {
		if _, covered := dependency.covers[c]; !covered {
			dependency.covers[c] = p
			dependency.coverDependencies(c)
		}
	}
}

// warnCycles searches depth first, and warns about each dependency that leads back into the current path.
func (l *loader) warnCycles() {
	visited := map[*profile]bool{}
	onPath := map[*profile]bool{}
	var visit func(*profile)
	visit = func(p *profile) {
		if visited[p] {
			return
		}
		visited[p] = true
		onPath[p] = true
		for _, dependency := range p.dependencies {
			if onPath[dependency] {
				l.Warn(p.Notef(dependencyCycle, dependsOnPath, "depending on %s makes a cycle. "+
					"Each profile in it waits for another, so none is deployed.", dependency.id))
			}
			visit(dependency)
		}
		onPath[p] = false
	}
	for _, p := range l.profiles {
		visit(p)
	}
}
