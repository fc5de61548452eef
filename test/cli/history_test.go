package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type listed struct{ ID, Kind, Subject, Caller, Outcome string }

func history(t *testing.T, server *testkit.Process, args ...string) []listed {
	t.Helper()
	got := testkit.Umpire(t, "", append([]string{"history", "-o", "json", "--server", server.GRPCAddr}, args...)...)
	var page struct{ Decisions []listed }
	if err := json.Unmarshal([]byte(got.Out), &page); err != nil || got.Status != 0 {
		t.Fatalf("history %v: %+v", args, got)
	}
	return page.Decisions
}

// splitMany makes a decision for each of the subjects n/from to n/to-1.
func splitMany(ctx context.Context, server *testkit.Process, from, to int) error {
	umpire, err := client.New(server.GRPCAddr)
	if err != nil {
		return err
	}
	defer umpire.Close()
	for i := from; i < to && err == nil; i++ {
		_, err = umpire.SplitReplicas(ctx, &umpirev1.SplitReplicasRequest{
			Subject: fmt.Sprint("n/", i), Replicas: new(int32(1)), Targets: []*umpirev1.Target{{Name: "a"}},
		})
	}
	return err
}

func TestHistoryAndReplayOfEveryKind(t *testing.T) {
	log := filepath.Join(t.TempDir(), "decisions.jsonl")
	server := testkit.Serve(t, "--decision-log", log)
	on := func(stdin string, args ...string) testkit.Result {
		return testkit.Umpire(t, stdin, append(args, "--server", server.GRPCAddr)...)
	}
	for _, kind := range decision.All {
		on("", kind.Name, "-f", "examples/"+kind.Name+".yaml")
	}
	on("", "plan", "-f", "examples/fleet")
	on(`{"subject":"odd\u001b[2J","replicas":3,"aggregated":{},"targets":[{"name":"tiny","capacity":1}]}`,
		"split", "-f", "-")
	on("{spec: {template: {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hunter2}}}}",
		"placement", "-f", "-")

	all := history(t, server, "--caller", "umpire-cli")
	want := len(decision.All) + 3
	if len(all) != want {
		t.Fatalf("listed %+v", all)
	}
	for _, d := range all {
		got := on("", "history", d.ID)
		testkit.Contains(t, got.Out, d.ID, d.Kind, "umpire-cli")
		if got.Status != 0 || strings.Contains(got.Out, "hunter2") || strings.Contains(got.Out, "\x1b") {
			t.Errorf("%+v shows as %+v", d, got)
		}
	}
	split := history(t, server, "--kind", "split", "--outcome", "changed")[0]
	testkit.Contains(t, on("", "history", split.ID).Out, "REPLICAS", "the same answer", "Why")
	testkit.Contains(t, on("", "history").Out, "SUBJECT", "deployment/shop/web", `odd\x1b[2J`)
	testkit.Contains(t, on("", "history", "--limit", "2").Err, "raise --limit")
	testkit.Contains(t, on("", "history", "--until", "1h").Err, "no recorded decision")

	filters := []string{
		"--since=1h", "--until=1h", "--kind=plan", "--outcome=refused", "--subject=fleet/prod",
		"--subject-prefix=deployment/", "--cluster=east", "--cluster=tiny", "--cluster=lab", "--caller=nobody",
		"--warning=FIELD_IGNORED",
	}
	var fromServer []testkit.Result
	for _, filter := range filters {
		fromServer = append(fromServer, on("", "replay", filter))
	}
	testkit.Contains(t, fromServer[0].Out, fmt.Sprint(want, " decisions:"), " 0 different", "masked")
	testkit.Must(t, server.Stop())
	for i, filter := range filters {
		fromLog := testkit.Umpire(t, "", "replay", "-f", log, filter)
		testkit.Contains(t, fromServer[i].Err, "history begins at")
		fromServer[i].Err = ""
		if fromLog != fromServer[i] || (fromLog.Status != 0) != strings.Contains(fromLog.Out, "nothing was checked") {
			t.Errorf("%s: from the log %+v, from the server %+v", filter, fromLog, fromServer[i])
		}
	}
}

