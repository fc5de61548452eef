package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Feed prints records as they arrive: as rows of a table, lines of JSON or documents of YAML.
type Feed struct {
	p      *Printer
	format string
	// widths can only grow, because the earlier rows are already printed.
	widths []int
}

// Feed starts a Feed.
func (p *Printer) Feed(format string) *Feed { return &Feed{p: p, format: format} }

// Add prints records.
func (f *Feed) Add(records ...*umpirev1.Decision) error {
	if f.format == Table {
		f.rows(records)
		return f.p.out.Flush()
	}
	for _, d := range records {
		if err := f.data(d); err != nil {
			return err
		}
	}
	return f.p.out.Flush()
}

func (f *Feed) data(d *umpirev1.Decision) error {
	if f.format == YAML {
		f.p.raw("---")
		return f.p.Message(d, YAML)
	}
	encoded, err := wire.EncodeJSON(d)
	if err != nil {
		return err
	}
	var line bytes.Buffer
	if err := json.Compact(&line, escape.JSON(encoded)); err != nil {
		return err
	}
	f.p.raw(line.String())
	return nil
}

var outcomeStyles = map[string]style{decision.Changed: green, decision.Unchanged: faint, decision.Refused: red}

func (f *Feed) rows(records []*umpirev1.Decision) {
	if len(records) == 0 {
		return
	}
	t := newTable("ID", "TIME", "KIND", "SUBJECT", "OUTCOME", "SUMMARY")
	for _, d := range records {
		subject := prose.Clip(cmp.Or(d.GetSubject(), "-"))
		summary := text(d.GetSummary())
		if len(d.GetWarnings()) > 0 {
			summary = styled(yellow, fmt.Sprintf("%s %v", d.GetSummary(), d.GetWarnings()))
		}
		t.add(styled(faint, d.GetId()), text(timeOf(d)), text(d.GetKind()), text(subject),
			styled(outcomeStyles[d.GetOutcome()], d.GetOutcome()), summary)
	}
	if f.widths == nil {
		f.widths = t.columnWidths()
		f.p.row(t.headingRow(), f.widths, "")
	}
	for i, width := range t.columnWidths() {
		f.widths[i] = max(f.widths[i], width)
	}
	for _, row := range t.rows {
		f.p.row(row, f.widths, "")
	}
}

func timeOf(d *umpirev1.Decision) string { return d.GetTime().AsTime().Format(time.RFC3339) }
