package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/server/internal/history/postgres"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/state/statetest"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

func TestUpgrade(t *testing.T) {
	root := database(testkit.StartPostgres(t).URL)
	for name, test := range map[string]func(*testing.T, database){
		"AnOldWriterIsReadThroughout":     anOldWriterIsReadThroughout,
		"AnOpenWriteIsNotMissed":          anOpenWriteIsNotMissed,
		"TheBackfillResumes":              theBackfillResumes,
		"LargeRepliesTakeSeveralSteps":    largeRepliesTakeSeveralSteps,
		"OnlyUnwrittenAnswersAreBacklog":  onlyUnwrittenAnswersAreBacklog,
		"UnreadRecordsDoNotExpire":        unreadRecordsDoNotExpire,
		"ARollbackKeepsTheBacklogBounded": aRollbackKeepsTheBacklogBounded,
		"TheTablesGoBesideTheRecords":     theTablesGoBesideTheRecords,
		"ANewerStateLeavesHistoryWorking": aNewerStateLeavesHistoryWorking,
		"ARoleIsAllowedToMigrate":         func(t *testing.T, d database) { aLimitedRole(t, d, "GRANT CREATE", false) },
		"TheOwnerMigrates":                func(t *testing.T, d database) { aLimitedRole(t, d, "UPDATE, DELETE", true) },
	} {
		t.Run(name, func(t *testing.T) {
			d := root.newSchema(t)
			listAll(t, d.open(t, 0)) // it now has the tables of the first release
			test(t, d)
		})
	}
}

func recordOf(call *state.Call) *store.Record {
	return &store.Record{
		ID: call.Stamp, Kind: call.Kind.Name, Subject: call.Subject, Outcome: decision.Changed, Reply: call.Reply,
	}
}

// splitRecord puts n replicas of a subject on one cluster, at the time ago(n).
func splitRecord(subject string, n int) *store.Record {
	return recordOf(statetest.Split(subject, ago(n), int32(n), "east"))
}

// oldWriter writes as the first release does, with only the privileges that its docs ask for.
type oldWriter struct {
	*pgx.Conn
	insert string
}

func (d database) withHistoryRole(t *testing.T) database {
	return d.withRole(t, documentedSQL(t, "history-postgres.md", "GRANT"), "umpire")
}

func (d database) oldWriter(t *testing.T) oldWriter {
	return oldWriter{d.withHistoryRole(t).run(t, ""), released(t, "insert.sql")}
}

func (w oldWriter) write(ctx context.Context, records ...*store.Record) error {
	var (
		ids, replies    [][]byte
		kinds, subjects []string
		codes           []int32
	)
	for _, r := range records {
		ids, replies = append(ids, r.ID[:]), append(replies, r.Reply)
		kinds, subjects, codes = append(kinds, r.Kind), append(subjects, r.Subject), append(codes, r.Code)
	}
	n := len(records)
	texts, lists := make([]string, n), slices.Repeat([]string{"{east}"}, n)
	numbers, flags, messages := make([]int64, n), make([]bool, n), make([][]byte, n)
	_, err := w.Exec(ctx, w.insert, ids, kinds, subjects, texts, texts, texts, numbers, codes, flags, flags,
		lists, lists, numbers, messages, replies, messages)
	return err
}

// pauseCatchUp holds the catch-up's lock, as another replica would, until the returned function is called.
func (d database) pauseCatchUp(t *testing.T) (resume func()) {
	conn := d.run(t, fmt.Sprintf("SELECT pg_advisory_lock(%d)", postgres.CatchUpLock))
	return func() { testkit.Must(t, conn.Close(t.Context())) }
}

func isCatchingUp(t *testing.T, s *postgres.Store) bool {
	gaps, err := s.State.Gaps(t.Context())
	testkit.Must(t, err)
	return gaps.IsCatchingUp
}

