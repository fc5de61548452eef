package view

import (
	"cmp"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const noSubject = "(no subject)"

// Record prints one past decision, why it was made, and whether the server would still make it.
func (p *Printer) Record(r *umpirev1.GetDecisionResponse, format string) error {
	if format != Table {
		return p.Message(r, format)
	}
	d := r.GetDecision()
	p.recordHeading(d)
	p.linef(plain, "Asked by %s; umpire %s took %s.",
		cmp.Or(d.GetCaller(), "an unnamed caller"), d.GetVersion(), prose.Duration(d.GetDuration().AsDuration()))
	if d.GetMasked() {
		p.linef(yellow, "A Secret's values are masked in this record.")
	}
	if d.GetRenderedDigest() != "" {
		p.linef(yellow, "The rendered objects are not in this record.")
	} else if d.GetIncomplete() {
		p.linef(yellow, "The request or reply was too large or unreadable, and was not fully recorded.")
	}

	req := unpack(d.GetRequest())
	if recorded := unpack(d.GetReply()); recorded != nil || d.GetError() != nil {
		p.answer(req, recorded, d.GetError().GetMessage())
	} else {
		p.gap()
		p.linef(plain, "%s", d.GetSummary())
	}

	why := "Why"
	current := unpack(r.GetCurrentReply())
	if r.GetDiffers() {
		p.gap()
		p.linef(yellow, "The server's version answers differently:")
		p.answer(req, current, "it gives no answer to this request")
		why = "Why it answers differently"
	} else if current != nil {
		p.gap()
		p.linef(faint, "The server's version gives the same answer.")
	}
	p.lines(bold, why, messages(r.GetExplanation()))
	return p.out.Flush()
}

func (p *Printer) recordHeading(d *umpirev1.Decision) {
	p.gap()
	p.linef(bold, "%s  %s  %s  %s", d.GetId(), timeOf(d), d.GetKind(), cmp.Or(d.GetSubject(), noSubject))
}

// unpack returns nil if the message is absent, or if this version cannot read it.
func unpack(packed *anypb.Any) proto.Message {
	if m, err := packed.UnmarshalNew(); err == nil {
		return m
	}
	return nil
}

// answer prints a plan, or a decision's reply with its warnings. For a nil reply it prints the refusal.
func (p *Printer) answer(req, reply proto.Message, refusal string) {
	p.gap()
	p.needsGap = false // a table would start with a second gap
	switch reply := reply.(type) {
	case *umpirev1.PlanResponse:
		p.planTable(newReport(reply, PlanOptions{Full: true}))
	case decision.Reply:
		req, _ := req.(decision.Request)
		p.decisionTable(req, reply)
		p.lines(yellow, "Warnings", messages(reply.GetWarnings()))
	default:
		p.linef(red, "Refused: %s", refusal)
	}
}
