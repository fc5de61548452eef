package view

import (
	"path"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Decision prints a reply as a table, then its explanation and warnings.
func (p *Printer) Decision(req decision.Request, reply decision.Reply) {
	switch r := reply.(type) {
	case *umpirev1.ResolveOwnershipResponse:
		asked, _ := req.(*umpirev1.ResolveOwnershipRequest)
		p.ownership(asked, r)
	case *umpirev1.CalculateRemedyActionsResponse:
		p.remedy(r)
	case *umpirev1.SplitReplicasResponse:
		p.split(r)
	case *umpirev1.MergePlacementResponse:
		p.placement(r)
	case *umpirev1.UpdateConditionsResponse:
		p.conditions(r)
	}
	p.notes(bold, "Why", reply.GetExplanation())
	p.notes(yellow, "Warnings", reply.GetWarnings())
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
	p.linef(bold, "Owner: %s (%s)", ownerName(reply.GetOwner()), changedWord(reply.GetChanged()))
	for _, owner := range reply.GetRequeue() {
		p.linef(plain, "Requeue: %s", ownerName(owner))
	}
	claims := newTable("CLAIM", "ANSWER", "REASON")
	for i, result := range reply.GetClaims()[:min(len(reply.GetClaims()), len(req.GetClaims()))] {
		claim, answer := req.GetClaims()[i], styled(red, "refused")
		if result.GetGranted() {
			answer = styled(green, "granted")
		}
		claims.add(text(path.Join(claim.GetKind(), claim.GetNamespace(), claim.GetName())), answer, text(result.GetReason()))
	}
	p.table(claims)
	refs := newTable("REFERENCE", "UID", "ROLE")
	for _, ref := range reply.GetOwnerReferences() {
		role := "co-owner"
		if ref.GetController() {
			role = "controller"
		}
		refs.add(text(path.Join(ref.GetKind(), ref.GetName())), text(ref.GetUid()), text(role))
	}
	p.table(refs)
}

func (p *Printer) remedy(reply *umpirev1.CalculateRemedyActionsResponse) {
	t := newTable("CLUSTER", "ACTIONS", "ADDED", "REMOVED", "REMEDIES", "RECHECK")
	for _, c := range reply.GetClusters() {
		recheck := styled(faint, "-")
		if c.GetRecheckAfter() != nil {
			recheck = text(c.GetRecheckAfter().AsDuration().String())
		}
		t.add(text(c.GetName()), list(plain, c.GetActions()), list(green, c.GetAdded()), list(red, c.GetRemoved()), list(plain, c.GetMatchedRemedies()), recheck)
	}
	if p.table(t); len(t.rows) == 0 {
		p.linef(plain, "The request has no clusters.")
	}
}

func (p *Printer) conditions(reply *umpirev1.UpdateConditionsResponse) {
	p.linef(bold, "Conditions: %s", changedWord(reply.GetChanged()))
	t := newTable("TYPE", "STATUS", "REASON", "SINCE", "MESSAGE")
	for _, c := range reply.GetConditions() {
		since := ""
		if c.GetLastTransitionTime() != nil {
			since = c.GetLastTransitionTime().AsTime().Format(time.RFC3339)
		}
		t.add(text(c.GetType()), text(c.GetStatus()), text(c.GetReason()), text(since), text(c.GetMessage()))
	}
	p.table(t)
}

func (p *Printer) placement(reply *umpirev1.MergePlacementResponse) {
	p.linef(bold, "Placement: %s", changedWord(reply.GetChanged()))
	placedBy, patchedBy := map[string][]string{}, map[string][]string{}
	for _, entry := range reply.GetPlacements() {
		for _, ref := range entry.GetPlacement() {
			placedBy[ref.GetCluster()] = append(placedBy[ref.GetCluster()], entry.GetController())
		}
	}
	for _, entry := range reply.GetOverrides() {
		for _, c := range entry.GetClusters() {
			patchedBy[c.GetCluster()] = append(patchedBy[c.GetCluster()], entry.GetController())
		}
	}
	t := newTable("CLUSTER", "CHANGE", "PLACED BY", "PATCHED BY")
	for _, name := range sets.Of(slices.Concat(reply.GetClusters(), reply.GetRemoved())) {
		state := styled(faint, "-")
		if sets.Has(reply.GetAdded(), name) {
			state = styled(green, "added")
		} else if sets.Has(reply.GetRemoved(), name) {
			state = styled(red, "removed")
		}
		t.add(text(name), state, list(plain, placedBy[name]), list(plain, patchedBy[name]))
	}
	p.table(t)
	conflicts := newTable("CONFLICT ON", "PATH", "CONTROLLERS (LAST WINS)")
	for _, c := range reply.GetConflicts() {
		conflicts.add(text(c.GetCluster()), text(c.GetPath()), list(plain, c.GetControllers()))
	}
	p.table(conflicts)
	for _, r := range reply.GetRendered() {
		p.gap()
		p.linef(cyan, "# %s", r.GetCluster())
		if r.GetError() != nil {
			p.linef(red, "error: %s", r.GetError().GetMessage())
		} else {
			p.raw(objectYAML(r.GetObject(), r.GetObjectJson()))
		}
	}
}

// objectYAML gives a rendered object, in whichever form it came, as safe YAML.
func objectYAML(object *structpb.Struct, asJSON string) string {
	if object != nil {
		asJSON = protojson.Format(object)
	}
	out, err := yaml.JSONToYAML(escapeJSON([]byte(asJSON)))
	if err != nil {
		out = []byte(asJSON) // JSON is YAML too
	}
	return SafeLines(strings.TrimSuffix(string(out), "\n"))
}
