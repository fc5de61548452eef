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
	b.sees(tableRows("Waiting"), "batch3cpu", "tests1its own bounds or affinity")
	b.counts(tableRows("Waiting"), 2)
	b.sees(tableRows("Moved aside or preempted"), "batch3 preemptedeast 0−3", "2 moved asideeast 0−2west 2+2")
	b.sees(tableRows("Workloads"), "ledgerpriority 94east 4+4")
	b.sees(".room li", "eastcpu100% 8 of 8", "westcpu99% 1 of 1.001", "labUnbounded, with 2 cpu")
	for _, bar := range []string{"cpu: 8 of 8, 4 before", "memory: 8Gi of 32Gi, 1.5Gi before", "pods: 4 of 10, 5 before"} {
		b.counts(fmt.Sprintf(".room [aria-label=%q]", bar), 1)
	}
	b.counts(".room rect.full", 1)
	b.looksRight("schedule-preempted")
}

func TestALargeScheduleDrawsFewRowsAndCountsTheRest(t *testing.T) {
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
		fmt.Sprintf(`{"clusters": [%s], "workloads": [%s]}`, strings.Join(clusters, ","), strings.Join(workloads, ","))))
	b.sees(".stats div", "Placed5,000", "Unplaced199")
	for _, list := range []string{tableRows("Waiting"), tableRows("Workloads"), ".room li"} {
		b.counts(list, 20)
	}
	b.sees(".more", "(179 left)", "(180 left)", "(4,980 left)")
	b.counts(".meter", 20*6)
	b.sees(".room li", "cpu100% 25 of 25", "Not shown: 2 resources")
	b.sees(tableRows("Workloads"), "and 192 more")
	b.looksRight("schedule-large")
	b.click(".room + .more")
	b.counts(".room li", 200)
}

func TestASplitShowsItsDomainsAndWorstLoss(t *testing.T) {
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	open := func(balanced, usMax string) {
		b.open(decide(t, server.URL, splitRoute, `{replicas: 12, balanced: {`+balanced+`}, targets: [
			{name: eu-1, domain: eu}, {name: eu-2, domain: eu}, {name: us-1, domain: us, max: `+usMax+`}]}`))
	}
	open("survive: {minAvailable: 3}", "12")
	b.sees(".callout.plain", "The worst loss is eu. It leaves 4 of 12 replicas.")
	b.sees(".domains tr", "eueu-1, eu-284 worst", "usus-148")
	b.counts(".domains .badge", 1)
	b.looksRight("split-domains")

	open("survive: {minAvailable: 3}", "2")
	b.sees(".callout.bad", "It leaves 2 of 12 replicas.")

	open("", "12")
	b.counts(".domains tbody tr", 2)
	b.counts(".card .callout, .domains .badge", 0)
}
