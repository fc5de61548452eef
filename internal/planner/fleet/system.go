// Package fleet is what the planner and the systems have in common.
//
// A System loads its objects once, into units. The planner then plans each unit under any number of scenarios.
package fleet

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// System is a multi-cluster system that can be planned. Everything about one system is in its folder.
type System interface {
	// Name is how replies and messages name it.
	Name() string
	// Kinds lists its own kinds of object.
	Kinds() []Kind
	// IsControllerKey reports whether its controllers set this label or annotation on users' objects.
	IsControllerKey(key string) bool
	// Load reads its objects from the fleet, and adds its units, clusters, warnings and errors.
	Load(*Fleet)
	// LiveNeeds lists what it must read from a live API server, besides its Kinds, to plan these objects.
	// It is asked again with what was read, until it needs nothing new.
	LiveNeeds(*manifest.Objects) []Need
}

// Kind is one of a system's own kinds.
type Kind struct {
	Group, Kind   string
	ClusterScoped bool
	// HoldsTemplates says that "{{" in such an object is on purpose, and not an unrendered Helm chart.
	HoldsTemplates bool
	// Unmodelled says that a plan reads such objects only in part, so it does not know all that a change to one does.
	Unmodelled bool
	// Ignored says that a plan does not read such objects, so they are not fetched from a live API server.
	Ignored bool
	// ShowsClusterScope gives the kind that such an object shows to be cluster-scoped. It is nil for most kinds.
	ShowsClusterScope func(*manifest.Object) schema.GroupKind
}

// GroupKind is the kind with its API group.
func (k Kind) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Kind} }

// Need describes live objects of one kind. An empty field does not narrow it.
type Need struct {
	// GroupVersionKind has no version if the API server's preferred one will do.
	schema.GroupVersionKind
	Namespace, Name string
	// LabelSelector is in the syntax of kubectl's --selector.
	LabelSelector string
	// Owner is the kind of one of the object's owner references.
	Owner schema.GroupKind
	// GetByName reads the object with a request of its own, which needs no permission to list.
	GetByName bool
}

// Fleet is a set of manifests that is being loaded. Each system adds to it.
type Fleet struct {
	Objects *manifest.Objects
	// RenderLimits bounds the rendering of one object for all its clusters.
	RenderLimits placement.Limits

	// Units are planned in this order.
	Units []Unit
	// Unselected has a unit for each object that nothing places, to say why. It is planned only on request.
	Unselected map[manifest.Key]Unit
	// Inputs is the objects that the plan reads, besides items and the systems' own kinds.
	// A change to any other object is reported as not planned.
	Inputs map[manifest.Key]bool
	// Clusters is the clusters that the manifests describe.
	Clusters []Cluster
	// PlacementClusters is the clusters that objects can be placed on, and OtherClusters is any others
	// that are given or named. Either may be in any order and have repeats.
	PlacementClusters, OtherClusters []string
	// Log takes the warnings that belong to no item. They are sorted later.
	notes.Log
	// Errors is the objects that could not be read, and have no item to say so.
	Errors []*umpirev1.Note
}

// New returns a fleet that no system has loaded yet.
func New(objects *manifest.Objects) *Fleet {
	return &Fleet{Objects: objects, Unselected: map[manifest.Key]Unit{}, Inputs: map[manifest.Key]bool{}}
}

// Unit is the smallest part of a fleet that can be planned, such as one workload. It may share room with its Round.
// Planning it under one scenario does not affect its answer under another. It is not safe for concurrent use.
type Unit interface {
	// Plan returns the unit's items. It fails only if ctx ends.
	Plan(ctx context.Context, s *Scenario) ([]*Item, error)
}
