package ownership

import (
	"path"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func (c *contest) explain(claim *umpirev1.Claim, reason string) {
	who, tier, winner := c.name(claim), tierOf(claim), c.name(c.winner)
	say := func(format string, args ...any) { c.log.Explainf(notes.Code(reason), claim.GetName(), format, args...) }
	switch reason {
	case unowned:
		say("%s takes the resource: nobody held it.", who)
	case alreadyOwner:
		say("%s keeps the resource: it holds it already and no claim displaces it.", who)
	case lowerTier:
		say("%s takes over from %s: tier %d beats %d.", who, c.name(c.holder), c.winner.GetTier(), c.holder.GetTier())
	case stolen:
		say("%s takes over from %s: the last claim wins under POLICY_STEAL.", who, c.name(c.holder))
	case shared:
		say("%s becomes a co-owner: a shared claim never competes.", who)
	case higherTier:
		say("%s loses to %s: tier %d beats %d.", who, winner, c.winner.GetTier(), tier)
	case tie:
		if c.holds(c.winner) {
			say("%s loses to %s: both are tier %d, and a tie keeps the holder.", who, winner, tier)
		} else {
			say("%s loses to %s: both are tier %d, and a tie goes to the earlier claim.", who, winner, tier)
		}
	case alreadyOwned:
		say("%s is refused: %s was there first, and POLICY_KEEP displaces nobody.", who, winner)
	case superseded:
		say("%s loses to %s: the last claim wins under POLICY_STEAL.", who, winner)
	case notPersisted:
		say("%s is refused: an owner reference needs a uid, and it has none.", who)
	case otherNamespace:
		where := "cluster-scoped"
		if namespace := c.req.GetResource().GetNamespace(); namespace != "" {
			where = "in " + namespace
		}
		say("%s is refused: it is in the namespace %s but the resource is %s, so Kubernetes would not honour the reference.", who, claim.GetNamespace(), where)
	}
}

// explainUnclaimed covers the outcome when no claim's answer does.
func (c *contest) explainUnclaimed() {
	switch {
	case c.claimed || !c.log.Explaining:
	case c.winner == nil:
		c.log.Explainf("NO_OWNER", "", "Nobody owns the resource: it has no holder and no valid exclusive claim.")
	default:
		c.log.Explainf("HOLDER_STAYS", c.winner.GetName(), "%s keeps the resource: no claim displaces it.", c.name(c.winner))
	}
}

// name is an owner's bare name, or its full one if another owner has the same.
func (c *contest) name(o party) string {
	if c.ambiguous == nil {
		c.ambiguous = map[string]bool{}
		first := map[string]party{}
		if c.holder != nil {
			first[c.holder.GetName()] = c.holder
		}
		for _, claim := range c.req.GetClaims() {
			if other, seen := first[claim.GetName()]; !seen {
				first[claim.GetName()] = claim
			} else if !same(other, claim) {
				c.ambiguous[claim.GetName()] = true
			}
		}
	}
	if !c.ambiguous[o.GetName()] {
		return o.GetName()
	}
	kind := o.GetKind()
	if group := referentOf(o).group; group != "" {
		kind += "." + group
	}
	return path.Join(kind, o.GetNamespace(), o.GetName())
}
