package replicas

import (
	"fmt"

	"github.com/umpire/umpire/internal/prose"
)

// explain says why a target got what it did. Call it only when explaining.
func (j *job) explain(t *target, code, format string, args ...any) {
	j.log.Explainf(code, t.GetName(), "%s gets %d: %s.", t.GetName(), t.got, fmt.Sprintf(format, args...))
}

// review warns where the answer is not what the request asked for.
func (j *job) review(s *strategy) {
	if sum, _ := j.tally(); j.divides() && sum < j.total {
		j.log.Warnf("UNPLACED", "", "%s places %d of %s, and leaves %d unplaced.", s.name, sum, prose.Count(j.total, "replica"), j.total-sum)
	}
}
