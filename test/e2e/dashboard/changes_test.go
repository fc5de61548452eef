//go:build e2e

package dashboard_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func TestOwnershipIsDrawnAsItChanged(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	const owned = `writeReferences: true, resource: {ownerReferences: [{IS, name: base, uid: a, controller: true}]}`
	for _, c := range []struct {
		request   string
		handovers int
		texts     []string
	}{
		{`claims: []`, 0, []string{"UnchangedNobody"}},
		{`claims: [{name: first}]`, 1, []string{"BeforeNobody", "Afterfirst"}},
		{`holder: {name: base, tier: "100"}, claims: [{name: base, tier: 50}]`, 0, []string{"tier 100 → 50"}},
		{
			`holder: {apiVersion: old/v1, kind: P, name: base}, claims: [{IS, name: base}]`, 1,
			[]string{"BeforebaseP · old/v1", "AfterbaseP · x/v1"},
		},
		{
			`writeReferences: true, claims: [{IS, name: extra, uid: b, shared: true}]`, 0,
			[]string{"UnchangedNobody", "extraPco-owneradded"},
		},
		{
			owned + `, claims: [{IS, name: extra, uid: b, shared: true}]`, 0,
			[]string{"Unchangedbase", "basePcontrollernone", "extraPco-owneradded"},
		},
		{owned + `, claims: [{IS, name: base, uid: b}]`, 0, []string{"uid a → b", "blockOwnerDeletion none → true"}},
		{
			owned + `, claims: [{IS, name: next, uid: b}]`, 1,
			[]string{"Beforebase", "Afternext", "controller true → false", "nextPcontrolleradded"},
		},
	} {
		request := "{" + strings.ReplaceAll(c.request, "IS", "apiVersion: x/v1, kind: P") + "}"
		b.open(decide(t, server.URL, ownershipRoute, request))
		b.sees(".card", c.texts...)
		b.counts(".handover", c.handovers)
	}
	b.looksRight("owner-references")
}

func TestEveryChangeOfAConditionShows(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open(decide(t, server.URL, conditionsRoute, `{now: "2020-03-01T12:00:00.000002Z", updateMessage: true,
		conditions: [
			{type: Flips, status: "False", lastTransitionTime: "2020-03-01T12:00:00.000001Z"},
			{type: Ready, status: "True", observedGeneration: 1, lastTransitionTime: "2019-06-01T12:00:00Z"},
			{type: Spaced, status: "True", message: "a b"},
			{type: Twice, status: "True", reason: First}, {type: Twice, status: "False", reason: Second}],
		set: [
			{type: Ready, status: "True", observedGeneration: 2}, {type: Spaced, status: "True", message: "a  b "},
			{type: Twice, status: "True", reason: Third}, {type: Flips, status: "True"}]}`))
	b.sees(".field-changes", "generation 1 → 2", `message a b → "a\u0020\u0020b "`, "reason First → Third")
	b.sees("time", "2019", "12:00:00.000001Z", "12:00:00.000002Z")
	b.sees("tr", "TwicerepeatedremovedFalse Secondabsent")
	b.sees(".card", "from Flips, Ready, Spaced, Twice to Ready, Spaced, Twice, Flips")
	b.looksRight("condition-changes")

	// An edited request may write the same values in other ways.
	b.click("#edit")
	b.write("#request", `{"conditions": [{"type": "A", "status": "True", "reason": null,
		"observed_generation": 9007199254740993, "last_transition_time": "2020-03-01T13:00:00.50+01:00"}]}`)
	b.click("#run")
	b.sees("#rerun td:nth-child(3)", "generation 9007199254740993")
	b.sees("#rerun td:nth-child(2)", "none")
	b.counts("#rerun .field-changes", 0)
}

func TestEveryChangeOfAPlacementShows(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open(decide(t, server.URL, placementRoute, `{render: true, spec: {template: {note: "a b"},
			placements: [{controller: one, placement: [{cluster: east}]}, {controller: two, placement: [{cluster: west}]}],
			overrides: [{controller: one, clusters: [{cluster: east, patches: [{path: /note, value: old}]}]}]},
		setPlacements: [{controller: one, clusters: [east, west]}, {controller: two}],
		setOverrides: [{controller: one, clusters: [{cluster: east, patches: [{path: /note, value: "a\u00a0b"}]}]}]}`))
	b.sees("tr", "oneeast+ west", "two− west")
	b.sees(".removed", `/one/east/0/value: "old"`, `/note: "a b"`)
	b.sees(".added", `/one/east/0/value: "a\u00a0b"`, `/note: "a\u00a0b"`)
	b.looksRight("placement-changes")

	b.open(decide(t, server.URL, remedyRoute,
		`{remedies: [{name: r, actions: [Drain]}], clusters: [{name: east, currentActions: ["Drain "]}]}`))
	b.sees(".badges", `+ Drain− "Drain "`)
}

func TestARecordWithoutItsRequestInventsNoChange(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	route := decide(t, server.URL, conditionsRoute, `{conditions: [{type: Ready, status: "True"}]}`)
	mux, proxyURL := startProxy(t, server)
	alter(t, mux, server, apiPath(route), `"request":`, `"lost":`)
	b := newBrowser(t, proxyURL)
	b.open(route)
	b.sees("tr", "Readyunknownnot recordedTrue")
}
