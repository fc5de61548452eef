package bounds

import (
	"math"

	"github.com/umpire/umpire/internal/notes"
)

// ToInt32 fits a count into a reply. It warns if the count is too large, which needs a sum above the total.
func ToInt32(log *notes.Log, count int64, name string) int32 {
	if count > math.MaxInt32 {
		log.Warnf(CountCapped, name, "The count for %s is %d, but the reply can hold at most %d and gives that number.",
			name, count, math.MaxInt32)
	}
	return int32(min(count, math.MaxInt32))
}
