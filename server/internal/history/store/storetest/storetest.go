// Package storetest is the one suite that every store must pass.
package storetest

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Run tests the stores that open returns. Each must be empty, and keep all that it is given.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, store.Store)
	}{
		{"RecordsComeBackAsWritten", recordsComeBack},
		{"RepeatedWritesAddNothing", repeatedWrites},
		{"FiltersFollowMatches", filtersFollowMatches},
		{"PagingWhileWriting", pagingWhileWriting},
		{"PagesEndAtTheirBytes", pagesEndAtTheirBytes},
		{"TailStartsNow", tailStartsNow},
		{"CountsByBucket", countsByBucket},
		{"CountsWarnings", countsWarnings},
		{"FindsFlapping", findsFlapping},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, open(t)) })
	}
}

// Wide is a page that holds all of a test's records.
var Wide = store.Page{Records: 100_000, Bytes: math.MaxInt32}

// At is the time of Record(n).
func At(n int) time.Time { return time.Date(2026, 1, 1, 0, 0, n, 0, time.UTC) }

// Record is a plain record. Those with a greater n are later.
func Record(n int) *store.Record {
	return &store.Record{ID: store.NewID(At(n), 0), Kind: "split", Outcome: store.Changed, Clusters: []string{"a"}, Request: []byte("ask"), Reply: []byte("replied")}
}

// Records is Record(from) up to, but without, Record(to).
func Records(from, to int) (records []*store.Record) {
	for n := from; n < to; n++ {
		records = append(records, Record(n))
	}
	return records
}

// Same fails the test on a difference, other than that between nil and empty.
func Same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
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
		if all = append(all, records...); !more {
			slices.Reverse(all)
			return all
		}
		page.Before = records[len(records)-1].ID
	}
}

// Tail reads until a page is empty.
func Tail(t testing.TB, s store.Store, filter store.Filter, cursor string, page store.Page) (all []*store.Record, _ string) {
	t.Helper()
	for {
		records, next, err := s.Tail(t.Context(), filter, cursor, page)
		testkit.Must(t, err)
		if len(records) > page.Records {
			t.Fatalf("a page of %d records, want at most %d", len(records), page.Records)
		}
		if all, cursor = append(all, records...), next; len(records) == 0 {
			return all, cursor
		}
	}
}

func recordsComeBack(t *testing.T, s store.Store) {
	records := []*store.Record{{ID: store.NewID(At(0), 0)}, {
		ID: store.NewID(At(0).Add(1), math.MaxUint32), Kind: "plan", Subject: "é/'; --", Caller: `a\b`, Version: "v1", Outcome: store.Refused,
		Duration: 1234567, Code: 3, Masked: true, Clusters: []string{"b", "", "NULL", `{"x",\}`, " b ", "b"}, Warnings: []string{"W", "V", "W"},
		Answer: math.MinInt64, Request: []byte{0, 255}, Reply: make([]byte, 1<<14), Error: []byte{1},
	}, {ID: store.NewID(At(1), 0), Incomplete: true}}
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
	_, cursor := Tail(t, s, store.Filter{}, "", Wide)
	for _, batch := range [][]*store.Record{nil, Records(0, 3), Records(0, 3), Records(0, 5)} {
		testkit.Must(t, s.Write(t.Context(), batch))
	}
	Same(t, Records(0, 5), List(t, s, store.Filter{}, Wide))
	Same(t, Records(0, 5), List(t, s, store.Filter{Cluster: "a"}, Wide))
	tailed, _ := Tail(t, s, store.Filter{}, cursor, Wide)
	Same(t, Records(0, 5), tailed)
}

