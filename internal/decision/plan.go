package decision

import (
	"slices"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Plan previews decisions from manifests. History records it, but it is not in All: it has a service
// and limits of its own, and cannot be part of a batch.
var Plan = defineRecorded[*planRequest, *planReply](planDescriptor{})

type (
	planDescriptor struct{}
	planRequest    = umpirev1.PlanRequest
	planReply      = umpirev1.PlanResponse
)

func (planDescriptor) identity() Identity {
	return Identity{
		Name:   "plan",
		Method: umpirev1.PlanService_Plan_FullMethodName,
		Route:  "/v1/plan",
	}
}

func (planDescriptor) rendered(*planReply) *[]*umpirev1.RenderedObject { return nil }

func (planDescriptor) holdsObjects() bool { return true }

func (planDescriptor) clearExplained(*planReply) {}

func (planDescriptor) digest(*planReply) digest { return noDigest }

// clusters gives none for a refusal. They are in the manifests, so the planner puts them in its refusal.Error.
func (planDescriptor) clusters(_ *planRequest, reply *planReply) []string {
	return slices.Clone(reply.GetClusters())
}

func (planDescriptor) changed(reply *planReply) bool {
	return slices.ContainsFunc(reply.GetItems(), (*umpirev1.PlanItem).GetChanged)
}

// warningCodes includes errors, because a plan reports them in its reply and not as a refusal.
func (planDescriptor) warningCodes(reply *planReply) []string {
	codes := codesOf(slices.Concat(reply.GetWarnings(), reply.GetErrors()))
	if reply.GetFailed() {
		codes = append(codes, string(planFailed))
	}
	return sets.Of(codes)
}

func (planDescriptor) mask(req *planRequest, reply *planReply) (*planRequest, *planReply, bool) {
	return secrets.MaskPlan(req, reply)
}

func (planDescriptor) summary(reply *planReply) []string {
	items := prose.Count(len(reply.GetItems()), "item")
	clusters := prose.Count(len(reply.GetClusters()), "cluster")
	return []string{items + " on " + clusters}
}

func (planDescriptor) scope() Scope { return NoScope }

func (planDescriptor) effect(*planReply) Effect { return Effect{} }
