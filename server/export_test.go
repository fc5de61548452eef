package server

import (
	"context"

	"google.golang.org/protobuf/proto"
)

// Before runs a hook ahead of a method's handler. Call it before any call is made.
func (s *Server) Before(fullName string, hook func(context.Context)) {
	m := s.methods[fullName]
	handle := m.handle
	m.handle = func(ctx context.Context, c *call) (proto.Message, error) {
		hook(ctx)
		return handle(ctx, c)
	}
}