func TestHistoryPages(t *testing.T) {
	server := testkit.Serve(t)
	testkit.Must(t, splitMany(t.Context(), server, 0, 1100))
	got := history(t, server, "--limit", "1050")
	if len(got) != 1050 {
		t.Fatalf("listed %d", len(got))
	}
	for i, d := range got {
		if want := fmt.Sprint("n/", 1099-i); d.Subject != want {
			t.Fatalf("row %d is %s, want %s", i, d.Subject, want)
		}
	}
	testkit.Contains(t, testkit.Umpire(t, "", "replay", "--server", server.GRPCAddr).Out, "1100 the same")
}

func TestFollowNeitherSkipsNorRepeats(t *testing.T) {
	server := testkit.Serve(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // only so that a failure ends
	defer cancel()
	cmd := exec.CommandContext(ctx, testkit.Binary(t),
		"history", "--follow", "--limit=5000", "-o=json", "--server", server.GRPCAddr)
	out, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	lines := bufio.NewScanner(out)
	expect := func(from, to int) {
		t.Helper()
		for i := from; i < to; i++ {
			var d listed
			if !lines.Scan() || json.Unmarshal(lines.Bytes(), &d) != nil || d.Subject != fmt.Sprint("n/", i) {
				t.Fatalf("line %d is %q", i, lines.Text())
			}
		}
	}
	testkit.Must(t, splitMany(ctx, server, 0, 20))
	testkit.Must(t, cmd.Start())
	testkit.Must(t, splitMany(ctx, server, 20, 1500)) // while it starts
	expect(0, 1500)

	testkit.Must(t, server.Stop())
	server = testkit.Serve(t, "--grpc-addr", server.GRPCAddr)
	testkit.Must(t, splitMany(ctx, server, 1500, 1600))
	expect(1500, 1600)
	testkit.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	if lines.Scan() {
		t.Errorf("a line too many: %s", lines.Text())
	}
	testkit.Must(t, cmd.Wait())
}

// logLine records that 4 replicas, weighted 3 to 1, were split as given.
func logLine(id string, east, west int) string {
	return fmt.Sprintf(`{"format":1,"decision":{"id":%q,"kind":"split","subject":"web","version":"v0",`+
		`"request":{"@type":"type.googleapis.com/umpire.v1.SplitReplicasRequest","replicas":4,`+
		`"targets":[{"name":"east","weight":3},{"name":"west"}]},`+
		`"reply":{"@type":"type.googleapis.com/umpire.v1.SplitReplicasResponse","strategy":"balanced",`+
		`"targets":[{"name":"east","replicas":%d,"delta":%[2]d},{"name":"west","replicas":%d,"delta":%[3]d}]}}}`,
		id, east, west)
}

func TestReplayOfALog(t *testing.T) {
	same, other := logLine("a", 3, 1), logLine("b", 0, 4)
	for _, c := range []struct {
		log, args string
		status    int
		says      []string
	}{
		{"\uFEFF" + same + "\r\n\r\n" + same, "", 0, []string{"2 the same, 0 different"}},
		{same + "\n" + other + "\n", "", 1, []string{"Before, by umpire v0", "After", "1 the same, 1 different"}},
		{same + "\n" + same[:90], "", 0, []string{"<stdin>:2: ", "is skipped", "1 the same"}},
		{same[:90] + "\n" + same, "", 2, []string{"<stdin>:1: not JSON", "1 the same", "1 unreadable record"}},
		{other + "\n{\n" + same, "", 2, []string{"<stdin>:2: not JSON", "1 the same, 1 different"}},
		{strings.Repeat("x\n", 30) + same, "", 2, []string{"<stdin>:20: ", "30 unreadable records", "1 the same"}},
		{"{not a log", "", 2, []string{"<stdin>:1: not JSON"}},
		{same + "\n" + `{"format":2,"decision":[]}`, "", 2, []string{"<stdin>:2:", "format 2", "newer umpire"}},
		{`{"level":"info"}`, "", 2, []string{"<stdin>:1: not a line of a decision log"}},
		{`{"format":1,"decision":{"id":"x","kind":"split"}}` + "\n" + same, "", 2, []string{
			"cannot replay the decision x", "1 the same",
		}},
		{`{"format":1,"decision":{"kind":"split","incomplete":true}}`, "", 1, []string{"0 different, 1 skipped"}},
		{"", "", 1, []string{"nothing was checked"}},
		{same, "--strategy balanced", 0, []string{"started 0 replicas", "1 the same"}},
		{other + "\n" + same, "--strategy balanced", 1, []string{
			"east 0→3, west 4→1", "started 3 replicas and stopped 3", "1 the same, 1 different",
		}},
		{same, "--strategy duplicate", 1, []string{"east 3→4, west 1→4", "started 4 replicas and stopped 0"}},
	} {
		got := testkit.Umpire(t, c.log, strings.Fields("replay -f - "+c.args)...)
		testkit.Contains(t, got.Out+got.Err, c.says...)
		if got.Status != c.status {
			t.Errorf("%q: got %+v, want status %d", c.says, got, c.status)
		}
	}
}

func TestHistoryBadUsage(t *testing.T) {
	server := testkit.Serve(t, "--history", "off")
	for args, says := range map[string]string{
		"history":                       "off",
		"history --follow":              "off",
		"history --since yesterday":     "must be a duration before now",
		"history --since 1h --until 2h": "must be before --until",
		"history --follow --until 1h":   "cannot be used with --until",
		"history ID --kind split":       "an ID names one decision",
		"history --follow -f log":       "cannot be used with --file",
		"history --kind splat":          "must be one of",
		"history --tls":                 "no answer from a gRPC server",
		"history --ca-file go.mod":      "holds no PEM certificate",
		"history --client-key go.mod":   "together",
		"history --bearer-token-file x": "token file",
		"replay -f absent.jsonl":        "cannot read absent.jsonl",

		"replay --strategy even --kind remedy": "only splits",
	} {
		got := testkit.Umpire(t, "", append(strings.Fields(args), "--server", server.GRPCAddr)...)
		if got.Status != 2 || !strings.Contains(got.Err, says) {
			t.Errorf("%s: got %+v, want status 2 and %q", args, got, says)
		}
	}
}

func TestDemoMakesEveryKindOfDecision(t *testing.T) {
	cmd := exec.Command(testkit.Binary(t), "demo", "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0")
	demo := testkit.Launch(t, cmd)
	var all []listed
	for deadline := time.Now().Add(time.Minute); len(all) < 200 && time.Now().Before(deadline); {
		all = history(t, demo, "--limit=1000")
	}
	for _, kind := range decision.All {
		if !slices.ContainsFunc(all, func(d listed) bool { return d.Kind == kind.Name && d.Outcome == "changed" }) {
			t.Errorf("no %s changed anything", kind.Name)
		}
	}
	for _, d := range all {
		if !strings.HasPrefix(d.Subject, "simulated/") || !strings.HasPrefix(d.Caller, "simulated-") {
			t.Fatalf("%+v is not marked as simulated", d)
		}
	}
	list := testkit.Umpire(t, "", "history", "--limit=1000", "--server", demo.GRPCAddr).Out
	testkit.Contains(t, list, "refused", "FIELD_IGNORED", "hotfix takes over", "us-east under Drain")
	testkit.Contains(t, testkit.Umpire(t, "", "replay", "--server", demo.GRPCAddr).Out, " 0 different", "masked")
	testkit.Must(t, demo.Stop())
	if demo.Log(t) != "" {
		t.Errorf("it logged %s", demo.Log(t))
	}
}
