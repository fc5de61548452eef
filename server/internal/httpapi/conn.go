package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/pipeline"
)

var errStoppedReading = status.Error(codes.Canceled, "the caller has stopped reading")

// conn implements pipeline.Conn.
type conn struct {
	w http.ResponseWriter
	r *http.Request
	// isStreaming says that a message has been sent, and so the HTTP status cannot change.
	isStreaming bool
	// hasReplied says the same of a single reply.
	hasReplied bool
	wasShed    bool
}

func (*conn) Transport() string { return pipeline.REST }

func (c *conn) Peer() string { return c.r.RemoteAddr }

func (c *conn) Header(name string) string { return c.r.Header.Get(name) }

func (c *conn) Credentials() auth.Credentials { return credentialsOf(c.r) }

// Abort does nothing, because REST has no stream of requests.
func (*conn) Abort() {}

func (c *conn) Receive(ctx context.Context) (io.ReadCloser, int, error) {
	if c.r.Method == http.MethodGet {
		return http.NoBody, 0, nil
	}
	deadline, _ := ctx.Deadline()
	err := http.NewResponseController(c.w).SetReadDeadline(deadline)
	// The body stays open for discardBody. The ContentLength of a chunked body is pipeline.UnknownSize.
	return io.NopCloser(c.r.Body), int(min(c.r.ContentLength, math.MaxInt32)), err
}

func (c *conn) Decode(data []byte, into proto.Message) error {
	query := c.r.URL.RawQuery
	if c.r.Method == http.MethodGet {
		return decodeQuery(query, into)
	}
	err := wire.DecodeJSON(data, into)
	if query == "" {
		return err
	}
	path := fieldpath.New("?" + prose.Clip(query))
	return refusal.Join(refusal.Invalid(path, "this route takes no query parameters; put the fields in the body"), err)
}

// decodeQuery is as strict as the decoding of a body.
// The gateway would ignore a mistyped filter, and the query would then match everything.
func decodeQuery(query string, into proto.Message) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return refusal.Invalid(nil, "the query is malformed: %v", err)
	}
	fields := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(values[name]) > 1 {
			return refusal.Invalid(fieldpath.New(prose.Clip(name)), "is given more than once")
		}
		fields[name] = values[name][0]
	}
	text, _ := json.Marshal(fields) // strings always encode
	// Decoding would clear the fields that the gateway has set from the path.
	fromQuery := into.ProtoReflect().New().Interface()
	err = wire.DecodeJSON(text, fromQuery)
	proto.Merge(into, fromQuery)
	return err
}

func (*conn) Encode(m proto.Message) ([]byte, error) { return wire.EncodeJSON(m) }

func (c *conn) Reply(reply pipeline.Reply) error {
	if err := http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(reply.Timeout)); err != nil {
		return errStoppedReading
	}
	c.hasReplied = true
	c.setID(reply.ID)
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("Content-Length", strconv.Itoa(len(reply.Data)))
	switch _, err := c.w.Write(reply.Data); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return pipeline.ErrReplyNotRead
	case err != nil:
		return errStoppedReading
	}
	return nil
}

func (c *conn) setID(id string) {
	if id != "" {
		c.w.Header().Set(pipeline.IDHeader, id)
	}
}

func (c *conn) Send(m proto.Message) error { return c.sendLine("result", m) }

// sendLine writes one line of a stream in the gateway's form, where the key is "result" or "error".
func (c *conn) sendLine(key string, m proto.Message) error {
	text, err := wire.EncodeJSON(m)
	if err != nil {
		return err
	}
	control := http.NewResponseController(c.w)
	if !c.isStreaming {
		c.isStreaming = true
		c.w.Header().Set("Content-Type", "application/x-ndjson")
		c.w.Header().Set("X-Accel-Buffering", "no") // otherwise nginx delays the lines
		if err := control.SetReadDeadline(time.Time{}); err != nil {
			return err
		}
	}
	if err := control.SetWriteDeadline(time.Now().Add(sendTimeout)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.w, "{%q:%s}\n", key, text)
	if err != nil || control.Flush() != nil {
		return errStoppedReading
	}
	return nil
}