func filtersFollowMatches(t *testing.T, s store.Store) {
	texts := []string{"a", "A", "a/b", "a%", "a_", "ab", `a\`, "b", "%", "'", "é", "éa", "\ud7ff", "\ue000", "a\U0010ffff", "a\U0010ffffz", "\U0010ffff"}
	outcomes := []string{store.Changed, store.Unchanged, store.Refused}
	records := Records(0, 120)
	for n, r := range records {
		text := func(stride int) string { return texts[n/stride%len(texts)] }
		r.Subject, r.Kind, r.Caller, r.Outcome = text(1), text(7), text(2), outcomes[n%3]
		r.Clusters, r.Warnings = []string{text(3), text(1)}, []string{text(5), text(4)}[:n%3]
	}
	_, cursor := Tail(t, s, store.Filter{}, "", Wide)
	for batch := range slices.Chunk(records, 7) {
		testkit.Must(t, s.Write(t.Context(), batch))
	}
	filters := []store.Filter{{}, {Since: At(9)}, {Until: At(9)}, {Since: At(9).Add(1), Until: At(20).Add(1)}, {Since: At(9), Until: At(3)},
		{Since: At(0).AddDate(-100, 0, 0), Until: At(0).AddDate(1000, 0, 0)}, {Outcome: store.Refused}, {Cluster: "a", Warning: "a"}}
	for _, text := range append(texts, "absent") {
		filters = append(filters, store.Filter{Subject: text}, store.Filter{SubjectPrefix: text}, store.Filter{Kind: text},
			store.Filter{Caller: text}, store.Filter{Cluster: text}, store.Filter{Warning: text},
			store.Filter{Cluster: text, Since: At(17), Until: At(68)}, store.Filter{SubjectPrefix: "a", Cluster: text, Outcome: store.Changed})
	}
	for _, filter := range filters {
		t.Logf("%+v", filter)
		want := slices.DeleteFunc(slices.Clone(records), func(r *store.Record) bool { return !filter.Matches(r) })
		page := store.Page{Records: 5, Bytes: Wide.Bytes}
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
	_, cursor := Tail(t, s, store.Filter{}, "", Wide)
	testkit.Must(t, s.Write(t.Context(), Records(0, 9)))
	page := store.Page{Records: 3, Bytes: Wide.Bytes}
	for n := range 3 {
		listed, more, err := s.List(t.Context(), store.Filter{}, page)
		testkit.Must(t, err)
		slices.Reverse(listed)
		Same(t, Records(6-3*n, 9-3*n), listed)
		Same(t, n < 2, more)
		page.Before = listed[0].ID

		tailed, next, err := s.Tail(t.Context(), store.Filter{}, cursor, store.Page{Records: 2, Bytes: Wide.Bytes})
		testkit.Must(t, err)
		Same(t, Records(2*n, 2*n+2), tailed)
		cursor = next
		testkit.Must(t, s.Write(t.Context(), Records(9+n, 10+n)))
	}
	rest, _ := Tail(t, s, store.Filter{}, cursor, Wide)
	Same(t, Records(6, 12), rest)
}

func pagesEndAtTheirBytes(t *testing.T, s store.Store) {
	_, cursor := Tail(t, s, store.Filter{}, "", Wide)
	testkit.Must(t, s.Write(t.Context(), Records(0, 4))) // 10 bytes each
	for _, c := range []struct{ bytes, records int }{{1, 1}, {10, 1}, {11, 2}, {30, 3}, {31, 4}} {
		page := store.Page{Records: 100, Bytes: c.bytes}
		listed, more, err := s.List(t.Context(), store.Filter{}, page)
		testkit.Must(t, err)
		Same(t, c.records, len(listed))
		Same(t, c.records < 4, more)
		first, next, err := s.Tail(t.Context(), store.Filter{}, cursor, page)
		testkit.Must(t, err)
		Same(t, Records(0, c.records), first)
		rest, _ := Tail(t, s, store.Filter{}, next, page)
		Same(t, Records(c.records, 4), rest)
	}
}

func tailStartsNow(t *testing.T, s store.Store) {
	testkit.Must(t, s.Write(t.Context(), Records(0, 2)))
	cursor := ""
	for _, want := range [][]*store.Record{nil, nil, Records(2, 4), nil, Records(4, 5)} {
		testkit.Must(t, s.Write(t.Context(), want))
		got, next := Tail(t, s, store.Filter{}, cursor, Wide)
		Same(t, want, got)
		cursor = next
	}
	if _, _, err := s.Tail(t.Context(), store.Filter{}, "nonsense", Wide); err == nil {
		t.Error("a bad cursor was accepted")
	}
}
