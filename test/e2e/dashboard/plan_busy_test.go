//go:build e2e

package dashboard_test

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/umpire/umpire/internal/testkit"
)

// planGate holds each plan on its way to the server, until the test says what becomes of it.
type planGate struct {
	calls, hangUps atomic.Int32
	// next takes the handler of the next plan. With nil, the server answers.
	next chan http.Handler
}

func startPlanGate(t *testing.T) (gate *planGate, url string) {
	t.Helper()
	mux, url := startProxy(t, testkit.Serve(t))
	server, _ := mux.Handler(httptest.NewRequestWithContext(t.Context(), http.MethodPost, planRoute, nil))
	gate = &planGate{next: make(chan http.Handler, 8)}
	mux.HandleFunc(planRoute, func(w http.ResponseWriter, r *http.Request) {
		// Only once the body is read does the context end when the browser hangs up.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		gate.calls.Add(1)
		select {
		case handler := <-gate.next:
			cmp.Or(handler, server).ServeHTTP(w, r)
		case <-r.Context().Done():
			gate.hangUps.Add(1)
		}
	})
	return gate, url
}

func (g *planGate) awaitCalls(t *testing.T, want int32) {
	t.Helper()
	testkit.Eventually(t, "the plan", func() bool { return g.calls.Load() >= want })
	if got := g.calls.Load(); got != want {
		t.Fatalf("the page has sent %d plans, want %d", got, want)
	}
}

func TestPlanIsBusyAndSendsOnePlanAtATime(t *testing.T) {
	t.Parallel()
	gate, url := startPlanGate(t)
	b := newBrowser(t, url)
	b.open("/plan")
	b.write("#manifests", exampleFleet(t))
	run(b, chromedp.DoubleClick(chromedp.CSS("#run")))
	b.click("#run")
	b.click("#run")
	b.sees("#plan-status", "Planning…")
	gate.next <- nil
	b.awaitPlan()
	b.counts("#plan-status:empty", 1)
	gate.awaitCalls(t, 1)

	// While one plan is under way, only the last of several changes is sent, and only its reply is shown.
	const tableTop = "document.querySelector('.grid').getBoundingClientRect().top"
	top := eval[float64](b, tableTop)
	b.click(withoutButton("west"))
	gate.awaitCalls(t, 2)
	if now := eval[float64](b, tableTop); now != top {
		t.Errorf("the table has moved from %g to %g, so a second click would miss", top, now)
	}
	b.sees("#plan-status", "Planning… The plan on this page is out of date.")
	b.looksRight("plan-busy")
	for _, cluster := range []string{"east", "west", "north", "east"} {
		b.click(withoutButton(cluster))
	}
	gate.next <- nil
	gate.awaitCalls(t, 3)
	b.sees(".outdated .verdict", "5 items, 30 replicas.")
	gate.next <- nil
	b.sees("#plan:not(.outdated) .verdict", "Planned without north.")
	gate.awaitCalls(t, 3)
}

func TestAnOldPlanIsNeverShownAsCurrent(t *testing.T) {
	t.Parallel()
	gate, url := startPlanGate(t)
	b := newBrowser(t, url, http.StatusTooManyRequests, http.StatusBadGateway)
	b.open("/plan")
	text := exampleFleet(t)
	edited := strings.Replace(text, "replicas: 9", "replicas: 12", 1)
	gate.next <- nil
	b.planText(text)
	b.awaitPlan()

	b.write("#manifests", edited)
	b.counts("#plan.outdated", 1)
	eval[bool](b, "scrollTo(0, 1e6), true")
	b.isInSight("#plan-status")
	b.write("#manifests", text)
	b.awaitPlan()

	// A reply is out of date when it arrives, if the text was edited meanwhile.
	b.planText(edited)
	gate.awaitCalls(t, 2)
	b.write("#manifests", text)
	gate.next <- nil
	b.sees(".outdated .verdict", "33 replicas")
	b.sees("#plan-status", "The input has changed.")

	// A server that does not answer blocks nothing after Cancel.
	b.click("#plan-status button")
	gate.awaitCalls(t, 3)
	b.sees("#plan-status button", "Cancel")
	b.click("#plan-status button")
	testkit.Eventually(t, "the end of the call", func() bool { return gate.hangUps.Load() == 1 })
	b.counts("#plan.outdated", 1)

	gate.next <- answer(http.StatusTooManyRequests, `{"code": 8, "details": [{"reason": "OVERLOADED"}]}`)
	gate.next <- nil
	b.click("#run")
	b.sees("#plan:not(.outdated) .verdict", "30 replicas")

	gate.next <- answer(http.StatusBadGateway, "")
	b.click(".opener")
	b.sees(".details [role=alert]", "502")
	gate.next <- nil
	b.click(".explanation > button")
	b.sees(".details", "dns-down applies to west")

	gate.next <- answer(http.StatusBadGateway, "")
	b.click(withoutButton("east"))
	b.sees("#plan > [role=alert]", "502")
	b.counts(".verdict, .matrix", 0)
	gate.next <- nil
	b.click("#plan .actions button")
	b.sees(".verdict", "5 items, 30 replicas.")
}
