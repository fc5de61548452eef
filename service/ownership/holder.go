package ownership

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// weakestTier is the tier of a holder whose recorded tier cannot be used.
const weakestTier = math.MaxInt32

// findHolder finds who owns the resource now, and at which tier.
func (r *resolver) findHolder() {
	if h := r.req.GetHolder(); h != nil {
		r.holder = &umpirev1.Owner{ApiVersion: h.ApiVersion, Kind: h.Kind, Namespace: h.Namespace, Name: h.Name, Uid: h.Uid}
	} else {
		r.holder = r.controller()
	}
	if r.holder != nil {
		r.findHolderTier()
	}
}

// findHolderTier uses the lowest tier of the holder's own claims or, without a claim, its recorded tier.
func (r *resolver) findHolderTier() {
	recorded := r.req.GetHolder().GetTier()
	tier, err := parseTier(recorded)
	hasClaim := false
	for _, claim := range r.claims {
		if r.competes(claim) && r.isHolder(claim) && (!hasClaim || tierOf(claim) < tier) {
			tier = tierOf(claim)
			hasClaim = true
		}
	}
	r.holder.Tier = tier

	// An absent tier needs a warning only if the answer can depend on it.
	isUsed := !hasClaim && r.policy != policySteal && r.policy != policyKeep
	if err == nil || recorded == nil && !isUsed {
		return
	}
	effect := "it counts as 2147483647, the weakest"
	if hasClaim {
		effect = "the tier of its claim is used"
	}
	r.log.Warnf(codeUnusableTier, r.holder.Name, "The recorded tier of %s %v, so %s.", r.name(r.holder), err, effect)
}

// controller returns the owner in the first controller reference, or nil.
func (r *resolver) controller() *umpirev1.Owner {
	var owner *umpirev1.Owner
	for _, ref := range r.req.GetResource().GetOwnerReferences() {
		if !ref.GetController() {
			continue
		}
		if owner != nil {
			r.log.Warnf(codeSeveralControllers, ref.Name,
				"The resource has more than one controller reference. Only the first counts, which is to %s.", owner.Name)
			break
		}
		owner = &umpirev1.Owner{
			ApiVersion: ref.ApiVersion, Kind: ref.Kind, Namespace: r.namespaceOf(ref), Name: ref.Name, Uid: ref.Uid,
		}
	}
	return owner
}

// namespaceOf finds the namespace of a reference's owner, which the reference does not hold, in the claims that
// match it. It prefers the first claim that the reference can point to, and then the first of any.
func (r *resolver) namespaceOf(ref *umpirev1.OwnerReference) string {
	var first *umpirev1.Claim
	for _, claim := range r.claims {
		if !r.competes(claim) || keyOf(claim) != keyOf(ref) {
			continue
		}
		if r.isReachable(claim) {
			return claim.Namespace
		}
		if first == nil {
			first = claim
		}
	}
	return first.GetNamespace()
}

// parseTier reads a recorded tier as Sveltos reads its annotation. With an error, it returns weakestTier.
func parseTier(value *structpb.Value) (int32, error) {
	var text string
	switch kind := value.GetKind().(type) {
	case nil, *structpb.Value_NullValue:
		return weakestTier, errors.New("is missing")
	case *structpb.Value_StringValue:
		text = kind.StringValue
	case *structpb.Value_NumberValue:
		text = strconv.FormatFloat(kind.NumberValue, 'f', -1, 64)
	default:
		return weakestTier, errors.New("is neither a number nor text")
	}
	tier, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return weakestTier, fmt.Errorf("is %s, not a 32-bit integer", prose.Quote(text))
	}
	if tier == 0 {
		return weakestTier, errors.New("is 0")
	}
	return int32(tier), nil
}
