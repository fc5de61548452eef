package main

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// round is one measurement of a contender. Times are in microseconds.
type round struct {
	decisions, cpu, perSecond, p50, p99 float64
}

func (r round) cpuPerDecision() float64 { return r.cpu / r.decisions }

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (c *contender) measure(ctx context.Context, o options) (round, error) {
	before, err := cpuTime(c.pid)
	if err != nil {
		return round{}, err
	}
	start := time.Now()
	calls, err := runAtFullSpeed(ctx, c.call, o.callers, during(o.time))
	if err != nil {
		return round{}, err
	}
	elapsed := time.Since(start)
	after, err := cpuTime(c.pid)
	if err != nil {
		return round{}, err
	}
	latencies, err := runAtFixedRate(ctx, c.call, c.interval(o.rate), o.time/2)
	if err != nil {
		return round{}, err
	}
	decisions := float64(calls) * float64(c.decisionsPerCall)
	return round{
		decisions: decisions,
		cpu:       micros(after - before),
		perSecond: decisions / elapsed.Seconds(),
		p50:       quantile(latencies, 0.5),
		p99:       quantile(latencies, 0.99),
	}, nil
}

// interval is the time between calls while latency is measured.
func (c *contender) interval(rate int) time.Duration {
	if c.decisionsPerCall > 1 {
		return 5 * time.Second / time.Duration(rate)
	}
	return time.Second / time.Duration(rate)
}

// during returns a condition for runAtFullSpeed that allows at least one call, and ends after d.
func during(d time.Duration) func(int64) bool {
	end := time.Now().Add(d)
	return func(calls int64) bool { return calls == 0 || time.Now().Before(end) }
}

// runAtFullSpeed has each caller make one call after another while more returns true. It returns the number of calls.
func runAtFullSpeed(ctx context.Context, call caller, callers int, more func(calls int64) bool) (int64, error) {
	var calls atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range callers {
		group.Go(func() error {
			for more(calls.Load()) {
				if err := call(ctx); err != nil {
					return err
				}
				calls.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return calls.Load(), err
}

// runAtFixedRate starts a call every interval. Each latency counts from when the call
// should have started, so a stall adds to the latency of every call that it delays.
func runAtFixedRate(ctx context.Context, call caller, interval, span time.Duration) ([]float64, error) {
	// After a stall, the server would refuse more calls than this at once.
	const maxInFlight = 64
	latencies := make([]float64, max(1, span/interval))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxInFlight)
	start := time.Now()
	for i := 0; i < len(latencies) && ctx.Err() == nil; i++ {
		due := start.Add(time.Duration(i+1) * interval)
		sleepUntil(due)
		group.Go(func() error {
			err := call(ctx)
			latencies[i] = micros(time.Since(due))
			return err
		})
	}
	return latencies, group.Wait()
}

// quantile interpolates between the two nearest values.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	position := q * float64(len(sorted)-1)
	below := int(position)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (position-float64(below))*(sorted[above]-sorted[below])
}

func median(values []float64) float64 { return quantile(values, 0.5) }
