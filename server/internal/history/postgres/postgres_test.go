package postgres_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server/internal/history/postgres"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// database is the URL of a database to test in.
type database string

func (d database) open(t testing.TB, retention time.Duration) *postgres.Store {
	return d.openWith(t, postgres.Options{Retention: retention, Logger: zap.NewNop()})
}

func (d database) openWith(t testing.TB, options postgres.Options) *postgres.Store {
	s, err := postgres.Open(string(d), options)
	testkit.Must(t, err)
	t.Cleanup(s.Close)
	return s
}

// run runs SQL on a new connection, which stays open until the test ends.
func (d database) run(t testing.TB, sql string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), string(d))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	_, err = conn.Exec(t.Context(), sql)
	testkit.Must(t, err)
	return conn
}

// newSchema makes an empty schema.
func (d database) newSchema(t testing.TB) database {
	schema := "s" + strings.ToLower(rand.Text())
	d.run(t, "CREATE SCHEMA "+schema)
	return d + database("&search_path="+schema)
}

func listAll(t *testing.T, s store.Store) []*store.Record {
	t.Helper()
	return storetest.List(t, s, store.Filter{}, storetest.WholePage)
}

func expectError(t *testing.T, err error, rejected bool, parts ...string) {
	t.Helper()
	if err == nil || errors.Is(err, store.ErrRejected) != rejected {
		t.Fatalf("got %v, want an error with ErrRejected = %v", err, rejected)
	}
	testkit.Contains(t, err.Error(), parts...)
}

func TestPostgres(t *testing.T) {
	root := database(testkit.StartPostgres(t).URL)
	storetest.Run(t, func(t *testing.T) store.Store { return root.newSchema(t).open(t, 0) })
	for _, test := range []struct {
		name string
		run  func(*testing.T, database)
	}{
		{"ReplicasMigrateTogether", replicasMigrateTogether},
		{"OpensVersion1", opensVersion1},
		{"UpgradesAtomically", upgrades},
		{"TailSeesLateCommits", tailSeesLateCommits},
		{"TailCountsWhatExpires", tailCountsWhatExpires},
		{"TailFailsIfItCannotCount", tailFailsIfItCannotCount},
		{"StartsAtTheOldestRecord", startsAtTheOldestRecord},
		{"FindsAPrefixBehindRecentRecords", findsAnOldPrefix},
		{"RejectsBadData", rejectsBadData},
		{"ExpiresOldRecords", expiresOldRecords},
		{"NeedsFewPrivileges", needsFewPrivileges},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, root.newSchema(t)) })
	}
}

