// Package cli_test runs the built binary as a user would.
package cli_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
)

func TestExamplesGiveTheSameInProcessAndOnAServer(t *testing.T) {
	server := testkit.Serve(t)
	for _, kind := range decision.All {
		for _, format := range []string{"table", "json", "yaml"} {
			args := []string{kind.Name, "-f", "examples/" + kind.Name + ".yaml", "--explain", "-o", format}
			local := testkit.Umpire(t, "", args...)
			remote := testkit.Umpire(t, "", append(args, "--server", server.GRPCAddr)...)
			if local.Status != 0 || local.Out == "" || local != remote {
				t.Errorf("%v: in process %+v, on a server %+v", args, local, remote)
			}
		}
	}
	testkit.Must(t, server.Stop())
	testkit.Contains(t, server.Log(t), `"msg":"call answered"`, `"msg":"stopped"`)
}

func TestHelpExamplesWork(t *testing.T) {
	for _, kind := range decision.All {
		_, example, _ := strings.Cut(testkit.Umpire(t, "", kind.Name, "--help").Out, "Examples:\n")
		example, _, _ = strings.Cut(example, "\n\n")
		if got := shell(t, example); got.Status != 0 || !strings.Contains(got.Out, "Why") {
			t.Errorf("%s\ngives %+v", example, got)
		}
	}
}

func TestBadInput(t *testing.T) {
	for _, c := range []struct {
		stdin, args string
		status      int
		says        string
	}{
		{"replicas: 1\ntargets:\n- name: a\n  wieght: 2", "split -f -", 2, "<stdin>:4: targets[0].wieght: "},
		{"{replicas: 38, aggregated: {}, targets: [{name: a, capacity: 1}]}", "split -f -", 1, "37"},
		{"replicas: 1\n---\nreplicas: 2", "split -f -", 2, "<stdin>:3: a second document"},
		{"replicas: 1\nreplicas: 2", "split -f -", 2, "<stdin>:2: "},
		{"# nothing", "split -f -", 2, "holds no request"},
		{"{apiVersion: v1, kind: Pod}", "split -f -", 2, "is a Kubernetes manifest"},
		{"", "split", 2, "give the request with -f"},
		{"", "split -f absent.yaml", 2, "cannot read absent.yaml"},
		{"", "split -f examples/split.yaml -o xml", 2, "must be one of table, json, yaml"},
		{"", "serve --max-items 0", 2, "must be a whole number above 0"},
	} {
		got := testkit.Umpire(t, c.stdin, strings.Fields(c.args)...)
		if got.Status != c.status || !strings.Contains(got.Err, c.says) {
			t.Errorf("%s: got %+v, want status %d and %q", c.args, got, c.status, c.says)
		}
	}
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	for _, format := range []string{"table", "json", "yaml"} {
		const request = `{"replicas":1,"targets":[{"name":"a\u001b[2J\u009b"}]}`
		got := testkit.Umpire(t, request, "split", "-f", "-", "--explain", "-o", format)
		if strings.ContainsAny(got.Out+got.Err, "\x1b\u009b") || got.Status != 0 {
			t.Errorf("%s: %+q", format, got.Out+got.Err)
		}
	}
}

func TestVariablesSetFlagsAndFlagsWin(t *testing.T) {
	t.Setenv("UMPIRE_OUTPUT", "yaml")
	testkit.Contains(t, testkit.Umpire(t, "", "split", "-f", "examples/split.yaml").Out, "strategy: balanced")
	withFlag := testkit.Umpire(t, "", "split", "-f", "examples/split.yaml", "-o", "json")
	testkit.Contains(t, withFlag.Out, `"strategy": "balanced"`)
	t.Setenv("UMPIRE_MAX_DEPTH", "deep")
	testkit.Contains(t, testkit.Umpire(t, "", "serve").Err, "UMPIRE_MAX_DEPTH")
}

func TestVersionAndCompletion(t *testing.T) {
	testkit.Contains(t, testkit.Umpire(t, "", "version").Out, "umpire ", "go1.")
	testkit.Contains(t, testkit.Umpire(t, "", "completion", "bash").Out, "__start_umpire")
	testkit.Contains(t, testkit.Umpire(t, "", "__complete", "split", "-o", "").Out, "json\n")
}

// shell runs a script from the top of the repository, with umpire on PATH.
func shell(t *testing.T, script string) testkit.Result {
	script = `PATH="${0%/*}:$PATH"; ` + script
	cmd := exec.CommandContext(t.Context(), testkit.Program(t, "sh"), "-c", script, testkit.Binary(t))
	cmd.Dir = testkit.Root()
	cmd.Env = append(cmd.Environ(), "COLUMNS=100")
	return testkit.Run(t, cmd)
}

func TestAScheduleWithTooLittleRoomFailsOnlyIfStrict(t *testing.T) {
	const short = "{clusters: [{name: a, capacity: {cpu: 2}}], workloads: [{name: web, replicas: 3, request: {cpu: 1}}]}"
	lenient := testkit.Umpire(t, short, "schedule", "-f", "-")
	testkit.Contains(t, lenient.Out, "WAITS FOR", "2 of 2", "1 unplaced")
	strict := testkit.Umpire(t, short, "schedule", "-f", "-", "--strict")
	testkit.Contains(t, strict.Err, "--strict fails on 1 unplaced replica")
	fits := testkit.Umpire(t, "", "schedule", "-f", "examples/schedule.yaml", "--strict")
	if lenient.Status != 0 || strict.Status != 1 || strict.Out != lenient.Out || fits.Status != 0 {
		t.Errorf("got %+v, %+v and %+v", lenient, strict, fits)
	}
}
