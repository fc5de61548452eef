// Package storetest has the tests that every store must pass.
package storetest

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Run tests the stores that open returns. Each must start empty, and must keep every record.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, store.Store)
	}{
		{"RecordsComeBackAsWritten", recordsComeBack},
		{"RepeatedWritesAddNothing", repeatedWrites},
		{"FiltersFollowMatches", filtersFollowMatches},
		{"PagingWhileWriting", pagingWhileWriting},
		{"PagesEndAtTheByteLimit", pagesEndAtTheByteLimit},
		{"TailStartsNow", tailStartsNow},
		{"CountsByBucket", countsByBucket},
		{"CountsWarnings", countsWarnings},
		{"FindsFlapping", findsFlapping},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, open(t)) })
	}
}

// WholePage is a page that holds all of a test's records.
var WholePage = store.Page{Records: 100_000, Bytes: math.MaxInt32}

// At is the time of Record(n).
func At(n int) time.Time { return time.Date(2026, 1, 1, 0, 0, n, 0, time.UTC) }

// Record is a simple record. A greater n gives a later one.
func Record(n int) *store.Record {
	return &store.Record{
		ID: store.NewID(At(n), 0), Kind: "split", Outcome: decision.Changed, Clusters: []string{"a"},
		Request: []byte("ask"), Reply: []byte("replied"),
	}
}

// Records lists Record(from) to Record(to-1).
func Records(from, to int) (records []*store.Record) {
	for n := from; n < to; n++ {
		records = append(records, Record(n))
	}
	return records
}

// Same ends the test if two values differ. Nil and empty count as equal.
// It ignores the start of a bucket, which no store chooses.
func Same[T any](t testing.TB, want, got T) {
	t.Helper()
	ignoreStart := protocmp.IgnoreFields(&umpirev1.Bucket{}, "start")
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), protocmp.Transform(), ignoreStart); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// List reads every page, and returns the records oldest first.
func List(t testing.TB, s store.Store, filter store.Filter, page store.Page) (all []*store.Record) {
	t.Helper()
	for {
		records, more, err := s.List(t.Context(), filter, page)
		testkit.Must(t, err)
		if len(records) > page.Records || len(records) == 0 && (more || len(all) > 0) {
			t.Fatalf("a page of %d records after %d, with more = %v", len(records), len(all), more)
		}
		all = append(all, records...)
		if !more {
			slices.Reverse(all)
			return all
		}
		page.Before = records[len(records)-1].ID
	}
}

// Tail reads until the store has no more, and fails if it has missed any.
func Tail(t testing.TB, s store.Store, filter store.Filter, cursor string, page store.Page) ([]*store.Record, string) {
	t.Helper()
	var all []*store.Record
	for {
		got, err := s.Tail(t.Context(), filter, cursor, page)
		testkit.Must(t, err)
		if len(got.Records) > page.Records || got.Missed != 0 {
			t.Fatalf("a page of %d records with %d missed, want at most %d", len(got.Records), got.Missed, page.Records)
		}
		all = append(all, got.Records...)
		if !got.More {
			return all, got.Next
		}
		cursor = got.Next
	}
}

func recordsComeBack(t *testing.T, s store.Store) {
	records := []*store.Record{{ID: store.NewID(At(0), 0)}, {
		ID: store.NewID(At(0).Add(1), math.MaxUint32), Kind: "plan", Subject: "é/'; --", Caller: `a\b`,
		Version: "v1", Outcome: decision.Refused, Duration: 1234567, Code: 3, Masked: true,
		Clusters: []string{"b", "", "NULL", `{"x",\}`, " b ", "b"}, Warnings: []string{"W", "V", "W"},
		Answer: math.MinInt64, Request: []byte{0, 255}, Reply: make([]byte, 1<<14), Error: []byte{1},
	}, {ID: store.NewID(At(1), 0), Incomplete: true, RenderedDigest: "0123456789abcdef"}}
	testkit.Must(t, s.Write(t.Context(), records))
	for _, want := range records {
		got, err := s.Get(t.Context(), want.ID)
		testkit.Must(t, err)
		Same(t, want, got)
	}
	if _, err := s.Get(t.Context(), Record(2).ID); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("an unknown id gave %v", err)
	}
}

func repeatedWrites(t *testing.T, s store.Store) {
	_, cursor := Tail(t, s, store.Filter{}, "", WholePage)
	for _, batch := range [][]*store.Record{nil, Records(0, 3), Records(0, 3), Records(0, 5)} {
		testkit.Must(t, s.Write(t.Context(), batch))
	}
	Same(t, Records(0, 5), List(t, s, store.Filter{}, WholePage))
	Same(t, Records(0, 5), List(t, s, store.Filter{Cluster: "a"}, WholePage))
	tailed, _ := Tail(t, s, store.Filter{}, cursor, WholePage)
	Same(t, Records(0, 5), tailed)
}

