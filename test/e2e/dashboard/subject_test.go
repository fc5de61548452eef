//go:build e2e

package dashboard_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func TestTheChartStopsWhereTheStateContradictsIt(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--history-record", "changes")
	decide(t, server.URL, splitRoute, `{subject: web, replicas: 4, targets: [{name: east}, {name: west}]}`)
	ask(t, server, `{"subject": "web", "replicas": 4,
		"targets": [{"name": "east", "current": 2}, {"name": "west", "current": 2}]}`)
	b := newBrowser(t, server.URL)
	b.trackTimers()
	b.open("/subject?subject=web")
	b.sees(".where", "west")
	b.counts(".chart rect.series-1", 1)
	b.counts(".chart .unknown", 0)

	// This answer moves nothing that its request knows of, so it is not recorded.
	ask(t, server, `{"subject": "web", "replicas": 2, "targets": [{"name": "east", "current": 2}]}`)
	b.seesLater(5, ".callout", "a later, different answer. It was not recorded.")
	b.sees(".legend", "unknown after")
	b.until(`(box => box('.series-1').width > 0 && box('.series-1').right <= box('.unknown').left + 1 &&
		box('.unknown').width > box('.plot').width / 2)(
		part => document.querySelector('.chart ' + part).getBoundingClientRect())`)
	b.looksRight("timeline-outdated")

	ask(t, server, `{"subject": "web", "replicas": 0, "targets": [{"name": "east"}]}`)
	b.seesLater(5, ".callout", "no longer has the last answer")

	decide(t, server.URL, splitRoute, split("web", "east", 3))
	b.counts(rows, 2)
	b.counts(".chart .unknown", 0)
}

func TestAShortChartRepeatsNoTime(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, testkit.Serve(t).URL)
	b.open("/nowhere")
	b.sees("h1", "No such page")
	labels := eval[int](b, `import('/assets/ui/chart.js').then(({stackedChart}) => {
		const columns = [{from: 0, to: 2000, values: [1], href: '#/'}];
		document.body.append(...stackedChart({label: 'a', series: [{name: 'a', className: 'series-0'}], columns}));
		return [...document.querySelectorAll('.x span')].filter(e => e.checkVisibility({visibilityProperty: true})).length;
	})`)
	if labels != 3 {
		t.Errorf("a chart of 2 s has %d labels", labels)
	}
}

func TestAWorkloadLeadsToItsSchedulesDecisions(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, scheduleRoute, `{subject: fleet/prod, clusters: [{name: east, capacity: {cpu: 4}}], workloads: [
		{name: web, replicas: 1, request: {cpu: 1}}, {name: huge, replicas: 1, request: {cpu: 9}}]}`)
	b := newBrowser(t, server.URL)
	for _, workload := range []string{"web", "huge"} {
		b.open("/subject?subject=fleet/prod/" + workload)
		b.sees("#elsewhere", "a workload of the schedule fleet/prod")
		b.looksRight("workload")
		b.click("#elsewhere a")
		b.showsSubjects("fleet/prod")
		b.sees(".where", "huge")
		b.counts("#elsewhere a", 0)
	}
}

func TestARefusedListIsNotCalledReconnecting(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL, http.StatusTooManyRequests)
	b.open("/decisions?caller=" + strings.Repeat("a", 5000))
	b.sees("[role=alert]", "LIMIT_EXCEEDED")
	b.until("document.querySelector('.state').textContent === 'Error'")
}
