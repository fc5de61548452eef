package view

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/version"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Replay reports on decisions as they are decided again.
type Replay struct {
	p            *Printer
	same, differ int
	// leftOut counts by reason.
	leftOut map[string]int
	// strategy is empty unless splits are being switched to it.
	strategy string
	subjects map[string]*switched
}

// Replay starts a report: of each answer that differs, or with a strategy, of each subject.
func (p *Printer) Replay(strategy string) *Replay {
	return &Replay{p: p, strategy: strategy, leftOut: map[string]int{}, subjects: map[string]*switched{}}
}

// LeaveOut counts a record that cannot be decided again.
func (r *Replay) LeaveOut(why string) { r.leftOut[why]++ }

// Differs reports whether any answer has differed.
func (r *Replay) Differs() bool { return r.differ > 0 }

// Checked reports whether any record has been decided again.
func (r *Replay) Checked() bool { return r.same+r.differ > 0 }

// Add counts a result, and prints it if it differs.
func (r *Replay) Add(d *umpirev1.Decision, result *replay.Result) error {
	differs := result.Differs
	if r.strategy != "" {
		differs = r.addSwitch(d, result)
	}
	if !differs {
		r.same++
		return nil
	}
	if r.differ++; r.strategy != "" {
		return nil
	}
	r.p.heading(d)
	r.p.gap()
	r.p.linef(cyan, "Before, by umpire %s:", d.GetVersion())
	r.p.answer(result.Request, result.Recorded, d.GetError().GetMessage())
	r.p.gap()
	r.p.linef(cyan, "After, by umpire %s:", version.String())
	r.p.answer(result.Request, result.Reply, refusalOf(result))
	return r.p.Flush()
}

func refusalOf(result *replay.Result) string {
	if result.Refusal == nil {
		return ""
	}
	return result.Refusal.Message
}

// Close prints the summary, and flushes.
func (r *Replay) Close() error {
	r.switches()
	left := 0
	for _, n := range r.leftOut {
		left += n
	}
	r.p.gap()
	if total := r.same + r.differ + left; total == 0 {
		r.p.linef(yellow, "No recorded decision matches, so nothing was checked.")
	} else {
		r.p.linef(bold, "%s: %d the same, %d different, %d left out.", prose.Count(total, "decision"), r.same, r.differ, left)
	}
	for _, why := range slices.Sorted(maps.Keys(r.leftOut)) {
		r.p.linef(plain, "  %d left out: %s.", r.leftOut[why], why)
	}
	return r.p.Flush()
}
