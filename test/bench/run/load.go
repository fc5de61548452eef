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

func (r round) cpuEach() float64 { return r.cpu / r.decisions }

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (c *contender) measure(ctx context.Context, o options) (round, error) {
	before, err := cpuTime(c.pid)
	if err != nil {
		return round{}, err
	}
	start := time.Now()
	calls, err := flatOut(ctx, c.call, o.callers, during(o.time))
	if err != nil {
		return round{}, err
	}
	elapsed := time.Since(start)
	after, err := cpuTime(c.pid)
	if err != nil {
		return round{}, err
	}
	latencies, err := paced(ctx, c.call, c.interval(o.rate), o.time/2)
	decisions := float64(calls) * float64(c.perCall)
	return round{decisions, micros(after - before), decisions / elapsed.Seconds(), quantile(latencies, 0.5), quantile(latencies, 0.99)}, err
}

// interval is the time between calls while latency is measured.
func (c *contender) interval(rate int) time.Duration {
	if c.perCall > 1 {
		return 5 * time.Second / time.Duration(rate)
	}
	return time.Second / time.Duration(rate)
}

func during(d time.Duration) func(int64) bool {
	end := time.Now().Add(d)
	return func(calls int64) bool { return calls == 0 || time.Now().Before(end) }
}

// flatOut keeps callers calls in flight while more holds of the number made, and returns that number.
func flatOut(ctx context.Context, call caller, callers int, more func(calls int64) bool) (int64, error) {
	var calls atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range callers {
		group.Go(func() error {
			for ; more(calls.Load()); calls.Add(1) {
				if err := call(ctx); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return calls.Load(), err
}

// paced starts a call every interval. Each latency counts from when the call was
// due, so a stall is charged to every call that it delays.
func paced(ctx context.Context, call caller, interval, span time.Duration) ([]float64, error) {
	// After a stall, more calls than this at once would be shed.
	const mostInFlight = 64
	latencies := make([]float64, max(1, span/interval))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostInFlight)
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
	sorted, at := slices.Sorted(slices.Values(values)), q*float64(len(values)-1)
	below := int(at)
	return sorted[below] + (at-float64(below))*(sorted[min(below+1, len(sorted)-1)]-sorted[below])
}

func median(values []float64) float64 { return quantile(values, 0.5) }
