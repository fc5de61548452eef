package kubeadmiral

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// unit is one federated object.
type unit struct {
	object   *manifest.Object
	spec     *umpirev1.FederatedSpec
	template manifest.Key
	workload bool

	order      []string
	configured bool // whether order comes from a FederatedTypeConfig
	leaders    []*umpirev1.Leader
	// chosen is the sorted clusters that any controller places it on, known or not.
	chosen []string
	// joined is nil if no cluster is given.
	joined map[string]bool
	// reported is status.clusters.
	reported []clusterStatus

	warnings []*umpirev1.Note
	// fault is why no scenario can be planned, if none can.
	fault *umpirev1.Note
}

func (u *unit) read(orders orders) *umpirev1.Note {
	o := u.object
	var s spec
	var head templateHead
	u.warnings = o.UnknownFields(&s)
	if fault := cmp.Or(o.Decode(&s, "spec"), o.Decode(&head, "spec", "template"), o.Decode(&u.reported, "status", "clusters")); fault != nil {
		u.reported = nil
		return fault
	}
	if !o.Tree.Get("spec", "template").IsObject() {
		return o.Notef("INVALID_FIELD", fieldpath.New("spec", "template"), "is required: it is the object to propagate.")
	}
	if o.Deleting() {
		u.warn(o.Notef("BEING_DELETED", fieldpath.New("metadata", "deletionTimestamp"), "it is being deleted, so KubeAdmiral will not act on this plan."))
	}
	u.spec = s.message()
	u.template = manifest.KeyOf(head.APIVersion, head.Kind, cmp.Or(head.Metadata.Namespace, o.Namespace), head.Metadata.Name)
	u.workload = replicasOf(o.Tree.Get("spec", "template")) != nil
	u.order, u.configured = orders.of(sourceType{u.template.Group, path.Base(head.APIVersion), head.Kind})
	return nil
}

func (u *unit) warn(note *umpirev1.Note) { u.warnings = append(u.warnings, note) }

// Plan merges the object's placements and renders it for each cluster.
func (u *unit) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	item := fleet.NewItem(system, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, u.object.APIVersion, u.object.Key)
	if u.workload {
		item.Workload = &fleet.Workload{Redundant: true}
	}
	item.Warnings, item.Error = slices.Clone(u.warnings), u.fault
	items := []*fleet.Item{item}
	if len(u.reported) > 0 {
		item.SetCurrent(u.standing())
	}
	if u.fault != nil {
		return items, nil
	}
	log := &notes.Log{}
	req := u.request(s, log)
	reply, err := placement.Merge(ctx, req, placement.Limits{})
	if err != nil {
		refused := refusal.From(err)
		if refused.Reason != refusal.ReasonInvalid || len(refused.Fields) == 0 {
			return nil, err
		}
		item.Error = u.blame(refused.Fields[0])
		for _, field := range refused.Fields[1:] {
			item.Warnings = append(item.Warnings, u.blame(field))
		}
		return items, nil
	}
	log.Warnings, log.Explanation = append(log.Warnings, reply.GetWarnings()...), reply.GetExplanation()
	if len(reply.GetConflicts()) > 0 && !u.configured {
		log.Warnf("ORDER_ASSUMED", "", "Controllers overwrite each other's patches and no FederatedTypeConfig for %s is given, so the order is taken to be %s.", prose.Clip(u.template.Kind), strings.Join(u.order, ", then "))
	}
	for _, rendered := range reply.GetRendered() {
		item.Targets = append(item.Targets, target(rendered, log))
	}
	item.Render = renderer(context.WithoutCancel(ctx), req)
	item.AddNotes(log)
	return items, nil
}

// request names as known only clusters that are chosen, so that its size does not grow with the fleet.
func (u *unit) request(s *fleet.Scenario, log *notes.Log) *umpirev1.MergePlacementRequest {
	var known, unknown, removed []string
	for _, cluster := range u.chosen {
		switch {
		case u.joined != nil && !u.joined[cluster]:
			unknown = append(unknown, prose.Clip(cluster))
		case s.Removed(cluster):
			removed = append(removed, prose.Clip(cluster))
		default:
			known = append(known, cluster)
		}
	}
	if len(unknown) > 0 {
		log.Warnf("CLUSTER_NOT_JOINED", "", "It is not sent to %s: no FederatedCluster given by such a name has Joined=True.", prose.List(unknown))
	}
	scheduled := func(p *umpirev1.ControllerPlacement) bool { return p.GetController() == scheduler }
	if len(removed) > 0 && slices.ContainsFunc(u.spec.GetPlacements(), scheduled) {
		log.Warnf("NOT_RESCHEDULED", "", "KubeAdmiral's scheduler is not modelled, so nothing here takes the place of %s, though its policy may.", prose.List(removed))
	}
	req := &umpirev1.MergePlacementRequest{
		Subject: u.object.String(), Explain: s.Explain, Spec: u.spec, Render: true,
		KnownClusters: &umpirev1.KnownClusters{Names: known}, ControllerOrder: u.order,
	}
	if len(u.spec.GetFollows()) > 0 {
		req.Follow = &umpirev1.Follow{Controller: followerController, Leaders: u.leaders}
	}
	return req
}

// blame restates a bad field of the request, whose spec has the manifest's paths but for the JSON twins.
func (u *unit) blame(bad refusal.Field) *umpirev1.Note {
	return u.object.Notef("INVALID_FIELD", fieldpath.Parse(strings.TrimSuffix(bad.Path.String(), "Json")), "%s.", bad.Cause)
}

// standing lists the clusters in the status, less those where the object was never created.
func (u *unit) standing() (now []*umpirev1.PlanTarget) {
	var names []string
	for _, c := range u.reported {
		if !slices.Contains([]string{"CreationFailed", "CreationTimedOut", "AlreadyExists"}, c.Status) {
			names = append(names, c.Cluster)
		}
	}
	for _, name := range sets.Of(names) {
		now = append(now, &umpirev1.PlanTarget{Name: name})
	}
	return now
}
