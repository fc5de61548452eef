package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/textfile"
)

// EncodeJSON writes a message with its zero values. A field whose absence has a meaning stays absent.
func EncodeJSON(m proto.Message) ([]byte, error) {
	return protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(m)
}

// DecodeJSON reads a message. Its error names every field that it cannot decode. It leaves
// the other fields in m, so that they can be checked too. See refusal.Join.
func DecodeJSON(data []byte, m proto.Message) error {
	text, err := textfile.Decode(data)
	if err != nil {
		return refusal.Invalid(nil, "the request is not text: %v", err)
	}
	decodeErr := protojson.UnmarshalOptions{RecursionLimit: maxJSONDepth}.Unmarshal(text, m)
	if decodeErr == nil {
		return checkOneofs(text, m.ProtoReflect().Descriptor())
	}
	proto.Reset(m)
	if len(bytes.TrimSpace(text)) == 0 {
		return refusal.Invalid(nil, "the request is empty; send a JSON object")
	}
	root, err := jsontree.Parse(string(text), maxJSONDepth)
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		return refusal.Limit("max-depth", maxJSONDepth, "the request is nested more deeply than any setting allows")
	case err != nil:
		return refusal.Invalid(nil, "the request %v%s", err, syntaxErrorLine(text))
	case !root.IsObject():
		return refusal.Invalid(nil, "the request must be an object, not %s", describe(root))
	}
	var d fieldDecoder
	d.decodeMessage(root, m.ProtoReflect(), nil)
	if err := d.bad.Err(); err != nil {
		return err
	}
	// A repeated key ends here, because the tree keeps only its last value.
	return refusal.Invalid(nil, "the request cannot be decoded: %s", prose.Clip(decodeErr.Error()))
}

// syntaxErrorLine returns " (line N)", or "" if the text has no syntax error.
func syntaxErrorLine(text []byte) string {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !ok {
		return ""
	}
	return fmt.Sprintf(" (line %d)", 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
}
