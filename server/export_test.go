package server

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/server/internal/pipeline"
)

// Before runs a hook before a method's handler. Call it before any call is made.
func (s *Server) Before(fullName string, hook func(context.Context)) {
	m := s.pipeline.Methods[fullName]
	handle := m.Handle
	m.Handle = func(ctx context.Context, req proto.Message, send pipeline.Sender) (proto.Message, error) {
		hook(ctx)
		return handle(ctx, req, send)
	}
}

// HTTPPatterns lists what the HTTP port serves beside the gateway's routes.
func (s *Server) HTTPPatterns() []string { return slices.Sorted(maps.Keys(s.httpOptions().Routes())) }

// GRPCServices lists what the gRPC port serves.
func (s *Server) GRPCServices() map[string]grpc.ServiceInfo { return s.grpc.GetServiceInfo() }
