package grpcapi

import (
	"context"

	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

// healthService ends its watches when the server drains. Clients keep them open,
// so a graceful stop would otherwise wait for ever.
type healthService struct {
	*health.Server
	draining context.Context
}

func (h healthService) Watch(req *healthpb.HealthCheckRequest, stream healthpb.Health_WatchServer) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	stopWatching := context.AfterFunc(h.draining, cancel)
	defer stopWatching()
	err := h.Server.Watch(req, watchStream{stream, ctx})
	if h.draining.Err() != nil {
		return stream.Send(&healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_NOT_SERVING})
	}
	return err
}

// watchStream is a stream with another context.
type watchStream struct {
	healthpb.Health_WatchServer
	ctx context.Context
}

func (s watchStream) Context() context.Context { return s.ctx }
