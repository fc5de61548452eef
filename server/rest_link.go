package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
)

// sendTimeout is how long a caller may take to read a reply, or one message of a stream.
const sendTimeout = 30 * time.Second

// restLink is a call's link over HTTP.
type restLink struct {
	w http.ResponseWriter
	r *http.Request
	// streaming says that a message has been sent, and so the status too.
	streaming bool
}

func (*restLink) transport() transport        { return overREST }
func (l *restLink) header(name string) string { return l.r.Header.Get(name) }
func (l *restLink) announce(id string)        { l.w.Header().Set(decisionID, id) }

func (l *restLink) read(ctx context.Context, limit sizeLimit) ([]byte, error) {
	if l.r.Method == http.MethodGet {
		return nil, nil
	}
	if l.r.ContentLength > int64(limit.bytes) {
		return nil, limit.exceeded()
	}
	deadline, _ := ctx.Deadline()
	if err := http.NewResponseController(l.w).SetReadDeadline(deadline); err != nil {
		return nil, err
	}
	var body bytes.Buffer
	body.Grow(int(max(0, l.r.ContentLength)) + bytes.MinRead)
	_, err := body.ReadFrom(http.MaxBytesReader(l.w, l.r.Body, int64(limit.bytes)))
	switch {
	case err == nil:
		return body.Bytes(), nil
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, limit.exceeded()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, status.Error(codes.DeadlineExceeded, "the request's body did not arrive in time")
	default:
		return nil, refusal.Invalid("", "the request's body broke off: %v", err)
	}
}

func (l *restLink) decode(data []byte, into proto.Message) error {
	if l.r.Method == http.MethodGet {
		return decodeQuery(l.r.URL.RawQuery, into)
	}
	err := wire.DecodeJSON(data, into)
	if l.r.URL.RawQuery == "" {
		return err
	}
	return refusal.Join(refusal.Invalid("?"+prose.Clip(l.r.URL.RawQuery), "this route takes no query parameters; put the fields in the body"), err)
}

// decodeQuery is as strict as a body's decoding. The gateway's ignores a mistyped filter, which then matches everything.
func decodeQuery(query string, into proto.Message) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return refusal.Invalid("", "the query is malformed: %v", err)
	}
	fields := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(values[name]) > 1 {
			return refusal.Invalid(prose.Clip(name), "is given more than once")
		}
		fields[name] = values[name][0]
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	// The gateway has put the path's fields in already.
	fromQuery := into.ProtoReflect().New().Interface()
	err = wire.DecodeJSON(text, fromQuery)
	proto.Merge(into, fromQuery)
	return err
}

// send writes one line of a stream, in the gateway's form.
func (l *restLink) send(m proto.Message) error { return l.sendAs("result", m) }

func (l *restLink) sendAs(key string, m proto.Message) error {
	text, err := wire.EncodeJSON(m)
	if err != nil {
		return err
	}
	control := http.NewResponseController(l.w)
	if !l.streaming {
		l.streaming = true
		l.w.Header().Set("Content-Type", "application/x-ndjson")
		l.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the lines back
		if err := control.SetReadDeadline(time.Time{}); err != nil {
			return err
		}
	}
	if err := control.SetWriteDeadline(time.Now().Add(sendTimeout)); err != nil {
		return err
	}
	if _, err = l.w.Write(slices.Concat([]byte(`{"`+key+`":`), text, []byte("}\n"))); err == nil {
		err = control.Flush()
	}
	if err != nil {
		return status.Error(codes.Canceled, "the caller has stopped reading")
	}
	return nil
}
