package batch

import (
	"cmp"
	"encoding/json"

	strictjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/textfile"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// requestsField is the number of the field requests, in BatchDecideRequest and in StreamDecideRequest.
const requestsField = 1

// ErrMalformed refuses a whole batch.
var ErrMalformed = refusal.Invalid(nil,
	"the batch is malformed, or has a field other than requests; the server may be older than the client")

// Item is one entry of a batch, not decoded yet. The server splits a batch before it decodes
// the entries, so that an entry that cannot be decoded does not fail the others.
type Item struct {
	Kind *decision.Kind
	// Data is the decision's request.
	Data []byte
	// Err is set, and the other fields are not, unless the entry is exactly one decision.
	Err error
}

// SplitBinary splits a batch in protobuf's binary form. The items share its memory.
func SplitBinary(data []byte, limits Limits) ([]Item, error) {
	var items []Item
	for len(data) > 0 {
		number, entry, rest, _ := wire.NextField(data)
		if entry == nil || number != requestsField {
			return nil, ErrMalformed
		}
		if len(items) == limits.Requests {
			return nil, limits.tooManyRequests()
		}
		items = append(items, binaryItem(entry))
		data = rest
	}
	return items, nil
}

func binaryItem(entry []byte) Item {
	number, request, rest, _ := wire.NextField(entry)
	kind := kindOf(requestFields.ByNumber(number))
	if kind == nil || request == nil || len(rest) > 0 {
		return Item{Err: ErrNoDecision}
	}
	return Item{Kind: kind, Data: request}
}

// SplitJSON splits a batch in JSON.
func SplitJSON(data []byte, limits Limits) ([]Item, error) {
	var batch *struct {
		Requests []json.RawMessage `json:"requests"`
	}
	text, _ := textfile.Decode(data) // DecodeJSON reports the error
	badKeys, err := strictjson.UnmarshalStrict(text, &batch)
	if err != nil || len(badKeys) > 0 || batch == nil {
		// Decoding the whole batch gives the clearest error.
		return nil, cmp.Or(wire.DecodeJSON(data, &umpirev1.BatchDecideRequest{}), ErrMalformed)
	}
	if len(batch.Requests) > limits.Requests {
		return nil, limits.tooManyRequests()
	}
	items := make([]Item, len(batch.Requests))
	for i, entry := range batch.Requests {
		items[i] = jsonItem(entry)
	}
	return items, nil
}

func jsonItem(entry json.RawMessage) Item {
	var members map[string]json.RawMessage
	repeatedKeys, err := strictjson.UnmarshalStrict(entry, &members)
	var items []Item
	for name, request := range members {
		// A known field that is null counts as absent.
		if kind := kindOf(requestFields.ByJSONName(name)); kind == nil || string(request) != "null" {
			items = append(items, Item{Kind: kind, Data: request})
		}
	}
	switch {
	case err != nil || len(items) == 0:
		return Item{Err: ErrNoDecision}
	case len(items) == 1 && items[0].Kind != nil && len(repeatedKeys) == 0:
		return items[0]
	}
	// Decoding the whole entry gives the clearest error.
	return Item{Err: cmp.Or(wire.DecodeJSON(entry, &umpirev1.DecisionRequest{}), ErrNoDecision)}
}
