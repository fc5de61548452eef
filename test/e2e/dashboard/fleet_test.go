//go:build e2e

package dashboard_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

// clusterCard selects a cluster's card on the fleet page.
func clusterCard(name string) string { return fmt.Sprintf(".cluster-card[aria-label=%q]", name) }

func TestTheDemoShowsAScheduleAndALostRegion(t *testing.T) {
	t.Parallel()
	demo := exec.Command(testkit.Binary(t), "demo", "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0")
	b := newBrowser(t, testkit.Launch(t, demo).URL)
	b.open("/")
	b.counts(".cluster-card", 6)
	b.sees(".cluster-card .meter", "cpu", "memory", "nvidia.com/gpu")
	// The region comes back by itself, so all of this must be seen at one moment.
	b.until(`/^2 clusters need attention(.*Drain.*emptied){2}/.test(document.querySelector('#troubled').textContent) &&
		/waiting for cpu/.test(document.querySelector('#waiting').textContent) &&
		!!(window.links = ['.use a', '#waiting a[href*=workload]'].map(s => document.querySelector(s).hash.slice(1)))`)
	schedule, workload := eval[string](b, "links[0]"), eval[string](b, "links[1]")
	b.looksRight("demo-fleet")

	b.click(".cluster-card:last-child h3 a")
	b.sees(".rows", "in simulated/fleet/shared")
	b.looksRight("demo-cluster")
	b.open(schedule)
	b.counts(".room .meters", 4)
	b.looksRight("demo-schedule")
	b.open(workload)
	b.sees(".callout", "This is the part of")
	b.looksRight("demo-workload")
	b.open("/?subject=shop/")
	b.sees(".where", "shop/cart", "shop/storefront")
	b.looksRight("demo-search")
	b.open("/subject?subject=simulated/deployment/shop/payments")
	b.sees(".where", "payments")
	b.looksRight("demo-where")
	b.click(".why")
	b.sees(".callout", "The worst loss is")
	b.looksRight("demo-domains")
}

// refreshNow does what coming back to the tab does, so that a test need not wait for the next refresh.
func (b *browser) refreshNow() {
	b.t.Helper()
	eval[bool](b, "document.dispatchEvent(new Event('visibilitychange'))")
}

// waitForRows waits until the current state has a row that matches a query.
func waitForRows(t *testing.T, url, query string) {
	t.Helper()
	testkit.Eventually(t, "a row for "+query, func() bool {
		return strings.Contains(testkit.HTTP(t, http.MethodGet, url+"/v1/placements?"+query, "").Body, "decisionSubject")
	})
}

const drainRequest = `{subject: health, clusters: [{name: %s}], remedies: [{name: drain, actions: [Drain]}]}`

func TestTheFleetPageFromEmptyToTroubled(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open("/")
	b.sees(".welcome", "No cluster has anything yet", "needs a subject")
	b.sees(".subtitle", "not what was observed")
	b.sees(".bounds", "this server’s memory since", "dropped after 30 d")
	b.counts(".callout.good", 0)
	b.looksRight("fleet-empty")

	b.runCommand()
	b.refreshNow()
	b.sees(clusterCard("east"), "1 subject · 6 replicas", "deployment/shop/web6", "Use unknown")
	b.counts(".meter", 0)
	b.sees(".callout.good", "No replica waits")
	b.sees("#changes li", "east+6west+3")

	decide(t, server.URL, scheduleRoute, `{subject: prod,
		clusters: [{name: east, capacity: {cpu: 8, memory: 32Gi}}, {name: lab}, {name: dark, capacity: {cpu: 0}}],
		workloads: [
			{name: api, replicas: 6, request: {cpu: 2, memory: 2Gi}, clusterAffinity: {clusterNames: [east]}},
			{name: tests, replicas: 2, request: {cpu: 1}, clusterAffinity: {clusterNames: [lab]}}]}`)
	decide(t, server.URL, remedyRoute, fmt.Sprintf(drainRequest, "west"))
	decide(t, server.URL, splitRoute, split("deployment/shop/web", "east", -1))
	b.refreshNow()
	b.sees("#waiting", "2 replicas wait for a place", "api2 waiting for cpu")
	b.sees("#troubled li", "darkno room", "westDrainstill has 1 subject and 3 replicas")
	b.sees("#refusals li", "deployment/shop/webINVALID_REQUEST", "its last answer was")
	b.counts("#warnings", 0) // UNPLACED would repeat what waits
	b.counts(".callout.good", 0)
	b.sees(clusterCard("east"), "2 subjects · 10 replicas", "cpu100% 8 of 8", "memory25% 8Gi of 32Gi")
	b.sees(clusterCard("lab"), "Unbounded, with 2 cpu in use")
	b.sees(clusterCard("dark"), "cpu has none")
	b.until(`[...document.querySelectorAll('.cluster-card h3')].map(e => e.textContent) == 'dark,west,east,lab'`)
	b.looksRight("fleet-troubled")

	decide(t, server.URL, splitRoute, split("deployment/shop/web", "east", 2))
	b.refreshNow()
	b.counts("#refusals", 0)

	b.click("#waiting li a")
	b.sees(".notes li", "api gets 4 of 6 replicas: cpu ran out")
	b.open("/")
	b.click("#troubled .badges a[href*=health]")
	b.sees("h1", "health")
}

