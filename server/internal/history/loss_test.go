package history_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// largeSplit is a call whose record has about this many bytes.
func largeSplit(bytes int) *history.Call {
	call := split(2)
	call.Request = &umpirev1.SplitReplicasRequest{Key: strings.Repeat("a", bytes)}
	return call
}

// follow watches for 10 seconds of a synctest bubble. It calls work in the first send, so the watch waits for it.
// It returns the time of each record since then, and the last count of missed records.
func (f fixture) follow(t *testing.T, work func()) (arrivals []time.Duration, missed int64) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	var since time.Time
	err := f.Watch(ctx, &umpirev1.WatchDecisionsRequest{}, func(m proto.Message) error {
		next, _ := m.(*umpirev1.WatchDecisionsResponse)
		if since.IsZero() {
			work()
			time.Sleep(time.Second) // for the queue
			since = time.Now()
		} else if next.GetDecision() != nil {
			arrivals = append(arrivals, time.Since(since))
		}
		missed = next.GetMissed()
		return nil
	})
	storetest.Same(t, true, errors.Is(err, context.DeadlineExceeded))
	return arrivals, missed
}

func TestAWatchDoesNotSleepAfterAFullPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, history.Options{})
		arrivals, missed := f.follow(t, func() {
			for range 20 {
				f.Recorder.Record(largeSplit(300_000)) // four fill a page
			}
		})
		if len(arrivals) != 20 || arrivals[0] != arrivals[19] || missed != 0 {
			t.Errorf("%d were missed, and the others came after %v", missed, arrivals)
		}
	})
}

func TestAWatchCountsWhatItMisses(t *testing.T) {
	for name, c := range map[string]struct{ storeBytes, queueBytes int }{
		"evicted":          {100_000, 0},
		"dropped":          {1 << 20, 100_000},
		"both":             {50_000, 100_000},
		"every one missed": {1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := start(t, history.Options{QueueBytes: c.queueBytes})
			f.db.Memory = store.NewMemory(c.storeBytes)
			f.recordSplits(600) // what is lost before the watch does not count
			arrivals, missed := f.follow(t, func() {
				f.db.failWith(errors.New("connection refused"))
				f.recordSplits(600)
				f.db.failWith(nil)
			})
			if missed == 0 || len(arrivals)+int(missed) != 600 {
				t.Errorf("%s: of 600 records, %d came and %d were missed", name, len(arrivals), missed)
			}
		})
	}
}

func TestLargeRecordsLeaveHalfOfAQueueForSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, history.Options{QueueBytes: 1 << 20})
		for round := 1; round <= 2; round++ {
			f.db.failWith(errors.New("connection refused"))
			for range 20 {
				f.Recorder.Record(largeSplit(100_000))
			}
			f.recordSplits(1000)
			f.db.failWith(nil)
			time.Sleep(5 * time.Second)
			stored := len(f.db.ids(t))
			if large := stored/round - 1000; large < 4 || large > 5 {
				t.Fatalf("%d records were stored after round %d", stored, round)
			}
		}
	})
}

func TestDropsAreLoggedWithoutFloodingWhileTheLogIsBlocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.ErrorLevel)
		reader, blocked := io.Pipe()
		f := start(t, history.Options{DecisionLog: blocked, QueueBytes: 10_000, Logger: zap.New(core)})
		for range 250 {
			f.recordSplits(4)
			time.Sleep(time.Second / 10)
		}
		storetest.Same(t, 3, logs.Len()) // one for each 10 seconds
		go func() { _, _ = io.Copy(io.Discard, reader) }()
		testkit.Must(t, f.Recorder.Close(t.Context()))
		testkit.Must(t, blocked.Close())

		var logged int64
		for _, entry := range logs.FilterField(zap.String("sink", "log")).All() {
			count, _ := entry.ContextMap()["records"].(int64)
			logged += count
		}
		storetest.Same(t, 1000-f.Recorder.Queues[1].Written.Load(), logged)
	})
}

func TestAnEvictionIsRecordedAmongChanges(t *testing.T) {
	call := split(1)
	call.Evicted = decision.FormatEvicted([]string{"old", "é,%", strings.Repeat("a", 5000)})
	got := start(t, history.Options{ChangesOnly: true}).get(t, call)
	storetest.Same(t, []string{"east", "old", "é,%"}, got.GetDecision().GetClusters())
}
