package karmada

import (
	"cmp"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// boundless is the free room of a cluster that states none. It leaves room in an int32 for current replicas.
const boundless = math.MaxInt32 / 2

type cluster struct {
	match.Cluster
	deleting bool
	// assumed says that it has no status, and so serves every API and has unbounded room.
	assumed    bool
	taints     []corev1.Taint
	apis       map[[2]string]bool // by API version and kind
	left       amounts            // nil with no resourceSummary
	nodes      []nodeGroup
	conditions []condition
	actions    []string
}

// nodeGroup is the nodes of one grade of a resource model.
type nodeGroup struct {
	count int64
	has   amounts
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

type clusterSpec struct {
	Provider       string         `json:"provider"`
	Region         string         `json:"region"`
	Zone           string         `json:"zone"`
	Zones          []string       `json:"zones"`
	Taints         []corev1.Taint `json:"taints"`
	ResourceModels []struct {
		Grade  int `json:"grade"`
		Ranges []struct {
			Name string                `json:"name"`
			Min  quantity              `json:"min"`
			Max  manifest.IgnoredField `json:"max"`
		} `json:"ranges"`
	} `json:"resourceModels"`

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
	Conditions     []condition `json:"conditions"`
	RemedyActions  []string    `json:"remedyActions"`
	APIEnablements []struct {
		GroupVersion string `json:"groupVersion"`
		Resources    []struct {
			Kind string `json:"kind"`
		} `json:"resources"`
	} `json:"apiEnablements"`
	ResourceSummary *struct {
		Allocatable map[string]quantity `json:"allocatable"`
		Allocated   map[string]quantity `json:"allocated"`
		Allocating  map[string]quantity `json:"allocating"`
		Modelings   []struct {
			Grade int   `json:"grade"`
			Count int32 `json:"count"`
		} `json:"allocatableModelings"`
	} `json:"resourceSummary"`
}

// clusters is a fleet's clusters, by name.
type clusters struct {
	all []*cluster
	// invented says that no Cluster was given, so these are the names in policies.
	invented bool
}

func (cs *clusters) find(name string) *cluster {
	if i, ok := slices.BinarySearchFunc(cs.all, name, func(c *cluster, name string) int { return strings.Compare(c.Name, name) }); ok {
		return cs.all[i]
	}
	return nil
}

const exportClusters = "kubectl --context KARMADA get clusters.cluster.karmada.io -o yaml > clusters.yaml"

func loadClusters(f *fleet.Fleet, policies []*policy) *clusters {
	objects := f.Objects.Of(clusterGroup, "Cluster")
	cs := &clusters{invented: len(objects) == 0}
	var assumed, named []string
	for _, o := range objects {
		if c := readCluster(f, o); c != nil {
			if cs.all = append(cs.all, c); c.assumed {
				assumed = append(assumed, c.Name)
			}
		}
	}
	for _, p := range policies {
		named = append(named, p.names...)
		unknown := slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return cs.find(name) != nil })
		if len(unknown) > 0 && !cs.invented {
			f.Warn(p.Notef("UNKNOWN_CLUSTER", fieldpath.New("spec", "placement"), "it names %s, but no such Cluster is given.", prose.List(unknown)))
		}
	}
	if cs.invented && len(policies)+len(f.Objects.Of(remedyGroup, "Remedy")) > 0 {
		for _, name := range sets.Of(named) {
			cs.all = append(cs.all, &cluster{Cluster: match.Cluster{Name: name}, assumed: true})
		}
		f.Warnf("NO_CLUSTERS", "", "No Karmada Cluster is given, so the clusters that policies name (%s) count as ready, serving every API, with no labels and unbounded room; export the real ones with `%s`.",
			prose.List(sets.Of(named)), exportClusters)
	}
	if len(assumed) > 0 {
		f.Warnf("CLUSTER_WITHOUT_STATUS", "", "A Karmada Cluster with no status (%s) counts as ready, serving every API, with unbounded room.", prose.List(assumed))
	}
	for _, c := range cs.all {
		f.PlacementClusters = append(f.PlacementClusters, c.Name)
	}
	return cs
}

func readCluster(f *fleet.Fleet, o *manifest.Object) *cluster {
	var spec clusterSpec
	var status clusterStatus
	if problem := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status")); problem != nil {
		f.Errors = append(f.Errors, problem)
		return nil
	}
	f.Warn(o.UnknownFields(spec)...)
	if spec.Zone != "" && len(spec.Zones) == 0 {
		f.Warn(o.Notef("NOT_MODELLED", fieldpath.New("spec", "zone"), "the scheduler reads the list spec.zones, so the cluster counts as having no zone."))
	}
	c := &cluster{
		Cluster:  match.Cluster{Name: o.Name, Provider: spec.Provider, Region: spec.Region, Zones: spec.Zones, Labels: o.Meta.Labels},
		deleting: o.Deleting(), assumed: !o.HasStatus(), taints: spec.Taints, apis: map[[2]string]bool{},
		conditions: status.Conditions, actions: status.RemedyActions,
	}
	for _, api := range status.APIEnablements {
		for _, r := range api.Resources {
			c.apis[[2]string{api.GroupVersion, r.Kind}] = true
		}
	}
	summary := status.ResourceSummary
	if summary == nil {
		return c
	}
	c.left = amounts{}
	for name, q := range summary.Allocatable {
		left := q.DeepCopy()
		left.Sub(summary.Allocated[name].Quantity)
		left.Sub(summary.Allocating[name].Quantity)
		c.left[name] = (&quantity{left}).amount(name)
	}
	if len(summary.Modelings) == 0 {
		return c
	}
	counts := map[int]int64{}
	for _, m := range summary.Modelings {
		counts[m.Grade] += int64(max(0, m.Count))
	}
	for _, model := range spec.ResourceModels {
		group := nodeGroup{count: min(counts[model.Grade], boundless), has: amounts{}}
		for _, r := range model.Ranges {
			group.has[r.Name] = r.Min.amount(r.Name)
		}
		c.nodes = append(c.nodes, group)
	}
	return c
}

// free is how many more of the workload's pods fit.
func (c *cluster) free(w *workload) int64 {
	const podsPerNode = 110
	if c.assumed {
		return boundless
	}
	pods := min(max(0, c.left["pods"]), boundless)
	switch {
	case !w.demanding:
		return pods
	case len(c.nodes) == 0:
		return w.fit(c.left, pods)
	}
	var sum int64
	for _, group := range c.nodes {
		sum += group.count * w.fit(group.has, podsPerNode)
	}
	return min(pods, sum)
}
