package postgres_test

import (
	"errors"
	"regexp"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server/internal/history/postgres"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

func tailCountsWhatExpires(t *testing.T, d database) {
	s := d.open(t, 0)
	_, cursor := storetest.Tail(t, s, store.Filter{}, "", storetest.WholePage)
	testkit.Must(t, s.Write(t.Context(), storetest.Records(0, 10)))
	first, err := s.Tail(t.Context(), store.Filter{}, cursor, store.Page{Records: 2, Bytes: 1000})
	testkit.Must(t, err)
	storetest.Same(t, storetest.Records(0, 2), first.Records)

	testkit.Must(t, postgres.Expire(s, t.Context(), storetest.At(7)))
	second, err := s.Tail(t.Context(), store.Filter{}, first.Next, storetest.WholePage)
	testkit.Must(t, err)
	storetest.Same(t, storetest.Records(7, 10), second.Records)
	storetest.Same(t, 5, second.Missed)
	storetest.Tail(t, s, store.Filter{}, second.Next, storetest.WholePage) // they are counted only once
}

func tailFailsIfItCannotCount(t *testing.T, d database) {
	s := d.open(t, 0)
	_, cursor := storetest.Tail(t, s, store.Filter{}, "", storetest.WholePage)
	_, err := d.open(t, time.Nanosecond).Tail(t.Context(), store.Filter{}, cursor, storetest.WholePage)
	if !errors.Is(err, store.ErrTooFarBehind) {
		t.Errorf("a cursor that is older than the retention gave %v", err)
	}

	ofAnotherDatabase := regexp.MustCompile(`"NextXID":\d+`).ReplaceAllString(cursor, `"NextXID":999999999`)
	_, err = s.Tail(t.Context(), store.Filter{}, ofAnotherDatabase, storetest.WholePage)
	expectError(t, err, false, "database is replaced")
}

func startsAtTheOldestRecord(t *testing.T, d database) {
	s := d.open(t, 0)
	begins := func() time.Time {
		start, err := s.Start(t.Context())
		testkit.Must(t, err)
		return start.GetTime().AsTime()
	}
	if now := time.Now(); begins().Before(now) {
		t.Error("an empty history begins in the past")
	}
	testkit.Must(t, s.Write(t.Context(), storetest.Records(0, 5)))
	testkit.Must(t, postgres.Expire(s, t.Context(), storetest.At(3)))
	storetest.Same(t, storetest.At(3), begins())
}
