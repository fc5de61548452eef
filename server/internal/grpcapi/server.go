// Package grpcapi serves the pipeline's methods over gRPC, with health and reflection.
package grpcapi

import (
	"context"
	"crypto/tls"
	"path"
	"runtime"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/tap"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/pipeline"
)

// Options sets up a gRPC server.
type Options struct {
	// Pipeline must already have all its methods.
	Pipeline *pipeline.Pipeline
	// Health gets a status for each service.
	Health *health.Server
	// TLS is nil for plaintext.
	TLS *tls.Config
	// HandshakeTimeout is how long a new connection may take to start.
	HandshakeTimeout time.Duration
	// StreamsPerConnection is the maximum number of calls on one connection at once.
	StreamsPerConnection int
}

// New returns a server. It starts goroutines, so the caller must stop it even if it never serves.
func New(o Options) *grpc.Server {
	server := grpc.NewServer(o.serverOptions()...)
	for name, service := range o.services() {
		server.RegisterService(service, nil)
		o.Health.SetServingStatus(name, healthpb.HealthCheckResponse_SERVING)
	}
	healthpb.RegisterHealthServer(server, healthService{o.Health, o.Pipeline.Draining})
	reflection.Register(server)
	return server
}

func (o Options) serverOptions() []grpc.ServerOption {
	maxRequestBytes := 0
	for _, m := range o.Pipeline.Methods {
		maxRequestBytes = max(maxRequestBytes, m.MaxBytes)
	}
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(maxRequestBytes),
		grpc.MaxHeaderListSize(pipeline.MaxHeaderBytes),
		grpc.MaxConcurrentStreams(uint32(o.StreamsPerConnection)),
		grpc.ConnectionTimeout(o.HandshakeTimeout),
		// By default a stream's window grows to 16 MiB, and a caller may send all of that before it is admitted.
		grpc.StaticStreamWindowSize(64 << 10),
		grpc.StaticConnWindowSize(1 << 20),
		// A new goroutine for each call would have to grow its stack each time.
		grpc.NumStreamWorkers(uint32(8 * runtime.GOMAXPROCS(0))),
		// Every controller keeps a connection, so an idle one should cost little.
		grpc.ReadBufferSize(8 << 10),
		// Clients look up DNS again only when a connection ends. Without a maximum age, a new pod would get no calls.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: 5 * time.Minute, Time: time.Minute}),
		// The default policy disconnects a client that pings more often than every 5 minutes.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.ForceServerCodecV2(codec{encoding.GetCodecV2(protocodec.Name)}),
		grpc.InTapHandle(o.newCallContext),
		grpc.StreamInterceptor(o.authorizeReflection),
	}
	if o.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(o.TLS)))
	}
	return options
}

// newCallContext bounds a call from its arrival. Only a context that is made here can end the read of a request.
func (o Options) newCallContext(ctx context.Context, info *tap.Info) (context.Context, error) {
	m := o.Pipeline.Methods[info.FullMethodName]
	if m == nil || m.Timeout == 0 {
		return ctx, nil
	}
	if m.ClientStreams {
		ctx, abort := context.WithCancel(context.WithValue(ctx, callerKey{}, ctx))
		return context.WithValue(ctx, abortKey{}, abort), nil
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= m.Timeout {
		return ctx, nil
	}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, callerKey{}, ctx), m.Timeout)
	_ = cancel // gRPC cancels the parent when the call ends
	return ctx, nil
}

// services describes the methods to gRPC. Each is registered as a stream, which is the same on the wire.
// gRPC would call a unary handler only after it has read the request, and the pipeline must see the call before that.
func (o Options) services() map[string]*grpc.ServiceDesc {
	services := map[string]*grpc.ServiceDesc{}
	for _, m := range o.Pipeline.Methods {
		name := path.Dir(m.FullName)[1:]
		if services[name] == nil {
			services[name] = &grpc.ServiceDesc{ServiceName: name}
		}
		services[name].Streams = append(services[name].Streams, grpc.StreamDesc{
			StreamName: m.Name(), ServerStreams: m.ServerStreams, ClientStreams: m.ClientStreams,
			Handler: func(_ any, stream grpc.ServerStream) error { return serve(o.Pipeline, m, stream) },
		})
	}
	return services
}

func serve(p *pipeline.Pipeline, m *pipeline.Method, stream grpc.ServerStream) error {
	response := p.Serve(stream.Context(), m, conn{stream}, m.NewRequest())
	if response.ID != "" {
		stream.SetTrailer(metadata.MD{pipeline.IDHeader: {response.ID}})
	}
	if response.Err != nil {
		setPushback(stream, refusal.From(response.Err))
	}
	return response.Err
}

// setPushback tells gRPC's clients when to retry a call that was shed. A negative time tells them
// not to retry a request that is over a limit, which has the same code.
func setPushback(stream grpc.ServerStream, refused *refusal.Error) {
	if refused.Code != codes.ResourceExhausted {
		return
	}
	pushback := "-1"
	if refused.Reason == refusal.ReasonOverloaded {
		pushback = strconv.FormatInt(refused.RetryAfter.Milliseconds(), 10)
	}
	stream.SetTrailer(metadata.MD{"grpc-retry-pushback-ms": {pushback}})
}

// authorizeReflection requires a known caller for any stream outside the pipeline, except health.
func (o Options) authorizeReflection(
	service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler,
) error {
	if o.Pipeline.Methods[info.FullMethod] == nil && !strings.HasPrefix(info.FullMethod, "/grpc.health.v1.Health/") {
		if _, err := o.Pipeline.Guard.Check(stream.Context(), conn{stream}.Credentials(), auth.Known); err != nil {
			return refusal.From(err)
		}
	}
	return next(service, stream)
}