// Each record has a subject of its own, so that no later record can hide one that is missed.
func anOldWriterIsReadThroughout(t *testing.T, d database) {
	old := d.oldWriter(t)
	var want []string
	writeOne := func() {
		n := len(want) + 1
		testkit.Must(t, old.write(t.Context(), splitRecord(fmt.Sprintf("s%06d", n), n)))
		want = append(want, fmt.Sprintf("s%06d east %[1]d", n))
	}
	writeOne()
	logs, seen := observer.New(zap.InfoLevel)
	var replicas []*postgres.Store
	for range 3 {
		replicas = append(replicas, d.openWith(t, postgres.Options{StateRetention: time.Hour, Logger: zap.New(logs)}))
	}
	for start := time.Now(); seen.FilterMessage("migrated the current state").Len() == 0; writeOne() {
		if time.Since(start) > time.Minute {
			t.Fatal(seen.All())
		}
	}
	for range 20 {
		writeOne()
	}
	for _, s := range replicas {
		storetest.Same(t, want, placements(t, s.State))
	}

	refusal, plan, future := splitRecord("s000001", 900_001), splitRecord("s000001", 900_002), splitRecord("new", 900_003)
	refusal.Code, plan.Kind, future.Kind = 3, "plan", "kind-of-a-later-release"
	cancelled, answered := splitRecord("s000003", 900_005), splitRecord("s000002", 900_000)
	cancelled.Code, answered.Code = 1, 3
	testkit.Must(t, old.write(t.Context(), refusal, plan, future, cancelled, answered, splitRecord("s000002", 900_004)))
	want[1] = "s000002 east 900004"
	testkit.Eventually(t, "the views have it, with no call to a server", func() bool {
		return slices.Equal(want, d.lines(t, `SELECT subject, cluster, replicas FROM umpire_placements ORDER BY 1`))
	})
	storetest.Same(t, []string{"s000001 split"}, d.lines(t, `SELECT subject, kind FROM umpire_refused`))
}

func anOpenWriteIsNotMissed(t *testing.T, d database) {
	slow := d.oldWriter(t)
	tx, err := slow.Begin(t.Context())
	testkit.Must(t, err)
	testkit.Must(t, slow.write(t.Context(), splitRecord("slow", 2)))
	s := d.openState(t, time.Hour)
	testkit.Eventually(t, "the migration waits", func() bool {
		return len(d.lines(t, `SELECT FROM pg_locks WHERE relation = 'umpire_decisions'::regclass AND NOT granted`)) > 0
	})
	// This waits behind the migration, which must give up.
	testkit.Must(t, d.oldWriter(t).write(t.Context(), splitRecord("other", 1)))
	testkit.Must(t, tx.Commit(t.Context()))
	storetest.Same(t, []string{"other east 1", "slow east 2"}, placements(t, s.State))
}

func theBackfillResumes(t *testing.T, d database) {
	const count = 2*postgres.CatchUpRecords + 1
	var records []*store.Record
	for n := 1; n <= count; n++ {
		records = append(records, splitRecord(fmt.Sprint(n), n))
	}
	expired := recordOf(statetest.Split("expired", time.Now().Add(-2*time.Hour), 1, "east"))
	testkit.Must(t, d.oldWriter(t).write(t.Context(), append(records, expired)...))
	resume := d.pauseCatchUp(t)
	first := d.openState(t, time.Hour)
	storetest.Same(t, true, isCatchingUp(t, first))
	found, err := first.State.Forget(t.Context(), state.Key{Subject: "2"}, store.NewID(time.Now(), 0))
	testkit.Must(t, err)
	storetest.Same(t, false, found)

	// The step that has the oldest record waits for this lock, and the server stops during that step.
	blocker := d.run(t, `BEGIN; INSERT INTO umpire_state_answers (subject, kind, cluster, stamp, decision_id, digest,
		unknown, actions) VALUES ('1', 'split', '', 'twelve bytes', '', 0, false, '{}')`)
	resume()
	testkit.Eventually(t, "the newest records are read", func() bool {
		return d.lines(t, `SELECT min(replicas), count(*) FROM umpire_placements`)[0] == fmt.Sprint(3, count-2)
	})
	storetest.Same(t, []string{records[0].ID.String()}, d.lines(t, `SELECT encode(id, 'hex') FROM umpire_state_backfill`))
	storetest.Same(t, true, isCatchingUp(t, first))
	first.Close()
	testkit.Must(t, blocker.Close(t.Context()))
	storetest.Same(t, count-1, len(placements(t, d.openState(t, time.Hour).State)))
}

