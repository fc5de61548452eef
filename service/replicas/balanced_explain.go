package replicas

import (
	"fmt"
	"strconv"
	"strings"
)

// tightest words the bound that sets a target's ceiling.
func (t *target) tightest() string {
	switch _, ceiling := t.bounds(); ceiling {
	case t.capacity:
		return fmt.Sprintf("its capacity is %d", ceiling)
	case t.limit:
		return fmt.Sprintf("its limit is %d", ceiling)
	case t.pin:
		return fmt.Sprintf("it is pinned to %d", ceiling)
	default:
		return fmt.Sprintf("its max is %d", ceiling)
	}
}

// decimal writes a share, which is only ever shown and never decides anything.
func decimal(share float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(share, 'f', 1, 64), ".0")
}

// class is what the targets of one tier have together.
type class struct {
	placed int64
	weight float64
	// bound says that some target's bounds kept it from its share.
	bound bool
	// tiered says that other classes exist, and overflow that this one takes only what they cannot.
	tiered, overflow bool
}

func (c class) share(p *party) float64 { return float64(c.placed) * float64(p.weight) / c.weight }

func (b *balance) explain(j *job, budget int64) {
	type reason struct{ code, text string }
	reasons := make(map[*target]reason, len(b.parties))
	// The reasons are those of the answer that the moves are heading for.
	for i, best := range b.best {
		b.parties[i].got = best
	}
	last := b.parties[len(b.parties)-1].target
	for start := 0; start < len(b.parties); {
		members := b.parties[start:][:leading(b.parties[start:], byClass)]
		c := class{tiered: b.parties[0].target.tier != last.tier, overflow: start > 0}
		for _, p := range members {
			c.placed, c.weight = c.placed+p.got, c.weight+float64(p.weight)
		}
		for i := range members {
			share := c.share(&members[i])
			c.bound = c.bound || share < float64(members[i].lo) || share > float64(members[i].hi)
		}
		for i := range members {
			p := &members[i]
			code, text := c.why(p)
			if p.target.got != p.got {
				code, text = "MOVE_BUDGET", fmt.Sprintf("it has %d now and maxMoves is %d; it is heading for %d, where %s", p.target.current, budget, p.got, text)
			}

			reasons[p.target] = reason{code, text}
		}
		start += len(members)
	}
	for i := range j.targets {
		t := &j.targets[i]
		j.explain(t, reasons[t].code, "%s", reasons[t].text)
	}
}

func (c class) why(p *party) (code, text string) {
	t, share, got := p.target, c.share(p), float64(p.got)
	its := "its share is " + decimal(share)
	if c.tiered {
		its = fmt.Sprintf("its share of the %d in tier %d is %s", c.placed, t.tier, decimal(share))
	}
	switch {
	case t.pin == p.got:
		return "PINNED", fmt.Sprintf("it is pinned to %d", t.pin)
	case t.weight == 0 && p.got > p.lo:
		return "DRAINING", "it is draining (weight 0), but the other targets have no room for these"
	case t.weight == 0 && p.got > 0:
		return "DRAINING", fmt.Sprintf("it is draining (weight 0), but its floor is %d", p.lo)
	case t.weight == 0:
		return "DRAINING", "it is draining (weight 0)"
	case p.got == p.hi && share > got:
		return "AT_CEILING", its + ", but " + t.tightest()
	case p.got == p.hi && p.lo < t.min:
		return "AT_CEILING", fmt.Sprintf("%s and its min is %d, but %s", its, t.min, t.tightest())
	case p.got == p.hi && (p.got > p.lo || p.got == 0):
		return "AT_CEILING", its + ", and it can take no more: " + t.tightest()
	case p.got == p.lo && p.got > 0 && (share < got || c.overflow):
		return "AT_FLOOR", fmt.Sprintf("%s, but its floor is %d", its, p.lo)
	case c.overflow && c.placed == 0:
		return "TIER_NOT_REACHED", fmt.Sprintf("it is in tier %d, and the earlier tiers hold everything", t.tier)
	case c.bound && got > share+0.5:
		return "SHARE", its + ", and it takes some that other targets cannot"
	case c.bound && got < share-0.5:
		return "SHARE", its + ", but other targets must have more than theirs"
	case decimal(share) == decimal(got):
		return "SHARE", its
	case got > share && p.got <= t.current:
		return "SHARE", its + ", rounded up to a replica that already runs there"
	case got > share:
		return "SHARE", its + ", rounded up"
	default:
		return "SHARE", its + ", rounded down"
	}
}
