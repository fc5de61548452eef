package hub

import (
	"encoding/json"
	"errors"
	"fmt"

	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/prose"
)

// document is an object whose spec and status are not decoded yet.
type document struct {
	Header
	Spec   json.RawMessage `json:"spec"`
	Status json.RawMessage `json:"status"`
}

func readDocument(text []byte) (*document, error) {
	d := &document{}
	err := kjson.UnmarshalCaseSensitivePreserveInts(text, d)
	d.ManagedFields = nil
	return d, err
}

// fieldReader decodes the parts of one object, and keeps the first problem.
type fieldReader struct{ problem string }

// read decodes a part, which may be absent. A field of the wrong type is skipped, and the others are still read.
// But a time or a quantity that is invalid ends the decoding, so those need a call of their own.
func (r *fieldReader) read(path string, text json.RawMessage, into any) (ok bool) {
	if len(text) == 0 {
		return true
	}
	err := kjson.UnmarshalCaseSensitivePreserveInts(text, into)
	if wrongType, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		if wrongType.Field != "" {
			path += "." + wrongType.Field
		}
		r.fail(path, "it cannot be a JSON "+prose.Clip(wrongType.Value))
	} else if err != nil {
		r.fail(path, prose.Quote(err.Error()))
	}
	return err == nil
}

func (r *fieldReader) fail(path, cause string) {
	if r.problem == "" {
		r.problem = fmt.Sprintf("Its field %s cannot be read: %s.", path, cause)
	}
}

func isPresent(text json.RawMessage) bool { return len(text) > 0 && string(text) != "null" }
