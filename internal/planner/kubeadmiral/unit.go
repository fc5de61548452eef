package kubeadmiral

import (
	"cmp"
	"context"
	"path"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/kubeadmiral"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

var templatePath = fieldpath.New("spec", "template")

// unit is one federated object. It does not change after Load.
type unit struct {
	object      *manifest.Object
	spec        *umpirev1.FederatedSpec
	templateKey manifest.Key
	hasReplicas bool
	statuses    []clusterStatus

	controllerOrder []string
	orderIsDefault  bool
	leaders         []*umpirev1.Leader
	// clusters is where any controller places the object, joined or not. It is sorted.
	clusters []string
	// members is the FederatedClusters. If it is empty, every cluster counts as joined and ready.
	members members
	limits  placement.Limits

	loadLog notes.Log
	// loadErr is set if the object cannot be planned in any scenario.
	loadErr *umpirev1.Note
}

func (u *unit) read(orders controllerOrders) *umpirev1.Note {
	o := u.object
	var spec kubeadmiral.Spec
	var header templateHeader
	var statuses []clusterStatus
	u.loadLog.Warn(o.UnknownFields(&spec)...)
	err := cmp.Or(
		o.Decode(&spec, "spec"),
		o.Decode(&header, "spec", "template"),
		o.Decode(&statuses, "status", "clusters"),
	)
	if err != nil {
		return err
	}
	u.statuses = statuses
	template := o.Tree.Get("spec", "template")
	if !template.IsObject() {
		return o.Invalidf(templatePath, "is required: it is the object to propagate.")
	}
	if o.Deleting() {
		u.loadLog.Warn(o.Notef(fleet.BeingDeleted, fieldpath.New("metadata", "deletionTimestamp"),
			"it is being deleted, so KubeAdmiral will not act on this plan."))
	}
	if err := u.checkMembers(); err != nil {
		return err
	}
	spec.PrunePatches()
	u.spec = spec.ToProto()
	namespace := cmp.Or(header.Metadata.Namespace, o.Namespace)
	u.templateKey = manifest.KeyOf(header.APIVersion, header.Kind, namespace, header.Metadata.Name)
	u.hasReplicas = replicasOf(template) != nil
	source := sourceType{Group: u.templateKey.Group, Version: path.Base(header.APIVersion), Kind: header.Kind}
	u.controllerOrder, u.orderIsDefault = orders.forType(source)
	return nil
}

// Plan merges the object's placements and renders it for each cluster.
func (u *unit) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, u.object.APIVersion, u.object.Key)
	if u.hasReplicas {
		item.Workload = &fleet.Workload{Redundant: true}
	}
	item.Error = u.loadErr
	item.AddNotes(&u.loadLog)
	if len(u.statuses) > 0 {
		item.SetCurrent(u.currentTargets())
	}
	if u.loadErr == nil {
		item.State = u
		if err := u.merge(ctx, s, item); err != nil {
			return nil, err
		}
	}
	return []*fleet.Item{item}, ctx.Err()
}

// currentTargets lists the clusters in the status, except those where the object was never created.
func (u *unit) currentTargets() []*umpirev1.PlanTarget {
	var names []string
	for _, status := range u.statuses {
		if status.wasCreated() {
			names = append(names, status.Cluster)
		}
	}
	var targets []*umpirev1.PlanTarget
	for _, name := range sets.Of(names) {
		targets = append(targets, &umpirev1.PlanTarget{Name: name})
	}
	return targets
}