func filtersFollowMatches(t *testing.T, s store.Store) {
	texts := []string{
		"a", "A", "a/b", "a%", "a_", "ab", `a\`, "b", "%", "'", "é", "éa",
		"\ud7ff", "\ue000", "a\U0010ffff", "a\U0010ffffz", "\U0010ffff",
	}
	records := Records(0, 120)
	for n, r := range records {
		text := func(stride int) string { return texts[n/stride%len(texts)] }
		r.Subject = text(1)
		r.Kind = text(7)
		r.Caller = text(2)
		r.Outcome = decision.Outcomes[n%3]
		r.Clusters = []string{text(3), text(1)}
		r.Warnings = []string{text(5), text(4)}[:n%3]
		if n%7 < 2 {
			r.Request = make([]byte, 0, store.MaxSmallBytes) // a store may keep large records apart
		}
	}
	_, cursor := Tail(t, s, store.Filter{}, "", WholePage)
	for batch := range slices.Chunk(records, 7) {
		testkit.Must(t, s.Write(t.Context(), batch))
	}
	filters := []store.Filter{
		{}, {Since: At(9)}, {Until: At(9)}, {Since: At(9).Add(1), Until: At(20).Add(1)}, {Since: At(9), Until: At(3)},
		{Since: At(0).AddDate(-100, 0, 0), Until: At(0).AddDate(1000, 0, 0)},
		{Outcome: decision.Refused}, {Cluster: "a", Warning: "a"},
	}
	for _, text := range append(texts, "absent") {
		filters = append(filters,
			store.Filter{Subject: text}, store.Filter{SubjectPrefix: text}, store.Filter{Kind: text},
			store.Filter{Caller: text}, store.Filter{Cluster: text}, store.Filter{Warning: text},
			store.Filter{Cluster: text, Since: At(17), Until: At(68)},
			store.Filter{SubjectPrefix: "a", Cluster: text, Outcome: decision.Changed})
	}
	for _, filter := range filters {
		t.Logf("%+v", filter)
		want := slices.DeleteFunc(slices.Clone(records), func(r *store.Record) bool { return !filter.Matches(r.Keys()) })
		page := store.Page{Records: 5, Bytes: WholePage.Bytes}
		Same(t, want, List(t, s, filter, page))
		tailed, _ := Tail(t, s, filter, cursor, page)
		Same(t, want, tailed)
		if filter.Since.IsZero() && filter.Until.IsZero() {
			filter.Since, filter.Until = At(0), At(len(records))
			b := count(t, s, filter, time.Hour).Buckets[0]
			Same(t, int64(len(want)), b.Changed+b.Unchanged+b.Refused)
		}
	}
}

func pagingWhileWriting(t *testing.T, s store.Store) {
	_, cursor := Tail(t, s, store.Filter{}, "", WholePage)
	testkit.Must(t, s.Write(t.Context(), Records(0, 9)))
	page := store.Page{Records: 3, Bytes: WholePage.Bytes}
	for n := range 3 {
		listed, more, err := s.List(t.Context(), store.Filter{}, page)
		testkit.Must(t, err)
		slices.Reverse(listed)
		Same(t, Records(6-3*n, 9-3*n), listed)
		Same(t, n < 2, more)
		page.Before = listed[0].ID

		tailed, err := s.Tail(t.Context(), store.Filter{}, cursor, store.Page{Records: 2, Bytes: WholePage.Bytes})
		testkit.Must(t, err)
		Same(t, Records(2*n, 2*n+2), tailed.Records)
		cursor = tailed.Next
		testkit.Must(t, s.Write(t.Context(), Records(9+n, 10+n)))
	}
	rest, _ := Tail(t, s, store.Filter{}, cursor, WholePage)
	Same(t, Records(6, 12), rest)
}

func pagesEndAtTheByteLimit(t *testing.T, s store.Store) {
	_, cursor := Tail(t, s, store.Filter{}, "", WholePage)
	testkit.Must(t, s.Write(t.Context(), Records(0, 4))) // 10 bytes each
	for _, c := range []struct{ bytes, records int }{{1, 1}, {10, 1}, {11, 2}, {30, 3}, {31, 4}} {
		page := store.Page{Records: 100, Bytes: c.bytes}
		listed, more, err := s.List(t.Context(), store.Filter{}, page)
		testkit.Must(t, err)
		Same(t, c.records, len(listed))
		Same(t, c.records < 4, more)
		first, err := s.Tail(t.Context(), store.Filter{}, cursor, page)
		testkit.Must(t, err)
		Same(t, Records(0, c.records), first.Records)
		Same(t, c.records < 4, first.More)
		rest, _ := Tail(t, s, store.Filter{}, first.Next, page)
		Same(t, Records(c.records, 4), rest)
	}
}

func tailStartsNow(t *testing.T, s store.Store) {
	testkit.Must(t, s.Write(t.Context(), Records(0, 2)))
	cursor := ""
	for _, want := range [][]*store.Record{nil, nil, Records(2, 4), nil, Records(4, 5)} {
		testkit.Must(t, s.Write(t.Context(), want))
		got, next := Tail(t, s, store.Filter{}, cursor, WholePage)
		Same(t, want, got)
		cursor = next
	}
	if _, err := s.Tail(t.Context(), store.Filter{}, "nonsense", WholePage); err == nil {
		t.Error("a bad cursor was accepted")
	}
}
