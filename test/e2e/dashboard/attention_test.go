//go:build e2e

package dashboard_test

import (
	"fmt"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

// confirm clicks the button that has this label, and confirms its dialog once that has these texts.
func (b *browser) confirm(label string, texts ...string) {
	b.t.Helper()
	b.click(fmt.Sprintf("[aria-label=%q]", label))
	b.sees("dialog", texts...)
	b.click("#forget-confirm:enabled")
	b.counts("dialog", 0)
}

func TestARefusalIsShownAfterItsRecordIsGone(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--history-memory-bytes", "16384")
	decide(t, server.URL, splitRoute, split("pay", "east", 3))
	decide(t, server.URL, splitRoute, split("pay", "east", -1))
	decide(t, server.URL, splitRoute, split("typo", "east", -1))
	for range 100 {
		ask(t, server, split("busy", "east", 1))
	}
	b := newBrowser(t, server.URL)
	b.open("/?subject=pay")
	b.sees("#refusals", "2 subjects were refused", "payINVALID_REQUEST", "no earlier answer is kept")
	b.sees(".where tbody tr", "east3", "refused since")
	b.sees(".card:has(#changes)", "The history begins at")
	b.counts(".callout.good", 0)
	b.looksRight("fleet-refused")
	b.open("/cluster?name=east")
	b.sees(".rows tbody tr:last-child", "pay", "refused since")
	b.counts(".rows .badge", 1)
	b.looksRight("cluster-refused")
	b.open("/subject?subject=pay")
	b.sees(".where tbody tr", "refused since")
	b.open("/subject?subject=typo")
	b.sees(".where tbody tr", "typorefused")
	b.confirm("Forget typo", "Its refused split")

	// An answer with no rows ends a refusal, and refusals of other kinds are not the fleet's.
	decide(t, server.URL, splitRoute, split("pay", "east", 0))
	for range 11 {
		decide(t, server.URL, remedyRoute, `{subject: health, clusters: [{}]}`)
	}
	b.open("/")
	b.sees(".callout.good", "Nothing needs attention in the answers since")
	b.looksRight("fleet-clear")
}

func TestAWarningOfALatestAnswerIsShown(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	for i := range 5 {
		decide(t, server.URL, splitRoute, fmt.Sprintf(`{subject: shop/web%d, replicas: 9,
			balanced: {survive: {minAvailable: 70%%}},
			targets: [{name: a, domain: eu, capacity: 8}, {name: b, domain: us, capacity: 1}]}`, i))
	}
	b := newBrowser(t, server.URL)
	b.open("/")
	b.sees("#warnings li", "CANNOT_SURVIVE5 subjects", "shop/web4shop/web3shop/web2and more")
	b.counts(".callout.good", 0)
	b.looksRight("fleet-warned")
	b.click("#warnings li a")
	b.sees("h1", "shop/web4")
}

func TestALostRegionIsShownAndDismissedWithoutItsOtherAnswers(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, `{subject: web, replicas: 3, targets: [{name: eu1}, {name: eu2}, {name: us}]}`)
	waitForRows(t, server.URL, "subject=web")
	decide(t, server.URL, splitRoute, `{subject: web, replicas: 3, targets: [{name: us, current: 1}]}`)
	decide(t, server.URL, remedyRoute, `{clusters: [{name: eu2}], remedies: [{name: r, actions: [Drain]}]}`)
	decide(t, server.URL, remedyRoute, `{subject: web, clusters: [{name: us}], remedies: [{name: r, actions: [Stop]}]}`)
	b := newBrowser(t, server.URL)
	b.open("/")
	b.sees("#troubled li", "eu1emptied", "eu2Drainemptied")

	b.open("/cluster?name=eu1")
	b.confirm("Dismiss eu1", "only the note")
	b.sees(".empty", "No latest answer names this cluster")
	b.open("/cluster?name=eu2")
	b.confirm("Dismiss eu2", "only the note")
	b.counts(".problem", 1)
	b.sees(".problem", "Drain")

	b.open("/cluster?name=us")
	b.click(`[aria-label="Forget web"]`)
	b.sees("dialog", "Its split: 3 replicas on 1 cluster", "The remedy action Stop on 1 cluster")
	b.looksRight("forget-kinds")
	b.click("#forget-cancel")
	b.confirm("Forget the actions of web", "only its remedy actions on us")
	b.counts(".problem", 0)
	b.counts(".rows tbody tr", 1)
}

func TestWhatWasNotReadIsNotCalledAbsentOrFine(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	for i := range 11 {
		decide(t, server.URL, scheduleRoute,
			fmt.Sprintf(`{subject: s%02d, clusters: [{name: east}], workloads: [{name: w%02[1]d, replicas: 1}]}`, i))
	}
	b := newBrowser(t, server.URL)
	b.open("/?subject=w05")
	b.sees(".where tbody tr", "w05in s05")
	b.sees(".callout.plain", "too many schedules to check")
	b.counts(".callout.good", 0)
	b.open("/?subject=w10")
	b.sees(".card", "Only a part of the current state was searched", "some schedules were not searched")
	b.looksRight("fleet-search-partial")
	b.click(`a[href*="s10%2Fw10"]`)
	b.sees(".where tbody tr", "w10in s10")
}

func TestTheFleetIsNotLiveWhileTheStateIsBehind(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	decide(t, server.URL, splitRoute, split("web", "east", 1))
	mux, proxyURL := startProxy(t, server)
	alter(t, mux, server, "/v1/placements:summary", `"warnings":\s*\[\]`,
		`"warnings":[{"code":"STATE_BEHIND","message":"Some answers are queued."}]`)
	b := newBrowser(t, proxyURL)
	for _, route := range []string{"/", "/cluster?name=east"} {
		b.open(route)
		b.sees(".state", "Behind")
		b.counts(".callout.good", 0)
	}
}
