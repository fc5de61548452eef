package server

import (
	"context"
	"fmt"
)

// stop goes unready, then drains both ports under one deadline.
func (s *Server) stop(ctx context.Context) error {
	s.log.Info("stopping")
	ctx, cancel := context.WithTimeout(ctx, s.config.ShutdownTimeout)
	defer cancel()
	s.ready.Store(false)
	s.health.Shutdown()
	s.drain()

	drained := make(chan struct{})
	go func() {
		defer close(drained)
		s.grpc.GracefulStop()
	}()
	err := s.http.Shutdown(ctx)
	select {
	case <-drained:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		s.grpc.Stop()
		_ = s.http.Close() // the deadline is the error to report
		<-drained
		return fmt.Errorf("calls were still running after %s, and were cut off", s.config.ShutdownTimeout)
	}
	s.log.Info("stopped")
	return nil
}
