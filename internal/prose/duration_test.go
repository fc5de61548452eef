package prose_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/internal/prose"
)

func TestDurationsReadAsPeopleWriteThem(t *testing.T) {
	for given, want := range map[string]string{
		"0s": "0s", "42us": "42µs", "1.5004s": "1.5s", "59.9999s": "59.999s", "300s": "5m", "10m10s": "10m10s",
		"10m0.7s": "10m", "5400s": "1h30m", "10h": "10h", "1h5s": "1h5s", "-2h": "-2h",
	} {
		d, err := time.ParseDuration(given)
		if got := prose.Duration(d); got != want || err != nil {
			t.Errorf("%s: got %s and %v, want %s", given, got, err, want)
		}
	}
}
