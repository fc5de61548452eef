//go:build e2e

package dashboard_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// copied clicks a copy button, checks that it copies the command on show, and returns that.
func (b *browser) copied(selector string) string {
	b.t.Helper()
	eval[bool](b, "window.copied = '', navigator.clipboard.writeText = async text => { window.copied = text }, true")
	b.click(selector)
	b.until("window.copied === document.querySelector('.command').textContent")
	return eval[string](b, "window.copied")
}

func TestTheCommandFollowsTheEditor(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open(decide(t, server.URL, splitRoute, split("web", "east", 18)))
	testkit.Contains(t, b.copied("#curl"), `"replicas":18`, `"dryRun":true`)
	b.click("#edit")
	b.write("#request", split("web", "east", 25))
	b.sees(".command", `"replicas":25`)
	if strings.Contains(eval[string](b, "document.body.innerText"), "Copied.") {
		t.Error("the new command is said to be copied")
	}
	b.click("#run")
	b.sees("#rerun", "0 → 25")
	testkit.Contains(t, b.copied("#curl"), `"replicas":25`)
	if got := eval[int](b, "JSON.parse(%s).targets[0].replicas", b.runCommand()); got != 25 {
		t.Errorf("the command gave %d replicas", got)
	}
	b.looksRight("edited")

	b.write("#request", `{"key": "a,  \"dryRun\": {", "replicas": 9007199254740993, "replicas": 1.0,
		"replicsa": {"dryRun": false}, "dry_run": [false, 1], "explain": false}`)
	testkit.Contains(t, b.copied(".command + .actions button"), `'{"key":"a,  \"dryRun\": {","replicas":9007199254740993,`+
		`"replicas":1.0,"replicsa":{"dryRun":false},"dry_run":true,"explain":false}'`)
	b.write("#request", "{")
	b.sees(".callout", "There is no command")
	b.counts(".command", 0)
	b.click("#discard")
	b.sees(".command", `"replicas":18`)
}

func TestEachDecisionKeepsItsEditedRequest(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	first := decide(t, server.URL, splitRoute, split("first", "east", 1))
	second := decide(t, server.URL, splitRoute, split("second", "east", 1))
	b := newBrowser(t, server.URL)
	b.open(first)
	b.click("#edit")
	b.until("!" + wouldAsk)
	b.write("#request", "typed")
	b.goes(second)
	b.sees("h1", "second")
	b.click("#edit")
	b.until("document.querySelector('#request').value.includes('second')")
	b.until(wouldAsk)
	b.goes(first)
	b.until("document.querySelector('#request').value === 'typed'")
	b.click("#discard")
	b.until("!" + wouldAsk)
}

func TestTheCommandOfALargeRequestRuns(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	message := strings.Repeat("'$a", 50_000)
	b.open(decide(t, server.URL, conditionsRoute, fmt.Sprintf(`{set: [{type: A, status: "True", message: %q}]}`, message)))
	shell := exec.Command("sh")
	shell.Stdin = strings.NewReader(b.copied("#curl") + "\n")
	if got := testkit.Run(t, shell); !strings.Contains(got.Out, message) {
		t.Errorf("the command gave %.200s %s", got.Out, got.Err)
	}
}

func TestAnAnswerIsNotCurrentAfterAnEditOrDuringARun(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL)
	b.open(decide(t, server.URL, splitRoute, split("web", "east", 18)))
	b.click("#edit")
	b.click("#run")
	b.sees("#rerun:not(.superseded)", "The new answer", "0 → 18")
	b.write("#request", split("web", "east", 25))
	b.sees("#rerun.superseded", "An earlier answer")
	b.sees("#rerun-status", "The request has changed")
	b.looksRight("superseded")

	eval[bool](b, `window.held = [], window.realFetch = fetch,
		window.fetch = (...args) => new Promise(release => held.push(release)).then(() => realFetch(...args)), true`)
	b.click("#run")
	b.click("#run")
	b.sees("#rerun-status", "Running")
	b.counts("#rerun.superseded[aria-busy=true]", 1)
	b.write("#request", split("web", "east", 30))
	b.until("held.length === 1")
	eval[bool](b, "held[0](), true")
	b.sees("#rerun.superseded[aria-busy=false]", "0 → 25")
	b.write("#request", split("web", "east", 25))
	b.sees("#rerun:not(.superseded)", "The new answer")
}

