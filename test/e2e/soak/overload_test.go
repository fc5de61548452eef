//go:build e2e && soak

package soak_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
)

// TestOverload calls default servers through a default client, and judges them by the calls that succeed.
func TestOverload(t *testing.T) {
	t.Run("renders", func(t *testing.T) { requireNoFailure(t, 300, renderJob(t, asJSON, 20_000, 20)) })
	t.Run("struct-renders", func(t *testing.T) { requireNoFailure(t, 150, renderJob(t, asStruct, 20_000, 20)) })
	t.Run("batches", func(t *testing.T) { requireNoFailure(t, 100, batchJob(200, 10)) })
	t.Run("large-batch", func(t *testing.T) { requireNoFailure(t, 1, batchJob(1000, 200)) })
	t.Run("goodput", func(t *testing.T) { testGoodput(t, renderJob(t, asStruct, 40_000, 100)) })
	t.Run("memory", func(t *testing.T) { testGoodput(t, renderJob(t, asJSON, 60_000, 200)) })
	t.Run("small-calls", testSmallCalls)
	t.Run("plans", testPlans)
	for _, workers := range []int{8, 100} {
		t.Run(fmt.Sprint("frozen-", workers), func(t *testing.T) { testFrozenServer(t, workers) })
	}
}

const (
	// floodLength is longer than the client's deadline, so that a queue which only grows would show.
	floodLength = 8 * time.Second
	// minShare is how much of its best rate a server must keep.
	minShare = 0.8
)

// serveWithinMemory checks the server's peak memory when the test ends.
func serveWithinMemory(t *testing.T) *testkit.Process {
	p := testkit.Serve(t)
	t.Cleanup(func() {
		peak := memoryMiB(t, p, "VmHWM")
		t.Logf("the server's peak memory: %d MiB", peak)
		if peak > maxMiB {
			t.Errorf("the peak is above %d MiB", maxMiB)
		}
	})
	return p
}

// requireNoFailure is for work that fits in the client's deadline.
func requireNoFailure(t *testing.T, workers int, do job) {
	result := runCrew(t, newClient(t, serveWithinMemory(t).GRPCAddr), workers, floodLength, do)
	if result.failed > 0 {
		t.Error("no call should fail")
	}
}

// testGoodput compares many workers with the few that keep the server busy.
func testGoodput(t *testing.T, do job) {
	p := serveWithinMemory(t)
	c := newClient(t, p.GRPCAddr)
	var peak float64
	succeeded := 0
	for _, workers := range []int{1, 3} {
		result := runCrew(t, c, workers, floodLength/2, do)
		peak = max(peak, result.goodput)
		succeeded += result.succeeded
	}
	// About 30 of the slowest calls fit in the deadline, so 300 workers offer ten times what the server can do.
	for _, workers := range []int{30, 300} {
		flood := runCrew(t, c, workers, 2*floodLength, do)
		t.Logf("goodput is %.0f%% of its peak", 100*flood.goodput/peak)
		if peak == 0 || flood.goodput < minShare*peak {
			t.Errorf("goodput should be at least %.0f%% of its peak", 100*minShare)
		}
		succeeded += flood.succeeded
	}

	counted := countedOK(t, p)
	t.Logf("the client got %d answers, and the server counted %d as OK", succeeded, counted)
	// A server cannot know that a reply which it sent in time was decoded too late.
	if counted < succeeded || counted > succeeded+succeeded/20+1 {
		t.Error("the server's count should be within 5% of the client's")
	}
}

var placementsOK = regexp.MustCompile(
	`umpire_requests_total\{code="OK",method="MergePlacement",transport="grpc"\} (\d+)`)

func countedOK(t *testing.T, p *testkit.Process) int {
	match := placementsOK.FindStringSubmatch(testkit.HTTP(t, http.MethodGet, p.URL+"/metrics", "").Body)
	if match == nil {
		return 0
	}
	count, err := strconv.Atoi(match[1])
	testkit.Must(t, err)
	return count
}

func testSmallCalls(t *testing.T) {
	p := serveWithinMemory(t)
	flooding := newClient(t, p.GRPCAddr)
	const pause = 20 * time.Millisecond
	small := map[string]*crew{
		"on the flood's connection": startCrew(t, flooding, 5, pause, splitJob(t)),
		"on another connection":     startCrew(t, newClient(t, p.GRPCAddr), 5, pause, splitJob(t)),
	}
	runCrew(t, flooding, 300, floodLength, renderJob(t, asJSON, 60_000, 200))
	for where, w := range small {
		result := w.stop()
		t.Logf("small calls %s: %s", where, result)
		if 100*result.failed >= result.succeeded+result.failed {
			t.Error("under 1% should fail")
		}
	}
}

func testPlans(t *testing.T) {
	p := serveWithinMemory(t)
	manifests := largeFleet()
	var plans sync.WaitGroup
	start := time.Now()
	for range 3 {
		plans.Go(func() {
			result := testkit.Umpire(t, manifests, "plan", "-f", "-", "--server", p.GRPCAddr)
			t.Logf("exit status %d after %s", result.Status, time.Since(start).Round(time.Millisecond))
			if result.Status != 0 {
				t.Error(result.Err)
			}
		})
	}
	plans.Wait()
}

func testFrozenServer(t *testing.T, workers int) {
	frozen, other := testkit.Serve(t), testkit.Serve(t)
	w := startCrew(t, newClient(t, frozen.GRPCAddr+","+other.GRPCAddr), workers, 0, splitJob(t))
	time.Sleep(time.Second) // both connections start
	before := w.rateOver(2 * time.Second)
	testkit.Must(t, frozen.Cmd.Process.Signal(syscall.SIGSTOP))
	defer func() { testkit.Must(t, frozen.Cmd.Process.Signal(syscall.SIGCONT)) }()
	time.Sleep(2 * time.Second)
	// The later rates show a client that goes back to the frozen server.
	for _, length := range []time.Duration{time.Second, 3 * time.Second, 3 * time.Second} {
		after := w.rateOver(length)
		t.Logf("the next %s: %.0f calls a second, %.0f%% of before", length, after, 100*after/before)
		if after < minShare*before {
			t.Errorf("the rate should be at least %.0f%% of before", 100*minShare)
		}
	}
	t.Log(w.stop())
}