func TestAnEmptiedClusterStaysOnThePage(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	const schedule = `{subject: prod, clusters: [{name: east}], workloads: [
		{name: api, replicas: 5, targets: [{name: north, current: 3}, {name: south, current: 2}]}]}`
	decide(t, server.URL, splitRoute, split("web", "south", 1))
	decide(t, server.URL, splitRoute, split("quiet", "west", 1))
	decide(t, server.URL, scheduleRoute, schedule)
	waitForRows(t, server.URL, "subject=prod")

	b := newBrowser(t, server.URL)
	b.open("/cluster?name=north")
	b.sees(".callout", "emptied by prod")
	b.sees("#changes li", "−3")
	b.open("/cluster?name=nroth")
	b.sees(".empty", "No latest answer names this cluster")

	b.open("/")
	b.sees(clusterCard("north"), "emptied", "Last to leave:prod")
	b.sees(clusterCard("south"), "left out of a schedule", "web1")
	b.sees(clusterCard("west"), "quiet1")
	b.looksRight("fleet-emptied")

	// No record says that west lost anything, and newer changes hide the one that emptied north.
	decide(t, server.URL, splitRoute, split("quiet", "east", 1))
	for i := range 5 {
		decide(t, server.URL, scheduleRoute,
			fmt.Sprintf(`{subject: other, clusters: [{name: east}], workloads: [{name: w%d, replicas: 1}]}`, i))
	}
	b.refreshNow()
	b.sees(clusterCard("east"), "w4")
	b.sees(clusterCard("west"), "emptied", "Last to leave:quiet")
	b.click(clusterCard("north") + " h3 a")
	b.sees(".callout", "emptied by prod")
	b.open("/") // a new tab remembers nothing
	b.sees(clusterCard("north"), "emptied")
	b.sees(clusterCard("west"), "emptied")
	b.counts(".callout.good", 0)
	b.looksRight("fleet-emptied-earlier")
	b.click(clusterCard("north") + " h3 a")
	b.sees(".callout", "emptied by prod")
	b.click("[data-section=fleet]")

	decide(t, server.URL, splitRoute, split("web", "north", 1))
	b.refreshNow()
	b.sees(clusterCard("north"), "web1")
	b.counts(clusterCard("north")+" a[href*=prod] .badge", 1)
	b.sees(clusterCard("north"), "left out of a schedule")
}

func TestAClusterOverItsCapacityNeedsAttention(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, scheduleRoute, `{subject: prod, clusters: [{name: east, capacity: {cpu: 8}}],
		workloads: [{name: api, replicas: 6, request: {cpu: 1}}]}`)
	waitForRows(t, server.URL, "subject=prod")
	mux, proxyURL := startProxy(t, server)
	alter(t, mux, server, "/v1/placements:summary", `"cpu":\s*"2"`, `"cpu":"-2"`)
	b := newBrowser(t, proxyURL)
	b.open("/")
	b.sees("#troubled", "over capacity: cpu")
	b.sees(".meter.is-over", "150% 6 of 4")
}

