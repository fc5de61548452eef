package replicas

import "fmt"

func splitFill(j *job) error {
	j.fill(func(t *target) (floor, ceiling int64) { return t.min, t.max })
	return nil
}

// fill gives each target its floor, then fills each to its ceiling, in order.
func (j *job) fill(bounds func(*target) (floor, ceiling int64)) {
	left := j.total
	for i := range j.targets {
		t := &j.targets[i]
		floor, _ := bounds(t)
		t.got = min(floor, left)
		left -= t.got
	}
	for i := range j.targets {
		t := &j.targets[i]
		floor, ceiling := bounds(t)
		more := min(max(0, ceiling-floor), left)
		t.got += more
		left -= more
		if j.log.Explaining {
			j.explainFill(t, floor, ceiling)
		}
	}
}

func (j *job) explainFill(t *target, floor, ceiling int64) {
	least := fmt.Sprintf("its min of %d", floor)
	if floor != t.min {
		least = fmt.Sprintf("the %d that it has ready", floor)
	}
	switch {
	case t.got < floor:
		j.explain(t, "RAN_OUT", "earlier targets' floors left too few for %s", least)
	case ceiling < t.max && t.got >= ceiling || floor > ceiling:
		j.explain(t, "UNSCHEDULABLE", "it cannot schedule pods, so it keeps only the larger of its %d ready and its min of %d", t.GetReady(), t.min)
	case t.got == ceiling:
		j.explain(t, "AT_MAX", "it is filled to its max of %d", ceiling)
	case t.got > floor:
		j.explain(t, "TAKES_REST", "it is the first target with room, and takes all that is left")
	case floor > 0:
		j.explain(t, "AT_MIN", "it keeps %s, and nothing is left when its turn comes", least)
	default:
		j.explain(t, "RAN_OUT", "nothing is left when its turn comes")
	}
}
