package state_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/state/statetest"
)

func TestMemory(t *testing.T) {
	statetest.Run(t, func(*testing.T) state.Store { return state.NewMemory(64<<20, statetest.Retention) })
}

func gapsOf(t *testing.T, s state.Store) state.Gaps {
	t.Helper()
	gaps, err := s.Gaps(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return gaps
}

func TestAFullMemoryEvictsWhatWasDecidedLongestAgo(t *testing.T) {
	s := state.NewMemory(10_000, time.Hour)
	start := time.Now().Add(-time.Minute)
	at := func(i int) time.Time { return start.Add(time.Duration(i) * time.Millisecond) }
	const calls = 200
	for i := range calls {
		statetest.Put(t, s, statetest.Split("busy", at(i), 1, "east"), statetest.Split(fmt.Sprint(1000+i), at(i), 1, "east"))
	}
	rows := statetest.Rows(t, s, state.Filter{})
	kept := len(rows) - 1
	if kept < 10 || kept > 50 || rows[0].GetSubject() != fmt.Sprint(1000+calls-kept) || rows[kept].GetSubject() != "busy" {
		t.Fatalf("it kept %v", rows)
	}
	if got, want := gapsOf(t, s).EvictedUntil, at(calls-kept-1); !got.Equal(want) {
		t.Errorf("it says that it evicted until %v, want %v", got, want)
	}
}

func TestRefusalsEvictOnlyEachOther(t *testing.T) {
	s := state.NewMemory(100_000, time.Hour)
	start := time.Now().Add(-time.Minute)
	statetest.Put(t, s, statetest.Split("quiet", start, 1, "east"))
	for i := range 1000 {
		statetest.Put(t, s, statetest.Refusal(decision.Split, fmt.Sprint(i), start.Add(time.Duration(i+1))))
	}
	rows, gaps := statetest.Rows(t, s, state.Filter{}), gapsOf(t, s)
	if len(rows) != 1 || !gaps.EvictedUntil.IsZero() || gaps.RefusalsEvictedUntil.IsZero() {
		t.Errorf("the row is gone, or the gaps are wrong: %+v", gaps)
	}
}

func TestAHugeAnswerDoesNotEvictTheOthers(t *testing.T) {
	s := state.NewMemory(10_000, time.Hour)
	start := time.Now().Add(-time.Minute)
	statetest.Put(t, s, statetest.Split("small", start, 1, "east"), statetest.Split("huge", start, 1, "east"))
	statetest.Put(t, s, statetest.Split("huge", start.Add(time.Second), 1, clusterNames(0, 500)...))
	rows := statetest.Rows(t, s, state.Filter{})
	if gaps := gapsOf(t, s); len(rows) != 1 || rows[0].GetSubject() != "small" || gaps.Unknown != 1 {
		t.Errorf("it has %v and %+v", rows, gaps)
	}
}

// clusterNames returns some of 1,000 names.
func clusterNames(first, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("cluster-%03d", (first+i)%1000)
	}
	return names
}

func TestMemoryStaysNearItsLimit(t *testing.T) {
	const limit = 8 << 20
	schedule := &umpirev1.ScheduleFleetResponse{}
	remedies := &umpirev1.CalculateRemedyActionsResponse{}
	for _, name := range clusterNames(0, 10) {
		amounts := map[string]string{"cpu": "8", "memory": "16Gi"}
		schedule.Clusters = append(schedule.Clusters, &umpirev1.ScheduledCluster{Name: name, Used: amounts, Free: amounts})
		schedule.Workloads = append(schedule.Workloads, &umpirev1.ScheduledWorkload{Name: name, Unplaced: 1})
		remedies.Clusters = append(remedies.Clusters, &umpirev1.ClusterActions{Name: name, Actions: []string{"Drain"}})
	}
	for name, call := range map[string]func(subject string) *state.Call{
		"split":    func(s string) *state.Call { return statetest.Split(s, time.Now(), 1, clusterNames(0, 3)...) },
		"schedule": func(s string) *state.Call { return statetest.Call(decision.Schedule, s, time.Now(), schedule) },
		"remedy":   func(s string) *state.Call { return statetest.Call(decision.Remedy, s, time.Now(), remedies) },
	} {
		before := liveBytes()
		s := state.NewMemory(limit, time.Hour)
		for i := 0; gapsOf(t, s).EvictedUntil.IsZero(); i++ {
			statetest.Put(t, s, call(fmt.Sprint("deployment/shop/web-", i)))
		}
		if used := liveBytes() - before; used < limit/2 || used > limit*5/4 {
			t.Errorf("%s: a full store of %d bytes takes %d", name, limit, used)
		}
		runtime.KeepAlive(s)
	}
}

func liveBytes() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Each subject is on 3 of 200 clusters, and the last subject is also on the cluster "rare".
func BenchmarkMemoryOf100000Subjects(b *testing.B) {
	const subjects = 100_000
	s := state.NewMemory(64<<20, time.Hour)
	for i := range subjects {
		subject := fmt.Sprintf("deployment/team-%03d/web-%05d", i/1000, i)
		clusters := clusterNames(i%198, 3)
		if i == subjects-1 {
			clusters = slices.Insert(clusters, 0, "rare")
		}
		statetest.Put(b, s, statetest.Split(subject, time.Now(), 2, clusters...))
	}
	if gaps, _ := s.Gaps(b.Context()); !gaps.EvictedUntil.IsZero() {
		b.Fatal("they do not fit")
	}
	for name, filter := range map[string]state.Filter{
		"none":         {},
		"cluster":      {Cluster: "cluster-100"},
		"rare cluster": {Cluster: "rare"},
		"subject":      {Subject: "deployment/team-099/web-99999"},
		"prefix":       {SubjectPrefix: "deployment/team-099/"},
	} {
		b.Run("page/"+name, func(b *testing.B) {
			for b.Loop() {
				if rows, err := s.List(b.Context(), filter, state.Position{}, 50); len(rows) == 0 {
					b.Fatal("no rows", err)
				}
			}
		})
	}
	b.Run("summary", func(b *testing.B) {
		for b.Loop() {
			clusters, err := s.Clusters(b.Context(), "", "", 200)
			_, _ = s.Waiting(b.Context())
			_, _ = s.Refused(b.Context())
			_, _ = s.Warnings(b.Context())
			if len(clusters) != 200 {
				b.Fatal(len(clusters), err)
			}
		}
	})
}

func TestAnAnswerWithTooManyPlacesIsUnknown(t *testing.T) {
	clusters := make([]string, state.MaxPlaces+1)
	for i := range clusters {
		clusters[i] = fmt.Sprint(i)
	}
	for count, wantUnknown := range map[int]bool{state.MaxPlaces: false, state.MaxPlaces + 1: true} {
		answer := state.LatestAnswers([]*state.Call{statetest.Split("web", time.Now(), 1, clusters[:count]...)})[0]
		if answer.Unknown != wantUnknown || (len(answer.Places) == 0) != wantUnknown {
			t.Errorf("of %d places it keeps %d, and Unknown is %v", count, len(answer.Places), answer.Unknown)
		}
	}
}
