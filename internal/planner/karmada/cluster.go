package karmada

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/capacity"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

const exportClusters = "kubectl --context KARMADA get clusters.cluster.karmada.io -o yaml > clusters.yaml"

type clusterSpec struct {
	core.ClusterSpec
	Zone string `json:"zone"`

	ID                          manifest.IgnoredField `json:"id"`
	SyncMode                    manifest.IgnoredField `json:"syncMode"`
	APIEndpoint                 manifest.IgnoredField `json:"apiEndpoint"`
	SecretRef                   manifest.IgnoredField `json:"secretRef"`
	ImpersonatorSecretRef       manifest.IgnoredField `json:"impersonatorSecretRef"`
	InsecureSkipTLSVerification manifest.IgnoredField `json:"insecureSkipTLSVerification"`
	ProxyURL                    manifest.IgnoredField `json:"proxyURL"`
	ProxyHeader                 manifest.IgnoredField `json:"proxyHeader"`
}

type clusterStatus struct {
	core.ClusterStatus
	remedyStatus
}

// remedyStatus is the part of a Cluster's status that remedies read and write.
type remedyStatus struct {
	Conditions    []manifest.Condition `json:"conditions"`
	RemedyActions []string             `json:"remedyActions"`
}

type cluster struct {
	*core.Cluster
	remedyStatus
}

// describe gives what the planner needs. A cluster with no Ready condition counts as ready.
func (c *cluster) describe() fleet.Cluster {
	isDown := func(condition manifest.Condition) bool {
		return condition.Type == "Ready" && condition.Status != "True"
	}
	// A Cluster that is written by hand may have only the taint that Karmada gives to one that is down.
	hasDownTaint := slices.ContainsFunc(c.Taints, func(t corev1.Taint) bool { return slices.Contains(downTaints, t.Key) })
	reportsNothing := c.UnlimitedRoom || len(c.Conditions) == 0
	return fleet.Cluster{
		Name: c.Name, Labels: c.Labels, Region: c.Region, Provider: c.Provider, Zones: c.Zones,
		Allocatable: c.Allocatable, Free: c.Free,
		NotReady: slices.ContainsFunc(c.Conditions, isDown) || reportsNothing && hasDownTaint,
	}
}

// assumeHealthy makes a cluster with no status ready, with every API and unlimited room.
func (c *cluster) assumeHealthy() {
	c.Conditions = []manifest.Condition{{Type: "Ready", Status: "True"}}
	c.ServesEveryAPI = true
	c.UnlimitedRoom = true
}

// clusters is a fleet's clusters.
type clusters struct {
	*core.Snapshot
	// all is sorted by name.
	all []*cluster
	// members is the same clusters, as the scheduler takes them.
	members []*core.Cluster
	// fromPolicyNames says that no Cluster is given, so these are the clusters that policies name.
	fromPolicyNames bool
	// haveNoExecuteTaint saves a search of each item's targets.
	haveNoExecuteTaint bool
}

func loadClusters(f *fleet.Fleet, policies []*policy) *clusters {
	objects := manifest.OfKinds(f.Objects, clusterKind)
	cs := &clusters{fromPolicyNames: len(objects) == 0}
	if cs.fromPolicyNames {
		cs.all = clustersNamedBy(f, policies)
	} else {
		cs.all = readClusters(f, objects)
	}
	for _, c := range cs.all {
		cs.members = append(cs.members, c.Cluster)
		evicts := func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute }
		cs.haveNoExecuteTaint = cs.haveNoExecuteTaint || slices.ContainsFunc(c.Taints, evicts)
		f.PlacementClusters = append(f.PlacementClusters, c.Name)
	}
	cs.Snapshot = core.NewSnapshot(cs.members)
	for _, p := range policies {
		cs.warnAboutUnknown(f, p.Object, core.PlacementPath, p.spec.Placement.Affinities())
	}
	return cs
}

