package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/version"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// ReplayCounts counts the records of a replay.
type ReplayCounts struct {
	Same, Different int
	// Skipped counts by reason.
	Skipped map[string]int
}

// ReplayDifference prints the recorded answer and the new one.
func (p *Printer) ReplayDifference(d *umpirev1.Decision, result *replay.Result) error {
	p.recordHeading(d)
	p.gap()
	p.linef(cyan, "Before, by umpire %s:", d.GetVersion())
	p.answer(result.Request, result.Recorded, d.GetError().GetMessage())
	p.gap()
	p.linef(cyan, "After, by umpire %s:", version.String())
	refusal := ""
	if result.Refusal != nil {
		refusal = result.Refusal.Message
	}
	p.answer(result.Request, result.Reply, refusal)
	return p.out.Flush()
}

// ReplaySummary prints the counts. If there are effects of another strategy, it prints them first.
func (p *Printer) ReplaySummary(counts ReplayCounts, strategy string, effects replay.StrategyEffects) error {
	if len(effects) > 0 {
		p.strategyEffects(strategy, effects)
	}
	skipped := 0
	for _, n := range counts.Skipped {
		skipped += n
	}
	p.gap()
	if total := counts.Same + counts.Different + skipped; total == 0 {
		p.linef(yellow, "No recorded decision matches, so nothing was checked.")
	} else {
		p.linef(bold, "%s: %d the same, %d different, %d skipped.",
			prose.Count(total, "decision"), counts.Same, counts.Different, skipped)
	}
	for _, reason := range slices.Sorted(maps.Keys(counts.Skipped)) {
		p.linef(plain, "  %d skipped: %s.", counts.Skipped[reason], reason)
	}
	return p.out.Flush()
}

func (p *Printer) strategyEffects(strategy string, effects replay.StrategyEffects) {
	t := newTable("SUBJECT", "SPLITS", "DIFFER", "REFUSED", "STARTS", "STOPS")
	details := newListing("AT THE LATEST SPLIT", newTable("SUBJECT"))
	var starts, stops, changedSubjects int64
	for _, subject := range slices.Sorted(maps.Keys(effects)) {
		e := effects[subject]
		name := text(cmp.Or(subject, noSubject))
		t.add(name, number(e.Splits), number(e.Different), number(e.Refused),
			number(e.Latest.Starts), number(e.Latest.Stops))
		if cells := changeCells(e.Latest); len(cells) > 0 {
			details.addWithList(func() []cell { return cells }, name)
		}
		starts += e.Latest.Starts
		stops += e.Latest.Stops
		if len(e.Latest.Targets) > 0 {
			changedSubjects++
		}
	}
	p.table(t)
	p.listing(details, true)
	p.gap()
	p.paragraph(plain, "", fmt.Sprintf(
		"At each subject's latest split, %s would have started %s and stopped %d, in %d of %s.",
		strategy, prose.Count(starts, "replica"), stops, changedSubjects, prose.Count(len(effects), "subject")))
}

func changeCells(change replay.SplitChange) []cell {
	if change.Refusal != nil {
		return []cell{styled(red, "refused: "+change.Refusal.Message)}
	}
	var cells []cell
	for _, t := range change.Targets {
		cells = append(cells, text(t.Name+" "+fromTo(t.Before, t.After)))
	}
	return cells
}
