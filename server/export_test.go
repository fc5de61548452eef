package server

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/grpc"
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

// HTTPPatterns lists what the HTTP port serves.
func (s *Server) HTTPPatterns() []string { return slices.Sorted(maps.Keys(s.httpRoutes(nil))) }

// GRPCServices lists what the gRPC port serves.
func (s *Server) GRPCServices() map[string]grpc.ServiceInfo { return s.grpc.GetServiceInfo() }
