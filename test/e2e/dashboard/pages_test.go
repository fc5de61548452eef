//go:build e2e

package dashboard_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

const rows = ".decisions tbody tr"

func TestOverviewFromEmptyToFlapping(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open("/overview")
	b.sees(".welcome", "No decisions yet", "curl")
	b.looksRight("empty")
	testkit.Contains(t, b.runCommand(), "east")

	for i := range 6 {
		decide(t, server.URL, splitRoute, fmt.Sprintf(`{subject: flapper, replicas: 1,
			targets: [{name: east, current: %d, max: %d}, {name: west, current: %[2]d, max: %[1]d}]}`, i%2, 1-i%2))
	}
	decide(t, server.URL, splitRoute, split("broken", "east", -1))
	decide(t, server.URL, splitRoute, `{subject: full, replicas: 5, fill: {}, targets: [{name: east, max: 2}]}`)
	b.sees(".stats div", "Decisions9", "Refused1", "Flapping subjects1")
	b.sees(".ranking", "flapper", "5 switches", "UNPLACED", "broken")

	b.click(".ranking a[href*=flapper]")
	b.counts(rows, 6)
	b.counts(".chart rect.series-0", 3)
	b.click("summary")
	b.counts("details tbody tr", 6)

	b.click("#segment-1")
	b.sees("[aria-current]", "Only changes")
	b.counts(rows, 6)

	b.open("/nowhere")
	b.sees("h1", "No such page")
}

func TestListIsLiveFilteredPausedAndPaged(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open("/decisions")
	b.sees(".state", "Live")
	for i := range 230 {
		decide(t, server.URL, splitRoute, split(fmt.Sprintf("app/%03d", i), "east", 1))
	}
	b.sees(rows+":first-child", "app/229")
	b.counts(rows, 100)

	b.click("#older")
	b.sees(".state", "Paused")
	b.sees(rows, "app/100")
	decide(t, server.URL, splitRoute, split("late", "west", 1))
	b.click("#older")
	b.counts(rows, 230)
	b.sees(rows+":first-child", "app/229")
	b.click("#pause")
	b.sees(rows+":first-child", "late")

	run(b, chromedp.SendKeys(chromedp.CSS("#filter-cluster"), "west\r"))
	b.until("location.hash === '#/decisions?cluster=west' && document.activeElement.id === 'filter-cluster'")
	b.counts(rows, 1)
	b.open("/decisions?subjectPrefix=app/01&kind=split&since=2020-01-01T00:00:00Z&until=2200-01-01T00:00:00Z")
	b.counts(rows, 10)
	b.open("/decisions?outcome=refused")
	b.sees(".empty", "No decision matches")
}

func TestHistoryOff(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t, "--history", "off").URL, http.StatusBadRequest)
	for _, route := range []string{"/", "/overview", "/decisions", "/subject?subject=a", "/decision?id=a"} {
		b.open(route)
		b.sees("h2", "History is off")
	}
}

func TestDemoIsLabelledOnEveryPage(t *testing.T) {
	t.Parallel()
	demo := exec.Command(testkit.Binary(t), "demo", "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0")
	b := newBrowser(t, testkit.Launch(t, demo).URL)
	b.open("/decisions?kind=split&outcome=changed")
	b.until("document.querySelector('td.subject a') !== null")
	for name, route := range map[string]string{
		"overview": "/overview",
		"list":     "/decisions",
		"timeline": eval[string](b, "document.querySelector('td.subject a').hash.slice(1)"),
		"decision": eval[string](b, "document.querySelector('td.answer a').hash.slice(1)"),
	} {
		b.goes(route)
		b.until("document.querySelector('main svg, td.answer') !== null")
		b.until("/simulated/i.test(document.querySelector('#notice').innerText)")
		b.looksRight("demo-" + name)
	}
}

func TestTheChosenThemeIsRemembered(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t).URL)
	const background = "getComputedStyle(document.body).backgroundColor"
	b.open("/nowhere")
	for range 2 {
		b.sees("h1", "No such page")
		before := eval[string](b, background)
		b.click("#theme")
		b.until(background+" !== %s", before)
		chosen := eval[string](b, background)
		b.open("/nowhere")
		b.sees("h1", "No such page")
		b.until(background+" === %s", chosen)
	}
}
