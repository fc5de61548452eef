package batch

import (
	"bytes"
	"cmp"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Item is one request of a batch, not decoded yet. A batch is cut up first so that
// a request which cannot be decoded fails only itself.
type Item struct {
	Kind *decision.Kind
	Data []byte
	// Err is set if it is not exactly one of the five.
	Err error
}

// SplitBinary cuts up a batch in protobuf's binary form. The items share its memory.
func SplitBinary(data []byte, limits Limits) (items []Item, err error) {
	for len(data) > 0 {
		number, entry, rest, ok := nextMessage(data)
		if !ok || number != 1 {
			return nil, refusal.Invalid(nil, "the batch is malformed, or has a field other than requests; the server may be older than the client")
		}
		if len(items) == limits.Requests {
			return nil, limits.TooMany()
		}
		// decision.All is in the order of DecisionRequest's fields.
		number, request, extra, ok := nextMessage(entry)
		if data = rest; ok && len(extra) == 0 && int(number) <= len(decision.All) {
			items = append(items, Item{Kind: decision.All[number-1], Data: request})
		} else {
			items = append(items, Item{Err: ErrEmpty})
		}
	}
	return items, nil
}

func nextMessage(data []byte) (number protowire.Number, message, rest []byte, ok bool) {
	number, kind, tag := protowire.ConsumeTag(data)
	if tag < 0 || kind != protowire.BytesType {
		return 0, nil, nil, false
	}
	message, size := protowire.ConsumeBytes(data[tag:])
	if size < 0 {
		return 0, nil, nil, false
	}
	return number, message, data[tag+size:], true
}

// SplitJSON cuts up a batch in JSON.
func SplitJSON(data []byte, limits Limits) (items []Item, err error) {
	const deepest = 1000
	root, _ := jsontree.Parse(string(bytes.TrimPrefix(data, []byte("\uFEFF"))), deepest)
	requests := root.Get("requests")
	if !requests.IsArray() || root.Size() != requests.Size()+len(`{"requests":}`) {
		// It is empty, or else decoding it whole says best what is wrong.
		whole := &umpirev1.BatchDecideRequest{}
		if err := wire.DecodeJSON(data, whole); err != nil || len(whole.GetRequests()) == 0 {
			return nil, err
		}
	}
	for _, entry := range requests.All() {
		if len(items) == limits.Requests {
			return nil, limits.TooMany()
		}
		items = append(items, jsonItem(entry))
	}
	return items, nil
}

func jsonItem(entry *jsontree.Node) Item {
	item := Item{Err: ErrEmpty}
	for name, request := range entry.All() {
		switch kind := decision.Find(name); {
		case !entry.IsObject() || request.String() == "null":
		case kind == nil || kind.Name != name:
			return Item{Err: cmp.Or(wire.DecodeJSON([]byte(`{`+jsontree.String(name).String()+`:{}}`), &umpirev1.DecisionRequest{}), ErrEmpty)}
		case item.Kind != nil:
			return Item{Err: refusal.Invalid(fieldpath.Parse(prose.Clip(name)), "cannot be given together with %s", item.Kind.Name)}
		default:
			item = Item{Kind: kind, Data: []byte(request.String())}
		}
	}
	// The tree keeps only the last of a repeated key, which leaves some of the text unaccounted for.
	if item.Kind != nil && entry.Size() > len(item.Kind.Name)+len(`{"":}`)+len(item.Data) {
		item.Err = wire.DecodeJSON([]byte(entry.String()), &umpirev1.DecisionRequest{})
	}
	return item
}
