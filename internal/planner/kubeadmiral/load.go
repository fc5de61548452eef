package kubeadmiral

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// Load adds a unit for each FederatedObject and ClusterFederatedObject.
func (System) Load(f *fleet.Fleet) {
	objects := manifest.OfKinds(f.Objects, objectKinds...)
	policies := manifest.OfKinds(f.Objects, policyKinds...)
	for _, o := range policies {
		f.Warn(o.Notef(fleet.NotModelled, nil, "KubeAdmiral's policies are not modelled; "+
			"the plan uses only the placements and overrides that federated objects store."))
	}
	members := readClusters(f)
	orders := readControllerOrders(f)
	if len(members) == 0 && len(objects)+len(policies) > 0 {
		f.Warnf(fleet.NoClusters, systemName, "No FederatedCluster is given, so every cluster that is named counts as "+
			"joined; export them with: kubectl get federatedclusters.core.kubeadmiral.io -o yaml.")
	}
	var valid []*unit
	for _, o := range objects {
		u := &unit{object: o, members: members, limits: f.RenderLimits}
		u.loadErr = u.read(orders)
		if u.loadErr == nil {
			valid = append(valid, u)
		}
		f.Units = append(f.Units, u)
	}
	resolveFollowers(valid)
	for _, u := range valid {
		f.PlacementClusters = append(f.PlacementClusters, u.clusters...)
	}
}

// controllerOrders is the order of the controllers for each type that has a FederatedTypeConfig.
type controllerOrders map[sourceType][]string

func readControllerOrders(f *fleet.Fleet) controllerOrders {
	orders := controllerOrders{}
	for _, o := range manifest.OfKinds(f.Objects, typeConfigKind) {
		var source sourceType
		var stages [][]string
		err := cmp.Or(o.Decode(&source, "spec", "sourceType"), o.Decode(&stages, "spec", "controllers"))
		if err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		f.Warn(o.UnknownFields(&typeConfig{})...)
		if _, repeated := orders[source]; repeated {
			f.Warn(o.Notef(duplicateTypeConfig, fieldpath.New("spec", "sourceType"),
				"another FederatedTypeConfig has this type and comes first by name, so this one is ignored."))
			continue
		}
		orders[source] = slices.Concat(stages...)
	}
	return orders
}

// forType returns the order for a type. A FederatedTypeConfig with no version applies to every version.
func (o controllerOrders) forType(t sourceType) (order []string, isDefault bool) {
	for _, key := range []sourceType{t, {Group: t.Group, Kind: t.Kind}} {
		if order, ok := o[key]; ok {
			return order, false
		}
	}
	return []string{schedulerController, overrideController}, true
}
