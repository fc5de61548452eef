package decision

import (
	"context"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Ownership decides who owns a resource.
var Ownership = define[*ownershipRequest, *ownershipReply](ownershipDescriptor{})

type (
	ownershipDescriptor struct{}
	ownershipRequest    = umpirev1.ResolveOwnershipRequest
	ownershipReply      = umpirev1.ResolveOwnershipResponse
)

func (ownershipDescriptor) identity() Identity {
	return Identity{
		Name:   "ownership",
		Method: umpirev1.DecisionService_ResolveOwnership_FullMethodName,
		Route:  "/v1/ownership:resolve",
	}
}

func (ownershipDescriptor) decide(
	ctx context.Context, server umpirev1.DecisionServiceServer, req *ownershipRequest,
) (*ownershipReply, error) {
	return server.ResolveOwnership(ctx, req)
}

func (ownershipDescriptor) setResult(result *umpirev1.DecisionResult, reply *ownershipReply) {
	result.Result = &umpirev1.DecisionResult_Ownership{Ownership: reply}
}

func (ownershipDescriptor) isExpensive(*ownershipRequest, int) bool { return false }

func (ownershipDescriptor) replyBytes(*ownershipReply) int { return 0 }

func (ownershipDescriptor) clusters(*ownershipRequest, *ownershipReply) []string { return nil }

func (ownershipDescriptor) changed(reply *ownershipReply) bool { return reply.GetChanged() }

func (ownershipDescriptor) warningCodes(reply *ownershipReply) []string {
	return codesOf(reply.GetWarnings())
}

func (ownershipDescriptor) rendered(*ownershipReply) *[]*umpirev1.RenderedObject { return nil }

func (ownershipDescriptor) holdsObjects() bool { return false }

func (ownershipDescriptor) clearExplained(*ownershipReply) {}

func (ownershipDescriptor) mask(*ownershipRequest, *ownershipReply) (*ownershipRequest, *ownershipReply, bool) {
	return nil, nil, false
}

func (ownershipDescriptor) summary(reply *ownershipReply) []string {
	owner := reply.GetOwner()
	switch {
	case len(reply.GetRequeue()) > 0:
		winner, loser := distinctNames(owner, reply.GetRequeue()[0])
		return []string{winner + " takes over from " + loser}
	case reply.GetChanged() && !OwnerChanged(reply) && owner == nil:
		return []string{"nobody owns it; the references change"}
	case reply.GetChanged() && !OwnerChanged(reply):
		return []string{owner.GetName() + " still owns it; the references change"}
	case owner != nil:
		return []string{owner.GetName() + " owns it"}
	}
	return nil
}

// OwnerChanged reports whether the resource gets another owner, or its first.
// The reply's field changed does not say that, because it is also set if only the references change.
func OwnerChanged(reply *umpirev1.ResolveOwnershipResponse) bool {
	isFirstOwner := func(claim *umpirev1.ClaimResult) bool { return notes.Code(claim.GetReason()) == notes.Unowned }
	return len(reply.GetRequeue()) > 0 || slices.ContainsFunc(reply.GetClaims(), isFirstOwner)
}

// distinctNames names two different owners. If they have the same name, it adds what tells them apart.
func distinctNames(a, b *umpirev1.Owner) (_, _ string) {
	name := func(o *umpirev1.Owner) string {
		switch {
		case a.GetName() != b.GetName():
			return o.GetName()
		case a.GetKind() != b.GetKind() || a.GetNamespace() != b.GetNamespace():
			return path.Join(o.GetKind(), o.GetNamespace(), o.GetName())
		}
		return path.Join(o.GetApiVersion(), o.GetKind(), o.GetNamespace(), o.GetName())
	}
	return name(a), name(b)
}

func (ownershipDescriptor) digest(reply *ownershipReply) digest {
	owner := reply.GetOwner()
	kindAndNamespace := xxhash.Sum64String(owner.GetKind()) ^ xxhash.Sum64String(owner.GetNamespace())
	return emptyDigest.add(owner.GetName(), kindAndNamespace)
}

func (ownershipDescriptor) scope() Scope { return NoScope }

func (ownershipDescriptor) effect(*ownershipReply) Effect { return Effect{} }
