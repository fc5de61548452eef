//go:build e2e

package dashboard_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

func TestAParameterWorksOrThePageSaysWhy(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	record := decide(t, server.URL, splitRoute, split("web", "east", 1))
	b := newBrowser(t, server.URL)
	b.open("/nowhere")
	b.sees("h1", "No such page")
	for _, route := range []string{
		"/?", "/cluster?name=east&", "/overview?", "/decisions?", "/subject?subject=web&", record + "&", "/plan?",
	} {
		b.goes(route + "clustr=east")
		b.sees(".callout", "The parameter clustr is unknown")
	}
	for route, want := range map[string]string{
		"/decisions?kind=spilt":                   "kind must be one of split, ",
		"/decisions?outcome=ok":                   `outcome must be one of changed, unchanged, refused. It is "ok"`,
		"/decisions?since=yesterday":              "since must be a duration before now, such as 5m",
		"/decisions?until=2026-02-30":             "until must be a duration",
		"/decisions?since=1h&until=2h":            "From must be earlier than Before",
		"/decisions?kind=plan&kind=split":         `kind is given more than once. Only "split" is used`,
		"/subject?subject=web&outcome=ok":         "outcome must be one of",
		"/subject?subject=web+":                   `subject is "web ", with a space`,
		"/cluster?name=east+":                     `name is "east ", with a space`,
		"/cluster?name=east&kind=plan":            "kind must be one of",
		"/?page=two":                              "page must be a whole number",
		"/subject":                                "subject is missing",
		"/overview?span=2h":                       "span must be one of 5m, ",
		"/decisions?subjectPrefix=+w&cluster=+":   `subjectPrefix is " w"`,
		"/decisions?cluster=east+&clustr=ignored": `cluster is "east ", with a space`,
	} {
		b.goes(route)
		b.sees(".callout", want)
	}
	b.open("/decisions?cluster=east+&clustr=ignored")
	b.sees(".empty", "No decision matches")
	b.looksRight("parameters")
	b.click(".callout.plain a")
	b.counts(rows, 1)

	for route, want := range map[string]int{
		"since=5m": 1, "since=1h30m": 1, "since=1+h+30+min": 1, "until=5m": 0, "since=2001-02-03T04:05:06+02:00": 1,
		"since=2200-01-01+10:00": 0,
	} {
		b.goes("/decisions?" + route)
		b.sees(".total", fmt.Sprint(want, " decision"))
		b.counts(".callout", 0)
	}
}

func TestTheFilterFormTrimsOnlyWhatIsTyped(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("web", "east", 1))
	decide(t, server.URL, splitRoute, split("web ", "east", 1))
	b := newBrowser(t, server.URL)
	b.open("/decisions")
	b.click("td.subject a")
	b.sees("[aria-current]", "Everything")
	b.showsSubjects("web ")

	b.open("/decisions?subject=web+")
	b.write("#filter-since", "5m")
	run(b, chromedp.SendKeys(chromedp.CSS("#filter-cluster"), "east \r"))
	b.until("location.hash === '#/decisions?subject=web+&since=5m&cluster=east'")
	b.showsSubjects("web ")
	b.until("document.querySelector('#filter-since').value === '5m'")

	run(b, chromedp.SendKeys(chromedp.CSS("#filter-until"), "noon\r"))
	b.until("document.querySelector('#filter-until').validationMessage.includes('such as 5m')")
	b.until("!location.hash.includes('until')")
	b.write("#filter-until", "2001-02-03 04:05")
	b.write("#filter-since", "")
	b.click("#apply")
	b.sees(".state", "A fixed time range")
	b.until("document.querySelector('#filter-until').value === '2001-02-03 04:05:00'")
}

func TestAFlappingLinkKeepsItsKind(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	for i := range 4 {
		decide(t, server.URL, splitRoute, fmt.Sprintf(`{subject: web, replicas: 1,
			targets: [{name: from-%d, current: 1, max: 0}, {name: to-%[1]d}]}`, i%2))
	}
	decide(t, server.URL, conditionsRoute, `{subject: web}`)
	b := newBrowser(t, server.URL)
	b.open("/overview")
	b.click(".ranking a[href*='subject=web']")
	b.counts(rows, 4)
	b.click("#segment-1")
	b.until("location.hash === '#/subject?subject=web&kind=split&outcome=changed'")
	b.click("#segment-0")
	b.sees("[aria-current]", "Everything")
	b.click(".subtitle a")
	b.counts(rows, 5)
}
