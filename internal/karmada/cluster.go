package karmada

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada/match"
)

const (
	// unlimitedReplicas is the most free room that a cluster can have. Current replicas can be added to it in an int32.
	unlimitedReplicas = math.MaxInt32 / 2
	// podsPerNode is what Karmada assumes for a node of a resource model.
	podsPerNode = 110
)

// ClusterSpec is the part of a Cluster's spec that scheduling reads.
type ClusterSpec struct {
	Provider       string         `json:"provider"`
	Region         string         `json:"region"`
	Zones          []string       `json:"zones"`
	Taints         []corev1.Taint `json:"taints"`
	ResourceModels []struct {
		Grade  int `json:"grade"`
		Ranges []struct {
			Name string            `json:"name"`
			Min  capacity.Quantity `json:"min"`
			Max  json.RawMessage   `json:"max"` // not read
		} `json:"ranges"`
	} `json:"resourceModels"`
}

// ClusterStatus is the part of a Cluster's status that scheduling reads.
type ClusterStatus struct {
	APIEnablements  []APIEnablement  `json:"apiEnablements"`
	ResourceSummary *ResourceSummary `json:"resourceSummary"`
}

// APIEnablement is the kinds that a cluster serves at one API version.
type APIEnablement struct {
	GroupVersion string        `json:"groupVersion"`
	Resources    []APIResource `json:"resources"`
}

// APIResource is one kind that a cluster serves.
type APIResource struct {
	Kind string `json:"kind"`
}

// ResourceSummary is what a cluster has and what is taken.
type ResourceSummary struct {
	Allocatable capacity.Quantities `json:"allocatable"`
	Allocated   capacity.Quantities `json:"allocated"`
	Allocating  capacity.Quantities `json:"allocating"`
	Modelings   []struct {
		Grade int   `json:"grade"`
		Count int32 `json:"count"`
	} `json:"allocatableModelings"`
}

// API is a kind of resource at one API version.
type API struct{ APIVersion, Kind string }

// Cluster is a member cluster. One that has no status has no room and serves no API.
type Cluster struct {
	match.Cluster
	Deleting bool
	Taints   []corev1.Taint
	APIs     map[API]bool
	// Allocatable is all the resources, and Free is those that no pod has taken.
	// Both are nil if the cluster has no resource summary.
	Allocatable, Free capacity.Amounts
	// Promised is what has been given to bindings, but may not be in the summary yet. Only a caller sets it.
	// It may grow between two calls of a Scheduler.
	Promised capacity.Amounts
	// ServesEveryAPI replaces APIs, and UnlimitedRoom replaces Free. Only a caller sets them.
	ServesEveryAPI, UnlimitedRoom bool

	nodes []nodeGroup
}

// nodeGroup is the nodes of one grade of a resource model.
type nodeGroup struct {
	count int64
	free  capacity.Amounts // on each node
}

// NewCluster reads a Cluster object.
func NewCluster(name string, labels map[string]string, spec ClusterSpec, status ClusterStatus) *Cluster {
	c := &Cluster{
		Cluster: match.Cluster{Name: name, Provider: spec.Provider, Region: spec.Region, Zones: spec.Zones, Labels: labels},
		Taints:  spec.Taints,
		APIs:    map[API]bool{},
	}
	for _, api := range status.APIEnablements {
		for _, r := range api.Resources {
			c.APIs[API{api.GroupVersion, r.Kind}] = true
		}
	}
	summary := status.ResourceSummary
	if summary == nil {
		return c
	}
	c.Allocatable = summary.Allocatable.Minus()
	c.Free = summary.Allocatable.Minus(summary.Allocated, summary.Allocating)
	if len(summary.Modelings) == 0 {
		return c
	}
	nodesByGrade := map[int]int64{}
	for _, m := range summary.Modelings {
		nodesByGrade[m.Grade] += int64(max(0, m.Count))
	}
	for _, model := range spec.ResourceModels {
		group := nodeGroup{count: min(nodesByGrade[model.Grade], unlimitedReplicas), free: capacity.Amounts{}}
		for _, r := range model.Ranges {
			group.free[r.Name] = r.Min.Amount(r.Name)
		}
		c.nodes = append(c.nodes, group)
	}
	return c
}

// availableReplicas is how many more replicas fit. Karmada uses resource models only for a replica with requirements.
func (c *Cluster) availableReplicas(needs capacity.Needs, hasRequirements bool) int64 {
	pods := min(max(0, max(0, c.Free[capacity.Pods])-c.Promised[capacity.Pods]), unlimitedReplicas)
	if !hasRequirements || len(c.nodes) == 0 {
		return needs.FitBeside(c.Free, c.Promised, pods)
	}
	var sum int64
	for _, group := range c.nodes {
		sum += group.count * needs.Fit(group.free, podsPerNode)
	}
	return min(pods, max(0, sum-needs.Displaced(c.Promised)))
}

// Room is what is free and not promised. No amount is negative, and pods is always listed.
func (c *Cluster) Room() capacity.Amounts {
	room := capacity.Amounts{capacity.Pods: 0}
	for resource, free := range c.Free {
		room[resource] = max(0, max(0, free)-c.Promised[resource])
	}
	return room
}

// AvailableReplicas is how many more of the binding's replicas fit.
func (c *Cluster) AvailableReplicas(b *Binding) int64 {
	return c.availableReplicas(b.Needs(), b.Requirements != nil)
}

// Snapshot is the member clusters at one moment.
type Snapshot struct {
	sorted []*Cluster
	byName map[string]*Cluster
}

// NewSnapshot takes clusters with unique names. The caller must not change them afterwards.
func NewSnapshot(clusters []*Cluster) *Snapshot {
	s := &Snapshot{sorted: slices.Clone(clusters), byName: map[string]*Cluster{}}
	slices.SortFunc(s.sorted, func(a, b *Cluster) int { return strings.Compare(a.Name, b.Name) })
	for _, c := range clusters {
		s.byName[c.Name] = c
	}
	return s
}

// Find returns a cluster, or nil.
func (s *Snapshot) Find(name string) *Cluster { return s.byName[name] }
