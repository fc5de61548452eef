package store_test

import (
	"testing"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.NewMemory(64 << 20) })
}

func TestMemoryKeepsTheNewestThatFit(t *testing.T) {
	size := storetest.Record(0).Size()
	for _, c := range []struct{ bytes, kept int }{{size - 1, 0}, {3*size - 1, 2}, {3 * size, 3}} {
		m := store.NewMemory(c.bytes)
		_, cursor := storetest.Tail(t, m, store.Filter{}, "", storetest.WholePage)
		testkit.Must(t, m.Write(t.Context(), storetest.Records(0, 10)))
		want := storetest.Records(10-c.kept, 10)
		storetest.Same(t, want, storetest.List(t, m, store.Filter{}, storetest.WholePage))
		tailed, _ := storetest.Tail(t, m, store.Filter{}, cursor, storetest.WholePage)
		storetest.Same(t, want, tailed)
	}
}

func TestMemoryCountsALargeRecordByItsBytes(t *testing.T) {
	size := storetest.Record(0).Size()
	m := store.NewMemory(4 * size)
	records := storetest.Records(0, 5)
	records[4].Error = make([]byte, 2*size)
	testkit.Must(t, m.Write(t.Context(), records))
	storetest.Same(t, records[3:], storetest.List(t, m, store.Filter{}, storetest.WholePage))
}
