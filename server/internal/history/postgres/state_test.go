package postgres_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/postgres"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/state/statetest"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// forever keeps every answer, whatever today's date is.
const forever = 200 * 365 * 24 * time.Hour

func (d database) openState(t testing.TB, retention time.Duration) *postgres.Store {
	return d.openWith(t, postgres.Options{StateRetention: retention, Logger: zap.NewNop()})
}

// lines runs a query, and returns each row as its columns with spaces between them. It writes null as "-".
func (d database) lines(t testing.TB, sql string) []string {
	t.Helper()
	conn := d.run(t, "")
	defer conn.Close(t.Context())
	rows, err := conn.Query(t.Context(), sql)
	testkit.Must(t, err)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		values, err := row.Values()
		return strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(values...)), "<nil>", "-"), err
	})
	testkit.Must(t, err)
	return lines
}

// placements waits for the catch-up, and then describes every row.
func placements(t testing.TB, s state.Store) (lines []string) {
	t.Helper()
	testkit.Eventually(t, "every record is read", func() bool {
		gaps, err := s.Gaps(t.Context())
		return err == nil && !gaps.IsCatchingUp
	})
	rows, err := s.List(t.Context(), state.Filter{}, state.Position{}, 1_000_000)
	testkit.Must(t, err)
	for _, row := range rows {
		lines = append(lines, fmt.Sprint(row.GetSubject(), " ", row.GetCluster(), " ", row.GetReplicas()))
	}
	return lines
}

// ago is a time within the last minute. A greater step is a later time.
func ago(step int) time.Time {
	return testsBegan.Add(-time.Minute + time.Duration(step)*time.Microsecond)
}

var testsBegan = time.Now()

func TestState(t *testing.T) {
	server := database(testkit.StartPostgres(t).URL)
	// The state must compare bytes, even where the database's own order is another.
	server.run(t, `CREATE DATABASE english TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'`)
	root := database(strings.Replace(string(server), "/postgres?", "/english?", 1))
	statetest.Run(t, func(t *testing.T) state.Store { return root.newSchema(t).openState(t, statetest.Retention).State })
	for name, test := range map[string]func(*testing.T, database){
		"ReplicasWriteTheSameSubjects":  replicasWriteTheSameSubjects,
		"AForgottenSubjectStaysAway":    aForgottenSubjectStaysAway,
		"ExpiresAnswersAndTombstones":   expiresAnswersAndTombstones,
		"HidesWhatItHasNotDeletedYet":   hidesWhatItHasNotDeletedYet,
		"WritesOnlyThePlacesThatChange": writesOnlyThePlacesThatChange,
		"AKnownAnswerBeatsItsRecord":    aKnownAnswerBeatsItsRecord,
		"Views":                         views,
	} {
		t.Run(name, func(t *testing.T) { test(t, root.newSchema(t)) })
	}
}

// numbered is a schedule in which every part tells the same number, so that a mix of two answers shows.
func numbered(subject string, n int) *state.Call {
	reply := &umpirev1.ScheduleFleetResponse{
		Workloads: []*umpirev1.ScheduledWorkload{{Name: "web", Unplaced: int32(n)}},
	}
	for i := range 3 {
		name := fmt.Sprint("c", (n+i)%5)
		reply.Workloads[0].Targets = append(reply.Workloads[0].Targets, &umpirev1.Assignment{Name: name, Replicas: int32(n)})
		reply.Clusters = append(reply.Clusters, &umpirev1.ScheduledCluster{Name: name})
	}
	return statetest.Call(decision.Schedule, subject, ago(n), reply)
}

