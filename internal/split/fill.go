package split

import "fmt"

// Fill is OpenKruise's split with minReplicas and maxReplicas. Each target in order gets its Min.
// Then each target in order is filled to its Max. It reads no other field.
type Fill struct{}

func (Fill) assign(j job) error {
	j.fillInOrder(func(t *Target) (floor, ceiling int64) { return t.Min, t.Max })
	return nil
}

// fillInOrder gives each target its floor, and then fills each to its ceiling, while replicas are left.
func (j *job) fillInOrder(bounds func(*Target) (floor, ceiling int64)) {
	left := j.Total
	for i := range j.Targets {
		floor, _ := bounds(&j.Targets[i])
		j.assigned[i] = min(floor, left)
		left -= j.assigned[i]
	}
	for i := range j.Targets {
		floor, ceiling := bounds(&j.Targets[i])
		added := min(max(0, ceiling-floor), left)
		j.assigned[i] += added
		left -= added
		if j.Explain {
			j.explainFill(i, floor, ceiling)
		}
	}
}

// explainFill explains the count of target i. Its bounds differ from Min and Max only under Adaptive.
func (j *job) explainFill(i int, floor, ceiling int64) {
	t := &j.Targets[i]
	itsFloor := fmt.Sprintf("its min of %d", floor)
	if floor != t.Min {
		itsFloor = fmt.Sprintf("its ready pods (%d)", floor)
	}
	switch assigned := j.assigned[i]; {
	case assigned < floor:
		j.explain(i, codeRanOut, "the floors of earlier targets leave too few replicas for %s", itsFloor)
	case ceiling < t.Max && assigned >= ceiling || floor > ceiling:
		j.explain(i, codeUnschedulable,
			"it cannot schedule pods, so it keeps only the larger of its ready pods (%d) and its min (%d)", t.Ready, t.Min)
	case assigned == ceiling:
		j.explain(i, codeAtMax, "it is filled to its max of %d", ceiling)
	case assigned > floor:
		j.explain(i, codeTakesRest, "it is the first target with room, so it gets all remaining replicas")
	case floor > 0:
		j.explain(i, codeAtMin, "it keeps %s, and no replicas are left to add", itsFloor)
	default:
		j.explain(i, codeRanOut, "no replicas are left for it")
	}
}
