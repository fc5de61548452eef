//go:build e2e && soak

package soak_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
)

// job makes one call, and checks its answer.
type job func(context.Context, *client.Client) error

var errWrongAnswer = errors.New("a wrong answer")

func newClient(t *testing.T, target string) *client.Client {
	c, err := client.New(target)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// crew is workers that each start a call as soon as their last one ends, as a controller's do after a restart.
type crew struct {
	succeeded atomic.Int64
	start     time.Time
	stopped   atomic.Bool
	workers   sync.WaitGroup

	mu       sync.Mutex
	failures map[string]int
	slowest  time.Duration
}

func startCrew(t *testing.T, c *client.Client, workers int, pause time.Duration, do job) *crew {
	w := &crew{start: time.Now(), failures: map[string]int{}}
	for range workers {
		w.workers.Go(func() {
			for ; !w.stopped.Load(); time.Sleep(pause) {
				start := time.Now()
				err := do(t.Context(), c)
				if errors.Is(err, errWrongAnswer) {
					t.Error(err)
				}
				w.count(err, time.Since(start))
			}
		})
	}
	return w
}

func (w *crew) count(err error, took time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.failures[status.Code(err).String()]++
		return
	}
	w.succeeded.Add(1)
	w.slowest = max(w.slowest, took)
}

// rateOver waits, and returns the calls that succeeded in each second of that time.
func (w *crew) rateOver(length time.Duration) float64 {
	before, start := w.succeeded.Load(), time.Now()
	time.Sleep(length)
	return float64(w.succeeded.Load()-before) / time.Since(start).Seconds()
}

// tally is what a crew has done.
type tally struct {
	succeeded, failed int
	failures          map[string]int
	// goodput is the calls that succeeded in each second, until the last call ended.
	goodput float64
	slowest time.Duration
}

// stop lets the calls under way end.
func (w *crew) stop() tally {
	w.stopped.Store(true)
	w.workers.Wait()
	result := tally{succeeded: int(w.succeeded.Load()), failures: w.failures, slowest: w.slowest}
	result.goodput = float64(result.succeeded) / time.Since(w.start).Seconds()
	for _, n := range w.failures {
		result.failed += n
	}
	return result
}

func (r tally) String() string {
	return fmt.Sprintf("%d succeeded (%.1f a second, the slowest in %s), %d failed %v",
		r.succeeded, r.goodput, r.slowest.Round(time.Millisecond), r.failed, r.failures)
}

func runCrew(t *testing.T, c *client.Client, workers int, length time.Duration, do job) tally {
	w := startCrew(t, c, workers, 0, do)
	time.Sleep(length)
	result := w.stop()
	t.Logf("%d workers: %s", workers, result)
	return result
}
