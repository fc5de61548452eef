package bounds

import (
	"math"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Show sets the floor and the ceiling of the assignment for the target at an index. Draining is not shown as a ceiling.
// Limits is nil if only the target's own fields bound it.
func Show(a *umpirev1.Assignment, t *split.Target, limits *split.Limits, index int) {
	floor, ceiling := t.Bounds()
	if limits != nil {
		floor = limits.Targets[index].Floor
	}
	if limits != nil && t.Weight > 0 {
		ceiling = limits.Targets[index].Ceiling
		if limits.Domains != nil {
			ceiling = min(ceiling, limits.Domains[limits.DomainOf[index]].Ceiling)
		}
	}
	if floor > 0 {
		a.Floor = new(int32(floor))
	}
	if ceiling <= math.MaxInt32 {
		a.Ceiling = new(int32(ceiling))
	}
}

// ToInt32 fits a count into a reply. It warns if the count is too large, which needs a sum above the total.
func ToInt32(log *notes.Log, count int64, name string) int32 {
	if count > math.MaxInt32 {
		log.Warnf(CountCapped, name, "The count for %s is %d, but the reply can hold at most %d and gives that number.",
			name, count, math.MaxInt32)
	}
	return int32(min(count, math.MaxInt32))
}
