package replicas

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

// explain says why a target got what it did. Call it only when explaining.
func (j *job) explain(t *target, code, format string, args ...any) {
	j.log.Explainf(notes.Code(code), t.GetName(), "%s gets %d: %s.", t.GetName(), t.got, fmt.Sprintf(format, args...))
}

// review warns where the answer is not what the request asked for. For a
// compatible strategy, the warning says what balanced would give.
func (j *job) review(s *strategy) {
	if !j.divides() {
		return
	}
	r := reviewer{job: j, strategy: s}
	sum, moves := j.tally()
	switch {
	case sum < j.total:
		r.warnf("UNPLACED", "", "%s places %d of %s and leaves %d unplaced", s.name, sum, prose.Count(j.total, "replica"), j.total-sum)
	case sum > j.total:
		r.warnf("SURPLUS", "", "%s asks for %s, %d more than the total of %d", s.name, prose.Count(sum, "replica"), sum-j.total, j.total)
	}
	if s == &balanced {
		return
	}
	for i := range j.targets {
		switch t := &j.targets[i]; {
		case t.got > t.max:
			r.warnf("MAX_EXCEEDED", t.GetName(), "%s gets %d, above its max of %d", t.GetName(), t.got, t.max)
		case t.got > t.capacity:
			r.warnf("CAPACITY_EXCEEDED", t.GetName(), "%s gets %d, above its capacity of %d", t.GetName(), t.got, t.capacity)
		case t.got < t.min:
			r.warnf("MIN_NOT_MET", t.GetName(), "%s gets %d, below its min of %d", t.GetName(), t.got, t.min)
		}
	}
	if moves > 0 && !j.fresh() && r.alternative() != nil {
		if _, fewer := r.alternative().tally(); fewer < moves {
			r.warnf("NEEDLESS_MOVES", "", "%s relocates %s where %d would do", s.name, prose.Count(moves, "running replica"), fewer)
			return
		}
	}
	if s == &preference && sum == j.total && !j.req.GetPreference().GetAvoidDisruption() && r.uneven() {
		r.warnf("UNEVEN", "", "preference gives %s, which is further from the weights than it need be", j.summary())
	}
}

type reviewer struct {
	*job
	strategy *strategy
	compared bool
	other    *job
	advice   string
}

func (r *reviewer) warnf(code, target, format string, args ...any) {
	if other := r.alternative(); other != nil && r.advice == "" {
		name := "balanced"
		if !r.strategy.proportional {
			name = "balanced with maxMoves 0"
		}
		if r.advice = "; " + name + " would give " + other.summary(); r.agrees(other) {
			r.advice = "; balanced would give the same"
		}
	}
	r.log.Warnf(notes.Code(code), target, "%s%s.", fmt.Sprintf(format, args...), r.advice)
}

// alternative is balanced's answer to the fields that the strategy reads, or nil if it has none.
func (r *reviewer) alternative() *job {
	if r.compared || r.strategy == &balanced {
		return r.other
	}
	r.compared = true
	other := r.copy()
	var floors int64
	for i := range other.targets {
		t := &other.targets[i]
		if r.strategy == &adaptive && t.GetUnschedulable() {
			t.capacity = int64(t.GetReady())
		}
		floor, _ := t.bounds()
		floors += floor
	}
	if floors > r.total {
		return nil
	}
	// Spreading by weight is not what the other strategies are chosen for, so it is no reason to move.
	budget := int64(0)
	if r.strategy.proportional {
		budget = unbounded
	}
	other.balance(budget)
	r.other = other
	return other
}

// uneven reports whether balanced would move replicas even if it started from this answer.
func (r *reviewer) uneven() bool {
	other := r.copy()
	for i := range other.targets {
		other.targets[i].current = other.targets[i].got
	}
	other.balance(unbounded)
	_, moves := other.tally()
	return moves > 0
}

func (j *job) copy() *job { return &job{req: j.req, total: j.total, targets: slices.Clone(j.targets)} }

func (j *job) agrees(other *job) bool {
	return slices.EqualFunc(j.targets, other.targets, func(a, b target) bool { return a.got == b.got })
}

// summary writes an answer as "east=2, west=1 and north=1".
func (j *job) summary() string {
	parts := make([]string, len(j.targets))
	for i := range parts[:min(len(parts), prose.MaxListItems)] {
		parts[i] = fmt.Sprintf("%s=%d", j.targets[i].GetName(), j.targets[i].got)
	}
	return prose.List(parts)
}
