//go:build e2e && soak

// Package soak_test overloads default servers. UMPIRE_SOAK says how long TestSoak runs.
package soak_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server"
)

const (
	maxMiB = 256
	// workers is how many callers share a gRPC connection, as a controller's workers do.
	workers = 10
	// hangTimeout ends a call that hangs. It is much longer than the server's own deadline.
	hangTimeout = time.Minute
	// maxSlowdown allows for a machine that has other work.
	maxSlowdown = 4
)

func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("UMPIRE_SOAK"), "5m"))
	testkit.Must(t, err)
	p := testkit.Serve(t)
	mix := newMix(t)
	probes := []caller{grpcCaller(dial(t, p)), restCaller(t, p)}
	var before []time.Duration
	for _, probe := range probes {
		before = append(before, medianLatency(t, probe, mix[0]))
	}
	t.Logf("resident memory before: %d MiB", memoryMiB(t, p, "VmRSS"))

	// Half of the callers use each transport.
	var callers []caller
	for len(callers) < 10*server.DefaultConfig().Limits.InFlight {
		shared := grpcCaller(dial(t, p))
		for range workers {
			callers = append(callers, shared, restCaller(t, p))
		}
	}
	running, stop := context.WithTimeout(t.Context(), length)
	defer stop()
	var all sync.WaitGroup
	calls := &resultCounts{counts: map[callResult]int{}}
	for i, c := range callers {
		all.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for running.Err() == nil {
				calls.add(c.try(t, mix[random.IntN(len(mix))]))
			}
		})
	}
	for name, check := range healthChecks(t, p) {
		all.Go(func() { watchHealth(running, t, name, check) })
	}
	all.Wait()
	t.Logf("%d callers for %s", len(callers), length)
	calls.report(t)

	for i, probe := range probes {
		after := medianLatency(t, probe, mix[0])
		t.Logf("median latency over %s: %s before, %s after", probe.over, before[i], after)
		if after > maxSlowdown*before[i] {
			t.Errorf("%s is more than %d times slower than before", probe.over, maxSlowdown)
		}
		// The load must have released all its quota.
		for _, r := range slices.Compact(slices.Clone(mix)) {
			if end := probe.try(t, r); !end.allowed || end.shed() {
				t.Errorf("after the load, %s", end)
			}
		}
	}
	peak := memoryMiB(t, p, "VmHWM")
	t.Logf("resident memory: %d MiB at its peak, %d MiB after", peak, memoryMiB(t, p, "VmRSS"))
	if peak > maxMiB {
		t.Errorf("the peak is above %d MiB", maxMiB)
	}
	testkit.Must(t, p.Stop())
}

// callResult is how a call ended.
type callResult struct {
	request string
	over    transport
	outcome string
	allowed bool
}

func (e callResult) String() string {
	return fmt.Sprintf("%s over %s: %s", e.request, e.over, e.outcome)
}
func (e callResult) shed() bool {
	return strings.HasPrefix(e.outcome, string(refusal.ReasonOverloaded))
}

func (c caller) try(t *testing.T, r *request) callResult {
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	reply, err := c.call(ctx, r)
	outcome, allowed := r.classify(c.over, reply, err)
	return callResult{r.name, c.over, outcome, allowed}
}

type resultCounts struct {
	mu     sync.Mutex
	counts map[callResult]int
}

func (c *resultCounts) add(e callResult) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[e]++
}

func (c *resultCounts) report(t *testing.T) {
	var calls, answered, shed int
	byText := func(a, b callResult) int { return strings.Compare(a.String(), b.String()) }
	for _, e := range slices.SortedFunc(maps.Keys(c.counts), byText) {
		n := c.counts[e]
		calls += n
		if e.shed() {
			shed += n
		} else if e.outcome == correct {
			answered += n
		}
		if e.allowed {
			t.Logf("%9d  %s", n, e)
		} else {
			t.Errorf("%9d  NOT ALLOWED: %s", n, e)
		}
	}
	t.Logf("%d calls: %d answered, %d shed", calls, answered, shed)
	if answered == 0 || shed == 0 {
		t.Error("an overloaded server must both answer and shed")
	}
}

// healthChecks makes a new HTTP connection each time, as the kubelet does.
func healthChecks(t *testing.T, p *testkit.Process) map[string]func(context.Context) error {
	health := healthpb.NewHealthClient(dial(t, p))
	web := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	checks := map[string]func(context.Context) error{"gRPC health": func(ctx context.Context) error {
		reply, err := health.Check(ctx, &healthpb.HealthCheckRequest{})
		if err == nil && reply.GetStatus() != healthpb.HealthCheckResponse_SERVING {
			return errors.New(reply.GetStatus().String())
		}
		return err
	}}
	for _, path := range []string{"/healthz", "/readyz"} {
		checks[path] = func(ctx context.Context) error {
			req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+path, nil)
			if err != nil {
				return err
			}
			res, err := web.Do(req)
			if err != nil {
				return err
			}
			defer res.Body.Close()
			if res.StatusCode != http.StatusOK {
				return errors.New(res.Status)
			}
			return nil
		}
	}
	return checks
}

func watchHealth(running context.Context, t *testing.T, name string, check func(context.Context) error) {
	var took []time.Duration
	for ; len(took) == 0 || running.Err() == nil; time.Sleep(250 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
		start := time.Now()
		if err := check(ctx); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		took = append(took, time.Since(start).Round(time.Millisecond))
		cancel()
	}
	t.Logf("%s: %d checks, median %s, slowest %s", name, len(took), median(took), slices.Max(took))
}

func medianLatency(t *testing.T, c caller, r *request) time.Duration {
	took := make([]time.Duration, 2000)
	for i := range took {
		start := time.Now()
		if end := c.try(t, r); end.outcome != correct {
			t.Fatalf("with no other caller, %s", end)
		}
		took[i] = time.Since(start)
	}
	return median(took)
}

func median(of []time.Duration) time.Duration { return slices.Sorted(slices.Values(of))[len(of)/2] }

// memoryMiB reads one of Linux's figures for the process, rounded up.
func memoryMiB(t *testing.T, p *testkit.Process, field string) int {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Cmd.Process.Pid))
	testkit.Must(t, err)
	_, rest, _ := strings.Cut(string(text), field+":")
	var kib int
	_, err = fmt.Sscan(rest, &kib)
	testkit.Must(t, err)
	return (kib + 1023) / 1024
}
