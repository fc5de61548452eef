package kubeadmiral

import (
	"context"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// merge gives the item its targets and notes, or its error.
func (u *unit) merge(ctx context.Context, s *fleet.Scenario, item *fleet.Item) error {
	log := &notes.Log{}
	req := &umpirev1.MergePlacementRequest{
		Subject: u.object.String(), Explain: s.Explain, Spec: u.spec, Render: true, ControllerOrder: u.controllerOrder,
		KnownClusters: &umpirev1.KnownClusters{Names: u.availableClusters(s, log)},
	}
	if len(u.spec.GetFollows()) > 0 {
		req.Follow = &umpirev1.Follow{Controller: followerController, Leaders: u.leaders}
	}
	reply, err := placement.Merge(ctx, req, u.limits)
	if err != nil {
		return u.reportRefusal(item, err)
	}
	log.Warn(reply.GetWarnings()...)
	log.Explanation = reply.GetExplanation()
	if len(reply.GetConflicts()) > 0 && u.orderIsDefault {
		log.Warnf(orderAssumed, "", "Controllers overwrite each other's patches, and no FederatedTypeConfig for %s is "+
			"given. The plan assumes the order %s.", prose.Clip(u.templateKey.Kind), strings.Join(u.controllerOrder, ", then "))
	}
	for _, rendered := range reply.GetRendered() {
		item.Targets = append(item.Targets, toTarget(rendered, log))
	}
	u.inspectObjects(item, reply.GetRendered(), log)
	u.setRoom(item, s)
	item.Render = lazyRenderer(context.WithoutCancel(ctx), req, u.limits)
	item.AddNotes(log)
	return nil
}

// availableClusters returns those of the object's clusters that can receive it, and warns about the others.
// It leaves out the rest of the fleet, so that a request does not grow with the fleet.
func (u *unit) availableClusters(s *fleet.Scenario, log *notes.Log) []string {
	var available, notJoined, unreachable, removed []string
	for _, cluster := range u.clusters {
		m := u.members[cluster]
		switch {
		case s.Removed(cluster):
			removed = append(removed, prose.Clip(cluster))
		case len(u.members) > 0 && !m.joined:
			notJoined = append(notJoined, prose.Clip(cluster))
		default:
			available = append(available, cluster)
			if m.unreachable {
				unreachable = append(unreachable, prose.Clip(cluster))
			}
		}
	}
	if len(notJoined) > 0 {
		log.Warnf(clusterNotJoined, "",
			"It is not sent to %s: no FederatedCluster with such a name has Joined=True.", prose.List(notJoined))
	}
	if len(unreachable) > 0 {
		log.Warnf(notSent, "", "It is placed on %s, but KubeAdmiral sends nothing to a cluster that lacks Ready=True "+
			"or is being deleted.", prose.List(unreachable))
	}
	u.warnOfScheduler(s, removed, log)
	return available
}

// reportRefusal makes a refusal the item's error, so that other objects are still planned. It returns any other error.
func (u *unit) reportRefusal(item *fleet.Item, err error) error {
	refused := refusal.From(err)
	switch {
	case refused.Reason == refusal.ReasonLimit:
		item.Error = u.object.Notef(refusal.ReasonLimit, nil,
			"it cannot be rendered within the limit --%s, which is %s.", refused.Metadata["limit"], refused.Metadata["value"])
	case len(refused.Fields) > 0:
		item.Error = u.toManifestError(refused.Fields[0])
		for _, field := range refused.Fields[1:] {
			item.Warnings = append(item.Warnings, u.toManifestError(field))
		}
	default:
		return err
	}
	return nil
}

// manifestFields maps each field of the request's spec to the field of a manifest, where their names differ.
var manifestFields = map[string]string{"templateJson": "template", "valueJson": "value"}

// toManifestError turns a bad field of the request into an error about the manifest.
func (u *unit) toManifestError(bad refusal.Field) *umpirev1.Note {
	path := slices.Clone(bad.Path)
	for i, step := range path {
		if name, ok := manifestFields[step.Name]; ok {
			path[i].Name = name
		}
	}
	return notes.WithSuggestion(u.object.Invalidf(path, "%s.", bad.Cause), bad.Suggestion)
}