func TestAnExperimentLeavesNoTrace(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL, http.StatusBadRequest)
	old := decide(t, server.URL, splitRoute, split("web", "east", 18))
	decide(t, server.URL, splitRoute, split("web", "west", 4))
	b.open(old)
	b.click("#curl")
	testkit.Contains(t, b.runCommand(), "east")
	b.click("#edit")
	b.sees(".card", "always sent as a dry run")
	for i, c := range []struct{ extra, want string }{
		{`"key": ""`, "0 → 1"},
		{`"dryRun": false`, "0 → 2"},
		{`"dry_run": null`, "0 → 3"},
		{`"dry\u0052un": false`, "0 → 4"},
		{`"replicsa": 1`, "replicsa"},
		{`"key": 1`, "must be a string"},
		{`"dryRun": false, "dryRun": false`, "duplicate"},
	} {
		b.write("#request", "{"+c.extra+","+split("web", "north", i+1)[1:])
		b.click("#run")
		b.sees("#rerun:not(.superseded)", c.want)
		b.runCommand()
	}

	// Records and rows are written in order, so nothing earlier is still on its way.
	decide(t, server.URL, splitRoute, split("last", "south", 1))
	var rows string
	testkit.Eventually(t, "the last row", func() bool {
		rows = testkit.HTTP(t, http.MethodGet, server.URL+"/v1/placements", "").Body
		return strings.Contains(rows, "south")
	})
	if !strings.Contains(rows, "west") || strings.Contains(rows, "east") || strings.Contains(rows, "north") {
		t.Errorf("the current state is %s", rows)
	}
	records := testkit.HTTP(t, http.MethodGet, server.URL+"/v1/decisions", "").Body
	if got := strings.Count(records, `"outcome"`); got != 3 {
		t.Errorf("there are %d records, want 3: %s", got, records)
	}
}

// refusedOverGRPC is like decide, for a request that JSON cannot hold.
func refusedOverGRPC(t *testing.T, server *testkit.Process, req *umpirev1.SplitReplicasRequest) string {
	t.Helper()
	conn, err := grpc.NewClient(server.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	defer conn.Close()
	var header, trailer metadata.MD
	_, err = umpirev1.NewDecisionServiceClient(conn).SplitReplicas(t.Context(), req,
		grpc.Header(&header), grpc.Trailer(&trailer))
	ids := metadata.Join(header, trailer).Get("x-decision-id")
	if err == nil || len(ids) == 0 {
		t.Fatalf("got %v and the ids %q", err, ids)
	}
	decide(t, server.URL, splitRoute, split("later", "east", 1)) // records are written in order
	return "/decision?id=" + ids[0]
}

func TestOnlyARecordThatHoldsWhatWasSentCanBeSentAgain(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--max-items", "3")
	b := newBrowser(t, server.URL)
	target := &umpirev1.Target{Name: "east"}
	target.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	const secret = `{spec: {template: {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {k: hunter2}}}}`
	for _, c := range []struct{ route, why string }{
		{decide(t, server.URL, splitRoute, `{replicas: 3, targets: [{name: east, wieght: 2}]}`), "lacks some"},
		{decide(t, server.URL, splitRoute, `{replicas: many, targets: [{name: east}]}`), "lacks some"},
		{decide(t, server.URL, splitRoute+"?explain=true", split("web", "east", 3)), "lacks some"},
		{decide(t, server.URL, placementRoute, secret), "masks"},
		{decide(t, server.URL, splitRoute, `{targets: [{name: a}, {name: b}, {name: c}, {name: d}]}`), "limits"},
		{refusedOverGRPC(t, server, &umpirev1.SplitReplicasRequest{Targets: []*umpirev1.Target{target}}), "gRPC"},
	} {
		b.open(c.route)
		b.sees("#not-repeatable", c.why)
		b.counts("#curl, #edit", 0)
	}
	b.looksRight("not-repeatable")

	// The record's subject is cleaned of the NUL, but its request is not.
	b.open(decide(t, server.URL, splitRoute, split("a\x00b", "east", -1)))
	testkit.Contains(t, b.copied("#curl"), `"subject":"a\u0000b"`)
	testkit.Contains(t, b.runCommand(), eval[string](b, "document.querySelector('.subtitle').textContent"))
}

func TestARecordThatIsGoneHasACalmPage(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	b := newBrowser(t, server.URL, http.StatusNotFound)
	b.open("/decisions")
	b.sees("h1", "Decisions")
	eval[string](b, "location.hash = '#/decision?id=18f48dbcface352750d74330&subject=web'")
	b.sees("#missing", "no record of this decision", "expire", "timeline")
	b.counts("[role=alert], .bad", 0)
	b.looksRight("missing")
	b.click("#back")
	b.sees("h1", "Decisions")
}
