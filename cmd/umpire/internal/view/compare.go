package view

import (
	"encoding/json"
	"strings"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Contender is one strategy's answer to a split, or its refusal.
type Contender struct {
	Strategy string
	Reply    *umpirev1.SplitReplicasResponse
	Refusal  *refusal.Error
}

// Comparison prints the strategies side by side, as "table", "json" or "yaml", and flushes.
func (p *Printer) Comparison(req *umpirev1.SplitReplicasRequest, contenders []Contender, format string) error {
	if format != "table" {
		return p.comparisonData(contenders, format)
	}
	if wide := byStrategy(req, contenders); wide.fits(p.width) {
		p.table(wide)
	} else {
		p.table(byTarget(req, contenders))
	}
	var refusals, warnings []*umpirev1.Note
	for _, c := range contenders {
		if c.Refusal != nil {
			reason := c.Refusal.Message
			if len(c.Refusal.Fields) > 0 {
				reason = c.Refusal.Fields[0].String()
			}
			refusals = append(refusals, &umpirev1.Note{Message: c.Strategy + ": " + reason})
		}
		for _, w := range c.Reply.GetWarnings() {
			if w.GetCode() != "FIELD_IGNORED" {
				// What balanced would give is in the table.
				message, _, _ := strings.Cut(strings.TrimSuffix(w.GetMessage(), "."), "; balanced")
				warnings = append(warnings, &umpirev1.Note{Message: c.Strategy + ": " + strings.TrimPrefix(message, c.Strategy+" ")})
			}
		}
		p.notes(bold, "Why "+c.Strategy, c.Reply.GetExplanation())
	}
	p.notes(yellow, "Warnings", warnings)
	p.notes(yellow, "Cannot take this request", refusals)
	return p.Flush()
}

// byStrategy has a row for each strategy, which suits a few targets.
func byStrategy(req *umpirev1.SplitReplicasRequest, contenders []Contender) *table {
	t, now := newTable("STRATEGY"), []cell{styled(faint, "(now)")}
	for _, target := range req.GetTargets() {
		t.headings, now = append(t.headings, target.GetName()), append(now, number(target.GetCurrent()))
	}
	t.headings = append(t.headings, "MOVES", "UNPLACED", "SURPLUS", "IGNORES")
	t.add(append(now, cell{right: true}, cell{right: true}, cell{right: true})...)
	for _, c := range contenders {
		if c.Reply == nil {
			continue
		}
		row := []cell{text(c.Strategy)}
		for _, a := range c.Reply.GetTargets() {
			row = append(row, number(a.GetReplicas()))
		}
		var ignored []string
		for _, w := range c.Reply.GetWarnings() {
			if w.GetCode() == "FIELD_IGNORED" {
				ignored = append(ignored, w.GetTarget())
			}
		}
		t.add(append(row, number(c.Reply.GetMoves()), number(c.Reply.GetUnplaced()), number(c.Reply.GetSurplus()), list(faint, ignored))...)
	}
	return t
}

// byTarget has a row for each target, which suits many.
func byTarget(req *umpirev1.SplitReplicasRequest, contenders []Contender) *table {
	t := newTable("TARGET", "NOW")
	for _, target := range req.GetTargets() {
		t.add(text(prose.Clip(target.GetName())), number(target.GetCurrent()))
	}
	for _, total := range []string{"(moves)", "(unplaced)", "(surplus)"} {
		t.add(styled(faint, total), cell{})
	}
	for _, c := range contenders {
		if c.Reply == nil {
			continue
		}
		t.headings = append(t.headings, c.Strategy)
		var counts []int32
		for _, a := range c.Reply.GetTargets() {
			counts = append(counts, a.GetReplicas())
		}
		for i, n := range append(counts, c.Reply.GetMoves(), c.Reply.GetUnplaced(), c.Reply.GetSurplus()) {
			t.rows[i] = append(t.rows[i], number(n))
		}
	}
	return t
}

func (p *Printer) comparisonData(contenders []Contender, format string) error {
	type entry struct {
		Strategy string          `json:"strategy"`
		Reply    json.RawMessage `json:"reply,omitempty"`
		Error    json.RawMessage `json:"error,omitempty"`
	}
	var out struct {
		Strategies []entry `json:"strategies"`
	}
	for _, c := range contenders {
		e := entry{Strategy: c.Strategy}
		var err error
		if c.Reply != nil {
			e.Reply, err = wire.EncodeJSON(c.Reply)
		} else {
			e.Error, err = wire.EncodeJSON(c.Refusal.GRPCStatus().Proto())
		}
		if err != nil {
			return err
		}
		out.Strategies = append(out.Strategies, e)
	}
	text, err := json.Marshal(out)
	if err != nil {
		return err
	}
	return p.data(text, format)
}
