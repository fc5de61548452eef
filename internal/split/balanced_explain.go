package split

import (
	"fmt"
	"strconv"
	"strings"
)

// class describes the targets that Balanced fills together: those of one tier that all drain, or all do not.
type class struct {
	assigned int64
	weight   float64
	// hasFull says that some target's exact share is above its ceiling, and hasRaised that one is below its floor.
	hasFull, hasRaised bool
	// namesTier says that the explanation must say which tier this is.
	namesTier bool
	// isOverflow says that the class gets only the replicas that earlier classes cannot take.
	isOverflow bool
	// scope says where the class is, as in " in domain eu". It is empty if the class is of all targets.
	scope string
}

// exactShare is a share before bounds and rounding. It is only for explanations, and never decides a count.
func (c *class) exactShare(s share) float64 {
	return float64(c.assigned) * float64(s.weight) / c.weight
}

// decimal writes a number with at most one digit after the point.
func decimal(number float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(number, 'f', 1, 64), ".0")
}

// explain gives the reasons for the best answer, and says where MaxMoves keeps a target from it.
func (b Balanced) explain(j *job, best []share) {
	j.explainShares(best, "")
	b.explainMoveBudget(j, best)
}

// explainShares gives the reasons for shares that divide their sum among them. They are sorted by class.
func (j *job) explainShares(best []share, scope string) {
	if scope != "" {
		scope = " " + scope
	}
	for members := range groups(best, j.byClass) {
		c := class{
			namesTier:  j.byTier(best[0], best[len(best)-1]) != 0,
			isOverflow: members[0] != best[0],
			scope:      scope,
		}
		for _, s := range members {
			c.assigned += s.assigned
			c.weight += float64(s.weight)
		}
		for _, s := range members {
			c.hasFull = c.hasFull || c.exactShare(s) > float64(s.ceiling)
			c.hasRaised = c.hasRaised || c.exactShare(s) < float64(s.floor)
		}
		for _, s := range members {
			j.reasons[s.index] = c.reason(&j.Targets[s.index], s)
		}
	}
}

func (b Balanced) explainMoveBudget(j *job, best []share) {
	for _, s := range best {
		if i := s.index; j.assigned[i] != s.assigned {
			j.explain(i, codeMoveBudget, "it has %d now and maxMoves is %d; with no limit it would get %d, because %s",
				j.Targets[i].Current, *b.MaxMoves, s.assigned, j.reasons[i].text)
		}
	}
}

func (c *class) reason(t *Target, s share) reason {
	exact := c.exactShare(s)
	itsShare := "its share is " + decimal(exact)
	if c.namesTier {
		itsShare = fmt.Sprintf("its share of the %d in tier %d%s is %s", c.assigned, t.Tier, c.scope, decimal(exact))
	} else if c.scope != "" {
		itsShare = fmt.Sprintf("its share of the %d%s is %s", c.assigned, c.scope, decimal(exact))
	}
	extra := float64(s.assigned) - exact
	atFloor := s.assigned == s.floor && s.floor > 0
	switch {
	case s.assigned == t.Pin:
		return reason{codePinned, fmt.Sprintf("it is pinned to %d", t.Pin)}
	case t.isDraining():
		return reason{codeDraining, "it is draining (weight 0)" + c.drainingDetail(s)}
	case s.assigned == s.ceiling && (!atFloor || extra < 0 || s.floor < t.Min):
		return reason{codeAtCeiling, itsShare + ceilingDetail(t, s, extra) + t.DescribeCeiling()}
	case atFloor && (extra > 0 || c.isOverflow):
		return reason{codeAtFloor, fmt.Sprintf("%s, but its floor is %d", itsShare, s.floor)}
	case c.isOverflow && c.assigned == 0:
		return reason{codeTierNotReached, tierNotReached(t).text + c.scope}
	default:
		return reason{codeShare, itsShare + c.roundingDetail(t, s, extra)}
	}
}

func tierNotReached(t *Target) reason {
	return reason{codeTierNotReached, fmt.Sprintf("it is in tier %d, and lower tiers take every replica", t.Tier)}
}

func (c *class) drainingDetail(s share) string {
	switch {
	case s.assigned > s.floor:
		return ", but the other targets" + c.scope + " have no room for these replicas"
	case s.assigned > 0:
		return fmt.Sprintf(", but its floor is %d", s.floor)
	default:
		return ""
	}
}

// ceilingDetail joins a target's share to its ceiling. Extra is how far its count is above its exact share.
func ceilingDetail(t *Target, s share, extra float64) string {
	switch {
	case extra < 0:
		return ", but "
	case s.floor < t.Min:
		return fmt.Sprintf(" and its min is %d, but ", t.Min)
	default:
		return ", and it can take no more: "
	}
}

// roundingDetail says why a count differs from the exact share. Extra is how far it is above that share.
func (c *class) roundingDetail(t *Target, s share, extra float64) string {
	switch {
	case c.hasFull && extra > 0.5:
		return ", and it gets " + decimal(extra) + " extra because other targets are full"
	case c.hasRaised && extra < -0.5:
		return ", but it gets " + decimal(-extra) + " fewer because other targets must reach their floors"
	case decimal(c.exactShare(s)) == decimal(float64(s.assigned)):
		return ""
	case extra < 0:
		return ", rounded down"
	case s.assigned <= t.Current:
		return ", rounded up to keep a replica that already runs there"
	default:
		return ", rounded up"
	}
}
