// Package server puts umpire's decisions on the network: gRPC on one port, and
// REST, health and metrics on another. Both transports use one chain of
// middleware, so a call is treated the same on either.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"
	"golang.org/x/net/netutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"

	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/server/internal/grpcapi"
	"github.com/umpire/umpire/server/internal/httpapi"
	"github.com/umpire/umpire/server/internal/metrics"
	"github.com/umpire/umpire/server/internal/pipeline"
)

// Server is a listening umpire server.
type Server struct {
	config   Config
	pipeline *pipeline.Pipeline

	grpc                       *grpc.Server
	http                       *http.Server
	grpcListener, httpListener net.Listener

	health   *health.Server
	stopping atomic.Bool
	// drain ends the open streams.
	drain context.CancelFunc
}

// New opens both ports. Call Run next: it serves them, and closes them when it returns.
// If New fails, it leaves nothing open or running.
func New(ctx context.Context, config Config) (*Server, error) {
	config = config.withDefaults()
	if config.ShutdownDelay < 0 || config.ShutdownDelay > config.ShutdownTimeout/2 {
		return nil, errors.New("the shutdown delay must be from 0 to half the shutdown timeout")
	}
	m := metrics.New()
	tlsConfig, err := loadTLS(config, m)
	if err != nil {
		return nil, err
	}
	guard, err := newGuard(config, m)
	if err != nil {
		return nil, err
	}
	recorder, err := openHistory(config, m)
	if err != nil {
		return nil, err
	}
	draining, drain := context.WithCancel(context.Background())
	s := &Server{
		config:   config,
		pipeline: newPipeline(draining, config, m, guard, recorder),
		health:   health.NewServer(),
		drain:    drain,
	}
	if err := s.openPorts(ctx, tlsConfig); err != nil {
		return nil, errors.Join(err, recorder.Close(ctx))
	}
	return s, nil
}

func (s *Server) openPorts(ctx context.Context, tlsConfig *tls.Config) (err error) {
	s.http, err = httpapi.New(ctx, s.httpOptions())
	if err != nil {
		return err
	}
	s.grpcListener, err = s.listen(ctx, s.config.GRPCAddr)
	if err != nil {
		return fmt.Errorf("gRPC address: %w", err)
	}
	s.httpListener, err = s.listen(ctx, s.config.HTTPAddr)
	if err != nil {
		return errors.Join(fmt.Errorf("HTTP address: %w", err), s.grpcListener.Close())
	}
	if tlsConfig != nil {
		s.httpListener = tls.NewListener(s.httpListener, tlsConfig)
	}
	// The gRPC server comes last, because it starts goroutines that only Run stops.
	s.grpc = grpcapi.New(grpcapi.Options{
		Pipeline:         s.pipeline,
		Health:           s.health,
		TLS:              tlsConfig,
		HandshakeTimeout: s.config.Limits.CallTimeout,
		// This is more than the queues of heavy calls hold. Otherwise they could keep small calls from being sent.
		StreamsPerConnection: max(2048, 16*s.config.Limits.InFlight),
	})
	return nil
}

func (s *Server) httpOptions() httpapi.Options {
	c := s.config
	return httpapi.Options{
		Pipeline:       s.pipeline,
		IsStopping:     s.stopping.Load,
		LoopbackOnly:   s.pipeline.Guard == nil && !c.Auth.Insecure,
		OpenMetrics:    c.Auth.OpenMetrics,
		Profiling:      c.Profiling,
		Notice:         c.Notice,
		ReadTimeout:    c.Limits.CallTimeout,
		MaxCallTimeout: max(c.Limits.CallTimeout, c.Limits.PlanTimeout),
	}
}

func (s *Server) listen(ctx context.Context, addr string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	return netutil.LimitListener(listener, s.config.Limits.Connections), nil
}

// GRPCAddr is the host:port that gRPC is served on.
func (s *Server) GRPCAddr() string { return s.grpcListener.Addr().String() }

// HTTPAddr is the host:port that HTTP is served on.
func (s *Server) HTTPAddr() string { return s.httpListener.Addr().String() }

// Run serves until ctx ends or a listener fails. Then it lets the calls in flight finish.
func (s *Server) Run(ctx context.Context) error {
	// Each Serve closes its listener when it returns.
	var serving sync.WaitGroup
	defer serving.Wait()
	ended := make(chan error, 2)
	serving.Go(func() { ended <- s.grpc.Serve(grpcapi.Listener{Listener: s.grpcListener}) })
	serving.Go(func() { ended <- s.http.Serve(s.httpListener) })
	s.config.Logger.Info("serving",
		zap.String("grpc", s.GRPCAddr()), zap.String("http", s.HTTPAddr()), zap.String("version", version.String()))

	var listenerErr error
	select {
	case <-ctx.Done():
	case listenerErr = <-ended:
	}
	return errors.Join(listenerErr, s.stop(context.WithoutCancel(ctx)))
}
