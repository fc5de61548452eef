package store_test

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.NewMemory(64 << 20) })
}

// large is storetest.Record(n) with a Size of twice the limit of small records.
func large(n int) *store.Record {
	r := storetest.Record(n)
	r.Error = make([]byte, 2*store.MaxSmallBytes-r.Size())
	return r
}

func justAfter(n int) *timestamppb.Timestamp { return timestamppb.New(storetest.At(n).Add(1)) }

func TestMemoryKeepsTheNewestThatFitAndCountsWhatATailMissed(t *testing.T) {
	size := storetest.Record(0).Size()
	for _, c := range []struct{ bytes, kept int }{{size, 0}, {4*size - 4, 2}, {4 * size, 3}} {
		m := store.NewMemory(c.bytes)
		_, cursor := storetest.Tail(t, m, store.Filter{}, "", storetest.WholePage)
		testkit.Must(t, m.Write(t.Context(), storetest.Records(0, 10)))
		want := storetest.Records(10-c.kept, 10)
		storetest.Same(t, want, storetest.List(t, m, store.Filter{}, storetest.WholePage))

		tailed, err := m.Tail(t.Context(), store.Filter{}, cursor, storetest.WholePage)
		testkit.Must(t, err)
		storetest.Same(t, want, tailed.Records)
		storetest.Same(t, int64(10-c.kept), tailed.Missed)
		storetest.Tail(t, m, store.Filter{}, tailed.Next, storetest.WholePage) // they are counted only once

		start, err := m.Start(t.Context())
		testkit.Must(t, err)
		storetest.Same(t, &umpirev1.HistoryStart{Time: justAfter(9 - c.kept)}, start)
	}
}

func TestLargeRecordsGetOnlyWhatSmallOnesLeave(t *testing.T) {
	const maxBytes = 8 * 2 * store.MaxSmallBytes
	m := store.NewMemory(maxBytes)
	list := func() []*store.Record { return storetest.List(t, m, store.Filter{}, storetest.WholePage) }
	writeLarge := func(from, to int) (records []*store.Record) {
		for n := from; n < to; n++ {
			records = append(records, large(n))
		}
		testkit.Must(t, m.Write(t.Context(), records))
		return records
	}
	first := writeLarge(0, 10)
	storetest.Same(t, first[2:], list())

	testkit.Must(t, m.Write(t.Context(), storetest.Records(10, 1000)))
	keptSmall := maxBytes * 3 / 4 / storetest.Record(0).Size()
	small := storetest.Records(1000-keptSmall, 1000)
	storetest.Same(t, slices.Concat(first[8:], small), list())

	second := writeLarge(1000, 1100)
	storetest.Same(t, slices.Concat(small, second[98:]), list())
	start, err := m.Start(t.Context())
	testkit.Must(t, err)
	storetest.Same(t, &umpirev1.HistoryStart{Time: justAfter(999 - keptSmall), LargeRecords: justAfter(1097)}, start)
}
