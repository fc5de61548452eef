package split

// Adaptive is OpenKruise's Adaptive schedule strategy. It is like Fill, but it avoids targets
// that cannot schedule pods. It reads Current, Min, Max and the pod state.
type Adaptive struct {
	// Reserve keeps stuck pods where they are and starts replacements elsewhere, so the sum may exceed the total.
	Reserve bool
}

func (a Adaptive) assign(j job) error {
	if !a.Reserve {
		j.fillInOrder(adaptiveBounds)
		return nil
	}
	j.fillWithReserve()
	for i := range j.reasons {
		j.explainReserve(i)
	}
	return nil
}

// adaptiveBounds keeps ready pods where they are, and sends no new pods to a target that cannot schedule them.
func adaptiveBounds(t *Target) (floor, ceiling int64) {
	switch ready := int64(t.Ready); {
	case t.Unschedulable:
		return max(ready, t.Min), min(ready, t.Max)
	case ready > t.Min:
		return min(ready, t.Max), t.Max
	default:
		return t.Min, t.Max
	}
}

// runnable is how many replicas can be expected to run on the target.
// It is negative if more pods are reserved than the target has.
func (t *Target) runnable() int64 {
	if t.Unschedulable || t.Recovering {
		return t.Current - int64(t.Reserved)
	}
	return Unbounded
}

// fillWithReserve fills the targets in order. A replica that cannot run does not count
// towards the total, so a later target gets a replacement for it.
func (j *job) fillWithReserve() {
	left := j.Total
	// setCount moves target i towards count. As in OpenKruise, that may lower it.
	setCount := func(i int, count int64) {
		added := min(count-j.assigned[i], left)
		j.assigned[i] += added
		if stuck := j.assigned[i] - j.Targets[i].runnable(); stuck > 0 {
			added = max(0, added-stuck)
		}
		left -= added
	}
	for i := 0; i < len(j.Targets) && left > 0; i++ {
		setCount(i, j.Targets[i].Min)
	}
	for i := 0; i < len(j.Targets) && left > 0; i++ {
		if t := &j.Targets[i]; t.Unschedulable {
			setCount(i, t.Current)
		} else {
			setCount(i, t.Max)
		}
	}
}

func (j *job) explainReserve(i int) {
	t := &j.Targets[i]
	runnable := max(0, t.runnable())
	switch assigned := j.assigned[i]; {
	case assigned > runnable:
		j.explain(i, codeReserved, "only %d can run there, so it keeps %d in reserve and later targets may run replacements",
			runnable, assigned-runnable)
	case t.Unschedulable && assigned == t.Current:
		j.explain(i, codeUnschedulable, "it cannot schedule pods, so it keeps its current replicas")
	default:
		j.explainFill(i, t.Min, t.Max)
	}
}
