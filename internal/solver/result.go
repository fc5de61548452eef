package solver

func (f *fleet) result() Result {
	result := Result{Workloads: make([]Placement, len(f.workloads)), OutOfSteps: f.unsettled}
	if f.isShort() {
		result.OutOfSteps = f.unsettled || f.outOfSteps
		result.OutOfMoves = f.outOfMoves
	}
	for _, w := range f.workloads {
		result.Workloads[w.index] = f.placementOf(w)
	}
	return result
}

func (f *fleet) placementOf(w *workload) Placement {
	p := Placement{Replicas: w.at, Preempted: w.preempted()}
	if w.stopped() == 0 && w.evicted == nil {
		return p
	}
	targets := f.targetsOf(w)
	// A replica that is moved to where a lower total would have stopped one does not really move.
	var gains int64
	for slot := range targets {
		gains += max(0, w.at[slot]-targets[slot].Current)
	}
	p.MovedAside = min(w.movedAside(), gains)
	left := p.MovedAside + p.Preempted
	for slot := range targets {
		lost := targets[slot].Current - w.at[slot]
		evicted := max(0, min(lost, w.evicted[slot]))
		if evicted > 0 {
			p.Stops = append(p.Stops, Stop{Cluster: w.Clusters[slot], Replicas: evicted, OverCapacity: true})
		}
		n := min(left, lost-evicted, w.home[slot]-w.at[slot])
		if n > 0 {
			p.Stops = append(p.Stops, Stop{Cluster: w.Clusters[slot], Replicas: n})
			left -= n
		}
	}
	return p
}
