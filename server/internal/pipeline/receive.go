package pipeline

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/admission"
)

// errNoRequest is an error for a single call. For a stream of requests, it is the normal end.
var errNoRequest = status.Error(codes.InvalidArgument, "the call ended before its request did")

// receive reads a request's bytes, within the limits on its size and its number of values.
func (p *Pipeline) receive(next handler) handler {
	return func(ctx context.Context, c call) result {
		data, err := readRequest(ctx, c)
		if err != nil {
			return c.fail(err)
		}
		c.request.data = data
		if p.hasTooManyValues(c, data) {
			return c.fail(refusal.Limit("max-values", int64(p.MaxValues), "the request holds too many values"))
		}
		return next(ctx, c)
	}
}

// readRequest reserves bytes before it reads them. A request of unknown size is first read as a small one.
// If it is longer, it reserves the limit until it has been read.
func readRequest(ctx context.Context, c call) ([]byte, error) {
	body, size, err := c.conn.Receive(ctx)
	if err != nil {
		return nil, readError(err)
	}
	defer body.Close()
	limit := c.method.MaxBytes
	if size == UnknownSize {
		size = min(admission.SmallBytes, limit)
	}
	var data bytes.Buffer
	for reserve := size; size <= limit; reserve = limit {
		if err := reserveBytes(ctx, c, reserve); err != nil {
			return nil, err
		}
		// One more byte shows whether the request is longer.
		if err := readBytes(c, &data, body, size+1-data.Len()); err != nil {
			return nil, readError(err)
		}
		if data.Len() <= size {
			c.ticket.TrimBytes(data.Len())
			return data.Bytes(), nil
		}
		size = max(data.Len(), min(2*size, limit))
	}
	return nil, refusal.TooLarge(c.method.MaxBytesFlag, int64(limit))
}

func reserveBytes(ctx context.Context, c call, size int) error {
	if c.method.ClientStreams && size > admission.SmallBytes {
		// A stream has no deadline of its own.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.method.Timeout)
		defer cancel()
	}
	return c.ticket.ReserveBytes(ctx, size)
}

func readBytes(c call, into *bytes.Buffer, body io.Reader, count int) error {
	if c.method.ClientStreams {
		// A stream may be idle between messages, but not within one, when it holds quota.
		timer := time.AfterFunc(c.method.Timeout, c.conn.Abort)
		defer timer.Stop()
	}
	into.Grow(count + bytes.MinRead)
	_, err := into.ReadFrom(io.LimitReader(body, int64(count)))
	return err
}

func readError(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return errNoRequest
	case errors.Is(err, os.ErrDeadlineExceeded):
		return status.Error(codes.DeadlineExceeded, "the request's body did not arrive in time")
	case status.Code(err) == codes.Unknown:
		return refusal.Invalid(nil, "the request's body cannot be read: %v", err)
	}
	return err
}

func (p *Pipeline) hasTooManyValues(c call, data []byte) bool {
	switch {
	case len(data) <= p.MaxValues: // every value takes at least one byte
		return false
	case c.conn.Transport() == REST:
		return wire.CountJSON(data) > p.MaxValues
	}
	return wire.Count(data, c.request.message, p.MaxValues) > p.MaxValues
}
