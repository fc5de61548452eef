package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/auth"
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

func (l *restLink) credentials() auth.Credentials { return httpCredentials(l.r) }

func (*restLink) countValues(data []byte, _ proto.Message, _ int) int { return wire.CountJSON(data) }

func (l *restLink) read(ctx context.Context, c *call) ([]byte, error) {
	if l.r.Method == http.MethodGet {
		return nil, nil
	}
	limit, length := c.method.size, int(min(l.r.ContentLength, math.MaxInt32))
	deadline, _ := ctx.Deadline()
	if err := cmp.Or(c.expect(length), http.NewResponseController(l.w).SetReadDeadline(deadline)); err != nil {
		return nil, err
	}
	var body bytes.Buffer
	body.Grow(max(0, length) + bytes.MinRead)
	source := http.MaxBytesReader(l.w, l.r.Body, int64(limit.bytes))
	var err error
	if length < 0 {
		// A chunked body that turns out not to be small may be as large as any.
		if _, err = body.ReadFrom(io.LimitReader(source, small+1)); body.Len() > small {
			if err := c.expect(limit.bytes); err != nil {
				return nil, err
			}
		}
	}
	if err == nil {
		_, err = body.ReadFrom(source)
	}
	switch {
	case err == nil:
		return body.Bytes(), nil
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, limit.exceeded()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, status.Error(codes.DeadlineExceeded, "the request's body did not arrive in time")
	default:
		return nil, refusal.Invalid(nil, "the request's body broke off: %v", err)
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
	return refusal.Join(refusal.Invalid(fieldpath.Parse("?"+prose.Clip(l.r.URL.RawQuery)), "this route takes no query parameters; put the fields in the body"), err)
}

// decodeQuery is as strict as a body's decoding. The gateway's ignores a mistyped filter, which then matches everything.
func decodeQuery(query string, into proto.Message) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return refusal.Invalid(nil, "the query is malformed: %v", err)
	}
	fields := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(values[name]) > 1 {
			return refusal.Invalid(fieldpath.Parse(prose.Clip(name)), "is given more than once")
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
