package view

import (
	"bytes"
	"fmt"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// itemsSyntax says how each format writes the list of a plan's items.
var itemsSyntax = map[string]struct {
	// key starts a line, so no value can contain it.
	key                   string
	start, separator, end string
	// element is the JSON to convert for one item. YAML needs a list, to get the item's dash and indent.
	element string
}{
	JSON: {key: "\n  \"items\":", start: " [\n    ", separator: ",\n    ", end: "\n  ]", element: "%s"},
	YAML: {key: "\nitems:", start: "\n", separator: "\n", element: "[%s]"},
}

// planData prints the same text as Message, but converts one item at a time.
// Converting a large plan in one step can take many times as much memory as making the plan.
func (p *Printer) planData(reply *umpirev1.PlanResponse, format string) error {
	if len(reply.GetItems()) == 0 {
		return p.Message(reply, format)
	}
	rest, err := encodeWithoutItems(reply, format)
	if err != nil {
		return err
	}
	syntax := itemsSyntax[format]
	before, after, _ := bytes.Cut(rest, []byte(syntax.key+" []"))
	prefix := string(before) + syntax.key + syntax.start
	for _, item := range reply.GetItems() {
		jsonText, err := wire.EncodeJSON(item)
		if err != nil {
			return err
		}
		text, err := convert(fmt.Appendf(nil, syntax.element, jsonText), format, "    ")
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(p.out, "%s%s", prefix, text); err != nil {
			return err
		}
		prefix = syntax.separator
	}
	p.raw(syntax.end + string(after))
	return p.out.Flush()
}

// encodeWithoutItems gives the text of the plan with an empty list of items.
func encodeWithoutItems(reply *umpirev1.PlanResponse, format string) ([]byte, error) {
	rest := &umpirev1.PlanResponse{}
	for field, value := range reply.ProtoReflect().Range {
		rest.ProtoReflect().Set(field, value)
	}
	rest.Items = nil
	jsonText, err := wire.EncodeJSON(rest)
	if err != nil {
		return nil, err
	}
	return convert(jsonText, format, "")
}
