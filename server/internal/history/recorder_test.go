package history_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/decisionlog"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
	"github.com/umpire/umpire/service"
)

// testStore is a store in memory that a test can make fail.
type testStore struct {
	*store.Memory
	mu     sync.Mutex
	err    error
	writes atomic.Int64
}

func (s *testStore) failWith(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
}

func (s *testStore) Write(ctx context.Context, records []*store.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes.Add(1)
	if s.err != nil {
		return s.err
	}
	return s.Memory.Write(ctx, records)
}

func (s *testStore) ids(t *testing.T) (ids []string) {
	for _, r := range storetest.List(t, s, store.Filter{}, storetest.WholePage) {
		ids = append(ids, r.ID.String())
	}
	return ids
}

type fixture struct {
	*history.Service
	db *testStore
}

func start(t *testing.T, options history.Options) fixture {
	db := &testStore{Memory: store.NewMemory(64 << 20)}
	options.Store = db
	options.Logger = cmp.Or(options.Logger, zap.NewNop())
	if options.QueueBytes == 0 {
		options.QueueBytes = 32 << 20
	}
	recorder := history.NewRecorder(options)
	t.Cleanup(func() { _ = recorder.Close(t.Context()) })
	return fixture{&history.Service{Recorder: recorder, Decider: service.New()}, db}
}

// decide makes a real decision, and returns it as a finished call.
func decide(kind *decision.Kind, req decision.Request) *history.Call {
	call := &history.Call{Kind: &kind.Recorded, Start: time.Now(), End: time.Now(), Request: req}
	reply, err := kind.Decide(context.Background(), service.New(), req)
	if err == nil {
		call.Reply = reply
	}
	call.Err = err
	return call
}

// split is a call that gives a number of replicas to a cluster that has 1.
func split(replicas int32) *history.Call {
	return decide(decision.Split, &umpirev1.SplitReplicasRequest{
		Subject: "web", Replicas: proto.Int32(replicas), Targets: []*umpirev1.Target{{Name: "east", Current: 1}},
	})
}

func (f fixture) recordSplits(count int) (ids []string) {
	for range count {
		ids = append(ids, f.Recorder.Record(split(2)))
	}
	return ids
}

func (f fixture) expectCounts(t *testing.T, written, dropped int) {
	t.Helper()
	q := f.Recorder.Queues[0]
	storetest.Same(t, []int{written, dropped}, []int{int(q.Written.Load()), int(q.Dropped.Load())})
}

func TestAnOutageLosesOnlyWhatTheQueueCannotHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 100
		f := start(t, history.Options{QueueBytes: 10_000})
		f.db.failWith(errors.New("connection refused"))
		ids := f.recordSplits(calls)
		time.Sleep(time.Minute)
		f.db.failWith(nil)
		if writes := f.db.writes.Load(); writes < 30 || writes > 40 {
			t.Errorf("%d writes in a minute, want one about every 2 seconds", writes)
		}

		time.Sleep(3 * time.Second)
		stored := f.db.ids(t)
		if len(stored) == 0 || len(stored) == calls {
			t.Fatalf("%d of %d records were stored", len(stored), calls)
		}
		storetest.Same(t, ids[:len(stored)], stored)
		f.expectCounts(t, len(stored), calls-len(stored))
		storetest.Same(t, 0, f.Recorder.Queues[0].Bytes())
	})
}

func TestRejectedRecordsDoNotBlockLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, history.Options{})
		f.db.failWith(fmt.Errorf("%w: bad data", store.ErrRejected))
		f.recordSplits(2)
		time.Sleep(time.Second)
		f.db.failWith(nil)
		ids := f.recordSplits(2500) // more than one batch
		time.Sleep(time.Second)
		storetest.Same(t, ids, f.db.ids(t))
		f.expectCounts(t, 2500, 2)
	})
}

func TestCloseWaitsForTheStoreUntilItsDeadline(t *testing.T) {
	for outage, lost := range map[time.Duration]int{5 * time.Second: 0, time.Minute: 3} {
		synctest.Test(t, func(t *testing.T) {
			f := start(t, history.Options{})
			f.db.failWith(errors.New("connection refused"))
			defer time.AfterFunc(outage, func() { f.db.failWith(nil) }).Stop()
			f.recordSplits(3)
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			if err := f.Recorder.Close(ctx); (err != nil) != (lost > 0) {
				t.Errorf("after an outage of %v, Close gave %v", outage, err)
			}
			f.expectCounts(t, 3-lost, lost)
		})
	}
}

func TestIDsRiseWhenTheClockGoesBack(t *testing.T) {
	f := start(t, history.Options{})
	var ids []string
	for _, seconds := range []int64{100, 100, 50, 200} {
		call := split(2)
		call.End = time.Unix(seconds, 0)
		ids = append(ids, f.Recorder.Record(call))
	}
	if !slices.IsSorted(ids) || len(slices.Compact(ids)) != 4 {
		t.Errorf("got %v", ids)
	}
}

func TestChangesOnly(t *testing.T) {
	f := start(t, history.Options{ChangesOnly: true})
	warned := split(1)
	warned.Reply = &umpirev1.SplitReplicasResponse{Warnings: []*umpirev1.Note{{Code: "A"}}}
	for call, want := range map[*history.Call]bool{split(1): false, split(2): true, split(-1): true, warned: true} {
		if id := f.Recorder.Record(call); (id != "") != want {
			t.Errorf("%v got the id %q", call.Reply, id)
		}
	}
}

func TestAPanicWhileRecordingFailsNoCall(t *testing.T) {
	f := start(t, history.Options{})
	call := split(2)
	call.Reply = &umpirev1.PlanResponse{}
	storetest.Same(t, "", f.Recorder.Record(call))
	f.expectCounts(t, 0, 1)
}

// slowDisk writes at most 500 bytes at a time, and then fails.
type slowDisk struct{ text bytes.Buffer }

func (d *slowDisk) Write(p []byte) (int, error) {
	n, _ := d.text.Write(p[:min(len(p), 500)])
	if n < len(p) {
		return n, errors.New("no space left")
	}
	return n, nil
}

func TestTheLogContinuesFromWhereAWriteFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := &slowDisk{}
		f := start(t, history.Options{DecisionLog: disk})
		ids := f.recordSplits(3)
		time.Sleep(time.Second / 10)
		ids = append(ids, f.Recorder.Record(withNaN()))
		testkit.Must(t, f.Recorder.Close(t.Context()))

		var logged []string
		for d, err := range decisionlog.Read(&disk.text) {
			testkit.Must(t, err)
			logged = append(logged, d.GetId())
		}
		storetest.Same(t, ids, logged)
	})
}
