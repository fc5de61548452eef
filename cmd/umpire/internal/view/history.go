package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Feed prints decisions as they come: as rows of a "table", lines of "json" or documents of "yaml".
type Feed struct {
	p      *Printer
	format string
	// widths only grow, since earlier rows cannot be moved.
	widths []int
}

// Feed starts a Feed.
func (p *Printer) Feed(format string) *Feed { return &Feed{p: p, format: format} }

// Add prints decisions, and flushes.
func (f *Feed) Add(decisions ...*umpirev1.Decision) error {
	if f.format == "table" {
		f.rows(decisions)
		return f.p.Flush()
	}
	for _, d := range decisions {
		if err := f.data(d); err != nil {
			return err
		}
	}
	return f.p.Flush()
}

func (f *Feed) data(d *umpirev1.Decision) error {
	if f.format == "yaml" {
		f.p.raw("---")
		return f.p.Message(d, f.format)
	}
	encoded, err := wire.EncodeJSON(d)
	if err != nil {
		return err
	}
	var line bytes.Buffer
	if err := json.Compact(&line, encoded); err != nil {
		return err
	}
	f.p.raw(string(escapeJSON(line.Bytes())))
	return nil
}

var outcomeStyles = map[string]style{"changed": green, "unchanged": faint, "refused": red}

func (f *Feed) rows(decisions []*umpirev1.Decision) {
	if len(decisions) == 0 {
		return
	}
	t := newTable("ID", "TIME", "KIND", "SUBJECT", "OUTCOME", "SUMMARY")
	for _, d := range decisions {
		summary := text(d.GetSummary())
		if len(d.GetWarnings()) > 0 {
			summary = styled(yellow, fmt.Sprintf("%s %v", d.GetSummary(), d.GetWarnings()))
		}
		t.add(styled(faint, d.GetId()), text(when(d)), text(d.GetKind()), text(prose.Clip(cmp.Or(d.GetSubject(), "-"))),
			styled(outcomeStyles[d.GetOutcome()], d.GetOutcome()), summary)
	}
	rows, widths := t.rows, t.widths()
	if f.widths == nil {
		rows, f.widths = t.withHeadings(), widths
	}
	for i, w := range widths {
		f.widths[i] = max(f.widths[i], w)
	}
	for _, row := range rows {
		f.p.row(row, f.widths)
	}
}

func when(d *umpirev1.Decision) string { return d.GetTime().AsTime().Format(time.RFC3339) }

// Record prints one past decision, why it was made, and whether it would be made again. It flushes.
func (p *Printer) Record(r *umpirev1.GetDecisionResponse) error {
	d := r.GetDecision()
	p.heading(d)
	p.linef(plain, "Asked by %s; umpire %s took %s.", cmp.Or(d.GetCaller(), "an unnamed caller"), d.GetVersion(), d.GetDuration().AsDuration())
	if d.GetMasked() {
		p.linef(yellow, "A Secret's values are masked in this record.")
	}
	if d.GetIncomplete() {
		p.linef(yellow, "The request or reply was too large or unreadable to record whole.")
	}
	req, recorded := unpack(d.GetRequest()), unpack(d.GetReply())
	if recorded == nil && d.GetError() == nil {
		p.gap()
		p.linef(plain, "%s", d.GetSummary())
	} else {
		p.answer(req, recorded, d.GetError().GetMessage())
	}
	why := "Why"
	if current := unpack(r.GetCurrentReply()); r.GetDiffers() {
		p.gap()
		p.linef(yellow, "The server's version answers differently:")
		p.answer(req, current, "it gives no answer to this request")
		why = "Why it does"
	} else if current != nil {
		p.gap()
		p.linef(faint, "The server's version gives the same answer.")
	}
	p.notes(bold, why, r.GetExplanation())
	return p.Flush()
}

func (p *Printer) heading(d *umpirev1.Decision) {
	p.gap()
	p.linef(bold, "%s  %s  %s  %s", d.GetId(), when(d), d.GetKind(), cmp.Or(d.GetSubject(), "(no subject)"))
}

// unpack is nil for a message that is absent, or that this version cannot read.
func unpack(packed *anypb.Any) proto.Message {
	if m, err := packed.UnmarshalNew(); err == nil {
		return m
	}
	return nil
}

// answer draws a reply of any kind without its explanation, or the refusal if there is no reply.
func (p *Printer) answer(req, reply proto.Message, refused string) {
	p.gap()
	p.wrote = false // some views start with a gap of their own
	switch r := proto.Clone(reply).(type) {
	case *umpirev1.PlanResponse:
		p.planTable(newReport(r, true))
	case decision.Reply:
		m := r.ProtoReflect()
		m.Clear(m.Descriptor().Fields().ByName("explanation"))
		asked, _ := req.(decision.Request)
		p.Decision(asked, r)
	default:
		p.linef(red, "Refused: %s", refused)
	}
	p.wrote = true
}
