package server

import (
	"context"
	"errors"
	"time"
)

// stop goes unready, drains both ports and flushes history, under one deadline.
func (s *Server) stop(ctx context.Context) error {
	s.log.Info("stopping")
	flushBy, cancel := context.WithTimeout(ctx, s.config.ShutdownTimeout)
	defer cancel()
	// A call that hangs must not use up history's time.
	ctx, cancel = context.WithTimeout(ctx, s.config.ShutdownTimeout*3/4)
	defer cancel()
	s.ready.Store(false)
	s.health.Shutdown()
	// Load balancers learn of that late, and until then they still send calls.
	time.Sleep(s.config.ShutdownDelay)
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
		err = errors.New("some calls did not finish in time, and were cut off")
	}
	err = errors.Join(err, s.recorder.Close(flushBy))
	s.log.Info("stopped")
	return err
}
