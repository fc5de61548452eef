// Package server puts umpire's decisions on the network: gRPC on one port, and
// REST, health and metrics on another. Both transports feed one chain of
// middleware, so a call is treated the same however it arrives.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"
	"golang.org/x/net/netutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"

	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/plan"
)

// Server is a listening umpire server.
type Server struct {
	config   Config
	log      *zap.Logger
	metrics  *metrics
	methods  map[string]*method
	chain    handler
	recorder *history.Recorder
	guard    *auth.Guard // nil with no authentication
	tls      *tls.Config // nil for plaintext
	streams  *quota
	// turns has a place for each heavy decision that may run at once. The other cores stay free for the rest.
	turns chan struct{}
	// waiting counts the calls that wait for a turn.
	waiting *quota

	grpc         *grpc.Server
	http         *http.Server
	grpcListener net.Listener
	httpListener net.Listener
	health       *health.Server
	ready        atomic.Bool
	// draining ends when open streams must close.
	draining context.Context
	drain    context.CancelFunc
}

// New opens both ports. Call Run next: it serves them, and releases them when it returns.
func New(ctx context.Context, config Config) (_ *Server, err error) {
	config = config.withDefaults()
	s := &Server{config: config, log: config.Logger, metrics: newMetrics(), methods: map[string]*method{}, health: health.NewServer()}
	s.draining, s.drain = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			s.release()
		}
		if err != nil && s.recorder != nil {
			err = errors.Join(err, s.recorder.Close(ctx))
		}
	}()
	if config.ShutdownDelay < 0 || config.ShutdownDelay > config.ShutdownTimeout/2 {
		return nil, errors.New("the shutdown delay must be from 0 to half the shutdown timeout")
	}
	if err := s.openAccess(); err != nil {
		return nil, err
	}
	if err := s.openHistory(); err != nil {
		return nil, err
	}
	s.streams = s.newQuota("stream", "max-streams", config.Limits.Streams)
	s.turns = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))
	// The flag that sets it is the one to name, though only a quarter of that may wait.
	s.waiting = s.newQuota("heavy", "max-in-flight", config.Limits.InFlight)
	s.waiting.most = max(1, s.waiting.most/4)
	decider := service.New(service.WithLimits(config.Limits.Decision))
	s.addDecisions(decider)
	s.addBatches()
	s.addHistory(decider)
	s.addPlan(plan.New(plan.WithLimits(config.Limits.Plan)))
	s.chain = invoke
	// The inner contain lets a panic be recorded; the outer one covers the middleware.
	for _, middleware := range slices.Backward([]func(handler) handler{
		s.traced, s.observe, s.contain, s.authorize, admit, s.endStreams, s.record, s.contain, s.receiveFirst,
	}) {
		s.chain = middleware(s.chain)
	}
	s.grpc = s.newGRPC()
	if s.http, err = s.newHTTP(ctx); err != nil {
		return nil, err
	}
	var listen net.ListenConfig
	if s.grpcListener, err = listen.Listen(ctx, "tcp", config.GRPCAddr); err != nil {
		return nil, fmt.Errorf("gRPC address: %w", err)
	}
	if s.httpListener, err = listen.Listen(ctx, "tcp", config.HTTPAddr); err != nil {
		return nil, fmt.Errorf("HTTP address: %w", err)
	}
	s.grpcListener = netutil.LimitListener(s.grpcListener, config.Limits.Connections)
	if s.httpListener = netutil.LimitListener(s.httpListener, config.Limits.Connections); s.tls != nil {
		s.httpListener = tls.NewListener(s.httpListener, s.tls)
	}
	s.ready.Store(true)
	return s, nil
}

// GRPCAddr is the host:port that gRPC is served on.
func (s *Server) GRPCAddr() string { return s.grpcListener.Addr().String() }

// HTTPAddr is the host:port that HTTP is served on.
func (s *Server) HTTPAddr() string { return s.httpListener.Addr().String() }

// Run serves until ctx ends or a listener fails, then lets calls in flight finish.
func (s *Server) Run(ctx context.Context) error {
	defer s.release()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var listeners sync.WaitGroup
	listeners.Go(func() { fail(listenerError{s.grpc.Serve(s.grpcListener)}) })
	listeners.Go(func() { fail(listenerError{s.http.Serve(s.httpListener)}) })
	s.log.Info("serving", zap.String("grpc", s.GRPCAddr()), zap.String("http", s.HTTPAddr()), zap.String("version", version.String()))

	<-ctx.Done()
	var failure listenerError
	errors.As(context.Cause(ctx), &failure)
	err := s.stop(context.WithoutCancel(ctx))
	listeners.Wait()
	return errors.Join(failure.error, err)
}

// listenerError is why a listener ended. It counts only if that was before the stop began.
type listenerError struct{ error }

func (s *Server) release() {
	s.drain()
	for _, listener := range []net.Listener{s.grpcListener, s.httpListener} {
		if listener != nil {
			_ = listener.Close() // already closed after a stop
		}
	}
}
