package view

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// planYAML prints the same text as Message, but converts one item at a time.
// Converting a large plan to YAML in one step takes over ten times as much memory as making the plan.
func (p *Printer) planYAML(reply *umpirev1.PlanResponse) error {
	fields, err := encodeWithoutItems(reply)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name == "items" && len(reply.GetItems()) > 0 {
			p.raw("items:")
			err = p.itemsYAML(reply.GetItems())
		} else {
			err = p.data(fmt.Appendf(nil, "{%q: %s}", name, fields[name]), YAML)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// encodeWithoutItems gives the JSON of each field by its name. The list of items is empty.
func encodeWithoutItems(reply *umpirev1.PlanResponse) (fields map[string]json.RawMessage, err error) {
	rest := &umpirev1.PlanResponse{}
	for field, value := range reply.ProtoReflect().Range {
		rest.ProtoReflect().Set(field, value)
	}
	rest.Items = nil
	text, err := wire.EncodeJSON(rest)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &fields)
	return fields, err
}

func (p *Printer) itemsYAML(items []*umpirev1.PlanItem) error {
	for _, item := range items {
		text, err := wire.EncodeJSON(item)
		if err != nil {
			return err
		}
		if err := p.data(fmt.Appendf(nil, "[%s]", text), YAML); err != nil {
			return err
		}
	}
	return nil
}
