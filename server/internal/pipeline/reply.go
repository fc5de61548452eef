package pipeline

import (
	"context"
)

// sendReply encodes the reply, and sends it. The call holds its quota until then, and fails if that fails.
func sendReply(next handler) handler {
	return func(ctx context.Context, c call) result {
		r := next(ctx, c)
		if r.Err != nil || r.reply == nil {
			return r
		}
		data := r.encodedReply
		if data == nil || c.conn.Transport() != GRPC {
			data, r.Err = c.conn.Encode(r.reply)
		}
		// The message can be many times larger than its bytes, and only they are counted.
		r.reply = nil
		if r.Err == nil {
			c.ticket.HoldReply(len(data))
			r.Err = c.conn.Reply(Reply{Data: data, ID: r.ID, Timeout: c.method.Timeout})
		}
		return r
	}
}
