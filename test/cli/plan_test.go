package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/testkit"
)

// plan runs umpire plan, and wants the exit status.
func plan(t *testing.T, status int, stdin, args string) testkit.Result {
	t.Helper()
	t.Setenv("COLUMNS", "100")
	got := testkit.Umpire(t, stdin, strings.Fields("plan "+args)...)
	if got.Status != status {
		t.Fatalf("plan %s: status %d, want %d\n%s%s", args, got.Status, status, got.Out, got.Err)
	}
	return got
}

// squeeze leaves out the padding of tables and the wrapping of sentences.
func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// everywhere is a policy that copies every object of a kind to the clusters.
func everywhere(apiVersion, kind string, clusters ...string) string {
	return fmt.Sprintf(`
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: every-%s}
spec:
  resourceSelectors: [{apiVersion: %s, kind: %s}]
  placement: {clusterAffinity: {clusterNames: [%s]}}
---
`, strings.ToLower(kind), apiVersion, kind, strings.Join(clusters, ", "))
}

func TestPlanOfTheExampleHasNoWarnings(t *testing.T) {
	out := plan(t, 0, "", "-f examples/fleet --strict").Out
	testkit.Contains(t, squeeze(out), "east north west", "Deployment/shop/web public 6 3 - 9",
		"ConfigMap/shop/settings everywhere ✓ ✓ ✓", "TrafficControl", "5 items, 30 replicas.")
	lacks(t, out, "\x1b")
}

func TestPlanBeforeMerging(t *testing.T) {
	out := plan(t, 0, "", "-f examples/fleet-change --base examples/fleet -o markdown").Out
	testkit.Contains(t, out, "2 items change", "unchanged", "**east 6→3**", "**west 0→3**",
		"```diff\n", "-  currency: EUR\n+  currency: SEK\n")
	lacks(t, out, "gateway", "ledger")
	testkit.Contains(t, plan(t, 0, "", "-f examples/fleet --base examples/fleet").Out, "No changes")
}

func TestPlanOnCall(t *testing.T) {
	out := plan(t, 0, strings.Join(exampleFleet(t), "---\n"), "-f - --only Deployment/web --explain").Out
	_, why, _ := strings.Cut(out, "Why Deployment/shop/web")
	testkit.Contains(t, why, "west", "traffic", "public", "everywhere")
	lacks(t, out, "ledger")
}

func TestPlanBeforeMaintenance(t *testing.T) {
	without := plan(t, 0, "", "-f examples/fleet --without north").Out
	testkit.Contains(t, squeeze(without), "Deployment/shop/web public 6→9 3→0 - 9 3")
	out := plan(t, 1, "", "-f examples/fleet --survive").Out
	testkit.Contains(t, out, "Would not survive losing east\n  StatefulSet/shop/ledger: ")
	lacks(t, out, "losing north", "losing west")
}

func TestPlanOf300ClustersFits100Columns(t *testing.T) {
	var clusters []string
	for i := range 300 {
		clusters = append(clusters, fmt.Sprintf("store-%03d", i))
	}
	in := everywhere("apps/v1", "Deployment", clusters...)
	for i := range 5 {
		in += fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: till-%d}, spec: {replicas: 2}}", i)
		in += "\n---\n"
	}
	short := plan(t, 0, in, "-f -").Out
	full := plan(t, 0, in, "-f - --only Deployment/till-0").Out
	for line := range strings.SplitSeq(short+full, "\n") {
		if utf8.RuneCountInString(line) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
	if lines := strings.Count(short, "\n"); lines > 25 {
		t.Errorf("%d lines:\n%s", lines, short)
	}
	testkit.Contains(t, squeeze(short), "Deployment/default/till-4 600 store-000 2, ", " more", "--only")
	testkit.Contains(t, full, clusters...)
}

func TestPlanExitStatus(t *testing.T) {
	for _, c := range []struct {
		stdin, args string
		status      int
		says        string
	}{
		{"", "-f examples/fleet --without east", 1, "Errors"},
		{"replicaCount: 3", "-f examples/fleet -f -", 0, "Warnings"},
		{"replicaCount: 3", "-f examples/fleet -f - --strict", 1, "--strict fails on NOT_AN_OBJECT."},
		{"replicaCount: 3", "-f examples/fleet -f - --strict --allow NOT_AN_OBJECT", 0, "Warnings"},
		{"a: [", "-f examples/fleet -f -", 2, "Deployment/shop/web"},
		{"a: b\nc: caf\xe9\n", "-f examples/fleet -f - -o json", 2, `"code": "UNREADABLE"`},
		{"a: b\nc: caf\xe9\n", "-f examples/fleet -f -", 2, "<stdin>:2: "},
		{"", "", 2, "give the manifests with -f"},
		{"", "-f absent", 2, "cannot read absent: no such file"},
		{"", "-f test/source", 2, "holds no .yaml"},
		{"", "-f - --base -", 2, "only once"},
		{"", "-f examples/fleet --scale web", 2, "--scale web: "},
		{"", "-f examples/fleet --without esat", 2, "--without esat: "},
	} {
		got := plan(t, c.status, c.stdin, c.args)
		testkit.Contains(t, got.Out+got.Err, c.says)
	}
}

func TestPlanAsDataIsOnlyTheReply(t *testing.T) {
	var replies [2]struct {
		Items  []map[string]any
		Errors []map[string]any
	}
	for i, format := range []string{"json", "yaml"} {
		got := plan(t, 2, "a: [", "-f examples/fleet -f - --render -o "+format)
		testkit.Must(t, yaml.Unmarshal([]byte(got.Out), &replies[i]))
		testkit.Contains(t, got.Err, "<stdin>:1: ")
	}
	diff := cmp.Diff(replies[0], replies[1])
	if diff != "" || len(replies[0].Items) < 5 || len(replies[0].Errors) != 1 {
		t.Errorf("got %+v; YAML differs by %s", replies[0], diff)
	}
}

func TestPlanIsTheSameOnAServer(t *testing.T) {
	args := "-f examples/fleet-change --base examples/fleet --explain --render -o json"
	remote := plan(t, 0, "", args+" --server "+testkit.Serve(t).GRPCAddr)
	if diff := cmp.Diff(plan(t, 0, "", args).Out, remote.Out); diff != "" {
		t.Error(diff)
	}
}

func TestPlanKeepsTextAsText(t *testing.T) {
	before := everywhere("v1", "ConfigMap", "east") +
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: "a|b<i>*@c\e[2J"}, data: {readme: old}}`
	base := writeFiles(t, map[string]string{"old.yaml": before})
	after := strings.Replace(before, "old", "\"one\\n````\\ntwo\"", 1)
	out := plan(t, 0, after, "-f - -o markdown --base "+base).Out
	testkit.Contains(t, out, `| ConfigMap/default/a\|b\<i\>\*@&#8203;c\\x1b\[2J |`, "\n`````diff\n", "\n`````\n")
	lacks(t, out+plan(t, 0, after, "-f - --explain --render --base "+base).Out, "\x1b")
}

func TestPlanHelpExamplesWork(t *testing.T) {
	help := plan(t, 0, "", "--help").Out
	examples := regexp.MustCompile(`(?m)^  umpire plan (-f examples.*)`).FindAllStringSubmatch(help, -1)
	if len(examples) == 0 {
		t.Error("no examples")
	}
	for _, example := range examples {
		testkit.Contains(t, plan(t, 0, "", example[1]).Out, "Deployment/shop/web")
	}
}
