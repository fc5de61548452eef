package storetest

import (
	"fmt"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

func count(t *testing.T, s store.Store, filter store.Filter, step time.Duration) *store.Counts {
	t.Helper()
	counts, err := s.Count(t.Context(), filter, step)
	testkit.Must(t, err)
	return counts
}

func countsByBucket(t *testing.T, s store.Store) {
	records := append(Records(0, 5), Records(7, 10)...)
	records[2].Outcome = decision.Unchanged
	records[3].Outcome = decision.Refused
	records[2].ID = store.NewID(At(3).Add(-1), 9) // the last moment of the first bucket
	testkit.Must(t, s.Write(t.Context(), records))
	want := []*umpirev1.Bucket{{Changed: 1, Unchanged: 1}, {Changed: 1, Refused: 1}, {}, {Changed: 1}}
	Same(t, &store.Counts{Buckets: want}, count(t, s, store.Filter{Since: At(1), Until: At(8)}, 2*time.Second))
	const year = 365 * 24 * time.Hour
	before1970 := store.Filter{Since: At(1).Add(-120 * year), Until: At(1)}
	Same(t, []*umpirev1.Bucket{{}, {}, {Changed: 1}}, count(t, s, before1970, 50*year).Buckets)
}

func countsWarnings(t *testing.T, s store.Store) {
	records := Records(0, 3)
	records[0].Warnings = []string{"z", "z", "a"}
	records[1].Warnings = []string{"z"}
	want := []*umpirev1.WarningCount{{Code: "z", Count: 2}}
	for n := range store.MaxRanked {
		records[2].Warnings = append(records[2].Warnings, fmt.Sprint("B", n))
		want = append(want, &umpirev1.WarningCount{Code: fmt.Sprint("B", n), Count: 1})
	}
	testkit.Must(t, s.Write(t.Context(), records))
	Same(t, want[:store.MaxRanked], count(t, s, store.Filter{Since: At(0), Until: At(3)}, time.Minute).Warnings)
}

func findsFlapping(t *testing.T, s store.Store) {
	n := 0
	answer := func(subject, kind string, answers ...int64) {
		for _, a := range answers {
			r := Record(n)
			r.Subject = subject
			r.Kind = kind
			r.Answer = a
			n++
			testkit.Must(t, s.Write(t.Context(), []*store.Record{r}))
		}
	}
	answer("returns once", "split", 1, 2, 1, 1)
	answer("moves on", "split", 1, 2, 3, 4, 5)
	answer("refused between", "split", 1, 0, 1, 0, 1, 0)
	answer("", "split", 1, 2, 1, 2)
	answer("a", "split", 1, 1, 2)
	answer("a", "remedy", 7, 8, 7, 8)
	answer("a", "split", 0, 2, 1, 2)
	answer("B", "split", 1, 2, 1, 2)
	answer("worst", "split", 1, 2, 3, 1, 2, 3)
	Same(t, []*umpirev1.Flapping{
		{Subject: "worst", Kind: "split", Switches: 5, Answers: 3},
		{Subject: "B", Kind: "split", Switches: 3, Answers: 2},
		{Subject: "a", Kind: "remedy", Switches: 3, Answers: 2},
		{Subject: "a", Kind: "split", Switches: 3, Answers: 2},
	}, count(t, s, store.Filter{Since: At(0), Until: At(n)}, time.Hour).Flapping)
	for i := range store.MaxRanked {
		answer(fmt.Sprint(i), "split", 1, 2, 1, 2)
	}
	Same(t, store.MaxRanked, len(count(t, s, store.Filter{Since: At(0), Until: At(n)}, time.Hour).Flapping))
}
