package server

import (
	"context"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/tap"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/server/internal/auth"
)

// largestHeaders has room for any token.
const largestHeaders = 32 << 10

func (s *Server) newGRPC() *grpc.Server {
	largest := 0
	for _, m := range s.methods {
		largest = max(largest, m.size.bytes)
	}
	options := []grpc.ServerOption{
		grpc.MaxHeaderListSize(largestHeaders),
		grpc.ConnectionTimeout(s.config.Limits.CallTimeout),
		// Streams are unlimited by default. This is for each connection; the chain bounds the whole.
		grpc.MaxConcurrentStreams(uint32(max(256, 2*s.config.Limits.InFlight))),
		// By default a stream's window grows to 16 MiB, all of which a caller may send before it is admitted.
		grpc.StaticStreamWindowSize(64 << 10),
		grpc.StaticConnWindowSize(1 << 20),
		// A new goroutine for each call would grow its stack from nothing each time.
		grpc.NumStreamWorkers(uint32(8 * runtime.GOMAXPROCS(0))),
		// An idle connection should cost little, as every controller keeps one.
		grpc.ReadBufferSize(8 << 10),
		grpc.ForceServerCodecV2(codec{encoding.GetCodecV2(protocodec.Name)}),
		grpc.MaxRecvMsgSize(largest),
		// Clients look up DNS again only when a connection ends, so without an age a new pod would get no calls.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: 5 * time.Minute, Time: time.Minute}),
		grpc.InTapHandle(s.setDeadline),
		// The default policy disconnects a client that pings more than every 5 minutes.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	}
	if s.tls != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.tls)))
	}
	if s.guard != nil {
		options = append(options, grpc.StreamInterceptor(s.guardOthers))
	}
	server := grpc.NewServer(options...)
	for _, service := range s.services() {
		server.RegisterService(service, nil)
		s.health.SetServingStatus(service.ServiceName, healthpb.HealthCheckResponse_SERVING)
	}
	healthpb.RegisterHealthServer(server, healthService{s.health, s.draining})
	reflection.Register(server)
	return server
}

// setDeadline bounds a call from its arrival. Only a context set here reaches the read of its request.
func (s *Server) setDeadline(ctx context.Context, info *tap.Info) (context.Context, error) {
	m := s.methods[info.FullMethodName]
	if m != nil && m.clientStreams {
		ctx, abort := context.WithCancel(ctx)
		return context.WithValue(ctx, abortKey{}, abort), nil
	}
	if deadline, set := ctx.Deadline(); m == nil || m.timeout == 0 || set && time.Until(deadline) <= m.timeout {
		return ctx, nil
	}
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	_ = cancel // gRPC cancels the parent when the call ends
	return ctx, nil
}

// abortKey holds the function that ends the wait for a stream's next message.
type abortKey struct{}

// services describes the methods to gRPC. Each is registered as a stream, which
// is the same on the wire, because a unary handler is called only after its whole
// request is read and decoded, and the chain must see a call before that.
func (s *Server) services() map[string]*grpc.ServiceDesc {
	services := map[string]*grpc.ServiceDesc{}
	for _, name := range slices.Sorted(maps.Keys(s.methods)) {
		m, service := s.methods[name], path.Dir(name)[1:]
		if services[service] == nil {
			services[service] = &grpc.ServiceDesc{ServiceName: service}
		}
		services[service].Streams = append(services[service].Streams, grpc.StreamDesc{
			StreamName: m.name(), ServerStreams: m.serverStreams, ClientStreams: m.clientStreams,
			Handler: func(_ any, stream grpc.ServerStream) error { return s.serveGRPC(m, stream) },
		})
	}
	return services
}

func (s *Server) serveGRPC(m *method, stream grpc.ServerStream) error {
	c := &call{method: m, link: grpcLink{stream}, request: m.newRequest()}
	reply, err := s.chain(stream.Context(), c)
	if err != nil || m.serverStreams {
		return err
	}
	if c.encoded != nil {
		return stream.SendMsg((*frame)(&c.encoded))
	}
	return stream.SendMsg(reply)
}

// guardOthers guards the streams that are not umpire's own methods: reflection needs a known caller, and health is open.
func (s *Server) guardOthers(srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	if s.methods[info.FullMethod] == nil && !strings.HasPrefix(info.FullMethod, "/grpc.health.v1.Health/") {
		if _, err := s.guard.Check(stream.Context(), grpcCredentials(stream.Context()), auth.Known); err != nil {
			return refusal.From(err)
		}
	}
	return next(srv, stream)
}
