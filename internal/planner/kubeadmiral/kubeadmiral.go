// Package kubeadmiral plans KubeAdmiral's federated objects.
package kubeadmiral

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

const (
	system = "KubeAdmiral"
	group  = "core.kubeadmiral.io"

	scheduler          = "kubeadmiral.io/global-scheduler"
	overrideController = "kubeadmiral.io/overridepolicy-controller"
	followerController = "kubeadmiral.io/follower-controller"
)

// load adds a unit for each FederatedObject and ClusterFederatedObject.
func load(f *fleet.Fleet) {
	objects := of(f, "FederatedObject", "ClusterFederatedObject")
	policies := of(f, "PropagationPolicy", "ClusterPropagationPolicy", "OverridePolicy", "ClusterOverridePolicy")
	for _, o := range policies {
		f.Warn(o.Notef("NOT_MODELLED", nil, "KubeAdmiral's policies are not modelled; only the placements and overrides stored in federated objects count."))
	}
	joined, orders := readClusters(f), readOrders(f)
	if joined == nil && len(objects)+len(policies) > 0 {
		f.Warn(notes.Newf("NO_CLUSTERS", system, "No FederatedCluster is given, so every cluster that is named counts as joined; export them with: kubectl get federatedclusters.core.kubeadmiral.io -o yaml."))
	}
	var readable []*unit
	for _, o := range objects {
		u := &unit{object: o, joined: joined}
		if u.fault = u.read(orders); u.fault == nil {
			readable = append(readable, u)
		}
		f.Units = append(f.Units, u)
	}
	follow(readable)
	for _, u := range readable {
		f.PlacementClusters = append(f.PlacementClusters, u.chosen...)
	}
}

func of(f *fleet.Fleet, kinds ...string) (objects []*manifest.Object) {
	for _, kind := range kinds {
		objects = append(objects, f.Objects.Of(group, kind)...)
	}
	return objects
}

// readClusters tells for each FederatedCluster whether it has joined. It is nil if none is given.
func readClusters(f *fleet.Fleet) map[string]bool {
	clusters := of(f, "FederatedCluster")
	if len(clusters) == 0 {
		return nil
	}
	joined := make(map[string]bool, len(clusters))
	var handWritten []string
	for _, o := range clusters {
		f.PlacementClusters = append(f.PlacementClusters, o.Name)
		var conditions []condition
		if fault := o.Decode(&conditions, "status", "conditions"); fault != nil {
			f.Errors = append(f.Errors, fault)
		}
		joined[o.Name] = !o.HasStatus() || slices.Contains(conditions, condition{"Joined", "True"})
		if !o.HasStatus() {
			handWritten = append(handWritten, o.Name)
		}
	}
	if len(handWritten) > 0 {
		f.Warn(notes.Newf("NO_STATUS", system, "A FederatedCluster with no status counts as joined: %s.", prose.List(handWritten)))
	}
	return joined
}

// orders is the controller order of each type that has a FederatedTypeConfig.
type orders map[sourceType][]string

func readOrders(f *fleet.Fleet) orders {
	found := orders{}
	for _, o := range of(f, "FederatedTypeConfig") {
		var source sourceType
		var stages [][]string
		if fault := cmp.Or(o.Decode(&source, "spec", "sourceType"), o.Decode(&stages, "spec", "controllers")); fault != nil {
			f.Errors = append(f.Errors, fault)
			continue
		}
		f.Warn(o.UnknownFields(&typeConfig{})...)
		if _, repeated := found[source]; repeated {
			f.Warn(o.Notef("DUPLICATE_TYPE_CONFIG", fieldpath.New("spec", "sourceType"), "another FederatedTypeConfig has this type and comes first by name, so this one is ignored."))
			continue
		}
		found[source] = slices.Concat(stages...)
	}
	return found
}

// of gives a type's order, and whether that is configured or only the default.
func (o orders) of(t sourceType) (order []string, configured bool) {
	for _, key := range []sourceType{t, {Group: t.Group, Kind: t.Kind}} {
		if order, ok := o[key]; ok {
			return order, true
		}
	}
	return []string{scheduler, overrideController}, false
}