func TestAnOldRowShowsItsOwnAge(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("web", "east", 1))
	waitForRows(t, server.URL, "subject=web")
	mux, proxyURL := startProxy(t, server)
	lastWeek := time.Now().Add(-7*24*time.Hour - time.Minute).UTC().Format(time.RFC3339)
	alter(t, mux, server, "/v1/placements", `"time":\s*"[^"]*"`, `"time":"`+lastWeek+`"`)
	b := newBrowser(t, proxyURL)
	b.open("/")
	b.sees(".preview li", "web7 d ago1")
}

func TestTheFleetPageReadsPostgres(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--history", testkit.StartPostgres(t).URL)
	decide(t, server.URL, scheduleRoute, `{subject: prod, clusters: [{name: east, capacity: {cpu: 2}}], workloads: [
		{name: api, replicas: 3, request: {cpu: 1}, targets: [{name: north, current: 3}]}]}`)
	b := newBrowser(t, server.URL)
	b.open("/?subject=api")
	b.sees(clusterCard("east"), "100% 2 of 2", "api2")
	b.sees(clusterCard("north"), "emptied")
	b.sees(".where tbody tr", "east21 waiting for cpu")
	b.until("!/memory since|may be gone/.test(document.body.innerText)")
}

func TestALargeFleetTakesFewCalls(t *testing.T) {
	t.Parallel()
	var clusters, workloads []string
	for i := range 200 {
		clusters = append(clusters, fmt.Sprintf(`{"name": "c%d", "capacity": {"cpu": 100}}`, i))
	}
	for i := range 120 {
		workloads = append(workloads, fmt.Sprintf(`{"name": "w%03d", "replicas": 200, "request": {"cpu": "500m"}}`, i))
	}
	server := testkit.Serve(t)
	decide(t, server.URL, scheduleRoute, fmt.Sprintf(`{"subject": "big", "clusters": [%s], "workloads": [%s]}`,
		strings.Join(clusters, ","), strings.Join(workloads, ",")))
	decide(t, server.URL, remedyRoute, fmt.Sprintf(drainRequest, "c150"))
	decide(t, server.URL, splitRoute, split("web", "c7", 3))
	waitForRows(t, server.URL, "subject=web")

	b := newBrowser(t, server.URL)
	b.open("/")
	b.sees(".list-head", "200 clusters · 24,003 replicas", "1 to 12")
	b.sees(".cluster-card:first-child", "c150", "Drain", "60% 60 of 100", "w0001", "and 116 more")
	// Each refresh reads the summary once.
	callsPerRefresh := eval[float64](b, `(urls => urls.length / urls.filter(url => url.includes(':summary')).length)(
		performance.getEntriesByType('resource').map(e => e.name).filter(url => url.includes('/v1/')))`)
	if callsPerRefresh > 18 {
		t.Errorf("a refresh makes %v calls, want 6 and one for each of the 12 clusters shown", callsPerRefresh)
	}
	b.looksRight("fleet-large")

	run(b, chromedp.Focus(chromedp.CSS("#next")))
	run(b, chromedp.KeyEvent("\r"))
	b.sees(".cluster-card:first-child h3", "c11")
	b.until("location.hash === '#/?page=2' && document.activeElement.id === 'next'")
	run(b, chromedp.SendKeys(chromedp.CSS("#find-cluster"), " C19"))
	b.sees(".list-head", "11 of 200 clusters")
	b.until("location.hash === '#/?cluster=C19' && document.activeElement.value === ' C19'")
	b.open("/?page=99&subject=w00")
	b.sees(".list-head", "193 to 200")
	b.sees(".where tbody tr", "w000in big", "and perhaps more")
	b.sees(".bounds", "More rows match")

	b.open("/cluster?name=c7")
	b.sees(".list-head", "121 subjects · 123 replicas")
	b.counts(".rows tbody tr", 50)
	b.click("#next")
	b.sees(".rows tbody tr:first-child", "w050")
	secondPage := eval[string](b, "location.hash.slice(1)")
	b.click("#next")
	b.counts(".rows tbody tr", 21)
	b.click("#previous")
	b.sees(".rows tbody tr:first-child", "w050")
	b.open(secondPage)
	b.sees("#previous", "First")
	b.write("#find-subject", "w11")
	b.sees(".empty", "as in big/WORKLOAD")
	b.write("#find-subject", "big/w11")
	b.counts(".rows tbody tr", 10)
	b.until("location.hash === '#/cluster?name=c7&subjectPrefix=big%%2Fw11'")
	b.open("/cluster?name=c7&kind=split")
	b.counts(".rows tbody tr", 1)
	b.until("document.querySelector('#find-kind').value === 'split'")
}

