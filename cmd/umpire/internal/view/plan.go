package view

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Plan prints a plan as "table", "markdown", "json" or "yaml", and flushes.
// With full, no list is cut short and unchanged items are shown too.
func (p *Printer) Plan(reply *umpirev1.PlanResponse, format string, full bool) error {
	switch format {
	case "table":
		p.planTable(newReport(reply, full))
	case "markdown":
		p.planMarkdown(newReport(reply, full))
	default:
		return p.planData(reply, format)
	}
	return p.Flush()
}

// planData prints what Message would, but an item at a time: the whole text can be many times the plan's size.
func (p *Printer) planData(reply *umpirev1.PlanResponse, format string) error {
	if len(reply.GetItems()) == 0 {
		return p.Message(reply, format)
	}
	shell := &umpirev1.PlanResponse{}
	reply.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		shell.ProtoReflect().Set(field, value)
		return true
	})
	shell.Items = nil
	text, err := wire.EncodeJSON(shell)
	if err == nil {
		text, err = layOut(text, format, "")
	}
	if err != nil {
		return err
	}
	key, open, between, end, last := "\n  \"items\":", " [\n    ", ",\n    ", "\n  ]", "\n"
	if format == "yaml" {
		key, open, between, end, last = "\nitems:", "\n", "\n", "", ""
	}
	before, after, _ := bytes.Cut(text, []byte(key+" []"))
	lead := string(before) + key + open
	for _, item := range reply.GetItems() {
		if text, err = itemData(item, format); err != nil {
			return err
		}
		_, _ = p.out.WriteString(lead) // the next write reports a failure too
		if _, err := p.out.Write(text); err != nil {
			return err
		}
		lead = between
	}
	_, _ = p.out.WriteString(end + string(after) + last) // Flush reports a failed write
	return p.Flush()
}

func itemData(item *umpirev1.PlanItem, format string) ([]byte, error) {
	text, err := wire.EncodeJSON(item)
	if err != nil {
		return nil, err
	}
	if format == "yaml" {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	text, err = layOut(text, format, "    ")
	return bytes.TrimSuffix(text, []byte("\n")), err
}