func largeRepliesTakeSeveralSteps(t *testing.T, d database) {
	old := d.oldWriter(t)
	var want []string
	writeLarge := func() {
		var records []*store.Record
		for range 5 {
			n := len(want) + 1
			call := statetest.Split(fmt.Sprintf("s%02d", n), ago(n), 1, strings.Repeat("c", postgres.CatchUpBytes/2))
			records = append(records, recordOf(call))
			want = append(want, call.Subject+" "+state.CleanName(strings.Repeat("c", postgres.CatchUpBytes/2))+" 1")
		}
		testkit.Must(t, old.write(t.Context(), records...))
	}
	writeLarge()
	s := d.openState(t, time.Hour).State
	storetest.Same(t, want, placements(t, s))
	writeLarge()
	storetest.Same(t, want, placements(t, s))
	storetest.Same(t, []string{"6"}, d.lines(t, `SELECT count(DISTINCT xmin::text) FROM umpire_state_answers`))
}

func onlyUnwrittenAnswersAreBacklog(t *testing.T, d database) {
	resume := d.pauseCatchUp(t)
	s := (d + "&pool_max_conns=1").openState(t, time.Hour) // so that a setting would leak to the next write
	storetest.Same(t, false, isCatchingUp(t, s))
	testkit.Must(t, s.Write(t.Context(), []*store.Record{splitRecord("written", 1)}))
	storetest.Same(t, false, isCatchingUp(t, s))

	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	err := s.State.Put(canceled, state.LatestAnswers([]*state.Call{statetest.Split("failed", ago(2), 2, "east")}))
	expectError(t, err, false)
	testkit.Must(t, s.Write(t.Context(), []*store.Record{splitRecord("failed", 2)}))
	storetest.Same(t, true, isCatchingUp(t, s))
	resume()
	storetest.Same(t, []string{"failed east 2"}, placements(t, s.State))
}

func unreadRecordsDoNotExpire(t *testing.T, d database) {
	old := d.oldWriter(t)
	tooOld := recordOf(statetest.Split("too-old", time.Now().Add(-2*time.Hour), 1, "east"))
	testkit.Must(t, old.write(t.Context(), tooOld, splitRecord("backfill", 1)))
	resume := d.pauseCatchUp(t)
	s := d.openState(t, time.Hour)
	expireAllBut := func(want ...string) {
		t.Helper()
		testkit.Must(t, postgres.Expire(s, t.Context(), time.Now()))
		storetest.Same(t, want, d.lines(t, `SELECT subject FROM umpire_decisions`))
	}
	expireAllBut("backfill")
	resume()
	placements(t, s.State)

	resume = d.pauseCatchUp(t)
	testkit.Must(t, old.write(t.Context(), splitRecord("backlog", 2)))
	expireAllBut("backlog")
	resume()
	placements(t, s.State)
	expireAllBut()
	storetest.Same(t, []string{"backfill east 1", "backlog east 2"}, placements(t, s.State))
}

func aRollbackKeepsTheBacklogBounded(t *testing.T, d database) {
	s := d.openState(t, time.Hour)
	statetest.Put(t, s.State, statetest.Split("web", ago(1), 1, "east"))
	s.Close()
	testkit.Must(t, d.oldWriter(t).write(t.Context(), splitRecord("web", 2), splitRecord("web", 3)))
	testkit.Must(t, postgres.Expire(d.withHistoryRole(t).open(t, 0), t.Context(), ago(3)))
	storetest.Same(t, []string{"1"}, d.lines(t, `SELECT count(*) FROM umpire_state_backlog`))
	storetest.Same(t, []string{"web east 3"}, placements(t, d.openState(t, time.Hour).State))
}