func TestTheFleetPageRefreshesInPlaceAndBacksOff(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	for i := range 12 {
		decide(t, server.URL, splitRoute, split(fmt.Sprint("app", i), fmt.Sprint("c", i), 1))
	}
	b := newBrowser(t, server.URL)
	b.open("/")
	b.sees(clusterCard("c11"), "app111")
	run(b, chromedp.Focus(chromedp.CSS(clusterCard("c11")+" .preview a")))
	top := eval[string](b, "scrollTo(0, 120), String(scrollY)")
	id := strings.TrimPrefix(decide(t, server.URL, splitRoute, split("app11", "c11", 7)), "/decision?id=")
	b.sees(clusterCard("c11"), "app117")
	b.until("document.activeElement.hash.includes(%s) && scrollY > 0 && scrollY == %s", id, top)

	// The summary now seems to take 3 s.
	eval[bool](b, `(({fetch, setTimeout}, now) => {
		let lag = 0;
		window.delays = [];
		performance.now = () => now() + lag;
		window.fetch = (url, options) => (lag += url.includes(':summary') ? 3000 : 0, fetch(url, options));
		window.setTimeout = (action, delay) => (delays.push(delay), setTimeout(action, delay));
		return true;
	})(window, performance.now.bind(performance))`)
	b.refreshNow()
	b.until("delays.some(delay => delay >= 15000 && delay !== 30000)") // 30 s is the limit on each call
}

func TestASubjectIsFoundAndForgotten(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, `{subject: shop/web, replicas: 9, fill: {},
		targets: [{name: east, max: 4}, {name: west, max: 3}]}`)
	decide(t, server.URL, remedyRoute, fmt.Sprintf(drainRequest, "east"))
	decide(t, server.URL, scheduleRoute,
		`{subject: prod, clusters: [{name: east}], workloads: [{name: shop/cart, replicas: 2}, {name: db, replicas: 1}]}`)
	b := newBrowser(t, server.URL)
	b.open("/")
	b.write("#find-subject", "shop/")
	b.sees(".where tbody tr", "shop/webeast4west32 unplaced", "shop/cartin prodeast2")
	b.counts(".where tbody tr", 2)
	b.write("#find-subject", "nothing")
	b.sees(".card", "Nothing that is placed, waiting or refused starts with nothing.")

	b.open("/cluster?name=east")
	b.click(`[aria-label="Forget shop/web"]`)
	b.sees("dialog", "Forget shop/web?", "every cluster")
	b.until("document.activeElement.id === 'forget-cancel'")
	b.looksRight("forget")
	b.click("#forget-cancel")
	b.counts("dialog", 0)
	b.until("document.activeElement.ariaLabel === 'Forget shop/web'")
	waitForRows(t, server.URL, "subject=shop/web")
	b.confirm("Forget shop/web", "Its split: 7 replicas on 2 clusters", "2 replicas without a place")
	b.counts(".rows tbody tr", 2)
	b.counts(".rows button", 0)
	b.confirm("Forget the actions of health", "only its remedy actions on east")
	b.counts("dialog, .problem", 0)

	b.click(".rows th a")
	b.sees(".where tbody tr", "dbin prodeast1")
	b.confirm("Forget prod", "Its schedule: 2 workloads with 3 replicas on 1 cluster")
	b.sees(".card", "The current state has it on no cluster.")
}