func expectWholeAnswers(t *testing.T, s state.Store) {
	t.Helper()
	rows, err := s.List(t.Context(), state.Filter{}, state.Position{}, 1000)
	testkit.Must(t, err)
	for answer := range slices.Chunk(rows, 3) {
		for _, row := range answer {
			if len(answer) != 3 || row.GetSubject() != answer[0].GetSubject() ||
				!row.GetTime().AsTime().Equal(ago(int(row.GetReplicas()))) {
				t.Fatalf("these rows are not one answer: %v", answer)
			}
		}
	}
	clusters, err := s.Clusters(t.Context(), "", "", 10)
	testkit.Must(t, err)
	for _, c := range clusters {
		if c.GetSubjects() != c.GetSchedules() || len(c.GetUses()) != min(int(c.GetSchedules()), state.MaxUses) {
			t.Fatalf("this summary is not of whole answers: %v", c)
		}
	}
}

func replicasWriteTheSameSubjects(t *testing.T, d database) {
	const replicas, rounds, subjects = 4, 25, 20
	d += "&default_transaction_isolation=repeatable%20read"
	var writers sync.WaitGroup
	for replica := range replicas {
		s := d.openState(t, time.Hour).State
		random := rand.New(rand.NewPCG(1, uint64(replica)))
		writers.Go(func() {
			for round := range rounds {
				n := 1 + round*replicas + replica
				var answers []*state.Answer
				for _, i := range random.Perm(subjects) {
					answers = append(answers, state.LatestAnswers([]*state.Call{numbered(fmt.Sprintf("s%02d", i), n)})...)
				}
				_, forgetErr := s.Forget(t.Context(), state.Key{Subject: "s00"}, store.NewID(ago(n), 0))
				expireErr := postgres.ExpireAnswers(s, t.Context(), ago(n-replicas))
				if err := errors.Join(forgetErr, expireErr, s.Put(t.Context(), answers)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { writers.Wait(); close(done) }()
	defer func() { <-done }()
	reader := d.openState(t, time.Hour).State
	for isDone := false; !isDone; expectWholeAnswers(t, reader) {
		select {
		case <-done:
			isDone = true
		default:
		}
	}
	storetest.Same(t, []string{fmt.Sprint(replicas*rounds, 3*(subjects-1))},
		d.lines(t, `SELECT replicas, count(*) FROM umpire_state_places WHERE subject <> 's00' GROUP BY 1`))
}

func aForgottenSubjectStaysAway(t *testing.T, d database) {
	s, other := d.openState(t, time.Hour).State, d.openState(t, time.Hour).State
	forget := func(subject string, at time.Time, want bool) {
		t.Helper()
		found, err := s.Forget(t.Context(), state.Key{Subject: subject}, store.NewID(at, 2))
		testkit.Must(t, err)
		storetest.Same(t, want, found)
	}
	ahead := statetest.Split("ahead", ago(30), 1, "east") // from a replica whose clock is ahead
	statetest.Put(t, other, statetest.Split("web", ago(1), 1, "east"), ahead)
	forget("web", ago(10), true)
	forget("web", ago(2), false)
	forget("ahead", ago(10), true)
	forget("queued", ago(10), false)
	statetest.Put(t, other, statetest.Split("web", ago(9), 2, "east"), statetest.Split("queued", ago(9), 2, "east"), ahead)
	storetest.Same(t, nil, placements(t, s))
	statetest.Put(t, other, statetest.Split("web", ago(11), 3, "west"))
	storetest.Same(t, []string{"web west 3"}, placements(t, s))

	_, err := s.Forget(t.Context(), state.Key{Subject: "one", Kind: "split"}, store.NewID(ago(10), 2))
	testkit.Must(t, err)
	statetest.Put(t, other, statetest.Split("one", ago(8), 2, "east"), statetest.Refusal(decision.Split, "one", ago(9)),
		statetest.Call(decision.Placement, "one", ago(9), &umpirev1.MergePlacementResponse{Clusters: []string{"north"}}))
	storetest.Same(t, []string{"one north 0", "web west 3"}, placements(t, s))
	storetest.Same(t, nil, d.lines(t, `SELECT subject FROM umpire_refused`))
}

const countStateRows = `SELECT (SELECT count(*) FROM umpire_state_answers), (SELECT count(*) FROM umpire_state_places),
	(SELECT count(*) FROM umpire_state_waiting), (SELECT count(*) FROM umpire_state_uses),
	(SELECT count(*) FROM umpire_state_forgotten)`

func expiresAnswersAndTombstones(t *testing.T, d database) {
	s := d.openState(t, time.Hour).State
	var calls []*state.Call
	for n := 1; n <= 1202; n++ {
		calls = append(calls, numbered(fmt.Sprint(n), n))
	}
	statetest.Put(t, s, calls...)
	for _, n := range []int{0, 1202} {
		_, err := s.Forget(t.Context(), state.Key{Subject: fmt.Sprint("gone", n)}, store.NewID(ago(n), 1))
		testkit.Must(t, err)
	}
	testkit.Must(t, postgres.ExpireAnswers(s, t.Context(), ago(1201)))
	storetest.Same(t, []string{"2 6 2 6 1"}, d.lines(t, countStateRows))

	d.openState(t, time.Second)
	testkit.Eventually(t, "a replica deletes them by itself", func() bool {
		return d.lines(t, countStateRows)[0] == "0 0 0 0 0"
	})
}

func hidesWhatItHasNotDeletedYet(t *testing.T, d database) {
	unknown := statetest.Split("large", ago(1), 0)
	unknown.IsReplyMissing = true
	remedy := statetest.Call(decision.Remedy, "", ago(1), &umpirev1.CalculateRemedyActionsResponse{
		Clusters: []*umpirev1.ClusterActions{{Name: "east", Actions: []string{"Drain"}}},
	})
	statetest.Put(t, d.openState(t, time.Hour).State, numbered("fleet", 1), unknown, remedy,
		statetest.Refusal(decision.Split, "web", ago(1)))
	locks := d.run(t, `BEGIN; SELECT FROM umpire_state_answers FOR SHARE`) // expiry skips them

	s := d.openState(t, time.Second).State
	storetest.Same(t, nil, placements(t, s))
	clusters, clustersErr := s.Clusters(t.Context(), "", "", 10)
	waiting, waitingErr := s.Waiting(t.Context())
	gaps, gapsErr := s.Gaps(t.Context())
	refused, refusedErr := s.Refused(t.Context())
	testkit.Must(t, errors.Join(clustersErr, waitingErr, gapsErr, refusedErr))
	storetest.Same(t, []int64{0, 0, 0, 0}, []int64{int64(len(clusters)), waiting.Subjects, gaps.Unknown, refused.Subjects})
	storetest.Same(t, []string{"4 3 1 3 0"}, d.lines(t, countStateRows))
	testkit.Must(t, locks.Close(t.Context()))
}

func writesOnlyThePlacesThatChange(t *testing.T, d database) {
	s := d.openState(t, time.Hour).State
	statetest.Put(t, s, statetest.Split("web", ago(1), 1, "a", "b", "c"))
	statetest.Put(t, s, statetest.Split("web", ago(2), 1, "a", "b", "d"))
	statetest.Put(t, s, statetest.Split("web", ago(3), 1, "a", "b", "d"))
	const byTransaction = `SELECT string_agg(cluster, '' ORDER BY cluster) FROM umpire_state_places GROUP BY xmin::text`
	storetest.Same(t, []string{"ab", "d"}, d.lines(t, byTransaction+` ORDER BY 1`))
}

// The record of a very large answer has no reply. The catch-up may read it before its server writes the answer.
func aKnownAnswerBeatsItsRecord(t *testing.T, d database) {
	s := d.openState(t, time.Hour).State
	record := statetest.Split("web", ago(1), 0)
	record.IsReplyMissing = true
	for _, call := range []*state.Call{record, statetest.Split("web", ago(1), 1, "east"), record} {
		statetest.Put(t, s, call)
	}
	storetest.Same(t, []string{"web east 1"}, placements(t, s))
}

func views(t *testing.T, d database) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 6007, time.UTC)
	split := statetest.Split("web", at, 2, "east", "west")
	placement := statetest.Call(decision.Placement, "web", at.Add(time.Second),
		&umpirev1.MergePlacementResponse{Clusters: []string{"east"}})
	placement.IsRecorded = false
	schedule := statetest.Call(decision.Schedule, "fleet", at.Add(2*time.Second), &umpirev1.ScheduleFleetResponse{
		Workloads: []*umpirev1.ScheduledWorkload{{
			Name: "db", Targets: []*umpirev1.Assignment{{Name: "east", Replicas: 3}}, Unplaced: 4, WaitsFor: []string{"cpu"},
		}},
		Clusters: []*umpirev1.ScheduledCluster{{
			Name: "east",
			Used: map[string]string{"cpu": "1500m", "gpu": "1"}, Free: map[string]string{"cpu": "0", "memory": "1Ki"},
		}, {Name: "idle"}},
		Warnings: []*umpirev1.Note{{Code: "UNPLACED"}},
	})
	remedy := func(subject string, seconds time.Duration, actions ...string) *state.Call {
		return statetest.Call(decision.Remedy, subject, at.Add(seconds*time.Second), &umpirev1.CalculateRemedyActionsResponse{
			Clusters: []*umpirev1.ClusterActions{{Name: "west", Actions: actions}},
		})
	}
	unknown := statetest.Split("large", at, 0)
	unknown.IsReplyMissing = true
	statetest.Put(t, d.openState(t, forever).State,
		split, placement, schedule, remedy("older", 3, "Drain", "Stop"), remedy("newer", 4, "Drain"), unknown,
		statetest.Refusal(decision.Split, "web", at.Add(5*time.Second)), statetest.Refusal(decision.Split, "new", at),
		statetest.Refusal(decision.Schedule, "fleet", at))

	reader := d.withRole(t, documentedSQL(t, "state-postgres.md", "TO grafana"), "grafana")
	const seconds = `to_char(time, 'SS')`
	for sql, want := range map[string][]string{
		`SELECT subject, kind, cluster, replicas, decision_id, decision_subject, workload FROM umpire_placements`: {
			"fleet/db schedule east 3 " + schedule.Stamp.String() + " fleet db",
			"web placement east - - web",
			"web split east 2 " + split.Stamp.String() + " web",
			"web split west 2 " + split.Stamp.String() + " web",
		},
		`SELECT subject, cluster FROM umpire_placements WHERE time = '2026-01-02 03:04:05.000006Z'`: {"web east", "web west"},
		`SELECT cluster, subjects, replicas, schedules, actions, ` + seconds + ` FROM umpire_clusters`: {
			"east 2 5 1 [] 07", "idle 0 0 1 [] 07", "west 1 2 0 [Drain Stop] 09",
		},
		`SELECT cluster, subject, resource, used, free, ` + seconds + ` FROM umpire_uses`: {
			"east fleet cpu 1.5 0 07", "east fleet gpu 1 - 07", "east fleet memory 0 1024 07",
		},
		`SELECT cluster, action, subject, ` + seconds + ` FROM umpire_actions`: {"west Drain newer 09", "west Stop older 08"},
		`SELECT subject, kind, replicas, waits_for, decision_subject, workload FROM umpire_waiting`: {
			"fleet/db schedule 4 [cpu] fleet db",
		},
		`SELECT subject, kind, reason, ` + seconds + `, to_char(last_answer_time, 'SS') FROM umpire_refused`: {
			"new split INVALID_REQUEST 05 -", "web split INVALID_REQUEST 10 05",
		},
		`SELECT code, subject, kind, decision_id FROM umpire_warnings`: {
			"UNPLACED fleet schedule " + schedule.Stamp.String(),
		},
		`SELECT unknown, catching_up FROM umpire_gaps`: {"1 false"},
	} {
		storetest.Same(t, want, slices.Sorted(slices.Values(reader.lines(t, sql))))
	}
	_, err := reader.run(t, "").Exec(t.Context(), `SELECT request FROM umpire_decisions`)
	expectError(t, err, false, "permission denied")
}
