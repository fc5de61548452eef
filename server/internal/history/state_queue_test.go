package history_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// testState is a state in memory whose writes a test can make fail.
type testState struct {
	*state.Memory
	err atomic.Pointer[error]
}

func (s *testState) Put(ctx context.Context, answers []*state.Answer) error {
	if err := s.err.Load(); err != nil {
		return *err
	}
	return s.Memory.Put(ctx, answers)
}

func startFailingState(t *testing.T, err error) (fixture, *testState) {
	current := &testState{Memory: state.NewMemory(64<<20, time.Hour)}
	current.err.Store(&err)
	f := start(t, history.Options{State: current, QueueBytes: 10_000})
	f.StateRetention = time.Hour
	return f, current
}

func splitOf(subject string, replicas int32) *history.Call {
	return decide(decision.Split, &umpirev1.SplitReplicasRequest{
		Subject: subject, Replicas: proto.Int32(replicas), Targets: []*umpirev1.Target{{Name: "east"}},
	})
}

// state returns each row's replicas, and the codes of the warnings.
func (f fixture) state(t *testing.T) (replicas []int32, warnings []string) {
	t.Helper()
	reply, err := f.ListPlacements(t.Context(), &umpirev1.ListPlacementsRequest{PageSize: 1000})
	testkit.Must(t, err)
	for _, row := range reply.GetPlacements() {
		replicas = append(replicas, row.GetReplicas())
	}
	for _, warning := range reply.GetWarnings() {
		warnings = append(warnings, warning.GetCode())
	}
	return replicas, warnings
}

func TestALongOutageLosesNoLatestAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, current := startFailingState(t, errors.New("connection refused"))
		for i := range int32(1000) {
			f.Recorder.Record(splitOf("a", i))
			f.Recorder.Record(splitOf("b", 2*i))
			time.Sleep(100 * time.Millisecond)
		}
		_, warnings := f.state(t)
		storetest.Same(t, []string{"STATE_BEHIND"}, warnings)
		if _, err := f.ForgetSubject(t.Context(), &umpirev1.ForgetSubjectRequest{Subject: "a"}); err == nil {
			t.Error("a subject was forgotten while its answer was queued")
		}

		current.err.Store(nil)
		time.Sleep(3 * time.Second)
		storetest.Same(t, 0, f.Recorder.StateQueue.Bytes()) // no read was needed
		replicas, warnings := f.state(t)
		storetest.Same(t, []int32{999, 1998}, replicas)
		storetest.Same(t, 0, len(warnings))
	})
}

func TestDroppedAnswersAreReportedUntilTheyWouldHaveExpired(t *testing.T) {
	for name, err := range map[string]error{"full": errors.New("connection refused"), "rejected": store.ErrRejected} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const subjects = 100
				f, current := startFailingState(t, err)
				for i := range subjects {
					f.Recorder.Record(splitOf(fmt.Sprint(i), 1))
				}
				time.Sleep(time.Second)
				current.err.Store(nil)
				replicas, warnings := f.state(t)
				storetest.Same(t, []string{"STATE_DROPPED"}, warnings)
				storetest.Same(t, subjects, len(replicas)+int(f.Recorder.StateQueue.Dropped.Load()))

				time.Sleep(time.Hour)
				_, warnings = f.state(t)
				storetest.Same(t, 0, len(warnings))
			})
		})
	}
}

func TestRefusalsLeaveRoomForAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, current := startFailingState(t, errors.New("connection refused"))
		for i := range 100 {
			f.Recorder.Record(splitOf(fmt.Sprint("bad", i), -1))
		}
		f.Recorder.Record(splitOf("good", 1))
		current.err.Store(nil)
		replicas, warnings := f.state(t)
		storetest.Same(t, []int32{1}, replicas)
		storetest.Same(t, []string{"STATE_DROPPED"}, warnings)
	})
}

func TestOnlySomeFailuresMarkASubjectAsRefused(t *testing.T) {
	f := start(t, history.Options{State: state.NewMemory(64<<20, time.Hour)})
	for code := codes.Canceled; code <= codes.Unauthenticated; code++ {
		call := splitOf(code.String(), -1)
		call.Err = status.Error(code, "failed")
		f.Recorder.Record(call)
	}
	reply, err := f.SummarizePlacements(t.Context(), &umpirev1.SummarizePlacementsRequest{})
	testkit.Must(t, err)
	var subjects []string
	for _, refused := range reply.GetRefused() {
		subjects = append(subjects, refused.GetSubject())
	}
	storetest.Same(t, []string{"Internal", "FailedPrecondition", "ResourceExhausted", "InvalidArgument"}, subjects)
}

func TestClosingWritesTheQueuedAnswersOrSaysThatItCannot(t *testing.T) {
	for _, recovers := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			f, current := startFailingState(t, errors.New("connection refused"))
			f.Recorder.Record(splitOf("a", 1))
			if recovers {
				time.AfterFunc(time.Second, func() { current.err.Store(nil) })
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			err := f.Recorder.Close(ctx)
			rows, _ := current.List(t.Context(), state.Filter{}, state.Position{}, 10)
			if (err == nil) != recovers || (len(rows) == 1) != recovers {
				t.Errorf("got %v and %v from a store that recovers: %v", rows, err, recovers)
			}
		})
	}
}

// Each call has another of 1,000 subjects, and none replaces a call that is still queued.
func BenchmarkAnAnswerInMemory(b *testing.B) {
	for _, kind := range []*decision.Kind{decision.Split, decision.Remedy, decision.Placement} {
		text, err := os.ReadFile(filepath.Join(testkit.Root(), "test/bench/run/requests", kind.Name+".yaml"))
		testkit.Must(b, err)
		text, err = yaml.YAMLToJSON(text)
		testkit.Must(b, err)
		req := kind.NewRequest()
		testkit.Must(b, protojson.Unmarshal(text, req))
		reply, err := proto.Marshal(decide(kind, req).Reply)
		testkit.Must(b, err)
		b.Run(kind.Name, func(b *testing.B) {
			current := state.NewMemory(64<<20, time.Hour)
			calls := make([]*state.Call, 1000)
			for i := range calls {
				calls[i] = &state.Call{Kind: &kind.Recorded, Subject: fmt.Sprint("deployment/shop/web-", i), Reply: reply}
			}
			for b.Loop() {
				for _, call := range calls {
					call.Stamp = store.NewID(time.Now(), 1)
				}
				testkit.Must(b, current.Put(b.Context(), state.LatestAnswers(calls)))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(calls)), "ns/call")
		})
	}
}
