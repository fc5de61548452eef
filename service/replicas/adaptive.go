package replicas

func splitAdaptive(j *job) error {
	if !j.req.GetAdaptive().GetReserve() {
		j.fill(adaptedBounds)
		return nil
	}
	j.reserve()
	if j.log.Explaining {
		for i := range j.targets {
			j.explainReserve(&j.targets[i])
		}
	}
	return nil
}

// adaptedBounds keeps ready pods where they are, and sends no more to a target that cannot schedule them.
func adaptedBounds(t *target) (floor, ceiling int64) {
	switch ready := int64(t.GetReady()); {
	case t.GetUnschedulable():
		return max(ready, t.min), min(ready, t.max)
	case ready > t.min:
		return min(ready, t.max), t.max
	}
	return t.min, t.max
}

// room is how many of the target's replicas can be expected to run.
func (t *target) room() int64 {
	if t.GetUnschedulable() || t.GetRecovering() {
		return t.current - int64(t.GetReserved())
	}
	return unbounded
}

// reserve fills in order, but replicas beyond a target's room do not count
// against the total, so stand-ins for them start on later targets.
func (j *job) reserve() {
	left := j.total
	raise := func(t *target, to int64) (done bool) {
		added := min(to-t.got, left)
		t.got += added
		if room := t.room() - t.got; room < 0 {
			added = max(0, added+room)
		}
		left -= added
		return left <= 0
	}
	for i := range j.targets {
		if t := &j.targets[i]; raise(t, t.min) {
			return
		}
	}
	for i := range j.targets {
		t := &j.targets[i]
		to := t.max
		if t.GetUnschedulable() {
			to = t.current
		}
		if raise(t, to) {
			return
		}
	}
}

func (j *job) explainReserve(t *target) {
	switch stuck := t.got - max(0, t.room()); {
	case stuck > 0:
		j.explain(t, "RESERVED", "only %d of them can run there, so the other %d are kept in reserve and later targets may stand in for them", t.got-stuck, stuck)
	case t.GetUnschedulable() && t.got == t.current:
		j.explain(t, "UNSCHEDULABLE", "it cannot schedule pods, so it keeps what it has")
	default:
		j.explainFill(t, t.min, t.max)
	}
}
