package server

import (
	"context"
	"errors"
	"sync"
	"time"
)

// stop goes unready, drains both ports and flushes history, all within the shutdown timeout.
func (s *Server) stop(ctx context.Context) error {
	s.config.Logger.Info("stopping")
	defer s.config.Logger.Info("stopped")
	flushCtx, cancelFlush := context.WithTimeout(ctx, s.config.ShutdownTimeout)
	defer cancelFlush()
	// The last quarter of the time is for history, even if a call hangs.
	drainCtx, cancelDrain := context.WithTimeout(ctx, s.config.ShutdownTimeout*3/4)
	defer cancelDrain()

	s.stopping.Store(true)
	s.health.Shutdown()
	// Load balancers need time to notice that, and until then they still send calls.
	time.Sleep(s.config.ShutdownDelay)

	err := s.drainPorts(drainCtx)
	return errors.Join(err, s.pipeline.Recorder.Close(flushCtx))
}

// drainPorts ends the streams, and waits for the other calls. It cuts them off when ctx ends.
func (s *Server) drainPorts(ctx context.Context) error {
	s.drain()
	ctx, cutOff := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cutOff()
	watcher.Go(func() {
		s.awaitOnlyWatches(ctx)
		cutOff()
	})
	grpcStopped := make(chan struct{})
	go func() {
		defer close(grpcStopped)
		s.grpc.GracefulStop()
	}()
	if s.http.Shutdown(ctx) == nil {
		select {
		case <-grpcStopped:
			return nil
		case <-ctx.Done():
		}
	}
	onlyWatches := s.pipeline.OnlyWatchesRemain()
	s.grpc.Stop()
	_ = s.http.Close() // the timeout is the error to report
	<-grpcStopped
	if onlyWatches {
		s.config.Logger.Info("closed the watches that were not being read")
		return nil
	}
	return errors.New("some calls did not finish in time, and were cut off")
}

// awaitOnlyWatches returns when only watches have been open for a second, or when ctx ends.
// A watch that is not read cannot end by itself. The second is for the last replies of other calls to be sent.
func (s *Server) awaitOnlyWatches(ctx context.Context) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for lastBusy := time.Now(); time.Since(lastBusy) < time.Second; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !s.pipeline.OnlyWatchesRemain() {
			lastBusy = time.Now()
		}
	}
}
