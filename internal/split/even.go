package split

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/prose"
)

// Even is OpenKruise's split over fixed subsets. Pinned targets get their pins, and the others
// share the rest equally. It reads Pin and Current.
type Even struct{}

func (Even) assign(j job) error {
	rest := j.Total
	unpinned := make([]int, 0, len(j.Targets))
	for i := range j.Targets {
		pin := j.Targets[i].Pin
		if pin == NoPin {
			unpinned = append(unpinned, i)
			continue
		}
		j.assigned[i] = pin
		rest = max(0, rest-pin)
		if j.Explain {
			j.explain(i, codePinned, "it is pinned to %d", pin)
		}
	}
	if len(unpinned) > 0 {
		j.shareEqually(unpinned, rest)
	}
	return nil
}

// shareEqually divides total among the targets at these indexes.
func (j *job) shareEqually(indexes []int, total int64) {
	count := int64(len(indexes))
	each := total / count
	remainder := total % count
	if remainder > 0 {
		slices.SortFunc(indexes, func(a, b int) int {
			x, y := &j.Targets[a], &j.Targets[b]
			return cmp.Or(cmp.Compare(y.Current, x.Current), strings.Compare(y.Name, x.Name))
		})
	}
	for _, i := range indexes {
		j.assigned[i] = each
	}
	for _, i := range indexes[:remainder] {
		j.assigned[i]++
	}
	if !j.Explain {
		return
	}
	division := "an equal share of " + prose.Count(total, "replica") + " among " + prose.Count(count, "unpinned target")
	for _, i := range indexes {
		switch {
		case j.assigned[i] > each:
			j.explain(i, codeOddReplica, "%s is %d, and it gets 1 of the remaining %d, "+
				"which go to the targets with the most current replicas (it has %d) and then the greatest names",
				division, each, remainder, j.Targets[i].Current)
		case remainder > 0:
			j.explain(i, codeEqualShare, "%s is %d, and targets with more current replicas or a greater name "+
				"get the remaining %d", division, each, remainder)
		default:
			j.explain(i, codeEqualShare, "it has %s", division)
		}
	}
}
