package admission

import "time"

// holdTime estimates how long a call holds its share of a queue. Both estimates are 0 until a call has finished.
type holdTime struct {
	// recent follows the last few calls. It starts from 0, so that one slow call does not shed all the others.
	recent time.Duration
	// mean is the average of about the last 64 calls.
	mean    time.Duration
	samples int
	lastEnd time.Time
}

func (h *holdTime) add(start, end time.Time) {
	const recentSamples, meanSamples = 4, 64
	took := end.Sub(start)
	h.samples = min(h.samples+1, meanSamples)
	h.recent += (took - h.recent) / recentSamples
	h.mean += (took - h.mean) / time.Duration(h.samples)
	h.lastEnd = end
}

// forgetIfOld is for a queue that is idle. Calls from before a pause say nothing about the calls after it.
func (h *holdTime) forgetIfOld() {
	if time.Since(h.lastEnd) > time.Second {
		*h = holdTime{}
	}
}
