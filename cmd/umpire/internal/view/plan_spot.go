package view

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// present marks where an item with no replicas is.
	present = "✓"
	// footnote marks a target that has a diff below.
	footnote = "*"
)

// spot is an item on one cluster or subset, where it will be or which it is leaving.
type spot struct {
	*umpirev1.PlanTarget
	leaving bool
}

func spots(item *umpirev1.PlanItem) iter.Seq[spot] {
	return func(yield func(spot) bool) {
		for i, targets := range [][]*umpirev1.PlanTarget{item.GetTargets(), item.GetLeaving()} {
			for _, target := range targets {
				if !yield(spot{target, i > 0}) {
					return
				}
			}
		}
	}
}

func (s spot) counted() bool { return s.Replicas != nil || s.leaving && s.Current != nil }

func (s spot) replicas() int32 {
	if s.leaving {
		return 0
	}
	return s.GetReplicas()
}

// delta is the replicas that start here, or below 0 that stop. It is 0 if the present is unknown.
func (s spot) delta() int32 {
	if !s.counted() || s.Current == nil && !s.GetAdded() {
		return 0
	}
	return s.replicas() - s.GetCurrent()
}

func (s spot) moves() bool { return s.delta() != 0 || s.leaving || s.GetAdded() }

// differs reports whether the target's diff says more than its cell does.
func (s spot) differs() bool {
	for line := range strings.Lines(s.GetDiff()) {
		if (line[0] == '-' || line[0] == '+') && (s.delta() == 0 ||
			line != fmt.Sprintf("-  replicas: %d\n", s.GetCurrent()) && line != fmt.Sprintf("+  replicas: %d\n", s.replicas())) {
			return true
		}
	}
	return false
}

func (s spot) handedOver() bool {
	return !s.leaving && s.GetCurrentOwner() != "" && s.GetCurrentOwner() != s.GetOwner()
}

// cell says what the item has here, and had if that differs.
func (s spot) cell() cell {
	c := cell{text: present, right: true}
	switch delta := s.delta(); {
	case s.GetError() != nil:
		c.text, c.style = "error", red
	case delta > 0:
		c.text, c.style = fmt.Sprintf("%d→%d", s.GetCurrent(), s.replicas()), green
	case delta < 0:
		c.text, c.style = fmt.Sprintf("%d→%d", s.GetCurrent(), s.replicas()), red
	case s.leaving:
		c.text, c.style = "leaves", red
	case s.counted():
		c.text = fmt.Sprint(s.replicas())
	case s.GetAdded():
		c.text, c.style = "new", green
	}
	if s.differs() {
		c.text, c.style = c.text+footnote, cmp.Or(c.style, yellow)
	}
	return c
}

func (s spot) owner() cell {
	switch owner := cmp.Or(s.GetOwner(), "nobody"); {
	case s.leaving && s.GetCurrentOwner()+s.GetOwner() != "":
		return styled(red, cmp.Or(s.GetCurrentOwner(), owner)+" → removed")
	case s.leaving:
		return styled(red, "removed")
	case s.handedOver():
		return styled(yellow, s.GetCurrentOwner()+" → "+owner)
	case s.GetAdded():
		return styled(green, owner+" (new)")
	default:
		return text(owner)
	}
}

// where lists an item's spots as "east 3". With movesFirst, a list cut short keeps what matters.
func where(item *umpirev1.PlanItem, movesFirst bool) []cell {
	var first, rest []cell
	for s := range spots(item) {
		c := s.cell()
		if mark, bare := strings.CutPrefix(c.text, present); bare {
			c.text = Safe(s.GetName()) + mark
		} else {
			c.text = Safe(s.GetName()) + " " + c.text
		}
		if movesFirst && (s.moves() || c.style != plain) {
			first = append(first, c)
		} else {
			rest = append(rest, c)
		}
	}
	return append(first, rest...)
}

// total is a cell with an item's replicas everywhere.
func total(item *umpirev1.PlanItem) cell {
	var replicas, delta int64
	counted := false
	for s := range spots(item) {
		replicas, delta, counted = replicas+int64(s.replicas()), delta+int64(s.delta()), counted || s.counted()
	}
	switch {
	case item.GetError() != nil:
		return cell{"error", red, true}
	case !counted:
		return cell{"-", faint, true}
	case delta != 0:
		return cell{fmt.Sprintf("%d→%d", replicas-delta, replicas), plain, true}
	}
	return cell{fmt.Sprint(replicas), plain, true}
}
