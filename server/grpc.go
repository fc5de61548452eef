package server

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
)

func (s *Server) newGRPC() *grpc.Server {
	largest := 0
	for _, m := range s.methods {
		largest = max(largest, m.size.bytes)
	}
	server := grpc.NewServer(
		grpc.ForceServerCodecV2(codec{encoding.GetCodecV2(protocodec.Name)}),
		grpc.MaxRecvMsgSize(largest),
		// Clients look up DNS again only when a connection ends, so without an age a new pod would get no calls.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: 5 * time.Minute, Time: time.Minute}),
		grpc.InTapHandle(s.setDeadline),
		// The default policy disconnects a client that pings more than every 5 minutes.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 10 * time.Second, PermitWithoutStream: true}),
	)
	for _, service := range s.services() {
		server.RegisterService(service, nil)
		s.health.SetServingStatus(service.ServiceName, healthpb.HealthCheckResponse_SERVING)
	}
	healthpb.RegisterHealthServer(server, healthService{s.health, s.draining})
	reflection.Register(server)
	return server
}

// setDeadline bounds a call from its arrival. Only a deadline set here reaches the read of its request.
func (s *Server) setDeadline(ctx context.Context, info *tap.Info) (context.Context, error) {
	m := s.methods[info.FullMethodName]
	if deadline, set := ctx.Deadline(); m == nil || m.timeout == 0 || set && time.Until(deadline) <= m.timeout {
		return ctx, nil
	}
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	_ = cancel // gRPC cancels the parent when the call ends
	return ctx, nil
}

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
			StreamName: m.name(), ServerStreams: m.serverStreams,
			Handler: func(_ any, stream grpc.ServerStream) error { return s.serveGRPC(m, stream) },
		})
	}
	return services
}

func (s *Server) serveGRPC(m *method, stream grpc.ServerStream) error {
	reply, err := s.chain(stream.Context(), &call{method: m, link: grpcLink{stream}, request: m.newRequest()})
	if err != nil || m.serverStreams {
		return err
	}
	return stream.SendMsg(reply)
}

type grpcLink struct{ stream grpc.ServerStream }

func (grpcLink) transport() transport         { return overGRPC }
func (l grpcLink) announce(id string)         { l.stream.SetTrailer(metadata.MD{decisionID: {id}}) }
func (l grpcLink) send(m proto.Message) error { return l.stream.SendMsg(m) }

func (l grpcLink) header(name string) string {
	if values := metadata.ValueFromIncomingContext(l.stream.Context(), name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (l grpcLink) read(_ context.Context, limit sizeLimit) ([]byte, error) {
	var data frame
	if err := l.stream.RecvMsg(&data); err != nil {
		return nil, err
	}
	if len(data) > limit.bytes {
		return nil, limit.exceeded()
	}
	return data, nil
}

func (grpcLink) decode(data []byte, into proto.Message) error { return wire.Decode(data, into) }

// frame is a message that is not decoded yet.
type frame []byte

// codec hands a request over undecoded. gRPC would answer a malformed one itself,
// as INTERNAL and outside the chain.
type codec struct{ encoding.CodecV2 }

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	if f, ok := v.(*frame); ok {
		*f = data.Materialize()
		return nil
	}
	return c.CodecV2.Unmarshal(data, v)
}
