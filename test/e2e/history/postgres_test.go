//go:build e2e

package history_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// replica is a server's process, and the ids that it has given out.
type replica struct {
	*testkit.Process
	decisions umpirev1.DecisionServiceClient
	history   umpirev1.HistoryServiceClient

	mu  sync.Mutex
	ids []string
}

func serve(t *testing.T, db *testkit.Postgres, args ...string) *replica {
	p := testkit.Serve(t, append([]string{"--history", db.URL}, args...)...)
	conn, err := grpc.NewClient(p.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &replica{
		Process:   p,
		decisions: umpirev1.NewDecisionServiceClient(conn),
		history:   umpirev1.NewHistoryServiceClient(conn),
	}
}

// decide makes n calls, with no retry. Any failure fails the test.
func (r *replica) decide(t *testing.T, n int) {
	for i := range n {
		var trailer metadata.MD
		req := &umpirev1.SplitReplicasRequest{
			Subject:  fmt.Sprint("shop/web-", i),
			Replicas: proto.Int32(5),
			Targets:  []*umpirev1.Target{{Name: "a"}, {Name: "b"}},
		}
		_, err := r.decisions.SplitReplicas(context.Background(), req, grpc.Trailer(&trailer))
		id := trailer.Get("x-decision-id")
		if err != nil || len(id) != 1 {
			t.Errorf("a decision gave the id %q and the error %v", id, err)
			return
		}
		r.mu.Lock()
		r.ids = append(r.ids, id[0])
		r.mu.Unlock()
	}
}

// load decides, at up to 1,000 a second, until the returned function is called.
func (r *replica) load(t *testing.T) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for ; ctx.Err() == nil && !t.Failed(); time.Sleep(20 * time.Millisecond) {
				r.decide(t, 5)
			}
		})
	}
	return func() {
		cancel()
		callers.Wait()
	}
}

// counter reads how many records the store's queue has "written" or "dropped".
func (r *replica) counter(t *testing.T, name string) int {
	t.Helper()
	metric := regexp.MustCompile(`(?m)^umpire_history_` + name + `_total\{sink="store"\} (\S+)$`)
	found := metric.FindStringSubmatch(testkit.HTTP(t, "GET", r.URL+"/metrics", "").Body)
	if found == nil {
		t.Fatalf("no metric counts the records %s", name)
	}
	n, err := strconv.ParseFloat(found[1], 64)
	testkit.Must(t, err)
	return int(n)
}

func (r *replica) waitForEmptyQueue(t *testing.T) {
	testkit.Eventually(t, "every record is written or dropped", func() bool {
		return r.counter(t, "written")+r.counter(t, "dropped") >= len(r.ids)
	})
}

// stored lists the whole history's ids.
func (r *replica) stored(t *testing.T) (ids []string) {
	for req := (&umpirev1.ListDecisionsRequest{PageSize: 1000}); ; {
		page, err := r.history.ListDecisions(t.Context(), req)
		testkit.Must(t, err)
		for _, d := range page.GetDecisions() {
			ids = append(ids, d.GetId())
		}
		req.PageToken = page.GetNextPageToken()
		if req.GetPageToken() == "" {
			return ids
		}
	}
}

// expectEachOnce checks that got has each of the given ids once, except for a number of dropped ones, and no other id.
func expectEachOnce(t *testing.T, given, got []string, dropped int) {
	t.Helper()
	missing := map[string]bool{}
	for _, id := range given {
		missing[id] = true
	}
	for _, id := range got {
		if !missing[id] {
			t.Fatalf("%s is there twice, or was never given out", id)
		}
		delete(missing, id)
	}
	if len(got)+dropped != len(given) {
		t.Errorf("of %d decisions, %d are there and %d counted as dropped", len(given), len(got), dropped)
	}
}

func TestAnOutageFailsNoDecision(t *testing.T) {
	db := testkit.StartPostgres(t)
	// Each server has its own database, so that their records can be counted separately.
	other := testkit.StartPostgres(t)
	normal := serve(t, db)
	tiny := serve(t, other, "--history-queue-bytes=65536")
	stopNormal := normal.load(t)
	stopTiny := tiny.load(t)
	defer stopNormal()
	defer stopTiny()
	waitForWrites := func() {
		for _, r := range []*replica{normal, tiny} {
			before := r.counter(t, "written")
			testkit.Eventually(t, "records are written", func() bool { return r.counter(t, "written") > before+200 })
		}
	}
	waitForWrites()
	db.Stop(t)
	other.Stop(t)
	time.Sleep(10 * time.Second)
	db.Start(t)
	other.Start(t)
	waitForWrites()
	stopNormal()
	stopTiny()

	for _, r := range []*replica{normal, tiny} {
		r.waitForEmptyQueue(t)
		dropped := r.counter(t, "dropped")
		t.Logf("%d decisions, %d dropped", len(r.ids), dropped)
		expectEachOnce(t, r.ids, r.stored(t), dropped)
		if (dropped > 0) != (r == tiny) {
			t.Errorf("%d dropped, want some only from the tiny queue", dropped)
		}
	}
}

func TestReplicasShareOneHistory(t *testing.T) {
	// The replicas start while the database is down, so both of them try to migrate it later.
	db := testkit.StartPostgres(t)
	db.Stop(t)
	a, b := serve(t, db), serve(t, db)
	both := func(n int) {
		var callers sync.WaitGroup
		callers.Go(func() { a.decide(t, n) })
		callers.Go(func() { b.decide(t, n) })
		callers.Wait()
	}
	const early, watched = 10, 300
	both(early)
	db.Start(t)
	a.waitForEmptyQueue(t)
	b.waitForEmptyQueue(t)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	watch, err := a.history.WatchDecisions(ctx, &umpirev1.WatchDecisionsRequest{})
	testkit.Must(t, err)
	_, err = watch.Recv() // the watch has begun
	testkit.Must(t, err)
	both(watched)
	var seen []string
	for len(seen) < 2*watched {
		next, err := watch.Recv()
		testkit.Must(t, err)
		if next.GetDecision() != nil {
			seen = append(seen, next.GetDecision().GetId())
		}
	}
	expectEachOnce(t, slices.Concat(a.ids[early:], b.ids[early:]), seen, 0)
	expectEachOnce(t, slices.Concat(a.ids, b.ids), a.stored(t), 0)
	expectEachOnce(t, slices.Concat(a.ids, b.ids), b.stored(t), 0)
}

func TestACleanStopFlushes(t *testing.T) {
	db := testkit.StartPostgres(t)
	db.Stop(t)
	r := serve(t, db, "--shutdown-timeout=1m")
	r.decide(t, 500) // all are still queued when the stop begins
	stopped := make(chan error, 1)
	go func() { stopped <- r.Stop() }()
	db.Start(t)
	testkit.Must(t, <-stopped)
	expectEachOnce(t, r.ids, serve(t, db).stored(t), 0)
}
