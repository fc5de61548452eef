package history

import (
	"testing"
	"time"

	"github.com/umpire/umpire/server/internal/history/store"
)

func FuzzPageToken(f *testing.F) {
	id := store.NewID(time.Unix(1_800_000_000, 0), 7)
	issued := pageToken(id, store.Filter{Subject: "shop/web", Since: time.UnixMicro(5)})
	seeds := []string{issued, issued[:len(issued)-1], issued + "\n", issued + "A", "", "AQ", "not a token"}
	for _, token := range seeds {
		f.Add(token, id[:], "shop/web", int64(5))
	}
	f.Fuzz(func(t *testing.T, token string, raw []byte, subject string, since int64) {
		filter := store.Filter{Subject: subject, Since: time.UnixMicro(since)}
		if last, ok := parsePageToken(token, filter); ok && pageToken(last, filter) != token {
			t.Fatalf("%q was accepted, but would never be issued", token)
		}
		var last store.ID
		copy(last[:], raw)
		issued := pageToken(last, filter)
		if got, ok := parsePageToken(issued, filter); !ok || got != last {
			t.Fatalf("the token of %v was read as %v, %t", last, got, ok)
		}
		if _, ok := parsePageToken(issued+token, filter); ok && token != "" {
			t.Fatalf("%q was accepted with %q after it", issued, token)
		}
		filter.Kind = "split"
		if _, ok := parsePageToken(issued, filter); ok {
			t.Fatalf("%q was accepted with other filters", issued)
		}
	})
}
