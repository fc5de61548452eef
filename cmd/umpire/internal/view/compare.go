package view

import (
	"encoding/json"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// StrategyResult is one strategy's reply to a split, or its refusal.
type StrategyResult struct {
	Strategy string
	Reply    *umpirev1.SplitReplicasResponse
	Refusal  *refusal.Error
}

// Comparison prints the results of several strategies for the same targets.
func (p *Printer) Comparison(targets []*umpirev1.Target, results []StrategyResult, format string) error {
	if format != Table {
		return p.comparisonData(results, format)
	}
	t := rowPerStrategy(targets, results)
	if t.width() > p.width {
		t = rowPerTarget(targets, results)
	}
	p.table(t)

	var refusals []string
	for _, r := range results {
		if r.Refusal != nil {
			refusals = append(refusals, r.Strategy+": "+firstCause(r.Refusal))
		}
		var warnings []string
		for _, warning := range r.Reply.GetWarnings() {
			if !split.FieldIgnored.Is(warning) { // those are in the column IGNORES
				warnings = append(warnings, warning.GetMessage())
			}
		}
		p.lines(bold, "Why "+r.Strategy, messages(r.Reply.GetExplanation()))
		p.lines(yellow, "Warnings of "+r.Strategy, warnings)
	}
	p.lines(yellow, "Strategies that refuse this request", refusals)
	return p.out.Flush()
}

func firstCause(refused *refusal.Error) string {
	if len(refused.Fields) > 0 {
		return refused.Fields[0].String()
	}
	return refused.Message
}

// countCells is the replicas of each target, and then the moves, the unplaced and the surplus.
func countCells(reply *umpirev1.SplitReplicasResponse) []cell {
	var cells []cell
	for _, a := range reply.GetTargets() {
		cells = append(cells, number(a.GetReplicas()))
	}
	return append(cells, number(reply.GetMoves()), number(reply.GetUnplaced()), number(reply.GetSurplus()))
}

// rowPerStrategy is the layout for a few targets.
func rowPerStrategy(targets []*umpirev1.Target, results []StrategyResult) *table {
	t := newTable("STRATEGY")
	now := []cell{styled(faint, "(now)")}
	for _, target := range targets {
		t.headings = append(t.headings, target.GetName())
		now = append(now, number(target.GetCurrent()))
	}
	t.headings = append(t.headings, "MOVES", "UNPLACED", "SURPLUS", "IGNORES")
	empty := cell{}.right() // the first row aligns the headings
	t.add(append(now, empty, empty, empty)...)
	for _, r := range results {
		if r.Reply == nil {
			continue
		}
		var ignored []string
		for _, warning := range r.Reply.GetWarnings() {
			if split.FieldIgnored.Is(warning) {
				ignored = append(ignored, warning.GetTarget())
			}
		}
		row := append([]cell{text(r.Strategy)}, countCells(r.Reply)...)
		t.add(append(row, joined(faint, ignored))...)
	}
	return t
}

// rowPerTarget is the layout for many targets.
func rowPerTarget(targets []*umpirev1.Target, results []StrategyResult) *table {
	t := newTable("TARGET", "NOW")
	for _, target := range targets {
		t.add(text(prose.Clip(target.GetName())), number(target.GetCurrent()))
	}
	for _, total := range []string{"(moves)", "(unplaced)", "(surplus)"} {
		t.add(styled(faint, total), cell{})
	}
	for _, r := range results {
		if r.Reply == nil {
			continue
		}
		t.headings = append(t.headings, r.Strategy)
		for i, count := range countCells(r.Reply) {
			t.rows[i] = append(t.rows[i], count)
		}
	}
	return t
}

func (p *Printer) comparisonData(results []StrategyResult, format string) error {
	type entry struct {
		Strategy string          `json:"strategy"`
		Reply    json.RawMessage `json:"reply,omitempty"`
		Error    json.RawMessage `json:"error,omitempty"`
	}
	var entries []entry
	for _, r := range results {
		e := entry{Strategy: r.Strategy}
		var err error
		if r.Reply != nil {
			e.Reply, err = wire.EncodeJSON(r.Reply)
		} else {
			e.Error, err = wire.EncodeJSON(r.Refusal.GRPCStatus().Proto())
		}
		if err != nil {
			return err
		}
		entries = append(entries, e)
	}
	text, err := json.Marshal(map[string][]entry{"strategies": entries})
	if err != nil {
		return err
	}
	return p.data(text, format)
}
