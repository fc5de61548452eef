package ownership

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const weakestTier = math.MaxInt32

// findHolder works out who holds the resource, and at which tier.
func (c *contest) findHolder() {
	if h := c.req.GetHolder(); h != nil {
		c.holder = &umpirev1.Owner{ApiVersion: h.GetApiVersion(), Kind: h.GetKind(), Namespace: h.GetNamespace(), Name: h.GetName(), Uid: h.GetUid()}
	} else if c.holder = c.controller(); c.holder == nil {
		return
	}
	recorded := c.req.GetHolder().GetTier()
	tier, flaw := parseTier(recorded)
	c.holder.Tier = tier

	renewed := false
	for _, claim := range c.req.GetClaims() {
		if c.competes(claim) && c.holds(claim) && (!renewed || tierOf(claim) < c.holder.GetTier()) {
			c.holder.Tier, renewed = tierOf(claim), true
		}
	}
	policy := c.req.GetPolicy()
	tiersMatter := policy != umpirev1.Policy_POLICY_STEAL && policy != umpirev1.Policy_POLICY_KEEP
	if flaw != "" && (recorded != nil || tiersMatter && !renewed) {
		outcome := "it counts as 2147483647, the weakest"
		if renewed {
			outcome = "its claim's tier replaces it"
		}
		c.log.Warnf("UNUSABLE_TIER", c.holder.GetName(), "The recorded tier of %s %s, so %s.", c.name(c.holder), flaw, outcome)
	}
}

// controller is the owner behind the first controller reference. A reference has
// no namespace, so it takes that of the claim that it best fits.
func (c *contest) controller() *umpirev1.Owner {
	var owner *umpirev1.Owner
	for _, ref := range c.req.GetResource().GetOwnerReferences() {
		if !ref.GetController() {
			continue
		}
		if owner != nil {
			c.log.Warnf("SEVERAL_CONTROLLERS", ref.GetName(), "The resource has more than one controller reference; the first, to %s, counts.", owner.GetName())
			break
		}
		owner = &umpirev1.Owner{ApiVersion: ref.GetApiVersion(), Kind: ref.GetKind(), Name: ref.GetName(), Uid: ref.GetUid()}
	}
	if owner == nil {
		return nil
	}
	var fit *umpirev1.Claim
	for _, claim := range c.req.GetClaims() {
		if c.competes(claim) && referentOf(claim) == referentOf(owner) && (fit == nil || c.local(claim) && !c.local(fit)) {
			fit = claim
		}
	}
	owner.Namespace = fit.GetNamespace()
	return owner
}

// parseTier reads a recorded tier as Sveltos reads its annotation, and says what is wrong with it.
func parseTier(v *structpb.Value) (tier int32, flaw string) {
	var text string
	switch kind := v.GetKind().(type) {
	case nil, *structpb.Value_NullValue:
		return weakestTier, "is missing"
	case *structpb.Value_StringValue:
		text = kind.StringValue
	case *structpb.Value_NumberValue:
		text = strconv.FormatFloat(kind.NumberValue, 'f', -1, 64)
	default:
		return weakestTier, "is neither a number nor text"
	}
	n, err := strconv.ParseInt(text, 10, 32)
	switch {
	case err != nil:
		return weakestTier, "is " + prose.Quote(text) + ", not a 32-bit integer"
	case n == 0:
		return weakestTier, "is 0"
	}
	return int32(n), ""
}
