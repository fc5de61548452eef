package sveltos

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

type cluster struct {
	manifest.Key
	id     string // namespace/name
	labels labels.Set
	// skipped is why selectors pass over it, if they do.
	skipped string
	bids    []*bid // in the order that profiles claim
}

func (l *loader) readClusters() {
	objects := l.fleet.Objects
	var assumed, paused []string
	for _, o := range slices.Concat(objects.Of("lib.projectsveltos.io", "SveltosCluster"), objects.Of("cluster.x-k8s.io", "Cluster")) {
		c := &cluster{Key: o.Key, id: o.Namespace + "/" + o.Name, labels: o.Meta.Labels}
		var status clusterStatus
		var isPaused bool
		if l.failed(cmp.Or(o.Decode(&status, "status"), o.Decode(&isPaused, "spec", "paused"))) {
			continue
		}
		if l.byName[c.id] != nil {
			l.fleet.Warn(o.Notef("NOT_MODELLED", nil, "a SveltosCluster has the same namespace and name, and only that one is planned."))
			continue
		}
		l.byName[c.id] = c
		switch {
		case o.Deleting():
			c.skipped = "its selector skips a cluster that is being deleted"
		case !o.HasStatus():
			assumed = append(assumed, c.id)
		case !status.ready():
			c.skipped = "its selector skips a cluster that is not ready"
		}
		if isPaused {
			paused = append(paused, c.id)
		}
	}
	if len(l.profiles) > 0 && len(assumed) > 0 {
		l.fleet.Warnf("ASSUMED_READY", system, "A cluster with no status counts as ready: %s.", prose.List(assumed))
	}
	if len(l.profiles) > 0 && len(paused) > 0 {
		l.fleet.Warnf("CLUSTER_PAUSED", system, "Sveltos changes nothing on a paused cluster until it is resumed: %s.", prose.List(paused))
	}
}

func (s clusterStatus) ready() bool {
	for _, c := range s.Conditions {
		if c.Type == "ControlPlaneInitialized" && c.Status == "True" {
			return true
		}
	}
	return s.Ready || s.ControlPlaneReady || s.Initialization.ControlPlaneInitialized
}

// passesOver says why the profile's selector does not take a cluster, or is empty if it does.
func (p *profile) passesOver(c *cluster) string {
	switch {
	case p.Namespace != "" && p.Namespace != c.Namespace:
		return "a Profile sees only its own namespace"
	case p.selector == nil:
		return "an empty selector matches no cluster"
	case c.labels == nil && c.skipped != "":
		return c.skipped
	case !p.selector.Matches(c.labels):
		return "its selector does not match the cluster's labels"
	}
	return c.skipped
}

// cover works out which clusters each profile covers.
func (l *loader) cover() {
	var missing []string
	for _, p := range l.profiles {
		for _, c := range l.byName {
			if p.passesOver(c) == "" {
				p.covers[c] = nil
			}
		}
		for i, ref := range p.spec.ClusterRefs {
			field := legacy.At("spec.clusterRefs", i, "")
			ref.Namespace = l.confine(p, field, ref.Namespace)
			id := ref.Namespace + "/" + ref.Name
			c := l.byName[id]
			switch {
			case ref.Namespace == "" || ref.Name == "":
				l.fleet.Warn(p.Notef("UNKNOWN_CLUSTER", fieldpath.Parse(field), "it needs both a namespace and a name to refer to a cluster."))
				continue
			case c == nil:
				c = &cluster{Key: manifest.Key{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}, id: id, skipped: "the cluster's labels are not given"}
				l.byName[id], missing = c, append(missing, id)
			case c.Group != "" && ref.Kind != "" && ref.Kind != c.Kind:
				l.fleet.Warn(p.Notef("UNKNOWN_CLUSTER", fieldpath.Parse(field), "%s is a %s, not a %s, so it is not covered.", id, c.Kind, prose.Quote(ref.Kind)))
				continue
			}
			p.covers[c] = nil
		}
	}
	if len(missing) > 0 {
		l.fleet.Warnf("UNKNOWN_CLUSTER", system, "A cluster that is named in clusterRefs but not given is taken to exist, and to match no selector: %s.", prose.List(sets.Of(missing)))
	}
	l.coverPrerequisites()
}

// coverPrerequisites extends each profile to the clusters of those that depend on it, however indirectly.
func (l *loader) coverPrerequisites() {
	needs := map[*profile][]*profile{}
	for _, p := range l.profiles {
		for i, name := range p.spec.DependsOn {
			if needed := l.byID[manifest.Key{Kind: p.Kind, Namespace: p.Namespace, Name: name}.String()]; needed != nil && needed.fault == nil {
				needs[p] = append(needs[p], needed)
			} else {
				l.fleet.Warn(p.Notef("MISSING_DEPENDENCY", fieldpath.Parse(legacy.At("spec.dependsOn", i, "")), "no valid %s %s is given; Sveltos deploys nothing of this profile until that one is deployed.", p.Kind, prose.Quote(name)))
			}
		}
	}
	var spread func(*profile, *cluster)
	spread = func(p *profile, c *cluster) {
		for _, needed := range needs[p] {
			if _, covered := needed.covers[c]; !covered {
				needed.covers[c] = p
				spread(needed, c)
			}
		}
	}
	open := map[*profile]bool{} // true while on the path, false once done
	var findCycles func(*profile)
	findCycles = func(p *profile) {
		if _, seen := open[p]; seen {
			return
		}
		open[p] = true
		for _, needed := range needs[p] {
			if open[needed] {
				l.fleet.Warn(p.Notef("DEPENDENCY_CYCLE", fieldpath.New("spec", "dependsOn"), "depending on %s closes a cycle, in which each profile waits for another and none is deployed.", needed.id))
			}
			findCycles(needed)
		}
		open[p] = false
	}
	for _, p := range l.profiles {
		findCycles(p)
		for c := range p.covers {
			spread(p, c)
		}
	}
}
