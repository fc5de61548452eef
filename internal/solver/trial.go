package solver

// begin starts a trial. keepIf ends it.
func (f *fleet) begin() { f.changed = []*workload{} }

// keepIf keeps the changes of a trial if it is good, and otherwise undoes them. It returns good.
func (f *fleet) keepIf(good bool) bool {
	if !good {
		f.replace(f.changed, func(w *workload) []int64 { return w.saved.at })
	}
	for _, w := range f.changed {
		if !good {
			f.stopped -= w.stopped()
			w.placement = *w.saved
			f.stopped += w.stopped()
		}
		w.saved = nil
	}
	f.changed = nil
	return good
}

// replace gives workloads other replicas. It takes replicas out before it adds any, so that no room overflows.
func (f *fleet) replace(workloads []*workload, answer func(*workload) []int64) {
	for _, w := range workloads {
		for slot, n := range answer(w) {
			f.set(w, slot, min(n, w.at[slot]))
		}
	}
	for _, w := range workloads {
		f.setAll(w, answer(w))
	}
}
