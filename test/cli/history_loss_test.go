package cli_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(text)
}

func TestSIGHUPDoesNotStopAServerWithoutALogFile(t *testing.T) {
	server := testkit.Serve(t)
	testkit.Must(t, server.Cmd.Process.Signal(syscall.SIGHUP))
	testkit.Must(t, splitMany(t.Context(), server, 0, 1))
	testkit.Must(t, server.Stop())
}

func TestALogSurvivesATornLineAndARotation(t *testing.T) {
	log := filepath.Join(t.TempDir(), "decisions.jsonl")
	testkit.Must(t, os.WriteFile(log, []byte(logLine("a", 3, 1)[:90]), 0o600))
	server := testkit.Serve(t, "--decision-log", log)
	testkit.Must(t, splitMany(t.Context(), server, 0, 2))
	testkit.Eventually(t, "both are logged", func() bool { return strings.Contains(readText(t, log), `"n/1"`) })

	testkit.Must(t, os.Rename(log, log+".1"))
	testkit.Must(t, server.Cmd.Process.Signal(syscall.SIGHUP))
	testkit.Eventually(t, "the log is reopened", func() bool { return strings.Contains(server.Log(t), "reopened") })
	testkit.Must(t, splitMany(t.Context(), server, 2, 5))
	testkit.Must(t, server.Stop())

	for args, c := range map[string]struct {
		status int
		says   []string
	}{
		"replay -f " + log + ".1":  {2, []string{"jsonl.1:1: not JSON", "2 the same", "1 unreadable record"}},
		"history -f " + log + ".1": {2, []string{"jsonl.1:1: not JSON", "n/0", "n/1", "1 unreadable record"}},
		"replay -f " + log:         {0, []string{"3 the same"}},
		"history -f " + log:        {0, []string{"n/2", "n/4"}},
	} {
		got := testkit.Umpire(t, "", strings.Fields(args)...)
		testkit.Contains(t, got.Out+got.Err, c.says...)
		if got.Status != c.status {
			t.Errorf("%s: got %+v, want status %d", args, got, c.status)
		}
	}
}

func TestHistoryOfALog(t *testing.T) {
	var log strings.Builder
	for _, id := range []int{3, 9, 1, 2, 4, 5, 8, 6, 7} {
		fmt.Fprintln(&log, logLine(fmt.Sprint("id", id), 3, 1))
	}
	run := func(args string) testkit.Result {
		return testkit.Umpire(t, log.String(), strings.Fields("history -f - "+args)...)
	}
	got := run("--limit 2 --cluster west")
	ids := strings.Join(regexp.MustCompile(`id\d`).FindAllString(got.Out, -1), " ")
	if ids != "id9 id8" || !strings.Contains(got.Err, "raise --limit") || got.Status != 0 {
		t.Errorf("got %+v", got)
	}
	testkit.Contains(t, run("--cluster north").Err, "no recorded decision")
	testkit.Contains(t, run("id4").Out, "id4", "REPLICAS")
	if got := run("id0"); got.Status != 2 || !strings.Contains(got.Err, `no decision "id0"`) {
		t.Errorf("got %+v", got)
	}
}

func TestFollowSaysWhatItMissed(t *testing.T) {
	// The store is too small for any record.
	server := testkit.Serve(t, "--history-memory-bytes", "100")
	cmd := exec.CommandContext(t.Context(), testkit.Binary(t), "history", "--follow", "--server", server.GRPCAddr)
	stderr, err := cmd.StderrPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	lines := bufio.NewScanner(stderr)
	lines.Scan()
	testkit.Contains(t, lines.Text(), "history begins at")

	testkit.Must(t, splitMany(t.Context(), server, 0, 600))
	missed := 0
	for missed < 600 && lines.Scan() {
		match := regexp.MustCompile(`missed ([\d,]+) record`).FindStringSubmatch(lines.Text())
		if match == nil {
			t.Fatalf("got %q", lines.Text())
		}
		count, err := strconv.Atoi(match[1])
		testkit.Must(t, err)
		missed += count
	}
	if missed != 600 {
		t.Errorf("it missed %d of 600", missed)
	}
	testkit.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	testkit.Must(t, cmd.Wait())
}

func TestARefusalIsFoundByItsClusters(t *testing.T) {
	const manifests = `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: masks-every-file}}`
	plan := func(cluster, option string) string {
		return fmt.Sprintf(`{"files":[{"content":%q}],%s}`, fmt.Sprintf(manifests, cluster), option)
	}
	const place, badPlacement = "/v1/placement:merge", `"setPlacements":[{"clusters":["x"]}]`
	log := filepath.Join(t.TempDir(), "decisions.jsonl")
	server := testkit.Serve(t, "--decision-log", log)
	cases := map[string]struct{ route, body string }{
		"stored":     {place, `{"spec":{"placements":[{"placement":[{"cluster":"stored"}]}]}}`},
		"set":        {place, `{"setPlacements":[{"clusters":["set"]}]}`},
		"patched":    {place, `{"setOverrides":[{"clusters":[{"cluster":"patched"}]}],` + badPlacement + `}`},
		"followed":   {place, `{"follow":{"leaders":[{"clusters":["followed"]}]}}`},
		"left":       {"/v1/fleet:schedule", `{"workloads":[{"targets":[{"name":"left","current":1}]}]}`},
		"bad-option": {"/v1/plan", plan("bad-option", `"scale":["nonsense"]`)},
		"no-item":    {"/v1/plan", plan("no-item", `"scale":["Deployment/absent=1"]`)},
	}
	for cluster, c := range cases {
		id := testkit.HTTP(t, "POST", server.URL+c.route, c.body).Header.Get("x-decision-id")
		if got := history(t, server, "--cluster", cluster); len(got) != 1 || got[0].ID != id || got[0].Outcome != "refused" {
			t.Errorf("%s finds %+v, want the refusal %s", cluster, got, id)
		}
	}
	testkit.Must(t, server.Stop())
	for cluster := range cases {
		if got := testkit.Umpire(t, "", "history", "-f", log, "--cluster", cluster); strings.Count(got.Out, "refused") != 1 {
			t.Errorf("in the log, %s finds %+v", cluster, got)
		}
	}
}