func TestAReaderIsNotOfferedForgetting(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("web", "east", 1))
	mux, proxyURL := startProxy(t, server)
	alter(t, mux, server, "/session", `"permissions":\s*\[[^\]]*\]`, `"permissions":["history"]`)
	b := newBrowser(t, proxyURL)
	for _, route := range []string{"/cluster?name=east", "/subject?subject=web"} {
		b.open(route)
		b.sees(".rows", "web")
		b.sees(".card", "Forgetting a subject needs the decide permission.")
		b.counts(`[aria-label^="Forget"]`, 0)
	}
}

func TestARowWithNoRecordSaysSo(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--history-memory-bytes", "4096", "--history-record", "changes")
	evicted := decide(t, server.URL, splitRoute, split("old", "east", 1))
	testkit.HTTP(t, http.MethodPost, server.URL+splitRoute,
		`{"subject": "steady", "replicas": 2, "targets": [{"name": "east", "current": 2}]}`)
	testkit.Eventually(t, "the eviction", func() bool {
		decide(t, server.URL, splitRoute, split("busy", "west", 1))
		return testkit.HTTP(t, http.MethodGet, server.URL+apiPath(evicted), "").Status == http.StatusNotFound
	})
	b := newBrowser(t, server.URL, http.StatusNotFound)
	b.open("/")
	b.sees(clusterCard("east"), "steady (not recorded)")
	b.open("/cluster?name=east")
	b.sees(".rows tbody tr:first-child", "old", "record may be gone")
	b.sees(".rows tbody tr:last-child", "steady", "not recorded")
	b.counts(".why", 1)
	b.click(".why")
	b.sees(".welcome a[href*='subject=old']", "timeline")
	b.counts("[role=alert]", 0)
}

func TestTheStatesWarningsAreShownAndNothingIsCalledFine(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--state-memory-bytes", "4096")
	for i := range 40 {
		decide(t, server.URL, splitRoute, split(fmt.Sprint("app", i), "east", 1))
	}
	b := newBrowser(t, server.URL)
	for _, route := range []string{"/", "/cluster?name=east", "/subject?subject=app0"} {
		b.open(route)
		b.sees(".callout.warn", "This may be incomplete or out of date.", "STATE_EVICTED")
		b.counts(".callout.good", 0)
	}
}

func TestHostileNamesInTheFleetStayText(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	name := `<img src=x onerror=alert(1)>&page=2#"'%s ` + "\u202e" + strings.Repeat("W", 150)
	q := quoted(name)
	decide(t, server.URL, splitRoute, split("__proto__", "constructor", 1))
	decide(t, server.URL, splitRoute, split(name, name, -1))
	decide(t, server.URL, remedyRoute,
		fmt.Sprintf(`{"subject": %s, "clusters": [{"name": %[1]s}], "remedies": [{"name": "r", "actions": [%[1]s]}]}`, q))
	decide(t, server.URL, scheduleRoute, fmt.Sprintf(`{"subject": %s,
		"clusters": [{"name": %[1]s, "capacity": {%[1]s: 1}}],
		"workloads": [{"name": %[1]s, "replicas": 2, "request": {%[1]s: 1}}]}`, q))
	b := newBrowser(t, server.URL)
	check := func(page, selector string) {
		b.sees(selector, name)
		b.counts("main img", 0)
		b.looksRight("hostile-" + page)
	}
	b.open("/")
	b.sees(clusterCard("constructor"), "__proto__1")
	b.write("#find-subject", name)
	b.sees("#waiting", name)
	check("fleet", ".where")
	b.click(".cluster-card h3 a")
	b.sees("h1", name)
	check("cluster", ".rows")
	b.click(".rows .why")
	check("workload", ".callout.accent")
	b.click("#whole")
	b.counts("#whole", 0)
	check("schedule", ".legend")
}
