//go:build e2e

package dashboard_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

func TestTheOverviewRefreshesAndKeepsTheFocusAndItsTable(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("broken", "east", -1))
	b := newBrowser(t, server.URL)
	b.trackTimers()
	b.open("/overview?span=5m")
	b.sees(".state", "Live")
	b.click("summary")
	for i, focused := range []string{".stats .bad a", "summary", "details tr:nth-child(20) a", ".ranking a"} {
		b.focuses(focused)
		text := eval[string](b, "document.activeElement.textContent")
		top := eval[string](b, "String(scrollY)")
		decide(t, server.URL, splitRoute, split("web", "east", 1))
		b.seesLater(3, ".stats", fmt.Sprint("Decisions", i+2))
		b.until("document.activeElement.matches(':focus-visible') && document.activeElement.textContent === %s", text)
		b.until("Math.abs(scrollY - %s) < 100", top) // a new bucket adds a row
		b.counts("details[open] tbody tr", 60)
	}

	eval[bool](b, "getSelection().selectAllChildren(document.querySelector('.stats')), true")
	b.seesLater(3, ".state", "Paused while text is selected")
	eval[bool](b, "getSelection().empty(), true")
	b.sees(".state", "Live")
}

func TestTheTimelineRefreshesWhileItsTableIsOpen(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("web", "east", 1))
	b := newBrowser(t, server.URL)
	b.open("/subject?subject=web")
	b.focuses("summary")
	run(b, chromedp.KeyEvent("\r"))
	b.counts("details tbody tr", 1)
	decide(t, server.URL, splitRoute, split("web", "east", 2))
	b.counts("details[open] tbody tr", 2)
	b.until("document.activeElement.matches('summary')")

	eval[bool](b, "getSelection().selectAllChildren(document.querySelector('details')), true")
	b.sees("p", "The chart is paused while text is selected")
}

func TestARowStaysPutWhileItIsPointedAtOrFocused(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("first", "east", 1))
	b := newBrowser(t, server.URL)
	b.open("/decisions")
	b.sees(".state", "Live")
	x, y := b.pointsAt("td.subject a")
	decide(t, server.URL, splitRoute, split("second", "east", 1))
	b.sees("#waiting", "1 new decision waits while you point at the list")
	b.sees(".state", "Paused")
	b.until("document.elementFromPoint(%s, %s).textContent === 'first'", fmt.Sprint(x), fmt.Sprint(y))
	b.pointsAt("h1")
	b.showsSubjects("second", "first")
	b.sees(".state", "Live")

	b.focuses("td.subject a")
	decide(t, server.URL, splitRoute, split("third", "east", 1))
	b.sees("#waiting", "1 new decision waits while the focus is in the list")
	b.showsSubjects("second", "first")
	b.looksRight("waiting")
	b.focuses("#apply")
	b.showsSubjects("third", "second", "first")
}

func TestBackAndForwardReturnToTheSamePlace(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	for i := range 150 {
		ask(t, server, split(fmt.Sprintf("app/%03d", i), "east", 1))
	}
	b := newBrowser(t, server.URL)
	run(b, chromedp.EmulateViewport(1280, 300))
	travel := func(steps string) { eval[bool](b, "history.go(Number(%s)), true", steps) }
	scroll := func(top string) { b.until("scrollTo(0, Number(%s)), scrollY == %s", top, top) }

	b.open("/decisions")
	b.click("#older")
	b.counts(rows, 150)
	const link = rows + ":nth-child(120) .answer a"
	eval[bool](b, "document.querySelector(%s).scrollIntoView({block: 'center'}), true", link)
	top := eval[string](b, "String(scrollY)")
	run(b, chromedp.MouseClickXY(b.pointsAt(link)))
	b.sees("h1", "app/030")
	b.until("scrollY === 0")
	scroll("150")
	decide(t, server.URL, splitRoute, split("late", "east", 1))

	travel("-1")
	b.sees("#waiting", "1 new decision waits")
	b.counts(rows, 150)
	b.until("scrollY == %s && document.activeElement.matches(%s)", top, link)
	travel("1")
	b.sees("h1", "app/030")
	b.until("scrollY === 150")

	b.goes("/overview")
	b.click("summary")
	scroll("1500")
	b.goes("/decisions")
	b.sees(rows+":first-child", "late")
	b.until("scrollY === 0")
	travel("-1")
	b.until("Math.abs(scrollY - 1500) < 100 && document.querySelector('details').open")

	// A list that was live keeps its rows too, and Resume shows the newest.
	travel("1")
	b.sees(".state", "Live")
	scroll("1000")
	decide(t, server.URL, splitRoute, split("later", "east", 1))
	b.sees("#waiting", "while you are scrolled down")
	b.click(rows + ":nth-child(25) .answer a")
	b.sees("h1", "app/126")
	travel("-1")
	b.sees("#waiting", "1 new decision waits")
	b.sees(rows+":nth-child(25)", "app/126")
	b.until("scrollY === 1000")
	b.pointsAt(".state")
	b.click("#pause")
	b.sees(rows+":first-child", "later")
	b.sees(".state", "Live")
}

// After an outage, one replica's old records can follow another's new ones, and a heartbeat can follow both.
func TestABurstLeavesNoGapInTheList(t *testing.T) {
	t.Parallel()
	mux, proxyURL := startProxy(t, testkit.Serve(t))
	mux.HandleFunc("/v1/decisions:watch", func(w http.ResponseWriter, r *http.Request) {
		const line = `{"result":{"decision":{"id":"%05d","time":"2026-03-01T12:00:00Z","subject":"app/%[1]d","warnings":[]}}}`
		lines := `{"result":{}}` + "\n"
		for i := range 300 {
			lines += fmt.Sprintf(line+"\n", (i+150)%300)
		}
		_, _ = io.WriteString(w, lines+`{"result":{}}`+"\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	b := newBrowser(t, proxyURL)
	b.open("/decisions")
	b.sees(rows+":first-child", "app/299")
	b.sees(rows+":nth-child(100)", "app/200")
}

func TestEveryPageGetsItsScrollPositionBack(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	for range 10 {
		decide(t, server.URL, splitRoute, split("web", "east", 1))
	}
	b := newBrowser(t, server.URL)
	run(b, chromedp.EmulateViewport(375, 200))
	b.open("/nowhere")
	b.sees("h1", "No such page")
	for route, content := range map[string]string{
		"/":                    ".cluster-card",
		"/cluster?name=east":   ".rows",
		"/subject?subject=web": "main:has(.chart):has(.bounds)",
		"/plan":                "#manifests",
	} {
		b.goes(route)
		b.sees(content, "")
		b.until("scrollTo(0, 300), scrollY === 300")
		b.goes("/nowhere")
		eval[bool](b, "history.back(), true")
		b.sees(content, "")
		b.until("scrollY === 300")
	}
}
