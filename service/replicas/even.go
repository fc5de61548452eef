package replicas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// pinned adds up the pins, and counts the targets that have none.
func (j *job) pinned() (sum int64, free int) {
	for i := range j.targets {
		if t := &j.targets[i]; t.pin != unpinned {
			sum += t.pin
		} else {
			free++
		}
	}
	return sum, free
}

func checkEven(j *job, bad *refusal.Fields) {
	switch pins, free := j.pinned(); {
	case j.req.Replicas == nil && free > 0:
		bad.Addf(fieldpath.New("replicas"), "is required unless every target is pinned")
	case !j.hasTotal() || len(j.targets) == 0:
	case pins > j.total:
		bad.Addf(fieldpath.New("replicas"), "is %d, but the targets' pins add up to %d", j.total, pins)
	case pins < j.total && free == 0:
		bad.Addf(fieldpath.New("replicas"), "is %d, but every target is pinned and the pins add up to only %d", j.total, pins)
	}
}

func splitEven(j *job) error {
	pins, count := j.pinned()
	free := make([]*target, 0, count)
	for i := range j.targets {
		if t := &j.targets[i]; t.pin == unpinned {
			free = append(free, t)
		} else {
			t.got = t.pin
		}
	}
	var each, odd int64
	if count > 0 {
		each, odd = (j.total-pins)/int64(count), (j.total-pins)%int64(count)
	}
	if odd > 0 {
		slices.SortFunc(free, func(a, b *target) int {
			return cmp.Or(cmp.Compare(b.current, a.current), strings.Compare(b.GetName(), a.GetName()))
		})
	}
	for i, t := range free {
		if t.got = each; int64(i) < odd {
			t.got++
		}
	}
	if j.log.Explaining {
		explainEven(j, j.total-pins, count, each, odd)
	}
	return nil
}

func explainEven(j *job, rest int64, free int, each, odd int64) {
	for i := range j.targets {
		switch t := &j.targets[i]; {
		case t.pin != unpinned:
			j.explain(t, "PINNED", "it is pinned to %d", t.pin)
		case t.got > each:
			j.explain(t, "ODD_REPLICA", "%d shared among %d is %d each with %d over, and it is first in line by current replicas (%d), then by greatest name", rest, free, each, odd, t.current)
		case odd > 0:
			j.explain(t, "EQUAL_SHARE", "%d shared among %d is %d each, and the %d over went to targets with more current replicas or a greater name", rest, free, each, odd)
		default:
			j.explain(t, "EQUAL_SHARE", "it has an equal share of %s among %s", prose.Count(rest, "replica"), prose.Count(free, "unpinned target"))
		}
	}
}
