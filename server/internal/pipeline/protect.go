package pipeline

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/refusal"
)

// recoverPanic turns a panic into the failure of one call.
func (p *Pipeline) recoverPanic(next handler) handler {
	return func(ctx context.Context, c call) (r result) {
		defer func() {
			if cause := recover(); cause != nil {
				p.Logger.Error("panic", zap.String("method", c.method.Name()), zap.Any("cause", cause), zap.Stack("stack"))
				r = c.fail(&refusal.Error{
					Code: codes.Internal, Reason: refusal.ReasonInternal,
					Message: "the server failed on this request; its log has the cause",
				})
			}
		}()
		return next(ctx, c)
	}
}

// authorize names the caller. It refuses a caller who lacks the permission, before the request is read.
func (p *Pipeline) authorize(next handler) handler {
	return func(ctx context.Context, c call) result {
		if p.Guard == nil {
			c.caller = userAgentName(c.conn.Header("user-agent"))
			return next(ctx, c)
		}
		var err error
		c.caller, err = p.Guard.Check(ctx, c.conn.Credentials(), c.method.Permission)
		if err != nil {
			return c.fail(err)
		}
		return next(ctx, c)
	}
}

// reauthorize checks a stream's caller again, so that revoking a token ends its streams.
func (p *Pipeline) reauthorize(ctx context.Context, c call) error {
	_, err := p.Guard.Check(ctx, c.conn.Credentials(), c.method.Permission)
	return cmp.Or(err, ctx.Err())
}

// userAgentName is the first word of a User-Agent, without its version.
func userAgentName(agent string) string {
	if end := strings.IndexAny(agent, "/ "); end >= 0 {
		return agent[:end]
	}
	return agent
}

// admit holds a call until its class has room, before its request is read.
func admit(next handler) handler {
	return func(ctx context.Context, c call) result {
		c.ticket = c.method.Class.NewTicketFor(c.conn.Peer())
		defer c.ticket.Release()
		if err := c.ticket.Enter(ctx); err != nil {
			return c.fail(err)
		}
		return next(ctx, c)
	}
}

// openCalls is what a stop needs to know of the open calls.
type openCalls struct {
	// others counts the calls that are not watches.
	others atomic.Int64
	// watchAtDrain says that a watch was open when the server began to drain.
	watchAtDrain atomic.Bool
}

// OnlyWatchesRemain reports whether a drain can now be waiting only for watches whose callers do not read.
func (p *Pipeline) OnlyWatchesRemain() bool {
	return p.open.watchAtDrain.Load() && p.open.others.Load() == 0
}

// trackOpen keeps p.open up to date.
func (p *Pipeline) trackOpen(next handler) handler {
	return func(ctx context.Context, c call) result {
		if c.method.ServerStreams && !c.method.ClientStreams {
			stopWatching := context.AfterFunc(p.Draining, func() { p.open.watchAtDrain.Store(true) })
			defer func() {
				if p.Draining.Err() == nil { // the drain may end the watch before it has started the function
					stopWatching()
				}
			}()
			return next(ctx, c)
		}
		p.open.others.Add(1)
		defer p.open.others.Add(-1)
		return next(ctx, c)
	}
}

// endOnDrain ends a stream when the server drains. A graceful stop would otherwise wait for it for ever.
func (p *Pipeline) endOnDrain(next handler) handler {
	return func(ctx context.Context, c call) result {
		if !c.method.ServerStreams {
			return next(ctx, c)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		conn := c.conn
		stopWatching := context.AfterFunc(p.Draining, func() {
			cancel()
			conn.Abort()
		})
		defer stopWatching()
		r := next(ctx, c)
		if r.Err != nil && p.Draining.Err() != nil {
			r.Err = &refusal.Error{
				Code: codes.Unavailable, Reason: reasonStopping, Message: "the server is stopping; call again",
			}
		}
		return r
	}
}
