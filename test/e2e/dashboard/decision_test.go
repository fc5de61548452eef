//go:build e2e

package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
)

func TestEveryKindIsDrawnAndRunsAgain(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	drawings := map[string]struct {
		selector string
		texts    []string
	}{
		"split":      {".bars li", []string{"eastat most 43 → 4+1", "north2 to "}},
		"schedule":   {".room li", []string{"east6 replicas", "75% 6 of 8", "100% 8 of 8"}},
		"ownership":  {".owner", []string{"Beforebase", "Afterhotfix"}},
		"remedy":     {"tr", []string{"eastmatches+ TrafficControl", "westnononein 3 min", "labno− TrafficControl"}},
		"placement":  {".card", []string{"+ west", "east- /spec/replicas: 1+ /spec/replicas: 4", "westThe same"}},
		"conditions": {"tr", []string{"Readystatus False → True", "PausedremovedFalse Resumed"}},
		"plan":       {"tr", []string{"shop/web", "WOULD_NOT_FIT"}},
	}
	fleet := exampleFleet(t)
	for _, kind := range decision.RecordedNames() {
		want, ok := drawings[kind]
		if !ok {
			t.Fatalf("add the drawing of %s to this test", kind)
		}
		request := fmt.Sprintf(`{"survive": true, "files": [{"name": "f", "content": %s}]}`, quoted(fleet))
		if kind != decision.Plan.Name {
			request = example(t, kind+".yaml")
		}
		b.open(decide(t, server.URL, decision.FindRecorded(kind).Route, request))
		b.sees(want.selector, want.texts...)
		b.until("document.querySelector('.beside > .card .notes li') !== null")
		b.looksRight(kind)
		b.click("#edit")
		b.click("#run")
		b.sees("#rerun "+want.selector, want.texts...)
	}
}

func TestARefusalCanBeFixed(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL, http.StatusBadRequest)
	b.open(decide(t, server.URL, splitRoute, split("web", "east", -1)))
	b.sees("[role=alert] code", "replicas")
	b.looksRight("refusal")
	b.click("#edit")
	for _, c := range []struct{ request, want string }{
		{"{", "not JSON"},
		{"[]", "a JSON object"},
		{split("web", "", 1), "targets[0].name"},
		{split("web", "east", 7), "0 → 7"},
	} {
		b.write("#request", c.request)
		b.click("#run")
		b.sees("#rerun", c.want)
	}
	b.counts("#rerun .beside > .card .notes", 1)
	b.looksRight("edit")
}

func TestDiffsKeepBigIntegersAndSecretsAreMasked(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	const request = `{render: true, spec: {templateJson: '%s',
		placements: [{controller: c, placement: [{cluster: east}]}],
		overrides: [{controller: c, clusters: [{cluster: east, patches: [%s]}]}]}}`
	b.open(decide(t, server.URL, placementRoute, fmt.Sprintf(request,
		`{"apiVersion":"v1","kind":"Thing","metadata":{"name":"a"},"a/b":9007199254740992,"list":["1"]}`,
		`{path: /a~1b, valueJson: "9007199254740993"}, {path: /list/0, value: 1}`)))
	b.sees(".removed", "/a~1b: 9007199254740992", `/list/0: "1"`)
	b.sees(".added", "/a~1b: 9007199254740993", "/list/0: 1")

	b.open(decide(t, server.URL, placementRoute, fmt.Sprintf(request,
		`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"stringData":{"k":"hunter2"}}`,
		`{path: /stringData/k, value: hunter3}`)))
	b.sees(".callout", "Masked.")
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = `<img src=x onerror=alert(1)>'"$(echo a)&b=#?%` + "`echo b`\\"
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	routes := []string{"/decisions", "/subject?subject=" + url.QueryEscape(hostile)}
	for _, c := range []struct{ route, request string }{
		{ownershipRoute, `{subject: X, resource: {name: X}, holder: {name: X}, claims: [{name: X, kind: X}]}`},
		{remedyRoute, `{subject: X, remedies: [{name: X, actions: [X]}], clusters: [{name: X}]}`},
		{conditionsRoute, `{subject: X, set: [{type: X, status: "True", reason: X, message: X}]}`},
		{placementRoute, `{subject: X, render: true, spec: {template: {X: X}},
			setPlacements: [{controller: X, clusters: [X]}]}`},
		{planRoute, `{subject: X, files: [{name: X, content: "{"}]}`},
		{scheduleRoute, `{subject: X, clusters: [{name: X, capacity: {cpu: 1}}, {name: __proto__, capacity: {cpu: 1}}],
			workloads: [{name: X, replicas: 3, request: {cpu: 1}}]}`},
		{splitRoute, `{subject: X, replicas: 3, balanced: {survive: {minAvailable: 1}},
			targets: [{name: X, domain: X}, {name: __proto__}]}`},
	} {
		routes = append(routes, decide(t, server.URL, c.route, strings.ReplaceAll(c.request, "X", quoted(hostile))))
	}
	for _, route := range routes {
		b.open(route)
		b.sees(".card", hostile)
		b.counts("main img", 0)
	}
	b.looksRight("hostile")

	b.click("#curl")
	if got := eval[string](b, "JSON.parse(%s).targets[0].name", b.runCommand()); got != hostile {
		t.Errorf("through the shell, the name became %q", got)
	}
	b.click(".heading a")
	b.sees(".legend", hostile)
}
