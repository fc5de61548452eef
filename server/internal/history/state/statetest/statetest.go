// Package statetest checks that a store of the current state does what state.Store says.
package statetest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Retention is how long a store under test must keep an answer.
const Retention = time.Hour

// Run tests a store. Each call of open must return an empty one.
func Run(t *testing.T, open func(*testing.T) state.Store) {
	for name, test := range map[string]func(*testing.T, state.Store){
		"AgreesWithTheModel":        agreesWithTheModel,
		"OrderDoesNotMatter":        orderDoesNotMatter,
		"AnOldAnswerExpires":        anOldAnswerExpires,
		"AnUnknownAnswerHasNoRows":  anUnknownAnswerHasNoRows,
		"RefusalsAreLimited":        refusalsAreLimited,
		"AWarningEndsAndTheIDStays": aWarningEndsAndTheIDStays,
		"LongNamesStayApart":        longNamesStayApart,
		"UsesAndWaitingAreLimited":  usesAndWaitingAreLimited,
		"ARepeatedAnswerKeepsItsID": aRepeatedAnswerKeepsItsID,
		"ALateRecordGivesItsID":     aLateRecordGivesItsID,
		"ReplicasAddUpPastAnInt32":  replicasAddUpPastAnInt32,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

// Call makes a recorded call.
func Call(kind *decision.Kind, subject string, at time.Time, reply proto.Message) *state.Call {
	data, err := proto.Marshal(reply)
	if err != nil {
		panic(err) // the tests' replies are valid
	}
	return &state.Call{Kind: &kind.Recorded, Subject: subject, Stamp: store.NewID(at, 1), IsRecorded: true, Reply: data}
}

// Refusal makes a recorded call that was refused as invalid.
func Refusal(kind *decision.Kind, subject string, at time.Time) *state.Call {
	call := Call(kind, subject, at, nil)
	call.Refusal = "INVALID_REQUEST"
	return call
}

// Split makes a recorded split that gives each cluster the same replicas.
func Split(subject string, at time.Time, replicas int32, clusters ...string) *state.Call {
	reply := &umpirev1.SplitReplicasResponse{}
	for _, cluster := range clusters {
		reply.Targets = append(reply.Targets, &umpirev1.Assignment{Name: cluster, Replicas: replicas})
	}
	return Call(decision.Split, subject, at, reply)
}

// Put stores calls as one batch.
func Put(t testing.TB, s state.Store, calls ...*state.Call) {
	t.Helper()
	must(t, s.Put(t.Context(), state.LatestAnswers(calls)))
}

// Rows reads every matching row, in small pages.
func Rows(t testing.TB, s state.Store, filter state.Filter) (rows []*umpirev1.PlacementRow) {
	t.Helper()
	const pageSize = 7
	for after := (state.Position{}); ; after = state.PositionOf(rows[len(rows)-1]) {
		page, err := s.List(t.Context(), filter, after, pageSize)
		must(t, err)
		if len(page) > pageSize {
			t.Fatalf("a page of %d has %d rows", pageSize, len(page))
		}
		rows = append(rows, page...)
		if len(page) < pageSize {
			return rows
		}
	}
}

func clusters(t *testing.T, s state.Store, only string) (all []*umpirev1.ClusterSummary) {
	t.Helper()
	const pageSize = 2
	for after := ""; ; after = all[len(all)-1].GetName() {
		page, err := s.Clusters(t.Context(), only, after, pageSize)
		must(t, err)
		all = append(all, page...)
		if len(page) != pageSize {
			return all
		}
	}
}

func waiting(t *testing.T, s state.Store) state.Waiting {
	t.Helper()
	result, err := s.Waiting(t.Context())
	must(t, err)
	return result
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform(), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func agree(t *testing.T, s state.Store, m model, random *rand.Rand) {
	t.Helper()
	equal(t, "all rows", Rows(t, s, state.Filter{}), m.rows(state.Filter{}))
	for range 6 {
		filter := randomFilter(random)
		equal(t, fmt.Sprintf("the rows of %+v", filter), Rows(t, s, filter), m.rows(filter))
	}
	for _, only := range []string{"", pick(random, clusterNames), "absent"} {
		equal(t, fmt.Sprintf("the clusters of %q", only), clusters(t, s, only), m.clusters(only))
	}
	agreeOnSubjects(t, s, m)
}

func agreeOnSubjects(t *testing.T, s state.Store, m model) {
	t.Helper()
	equal(t, "what waits", waiting(t, s), m.waiting())
	refused, err := s.Refused(t.Context())
	must(t, err)
	equal(t, "what is refused", refused, m.refused())
	warnings, err := s.Warnings(t.Context())
	must(t, err)
	equal(t, "the warnings", warnings, m.warnings())
}

func agreesWithTheModel(t *testing.T, s state.Store) {
	random := rand.New(rand.NewPCG(1, 1))
	m := model{}
	now := time.Now().Add(-time.Minute)
	for range 60 {
		var answers []answer
		var batch []*state.Call
		for range 1 + random.IntN(8) {
			now = now.Add(time.Millisecond + time.Nanosecond)
			a := randomAnswer(random, now)
			answers = append(answers, a)
			batch = append(batch, a.call())
		}
		m.addBatch(answers)
		Put(t, s, batch...)
		for range random.IntN(3) {
			now = now.Add(time.Millisecond)
			key := randomKey(random)
			found, err := s.Forget(t.Context(), key, store.NewID(now, 1))
			must(t, err)
			equal(t, fmt.Sprintf("whether Forget found %q", key), found, m.forget(key))
		}
		agree(t, s, m, random)
	}
}

func orderDoesNotMatter(t *testing.T, s state.Store) {
	random := rand.New(rand.NewPCG(2, 2))
	m := model{}
	var calls []*state.Call
	for i := range 100 {
		a := randomAnswer(random, time.Now().Add(-time.Minute+time.Duration(i)*time.Millisecond))
		m.add(a)
		calls = append(calls, a.call(), a.call())
	}
	random.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
	for _, call := range calls {
		Put(t, s, call)
	}
	// Departures are left out, because they depend on which rows the store had.
	equal(t, "all rows", Rows(t, s, state.Filter{}), m.rows(state.Filter{}))
	agreeOnSubjects(t, s, m)
	for _, got := range clusters(t, s, "") {
		want := m.cluster(got.GetName())
		got.Time, got.LastDeparture, got.LastLeftOut = want.GetTime(), want.GetLastDeparture(), want.GetLastLeftOut()
		equal(t, "a cluster", got, want)
	}
}

func anOldAnswerExpires(t *testing.T, s state.Store) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 50 {
		Put(t, s, randomAnswer(random, time.Now().Add(-2*Retention+time.Duration(i)*time.Millisecond)).call())
	}
	m := model{}
	for i := range 3 {
		a := randomAnswer(random, time.Now().Add(-Retention/2+time.Duration(i)*time.Millisecond))
		m.addBatch([]answer{a})
		Put(t, s, a.call())
	}
	agree(t, s, m, random)
	gaps, err := s.Gaps(t.Context())
	must(t, err)
	equal(t, "the time of evictions", gaps.EvictedUntil, time.Time{})
}

func anUnknownAnswerHasNoRows(t *testing.T, s state.Store) {
	start := time.Now().Add(-time.Minute)
	check := func(rows int, unknown int64) {
		t.Helper()
		gaps, err := s.Gaps(t.Context())
		must(t, err)
		equal(t, "the unknown answers", gaps.Unknown, unknown)
		equal(t, "the number of rows", len(Rows(t, s, state.Filter{})), rows)
	}
	Put(t, s, Split("web", start, 1, "east"))
	check(1, 0)
	missing := Split("web", start.Add(time.Second), 0)
	missing.IsReplyMissing = true
	Put(t, s, missing)
	check(0, 1)
	equal(t, "the clusters that are known to be left", len(clusters(t, s, "")), 0)
	Put(t, s, Split("web", start.Add(2*time.Second), 0))
	check(0, 0)
}

// The text is random, so that a store cannot compress it.
func longNamesStayApart(t *testing.T, s state.Store) {
	random := rand.New(rand.NewPCG(4, 4))
	text := func(length int) string {
		var b strings.Builder
		for range length {
			b.WriteByte(byte('!' + random.IntN(90)))
		}
		return b.String()
	}
	long := text(1000)
	names := []string{long + "1", long + "2", "a\x00", "a\uFFFD", text(512)}
	reply := &umpirev1.ScheduleFleetResponse{}
	for _, name := range names {
		amounts := map[string]string{name: "1"}
		reply.Clusters = append(reply.Clusters, &umpirev1.ScheduledCluster{Name: name, Used: amounts, Free: amounts})
		w := &umpirev1.ScheduledWorkload{Name: name, Unplaced: 1, WaitsFor: []string{name}}
		for _, cluster := range names {
			w.Targets = append(w.Targets, &umpirev1.Assignment{Name: cluster, Replicas: 1})
		}
		reply.Workloads = append(reply.Workloads, w)
	}
	remedies := &umpirev1.CalculateRemedyActionsResponse{
		Clusters: []*umpirev1.ClusterActions{{Name: names[0], Actions: names}},
	}
	Put(t, s, Call(decision.Schedule, text(1024), time.Now(), reply))
	Put(t, s, Call(decision.Remedy, text(1024), time.Now(), remedies))
	equal(t, "the number of rows", len(Rows(t, s, state.Filter{})), len(names)*len(names))
	equal(t, "the number of clusters", len(clusters(t, s, "")), len(names))
	equal(t, "the rows of one", len(Rows(t, s, state.Filter{Cluster: state.CleanName(names[0])})), len(names))
	equal(t, "its actions", len(clusters(t, s, state.CleanName(names[0]))[0].GetActions()), len(names))
}

func usesAndWaitingAreLimited(t *testing.T, s state.Store) {
	const schedules = state.MaxWaiting + 5
	var calls []*state.Call
	for i := range int32(schedules) {
		at := time.Now().Add(-time.Minute + time.Duration(i)*time.Millisecond)
		calls = append(calls, Call(decision.Schedule, fmt.Sprint("fleet", i), at, &umpirev1.ScheduleFleetResponse{
			Clusters:  []*umpirev1.ScheduledCluster{{Name: "east"}},
			Workloads: []*umpirev1.ScheduledWorkload{{Name: "web", Unplaced: i + 1}},
		}))
	}
	Put(t, s, calls...)
	newest := fmt.Sprint("fleet", schedules-1)
	east := clusters(t, s, "")[0]
	equal(t, "the uses", []int{len(east.GetUses()), int(east.GetSchedules())}, []int{state.MaxUses, schedules})
	equal(t, "the first use", east.GetUses()[0].GetSubject(), newest)
	w := waiting(t, s)
	equal(t, "what waits", []int{len(w.Largest), int(w.Subjects)}, []int{state.MaxWaiting, schedules})
	equal(t, "the first that waits", w.Largest[0].GetSubject(), newest+"/web")
}

func refusalsAreLimited(t *testing.T, s state.Store) {
	const count = state.MaxRefused + 5
	var calls []*state.Call
	for i := range count {
		at := time.Now().Add(-time.Minute + time.Duration(i)*time.Millisecond)
		calls = append(calls, Refusal(decision.Split, fmt.Sprint(i), at))
	}
	Put(t, s, calls...)
	refused, err := s.Refused(t.Context())
	must(t, err)
	equal(t, "the numbers", []int{len(refused.Newest), int(refused.Subjects)}, []int{state.MaxRefused, count})
	equal(t, "the first", refused.Newest[0].GetSubject(), fmt.Sprint(count-1))
}

func aWarningEndsAndTheIDStays(t *testing.T, s state.Store) {
	start := time.Now().Add(-time.Minute)
	code := string(bounds.CannotSurvive)
	warned := func(at time.Time) *state.Call {
		return Call(decision.Split, "web", at, &umpirev1.SplitReplicasResponse{
			Targets: []*umpirev1.Assignment{{Name: "east", Replicas: 1}}, Warnings: []*umpirev1.Note{{Code: code}},
		})
	}
	repeated, late := Split("web", start.Add(time.Second), 1, "east"), warned(start.Add(time.Millisecond))
	repeated.IsRecorded = false
	for _, call := range []*state.Call{warned(start), repeated, late} {
		Put(t, s, call)
	}
	warnings, err := s.Warnings(t.Context())
	must(t, err)
	equal(t, "the warnings", warnings, nil)
	equal(t, "the id", Rows(t, s, state.Filter{})[0].GetDecisionId(), late.Stamp.String())
}

func aRepeatedAnswerKeepsItsID(t *testing.T, s state.Store) {
	start := time.Now().Add(-time.Minute)
	recorded := Split("web", start, 1, "east", "west")
	Put(t, s, recorded)
	for i, step := range []struct {
		replicas int32
		wantID   string
	}{{1, recorded.Stamp.String()}, {1, recorded.Stamp.String()}, {2, ""}} {
		call := Split("web", start.Add(time.Duration(i+1)*time.Second), step.replicas, "west", "east")
		call.IsRecorded = false
		Put(t, s, call)
		row := Rows(t, s, state.Filter{})[0]
		equal(t, "the id", row.GetDecisionId(), step.wantID)
		equal(t, "the time", row.GetTime().AsTime(), call.Stamp.Time())
	}
}

func aLateRecordGivesItsID(t *testing.T, s state.Store) {
	start := time.Now().Add(-time.Minute)
	repeated := Split("web", start.Add(time.Second), 1, "east")
	repeated.IsRecorded = false
	recorded := Split("web", start, 1, "east")
	for _, call := range []*state.Call{repeated, Split("web", start.Add(time.Millisecond), 2, "east"), recorded} {
		Put(t, s, call)
	}
	row := Rows(t, s, state.Filter{})[0]
	equal(t, "the id", row.GetDecisionId(), recorded.Stamp.String())
	equal(t, "the time", row.GetTime().AsTime(), repeated.Stamp.Time())
}

func replicasAddUpPastAnInt32(t *testing.T, s state.Store) {
	const most = 1<<31 - 1
	Put(t, s, Split("a", time.Now(), most, "east"), Split("b", time.Now(), most, "east"))
	equal(t, "the replicas", clusters(t, s, "")[0].GetReplicas(), 2*most)
}