func theTablesGoBesideTheRecords(t *testing.T, d database) {
	d.run(t, "CREATE SCHEMA first")
	s := database(strings.Replace(string(d), "search_path=", "search_path=first,", 1)).openState(t, time.Hour)
	placements(t, s.State)
	testkit.Must(t, d.oldWriter(t).write(t.Context(), splitRecord("web", 1)))
	storetest.Same(t, []string{"web east 1"}, placements(t, s.State))
}

func aNewerStateLeavesHistoryWorking(t *testing.T, d database) {
	placements(t, d.openState(t, time.Hour).State)
	d.run(t, `INSERT INTO umpire_state_migrations VALUES (2)`)
	s := d.openState(t, time.Hour)
	_, err := s.State.Gaps(t.Context())
	expectError(t, err, false, "the current state", "upgrade umpire")
	testkit.Must(t, s.Write(t.Context(), storetest.Records(0, 1)))
}

// aLimitedRole starts servers with the history's grants, and then adds the documented grants that have some text.
func aLimitedRole(t *testing.T, d database, text string, ownerMigrates bool) {
	limited := d.withHistoryRole(t)
	logs, seen := observer.New(zap.InfoLevel)
	config := server.Config{History: server.History{Store: string(limited)}, Logger: zap.New(logs)}
	split := func(s *testkit.Server, subject string) {
		body := fmt.Sprintf(`{"subject": %q, "replicas": 1, "targets": [{"name": "east"}]}`, subject)
		testkit.HTTP(t, "POST", s.URL+"/v1/replicas:split", body, "Content-Type", "application/json")
		testkit.Eventually(t, "it is recorded", func() bool {
			return strings.Contains(testkit.HTTP(t, "GET", s.URL+"/v1/decisions", "").Body, subject)
		})
		testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/v1/placements", "").Body, "STATE_NOT_SET_UP")
	}
	stopped := testkit.Start(t, config)
	split(stopped, "before-a-restart")
	testkit.Must(t, stopped.Stop())
	if ownerMigrates {
		owner := d.openState(t, time.Hour)
		placements(t, owner.State)
		owner.Close()
	}
	s := testkit.Start(t, config)
	split(s, "after-a-restart")

	grants := documentedSQL(t, "state-postgres.md", text)
	logged := seen.FilterMessage("history cannot be read").All()[0].ContextMap()["error"]
	for grant := range strings.SplitSeq(strings.Join(strings.Fields(grants), " "), " TO umpire;") {
		testkit.Contains(t, fmt.Sprint(logged), grant)
	}
	d.grant(t, limited, grants, "umpire")
	testkit.Eventually(t, "both subjects are in the state", func() bool {
		reply := testkit.HTTP(t, "GET", s.URL+"/v1/placements", "")
		return reply.Status == http.StatusOK && strings.Count(reply.Body, `-a-restart"`) == 4 // two fields of two rows
	})
	testkit.Must(t, s.Stop())

	direct := limited.openState(t, time.Hour).State
	testkit.Must(t, d.oldWriter(t).write(t.Context(), splitRecord("old", 1)))
	storetest.Same(t, 3, len(placements(t, direct)))
	_, err := direct.Forget(t.Context(), state.Key{Subject: "old"}, store.NewID(time.Now(), 0))
	testkit.Must(t, errors.Join(err, postgres.ExpireAnswers(direct, t.Context(), time.Now())))
	storetest.Same(t, []string{"0 0 0 0 0"}, d.lines(t, countStateRows))
}

func TestTheStateRecoversWhenAnOlderDumpReplacesItsDatabase(t *testing.T) {
	d := database(testkit.StartPostgres(t).URL)
	s := d.openState(t, forever).State
	statetest.Put(t, s, statetest.Split("web", ago(1), 1, "east"))
	d.run(t, "DROP SCHEMA public CASCADE; CREATE SCHEMA public;"+releasedDump(t))
	storetest.Same(t, 12, len(placements(t, s)))
}