func replicasMigrateTogether(t *testing.T, d database) {
	d += "&default_transaction_isolation=repeatable%20read"
	var replicas sync.WaitGroup
	for n := range 8 {
		s := d.open(t, 0)
		replicas.Go(func() {
			if err := s.Write(t.Context(), storetest.Records(n, n+1)); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	storetest.Same(t, storetest.Records(0, 8), listAll(t, d.open(t, 0)))
}

func opensVersion1(t *testing.T, d database) {
	fixture, err := os.ReadFile("testdata/version1.sql")
	testkit.Must(t, err)
	d.run(t, string(fixture))
	s := d.open(t, 0)
	want := []*store.Record{{
		ID: store.NewID(storetest.At(0), 7), Kind: "split", Subject: "shop/web", Caller: "curl",
		Version: "v0.1.0", Outcome: decision.Changed, Duration: 1500, Masked: true,
		Clusters: []string{"east", "west"}, Warnings: []string{"UNPLACED"},
		Answer: -42, Request: []byte{10, 1}, Reply: []byte{8, 2},
	}}
	byTags := store.Filter{Cluster: "west", Warning: "UNPLACED"}
	storetest.Same(t, want, storetest.List(t, s, byTags, storetest.WholePage))
	testkit.Must(t, s.Write(t.Context(), storetest.Records(1, 2)))
	storetest.Same(t, append(want, storetest.Record(1)), listAll(t, s))
}

func upgrades(t *testing.T, d database) {
	const addColumn = "ALTER TABLE umpire_decisions ADD COLUMN later text"
	s := d.open(t, 0)
	testkit.Must(t, s.Write(t.Context(), storetest.Records(0, 1)))
	expectError(t, s.MigrateFurther(t.Context(), addColumn, "SELECT 1/0"), false, "migrating to version")
	storetest.Same(t, storetest.Records(0, 1), listAll(t, d.open(t, 0)))
	testkit.Must(t, s.MigrateFurther(t.Context(), addColumn))
	err := d.open(t, 0).Write(t.Context(), storetest.Records(1, 2))
	expectError(t, err, false, "its schema is version", "upgrade umpire")
}

func tailSeesLateCommits(t *testing.T, d database) {
	s, other := d.open(t, 0), d.open(t, 0)
	_, cursor := storetest.Tail(t, s, store.Filter{}, "", storetest.WholePage)
	next := func(want ...*store.Record) {
		t.Helper()
		var got []*store.Record
		got, cursor = storetest.Tail(t, s, store.Filter{}, cursor, store.Page{Records: 1, Bytes: 1})
		storetest.Same(t, want, got)
	}
	late := storetest.Record(1)
	slow := d.run(t, `BEGIN;
		INSERT INTO umpire_decisions (id, kind, subject, caller, version, outcome, duration, code, masked, incomplete,
			clusters, warnings, answer, request, reply)
		VALUES ('\x`+late.ID.String()+`', 'split', '', '', '', 'changed', 0, 0, false, false,
			'{a}', '{}', 0, 'ask', 'replied')`)
	testkit.Must(t, s.Write(t.Context(), storetest.Records(5, 7)))
	next(storetest.Records(5, 7)...)
	testkit.Must(t, other.Write(t.Context(), storetest.Records(2, 4)))
	next(storetest.Records(2, 4)...)
	_, err := slow.Exec(t.Context(), "COMMIT")
	testkit.Must(t, err)
	next(late)
	next()
}

// findsAnOldPrefix needs each of the three queries for a prefix.
func findsAnOldPrefix(t *testing.T, d database) {
	s := d.open(t, 0)
	records := storetest.Records(0, 16_000)
	for n, r := range records[:6000] {
		r.Subject = fmt.Sprint("many/", n)
		if n%2 == 0 {
			r.Subject = fmt.Sprint("few/", n*n%202)
		}
	}
	records[15_999].Subject = "few/recent"
	testkit.Must(t, s.Write(t.Context(), records))
	for _, filter := range []store.Filter{{SubjectPrefix: "few/"}, {SubjectPrefix: "many/"}} {
		want := slices.DeleteFunc(slices.Clone(records), func(r *store.Record) bool { return !filter.Matches(r.Keys()) })
		slices.Reverse(want)
		for _, n := range []int{1, 20, 300} {
			got, more, err := s.List(t.Context(), filter, store.Page{Records: n, Bytes: storetest.WholePage.Bytes})
			testkit.Must(t, err)
			storetest.Same(t, want[:n], got)
			storetest.Same(t, true, more)
		}
		secondPage := store.Page{Before: want[0].ID, Records: 20, Bytes: storetest.WholePage.Bytes}
		got, _, err := s.List(t.Context(), filter, secondPage)
		testkit.Must(t, err)
		storetest.Same(t, want[1:21], got)
	}
}

func rejectsBadData(t *testing.T, d database) {
	s := d.open(t, 0)
	var long strings.Builder // too long for an index, even compressed
	for range 1000 {
		long.WriteString(rand.Text())
	}
	for _, subject := range []string{"a\x00", "\xff", long.String()} {
		records := storetest.Records(0, 2)
		records[1].Subject = subject
		expectError(t, s.Write(t.Context(), records), true)
	}
	storetest.Same(t, nil, listAll(t, s))
}

func expiresOldRecords(t *testing.T, d database) {
	s := d.open(t, 0)
	records := storetest.Records(0, 2502)
	records[0].Warnings = []string{"W", "W"}
	records[2501].ID = store.NewID(time.Now(), 0)
	testkit.Must(t, s.Write(t.Context(), records))
	testkit.Must(t, postgres.Expire(s, t.Context(), storetest.At(2500)))
	storetest.Same(t, records[2500:], listAll(t, s))

	d.open(t, time.Hour)
	testkit.Eventually(t, "the old record is deleted", func() bool { return len(listAll(t, s)) < 2 })
	storetest.Same(t, records[2501:], listAll(t, s))
	var tags int
	testkit.Must(t, d.run(t, "").QueryRow(t.Context(), "SELECT count(*) FROM umpire_tags").Scan(&tags))
	storetest.Same(t, 1, tags)
}

func needsFewPrivileges(t *testing.T, d database) {
	listAll(t, d.open(t, 0))
	s := d.withHistoryRole(t).open(t, 0)
	testkit.Must(t, s.Write(t.Context(), storetest.Records(0, 2)))
	testkit.Must(t, postgres.Expire(s, t.Context(), storetest.At(1)))
	storetest.Same(t, storetest.Records(1, 2), listAll(t, s))
}

func TestRecoversWhenItsDatabaseIsDownOrReplaced(t *testing.T) {
	server := testkit.StartPostgres(t)
	d := database(server.URL)
	records := storetest.Records(0, 2)
	server.Stop(t)
	s := d.open(t, 0)
	expectError(t, s.Write(t.Context(), records), false)
	server.Start(t)
	testkit.Must(t, s.Write(t.Context(), records))

	d.run(t, "DROP TABLE umpire_migrations, umpire_decisions, umpire_tags")
	expectError(t, s.Write(t.Context(), records), false)
	testkit.Must(t, s.Write(t.Context(), records))
	storetest.Same(t, records, listAll(t, s))
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{
		"postgres://u:hunter2@127.0.0.1:port/db",
		"postgres://u:hunter2%zz@127.0.0.1/db",
		"postgres://u:1/hunter2@127.0.0.1/db",
		"postgres://u:a@hunter2@127.0.0.1/db",
		"postgres://127.0.0.1/db?password=hunter2&sslmode=maybe",
		"postgres://u:hunter2@127.0.0.1/db?sslmode=verify-full&sslrootcert=testdata/absent",
	} {
		if _, err := postgres.Open(url, postgres.Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}
