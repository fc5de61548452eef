//go:build e2e

package dashboard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

// tableRows selects the rows of the table that has a label.
func tableRows(label string) string { return fmt.Sprintf("[aria-label=%q] tbody tr", label) }

func TestAScheduleShowsWhoGaveWayAndWhatWaits(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	// The ledger needs all of east. Web can move to west, but batch can run nowhere else.
	b.open(decide(t, server.URL, scheduleRoute, `{preempt: true,
		clusters: [
			{name: east, capacity: {cpu: 8, memory: 32Gi, pods: 10}},
			{name: west, capacity: {cpu: 1001m, memory: 4Gi}},
			{name: lab}],
		workloads: [
			{name: ledger, replicas: 4, priority: 9, request: {cpu: 2, memory: 2Gi}, clusterAffinity: {clusterNames: [east]}},
			{name: web, replicas: 2, priority: 5, request: {cpu: 500m}, clusterAffinity: {clusterNames: [east, west]},
				balanced: {maxMoves: 0}, targets: [{name: east, current: 2}]},
			{name: batch, replicas: 3, request: {cpu: "1e0", memory: 512Mi}, clusterAffinity: {clusterNames: [east]},
				targets: [{name: east, current: 3}]},
			{name: tests, replicas: 3, request: {cpu: 1}, clusterAffinity: {clusterNames: [lab]},
				targets: [{name: lab, max: 2}]}]}`))
	b.sees(".stats div", "Placed8", "Unplaced4", "Moved aside2", "Preempted3")
	b.sees(tableRows("Waiting"), "batch3cpu 1 each", "tests1its own bounds or affinity")
	b.counts(tableRows("Waiting"), 2)
	b.sees(tableRows("Moved aside or preempted"), "batch3 preemptedeast 0−3", "2 moved asideeast 0−2west 2+2")
	b.sees(tableRows("Workloads"), "ledgerpriority 94east 4+4")
	b.sees(".room li", "east4 replicas", "100% 8 of 8", "99% 1 of 1.001", "lab2 replicasUnbounded, with 2 cpu")
	for _, bar := range []string{"cpu: 8 of 8, 4 before", "memory: 8Gi of 32Gi, 1.5Gi before", "pods: 4 of 10, 5 before"} {
		b.counts(fmt.Sprintf(".room [aria-label=%q]", bar), 1)
	}
	b.counts(".room .is-full", 1)
	b.looksRight("schedule-preempted")
}

func TestALargeScheduleDrawsFewRowsAndCountsTheRest(t *testing.T) {
	t.Parallel()
	var clusters, workloads []string
	for i := range 200 {
		clusters = append(clusters, fmt.Sprintf(`{"name": "c%d", "capacity": {"cpu": 25, "memory": "1Ti", "pods": 99,
			"x.io/a": 1, "x.io/b": 1, "x.io/c": 1, "x.io/d": 1, "x.io/e": 1}}`, i))
	}
	workloads = append(workloads, `{"name": "agent", "replicas": 200, "priority": 1, "request": {"cpu": 1}}`)
	for i := range 4999 {
		workloads = append(workloads, fmt.Sprintf(`{"name": "w%d", "replicas": 1, "request": {"cpu": 1}}`, i))
	}
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open(decide(t, server.URL, scheduleRoute,
		fmt.Sprintf(`{"subject": "big", "clusters": [%s], "workloads": [%s]}`,
			strings.Join(clusters, ","), strings.Join(workloads, ","))))
	b.sees(".stats div", "Placed5,000", "Unplaced199")
	for _, list := range []string{tableRows("Workloads"), ".room li"} {
		b.counts(list, 20)
	}
	b.counts(tableRows("Waiting"), 8)
	b.sees(".more", "(191 left)", "(180 left)", "(4,980 left)")
	b.counts(".meter", 20*6)
	b.sees(".room li", "100% 25 of 25", "Not shown: 2 resources")
	b.sees(tableRows("Workloads"), "and 192 more")
	b.looksRight("schedule-large")
	b.click(".room + .more")
	b.counts(".room li", 200)

	// A row's link leads to its own workload, although the whole schedule shows that only after "Show more".
	b.open("/cluster?name=c7&subjectPrefix=big/w4")
	b.counts(".rows", 1)
	workload := eval[string](b, "document.querySelector('.rows th a').firstChild.textContent")
	b.click(".rows .why")
	b.sees(".callout", "This is the part of "+workload+".")
	b.sees(".room li", "c725 replicas")
	b.counts(".room li", 1)
	b.counts(tableRows("Workload"), 1)
	b.counts(".beside > .card .notes li", 1)
	b.sees(".beside > .card .notes li", workload+" gets 1 replica")
	b.looksRight("schedule-workload")
	b.click("#whole")
	b.sees(".stats div", "Placed5,000")
}

func TestAClustersBarIsMadeOfItsWorkloads(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	route := decide(t, server.URL, scheduleRoute, `{clusters: [{name: east, capacity: {cpu: 10}}], workloads: [
		{name: api, replicas: 2, request: {cpu: 1}, targets: [{name: north, current: 2}]},
		{name: db, replicas: 1, request: {cpu: 5}},
		{name: job, replicas: 3, priority: -1, request: {cpu: 4}}]}`)
	b.open(route)
	b.sees(".left-out", "north", "not in the request", "It loses 2 replicas.")
	got := eval[string](b, `[...document.querySelectorAll('.room .after rect')]
		.map(e => [e.textContent, e.getAttribute('x'), e.getAttribute('width')].join(' ')).join('; ')`)
	if want := "api: 2 replicas, 2 cpu 0% 20%; db: 1 replica, 5 cpu 20% 50%"; got != want {
		t.Errorf("the bar has %q, want %q", got, want)
	}
	b.counts(".pips i", 3)
	b.sees(tableRows("Waiting"), "cpu 4 each")

	b.open(route + "&workload=typo")
	b.sees(".callout", "This schedule has no workload named typo.")
	b.counts(tableRows("Workloads"), 3)
}

func TestASplitShowsItsDomainsAndWorstLoss(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	open := func(balanced, usMax string) {
		b.open(decide(t, server.URL, splitRoute, `{replicas: 12, balanced: {`+balanced+`}, targets: [
			{name: eu-1, domain: eu}, {name: eu-2, domain: eu}, {name: us-1, domain: us, max: `+usMax+`}]}`))
	}
	open("survive: {minAvailable: 3}", "12")
	b.sees(".callout.plain", "The worst loss is eu. It leaves 4 of 12 replicas. The request asks to keep 3.")
	b.sees(".domains tr", "eu worsteu-1 4eu-2 484", "us us-1 448")
	b.counts(".domains .badge", 1)
	b.looksRight("split-domains")

	open("survive: {minAvailable: 3}", "2")
	b.sees(".callout.bad", "It leaves 2 of 12 replicas.")

	open("", "12")
	b.counts(".domains tbody tr", 2)
	b.sees(".callout.plain", "It leaves 4 of 12 replicas. The request does not ask to survive it.")
}