// warnAboutUnknown finds the names that no Cluster has. A misspelt one selects or excludes nothing.
func (cs *clusters) warnAboutUnknown(
	f *fleet.Fleet, policy *manifest.Object, field fieldpath.Path, affinities []*match.Affinity,
) {
	var names []string
	for _, affinity := range affinities {
		if affinity != nil {
			names = slices.Concat(names, affinity.ClusterNames, affinity.Exclude)
		}
	}
	unknown := slices.DeleteFunc(sets.Of(names), func(name string) bool { return cs.Find(name) != nil })
	if len(unknown) > 0 && !cs.fromPolicyNames {
		f.Warn(policy.Notef(fleet.UnknownCluster, field, "it names %s, but no such Cluster is given.", prose.List(unknown)))
	}
}

func clustersNamedBy(f *fleet.Fleet, policies []*policy) []*cluster {
	var names []string
	for _, p := range policies {
		names = append(names, p.clusterNames...)
	}
	names = sets.Of(names)
	switch {
	case len(policies)+len(manifest.OfKinds(f.Objects, remedyKind)) == 0:
	case len(names) == 0:
		f.Warnf(fleet.NoClusters, "", "No Karmada Cluster is given, and no policy names one. Export them with `%s`.",
			exportClusters)
	default:
		f.Warnf(fleet.NoClusters, "", "No Karmada Cluster is given. The plan assumes that the clusters that policies "+
			"name (%s) are ready, serve every API, and have no labels and unlimited room. Export the real ones with `%s`.",
			prose.List(names), exportClusters)
	}
	all := make([]*cluster, len(names))
	for i, name := range names {
		all[i] = assumedCluster(name)
	}
	return all
}

func assumedCluster(name string) *cluster {
	c := &cluster{Cluster: core.NewCluster(name, nil, core.ClusterSpec{}, core.ClusterStatus{})}
	c.assumeHealthy()
	return c
}

// snapshotFor returns the clusters that a binding's own placement chooses from.
func (cs *clusters) snapshotFor(placement *core.Placement) *core.Snapshot {
	if !cs.fromPolicyNames {
		return cs.Snapshot
	}
	var named []*core.Cluster
	for _, name := range placement.ClusterNames() {
		named = append(named, assumedCluster(name).Cluster)
	}
	return core.NewSnapshot(named)
}

func readClusters(f *fleet.Fleet, objects []*manifest.Object) []*cluster {
	var all []*cluster
	var withoutStatus []string
	for _, o := range objects {
		var spec clusterSpec
		var status clusterStatus
		if err := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status")); err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		f.Warn(o.UnknownFields(spec)...)
		if spec.Zone != "" && len(spec.Zones) == 0 {
			spec.Zones = []string{spec.Zone} // as the API server does
		}
		c := &cluster{core.NewCluster(o.Name, o.Meta.Labels, spec.ClusterSpec, status.ClusterStatus), status.remedyStatus}
		c.Deleting = o.Deleting()
		if !o.HasStatus() {
			c.assumeHealthy()
			withoutStatus = append(withoutStatus, c.Name)
		}
		all = append(all, c)
		f.Clusters = append(f.Clusters, c.describe())
	}
	if len(withoutStatus) > 0 {
		f.Warnf(clusterWithoutStatus, "", "The plan assumes that a Karmada Cluster with no status (%s) is ready, "+
			"serves every API and has unlimited room.", prose.List(withoutStatus))
	}
	return all
}

// filterFor keeps a policy from using a cluster that is known only because another policy names it.
func (cs *clusters) filterFor(p *policy) core.ExtraFilter {
	return func(c *core.Cluster) string {
		if cs.fromPolicyNames && !sets.Has(p.clusterNames, c.Name) {
			return "no Cluster is given, and the policy does not name it"
		}
		return ""
	}
}

// free returns a cluster's free resources, or nil if they are unknown.
func (cs *clusters) free(name string) capacity.Amounts {
	if c := cs.Find(name); c != nil {
		return c.Free
	}
	return nil
}

// availableFor gives fleet.Workload.Available for a binding.
func (cs *clusters) availableFor(b *core.Binding) func(string) (int64, bool) {
	needs := b.Needs()
	return func(name string) (int64, bool) {
		c := cs.Find(name)
		if c == nil || c.Free == nil {
			return 0, false
		}
		// The binding may have more there than the whole cluster can hold. Those do not run.
		most := needs.Fit(c.Allocatable, c.Allocatable[capacity.Pods])
		return min(c.AvailableReplicas(b), most-int64(b.Running[name])), true
	}
}
