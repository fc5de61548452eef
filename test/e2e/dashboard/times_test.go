//go:build e2e

package dashboard_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
)

// formatted calls a function of lib/format.js.
func (b *browser) formatted(function, value string) string {
	b.t.Helper()
	return eval[string](b, "import('/assets/lib/format.js').then(format => format[%s](%s))", function, value)
}

func TestAWrongBrowserClockChangesNothing(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("web", "east", 1))
	for _, hours := range []int{-30, 30} {
		b := newBrowser(t, server.URL)
		b.preload(fmt.Sprintf(`Date = class extends Date {
			constructor(...args) { super(...args.length ? args : [Date.now()]); }
			static now() { return super.now() + %d * 3600e3; }
		}`, hours))
		b.open("/overview")
		b.sees(".stats", "Decisions1")
		b.open("/decisions?until=5m")
		b.sees(".total", "0 decisions")
		b.open("/decisions?since=5m")
		b.counts(rows, 1)
		if got := b.formatted("ago", time.Now().Add(-150*time.Minute).Format(time.RFC3339)); got != "2 h ago" {
			t.Errorf("with a clock that is %d h wrong, 150 minutes ago is %q", hours, got)
		}
		b.until("import('/assets/lib/format.js').then(f => window.format = f), format.isToday(Date.now() - %s * 3600e3)",
			fmt.Sprint(hours))
	}
}

func TestAnOldTimeHasItsYearAndATimelineEndsNow(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	route := decide(t, server.URL, splitRoute, split("web", "east", 1))
	mux, proxyURL := startProxy(t, server)
	for _, path := range []string{"/v1/decisions", apiPath(route)} {
		alter(t, mux, server, path, `"time":\s*"[^"]*"`, `"time":"2019-06-15T12:00:00Z"`)
	}
	b := newBrowser(t, proxyURL)
	b.open(route)
	b.sees(".facts time", "2019")
	b.open("/subject?subject=web")
	b.sees("td.when", "2019")
	b.until("(cell => cell.scrollWidth <= cell.clientWidth)(document.querySelector('td.when'))")
	b.sees(".end", "2019")
	b.sees(".chart .x :first-child", "2019")
	b.until(`/^\d\d:\d\d:\d\d$/.test(document.querySelector('.chart .x :last-child').textContent)`)
	b.looksRight("last-year")
}

func TestDurationsReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open("/nowhere")
	for value, want := range map[string]string{
		"0s": "0 s", "0.000042s": "42 µs", "0.0009999s": "1 ms", "0.25s": "250 ms", "1.5s": "1.5 s", "59.99s": "1 min",
		"90s": "1 min 30 s", "5400s": "1 h 30 min", "3599.9s": "1 h", "2592000s": "30 d", "90061s": "1 d 1 h 1 min 1 s",
	} {
		if got := b.formatted("duration", value); got != want {
			t.Errorf("%s reads %q, not %q", value, got, want)
		}
	}
}
