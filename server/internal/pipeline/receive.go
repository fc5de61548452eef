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
// A large request then waits for a heavy slot, because decoding it takes many times its size.
func (p *Pipeline) receive(next handler) handler {
	return func(ctx context.Context, c call) result {
		c.ticket = c.method.Class.NewTicket()
		defer c.ticket.Release()
		data, err := readRequest(ctx, c)
		if err != nil {
			return c.fail(err)
		}
		if p.hasTooManyValues(c, data) {
			return c.fail(refusal.Limit("max-values", int64(p.MaxValues), "the request holds too many values"))
		}
		if len(data) > admission.SmallRequestBytes {
			if err := c.ticket.AwaitHeavySlot(ctx); err != nil {
				return c.fail(err)
			}
		}
		c.request.data = data
		return next(ctx, c)
	}
}

// readRequest reserves bytes before it reads them. If the size is unknown,
// it starts with the size of a small request, and doubles that until the request ends.
func readRequest(ctx context.Context, c call) ([]byte, error) {
	body, size, err := c.conn.Receive(ctx)
	if err != nil {
		return nil, readError(err)
	}
	defer body.Close()
	if c.method.ClientStreams {
		// A stream may be idle between messages, but not within one, when it holds quota.
		timer := time.AfterFunc(c.method.Timeout, c.conn.Abort)
		defer timer.Stop()
	}
	limit := c.method.MaxBytes
	if size == UnknownSize {
		size = min(admission.SmallRequestBytes, limit)
	}
	var data bytes.Buffer
	for size <= limit {
		if err := c.ticket.ReserveBytes(ctx, size); err != nil {
			return nil, err
		}
		// One more byte shows whether the request is longer.
		wanted := size + 1 - data.Len()
		data.Grow(wanted + bytes.MinRead)
		if _, err := data.ReadFrom(io.LimitReader(body, int64(wanted))); err != nil {
			return nil, readError(err)
		}
		if data.Len() <= size {
			return data.Bytes(), nil
		}
		size = max(data.Len(), min(2*size, limit))
	}
	return nil, refusal.TooLarge(c.method.MaxBytesFlag, int64(limit))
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
