package server

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/refusal"
)

// small is the largest request that is cheap enough to need no accounting beyond its count.
const small = 16 << 10

// quota is an amount that calls take and give back. It has no queue, which would only grow.
type quota struct {
	used    atomic.Int64
	most    int64
	shed    prometheus.Counter
	refused error
}

func (s *Server) newQuota(class, limit string, most int) *quota {
	q := &quota{most: int64(most), refused: &refusal.Error{
		Code: codes.ResourceExhausted, Reason: refusal.ReasonOverloaded, Metadata: map[string]string{"limit": limit, "value": fmt.Sprint(most)},
		Message: fmt.Sprintf("the server is busy, so try again shortly; the limit %s is %d", limit, most),
	}}
	q.shed = s.metrics.watchQuota(class, &q.used)
	return q
}

// try lets a lone call have more than the whole quota, or no call of that size could ever run.
func (q *quota) try(n int) bool {
	if used := q.used.Add(int64(n)); used > q.most && used > int64(n) {
		q.give(n)
		return false
	}
	return true
}

// take sheds the call unless there is room within patience, which is 0 for all but a stream.
func (q *quota) take(n int, patience time.Duration) error {
	const pause = 10 * time.Millisecond
	for ; !q.try(n); patience -= pause {
		if patience <= 0 {
			q.shed.Inc()
			return q.refused
		}
		time.Sleep(pause)
	}
	return nil
}

func wasShed(err error) bool {
	return err != nil && refusal.From(err).Reason == refusal.ReasonOverloaded
}

func (q *quota) give(n int) { q.used.Add(-int64(n)) }

// admit sheds a call if too many of its class are in flight.
func admit(next handler) handler {
	return func(ctx context.Context, c *call) (proto.Message, error) {
		if err := c.method.inFlight.take(1, 0); err != nil {
			return nil, err
		}
		defer c.method.inFlight.give(1)
		return next(ctx, c)
	}
}

// receive reads and decodes the request. A large one first takes its bytes from a
// quota, and a heavy one waits its turn, since decoded it is many times its size.
func (s *Server) receive(next handler) handler {
	decoded := s.decode(next)
	return func(ctx context.Context, c *call) (proto.Message, error) {
		defer s.leave(c)
		data, err := c.link.read(ctx, c)
		if err != nil {
			return nil, err
		}
		if len(data) > small {
			if most := s.config.Limits.Values; c.link.countValues(data, c.request, most) > most {
				return nil, refusal.Limit("max-values", int64(most), "the request holds too many values")
			}
			if err := s.awaitTurn(ctx, c); err != nil {
				return nil, err
			}
		}
		if c.data = data; c.method.batched {
			return next(ctx, c)
		}
		return decoded(ctx, c)
	}
}

// decode decodes a call's bytes. If the answer may be large it waits for a turn, which a batch takes for all its items.
func (s *Server) decode(next handler) handler {
	return func(ctx context.Context, c *call) (proto.Message, error) {
		c.received, c.unread = true, c.link.decode(c.data, c.request)
		if kind := c.method.kind; kind != nil && kind.IsExpensive(c.request, len(c.data)) {
			if err := s.awaitTurn(ctx, cmp.Or(c.within, c)); err != nil {
				return nil, err
			}
		}
		return next(ctx, c)
	}
}

// receiveFirst is receive for the chain. A method that takes a stream of requests receives each itself.
func (s *Server) receiveFirst(next handler) handler {
	received := s.receive(next)
	return func(ctx context.Context, c *call) (proto.Message, error) {
		if c.method.clientStreams {
			return next(ctx, c)
		}
		return received(ctx, c)
	}
}

// expect is told by a link how large a request is, or may be, before the link reads it.
func (c *call) expect(bytes int) error {
	if limit := c.method.size; bytes > limit.bytes {
		return limit.exceeded()
	}
	if bytes <= small || c.method.bulk == nil {
		return nil
	}
	var patience time.Duration
	if c.method.clientStreams {
		// Refusing one message would end the stream, and while it waits flow control holds its bytes at the caller.
		patience = c.method.timeout / 4
	}
	if err := c.method.bulk.take(bytes, patience); err != nil {
		return err
	}
	c.reserved += bytes
	return nil
}

func (s *Server) awaitTurn(ctx context.Context, c *call) error {
	if c.hasTurn || c.method.bulk == nil {
		return nil
	}
	// A call that waits holds a place in flight, so only some may, or they would crowd out the quick ones.
	if err := s.waiting.take(1, 0); err != nil {
		return err
	}
	defer s.waiting.give(1)
	// One that would have too little time left is shed, so that its caller can try elsewhere.
	patience := time.NewTimer(s.config.Limits.CallTimeout / 4)
	defer patience.Stop()
	select {
	case s.turns <- struct{}{}:
		c.hasTurn = true
		return nil
	case <-patience.C:
		s.waiting.shed.Inc()
		return s.waiting.refused
	case <-ctx.Done():
		return ctx.Err()
	}
}

// leave gives back what a call took for its request.
func (s *Server) leave(c *call) {
	if c.hasTurn {
		<-s.turns
	}
	if c.reserved > 0 {
		c.method.bulk.give(c.reserved)
	}
	c.hasTurn, c.reserved = false, 0
}

func (l sizeLimit) exceeded() error {
	return refusal.TooLarge(l.name, int64(l.bytes))
}
