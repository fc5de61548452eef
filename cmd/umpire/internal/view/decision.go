package view

import (
	"path"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// noView is printed for a decision that is missing from the switch below. A test looks for it.
const noView = "This decision has no table; use -o json."

// Decision prints a reply. As a Table, it is followed by its explanation and warnings.
func (p *Printer) Decision(req decision.Request, reply decision.Reply, format string) error {
	if format != Table {
		return p.Message(reply, format)
	}
	p.decisionTable(req, reply)
	p.lines(bold, "Why", messages(reply.GetExplanation()))
	p.lines(yellow, "Warnings", messages(reply.GetWarnings()))
	return p.out.Flush()
}

// decisionTable accepts a nil request, because a record may lack it.
func (p *Printer) decisionTable(req decision.Request, reply decision.Reply) {
	switch reply := reply.(type) {
	case *umpirev1.ResolveOwnershipResponse:
		req, _ := req.(*umpirev1.ResolveOwnershipRequest)
		p.ownership(req, reply)
	case *umpirev1.CalculateRemedyActionsResponse:
		p.remedy(reply)
	case *umpirev1.SplitReplicasResponse:
		p.split(reply)
	case *umpirev1.MergePlacementResponse:
		p.placement(reply)
	case *umpirev1.UpdateConditionsResponse:
		p.conditions(reply)
	case *umpirev1.ScheduleFleetResponse:
		p.schedule(reply)
	default:
		p.linef(red, noView)
	}
}

func changedWord(changed bool) string {
	if changed {
		return "changed"
	}
	return "unchanged"
}

func ownerName(o *umpirev1.Owner) string {
	if o == nil {
		return "nobody"
	}
	return path.Join(o.GetKind(), o.GetNamespace(), o.GetName())
}

func (p *Printer) ownership(req *umpirev1.ResolveOwnershipRequest, reply *umpirev1.ResolveOwnershipResponse) {
	p.linef(bold, "Owner: %s (%s)", ownerName(reply.GetOwner()), changedWord(decision.OwnerChanged(reply)))
	if reply.GetChanged() && !decision.OwnerChanged(reply) {
		p.linef(bold, "References: changed")
	}
	for _, owner := range reply.GetRequeue() {
		p.linef(plain, "Requeue: %s", ownerName(owner))
	}

	claims := req.GetClaims()
	results := newTable("CLAIM", "ANSWER", "REASON")
	for i := range min(len(claims), len(reply.GetClaims())) {
		name := path.Join(claims[i].GetKind(), claims[i].GetNamespace(), claims[i].GetName())
		result := reply.GetClaims()[i]
		answer := styled(red, "refused")
		if result.GetGranted() {
			answer = styled(green, "granted")
		}
		results.add(text(name), answer, text(result.GetReason()))
	}
	p.table(results)

	references := newTable("REFERENCE", "UID", "ROLE", "CHANGE")
	for i, ref := range reply.GetOwnerReferences() {
		role := "co-owner"
		if ref.GetController() {
			role = "controller"
		}
		references.add(text(path.Join(ref.GetKind(), ref.GetName())), text(ref.GetUid()), text(role),
			referenceChange(req, i, ref))
	}
	p.table(references)
}

// referenceChange compares by position, because a reply keeps the request's references in place and adds to the end.
func referenceChange(req *umpirev1.ResolveOwnershipRequest, i int, ref *umpirev1.OwnerReference) cell {
	switch before := req.GetResource().GetOwnerReferences(); {
	case req == nil:
		return text("unknown")
	case i >= len(before):
		return styled(green, "added")
	case !proto.Equal(before[i], ref):
		return styled(yellow, "changed")
	}
	return dash
}

func (p *Printer) remedy(reply *umpirev1.CalculateRemedyActionsResponse) {
	if len(reply.GetClusters()) == 0 {
		p.linef(plain, "The request has no clusters.")
	}
	t := newTable("CLUSTER", "ACTIONS", "ADDED", "REMOVED", "REMEDIES", "RECHECK")
	for _, c := range reply.GetClusters() {
		recheck := dash
		if c.GetRecheckAfter() != nil {
			recheck = text(prose.Duration(c.GetRecheckAfter().AsDuration()))
		}
		t.add(text(c.GetName()), joined(plain, c.GetActions()), joined(green, c.GetAdded()), joined(red, c.GetRemoved()),
			joined(plain, c.GetMatchedRemedies()), recheck)
	}
	p.table(t)
}

func (p *Printer) conditions(reply *umpirev1.UpdateConditionsResponse) {
	p.linef(bold, "Conditions: %s", changedWord(reply.GetChanged()))
	t := newTable("TYPE", "STATUS", "REASON", "SINCE", "MESSAGE")
	const generationColumn = 4
	hasGenerations := slices.ContainsFunc(reply.GetConditions(),
		func(c *umpirev1.Condition) bool { return c.GetObservedGeneration() != 0 })
	if hasGenerations {
		t.headings = slices.Insert(t.headings, generationColumn, "GENERATION")
	}
	for _, c := range reply.GetConditions() {
		since := ""
		if c.GetLastTransitionTime() != nil {
			since = c.GetLastTransitionTime().AsTime().Format(time.RFC3339)
		}
		row := []cell{text(c.GetType()), text(c.GetStatus()), text(c.GetReason()), text(since), text(c.GetMessage())}
		if hasGenerations {
			row = slices.Insert(row, generationColumn, number(c.GetObservedGeneration()))
		}
		t.add(row...)
	}
	p.table(t)
}

func (p *Printer) placement(reply *umpirev1.MergePlacementResponse) {
	p.linef(bold, "Placement: %s", changedWord(reply.GetChanged()))
	p.table(placementClusters(reply))

	conflicts := newTable("CONFLICT ON", "PATH", "CONTROLLERS (LAST WINS)")
	for _, c := range reply.GetConflicts() {
		conflicts.add(text(c.GetCluster()), text(c.GetPath()), joined(plain, c.GetControllers()))
	}
	p.table(conflicts)

	for _, r := range reply.GetRendered() {
		p.gap()
		p.linef(cyan, "# %s", r.GetCluster())
		switch {
		case r.GetError() != nil:
			p.linef(red, "error: %s", r.GetError().GetMessage())
		case r.GetObject() == nil && r.GetObjectJson() == "":
			p.linef(faint, "(not recorded)")
		default:
			p.raw(objectYAML(r))
		}
	}
}

func placementClusters(reply *umpirev1.MergePlacementResponse) *table {
	placedBy := map[string][]string{}
	for _, entry := range reply.GetPlacements() {
		for _, ref := range entry.GetPlacement() {
			placedBy[ref.GetCluster()] = append(placedBy[ref.GetCluster()], entry.GetController())
		}
	}
	patchedBy := map[string][]string{}
	for _, entry := range reply.GetOverrides() {
		for _, c := range entry.GetClusters() {
			patchedBy[c.GetCluster()] = append(patchedBy[c.GetCluster()], entry.GetController())
		}
	}
	t := newTable("CLUSTER", "CHANGE", "PLACED BY", "PATCHED BY")
	for _, name := range sets.Of(slices.Concat(reply.GetClusters(), reply.GetRemoved())) {
		change := dash
		if sets.Has(reply.GetAdded(), name) {
			change = styled(green, "added")
		} else if sets.Has(reply.GetRemoved(), name) {
			change = styled(red, "removed")
		}
		t.add(text(name), change, joined(plain, placedBy[name]), joined(plain, patchedBy[name]))
	}
	return t
}
