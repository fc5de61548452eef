package cli_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
)

const (
	webSplit   = `{subject: shop/web, replicas: 4, targets: [{name: east, weight: 3}, {name: west}]}`
	notSeen    = "what was last decided, not what was observed"
	fleetInput = `{subject: fleet, clusters: [{name: east, capacity: {cpu: 4}}],
workloads: [{name: batch, replicas: 3, request: {cpu: 2}}]}`
)

// stateServer runs commands against one server.
type stateServer struct {
	t *testing.T
	*testkit.Process
}

func (s stateServer) run(stdin string, args ...string) testkit.Result {
	s.t.Helper()
	return testkit.Umpire(s.t, stdin, append(args, "--server", s.GRPCAddr)...)
}

func (s stateServer) decide(kind, request string, args ...string) string {
	s.t.Helper()
	got := s.run(request, append([]string{kind, "-f", "-"}, args...)...)
	if got.Status != 0 {
		s.t.Fatalf("%s %v: %+v", kind, args, got)
	}
	return got.Out
}

// rows gives each row as "SUBJECT KIND CLUSTER REPLICAS".
func (s stateServer) rows(args ...string) (rows []string) {
	s.t.Helper()
	got := s.run("", append([]string{"history", "placements"}, args...)...)
	if got.Status != 0 {
		s.t.Fatalf("%v: %+v", args, got)
	}
	for line := range strings.Lines(got.Out) {
		if fields := strings.Fields(line); fields[0] != "SUBJECT" {
			rows = append(rows, strings.Join(fields[:4], " "))
		}
	}
	return rows
}

func (s stateServer) wantRows(args string, want ...string) {
	s.t.Helper()
	if got := s.rows(strings.Fields(args)...); !slices.Equal(got, want) {
		s.t.Errorf("placements %s: got %q, want %q", args, got, want)
	}
}

// words joins the columns of a table with single spaces.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestTheCurrentState(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	testkit.Contains(t, s.run("", "history", "placements").Err, "no row of the current state matches")
	testkit.Contains(t, s.run("", "history", "clusters").Err, "no cluster of the current state matches")
	s.decide("split", webSplit)
	s.decide("schedule", fleetInput)
	s.decide("placement", `{subject: shop/key, setPlacements: [{controller: c, clusters: [west]}]}`)
	s.decide("remedy", `{subject: health, remedies: [{name: r, actions: [Drain]}], clusters: [{name: north}]}`)

	const batch, key = "fleet/batch schedule east 2", "shop/key placement west -"
	const east, west = "shop/web split east 3", "shop/web split west 1"
	s.wantRows("", batch, key, east, west)
	s.wantRows("--cluster east", batch, east)
	s.wantRows("--subject fleet", batch)
	s.wantRows("--subject-prefix shop/ --kind split", east, west)
	testkit.Contains(t, s.run("", "history", "placements").Out, history(t, s.Process, "--kind=split")[0].ID)
	testkit.Contains(t, words(s.run("", "history", "clusters").Out), "east 2 5 -", "north 0 0 Drain", "west 2 1 -",
		"Used by the schedule fleet", "4 of 4", "1 replica of 1 subject", "fleet/batch schedule 1 cpu")
	if got := s.run("", "history", "clusters", "--cluster=west").Out; strings.Contains(got, "north") {
		t.Errorf("the filter is ignored: %s", got)
	}
	for _, command := range []string{"placements", "clusters"} {
		for _, format := range []string{"table", "json", "yaml"} {
			testkit.Contains(t, s.run("", "history", command, "-o", format).Err, notSeen, "only its own answers since 2")
		}
	}

	if got := s.run("", "history", "forget", "shop/web"); got.Status != 0 || !strings.Contains(got.Out, "Forgot") {
		t.Errorf("forget: %+v", got)
	}
	for _, absent := range []string{"shop/web", "fleet/batch"} {
		if got := s.run("", "history", "forget", absent); got.Status != 1 || !strings.Contains(got.Err, "has no answer") {
			t.Errorf("forget %s: %+v", absent, got)
		}
	}
	s.wantRows("", batch, key)
}

func TestClustersShowsRefusalsAndWarningsUntilTheirKindIsForgotten(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	s.decide("schedule", fleetInput)
	s.run(`{subject: fleet, replicas: 3}`, "split", "-f", "-")
	testkit.Contains(t, words(s.run("", "history", "clusters").Out),
		"refused in the whole fleet: 1 subject", "fleet split INVALID_REQUEST", "UNPLACED 1 fleet")
	testkit.Contains(t, s.run("", "history", "forget", "fleet", "--kind=split").Out, `Forgot the split of "fleet".`)
	if got := s.run("", "history", "clusters").Out; strings.Contains(got, "refused") {
		t.Errorf("the refusal is still listed: %s", got)
	}
	s.wantRows("", "fleet/batch schedule east 2")
}

func TestTheCurrentStateIsWholeOrSaysThatItIsCut(t *testing.T) {
	const total = 1100
	s := stateServer{t, testkit.Serve(t)}
	var targets []string
	for i := range total {
		targets = append(targets, fmt.Sprintf("{name: c%04d}", i))
	}
	s.decide("split", fmt.Sprintf("{subject: s, replicas: %d, targets: [%s]}", total, strings.Join(targets, ",")))
	for _, command := range []string{"placements", "clusters"} {
		for flag, want := range map[string]int{
			"--timeout=1m": total, "--limit=1": 1, "--limit=1050": 1050, "--limit=1100": total, "--limit=5000": total,
		} {
			got := s.run("", "history", command, "-o=json", flag)
			var page struct {
				Placements, Clusters []struct{ Cluster, Name string }
				NextPageToken        string
			}
			testkit.Must(t, json.Unmarshal([]byte(got.Out), &page))
			items, isCut := slices.Concat(page.Placements, page.Clusters), want < total
			if len(items) != want || (page.NextPageToken != "") != isCut || strings.Contains(got.Err, "is cut") != isCut {
				t.Fatalf("%s %s: %d items, token %q, and %s", command, flag, len(items), page.NextPageToken, got.Err)
			}
			if last := items[want-1]; last.Cluster+last.Name != fmt.Sprintf("c%04d", want-1) {
				t.Errorf("%s %s: the last is %+v", command, flag, last)
			}
		}
	}
}

func TestTheSummarySaysWhatItLeavesOut(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	var workloads []string
	for i := range 10 {
		workloads = append(workloads, fmt.Sprintf("{name: w%d, replicas: 2, request: {cpu: 2}}", i))
	}
	for i := range 11 {
		s.decide("schedule", fmt.Sprintf("{subject: s%d, clusters: [{name: east, capacity: {cpu: 1}}], workloads: [%s]}",
			i, strings.Join(workloads, ",")))
	}
	testkit.Contains(t, s.run("", "history", "clusters").Out,
		"east: the newest 10 of 11", "220 replicas of 110 subjects", "and 10 more subjects")
}

func TestAWarningOfTheStateIsShownOnce(t *testing.T) {
	s := stateServer{t, testkit.Serve(t, "--state-memory-bytes=1Mi")}
	testkit.Must(t, splitMany(t.Context(), s.Process, 0, 4000))
	if rows := len(s.rows()); rows <= 1000 || rows == 4000 {
		t.Fatalf("the test needs two pages and an eviction, but there are %d rows", rows)
	}
	for _, command := range []string{"placements", "clusters"} {
		for _, format := range []string{"table", "json"} {
			if got := s.run("", "history", command, "-o", format).Err; strings.Count(got, "STATE_EVICTED") != 1 {
				t.Errorf("%s as %s says %s", command, format, got)
			}
		}
	}
}

func TestTheCurrentStateIsEscaped(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	fill := strings.NewReplacer("X", strconv.QuoteToASCII(hostile))
	s.decide("remedy", fill.Replace(`{subject: X, remedies: [{name: r, actions: [X]}], clusters: [{name: X}]}`))
	s.decide("schedule", fill.Replace(
		`{subject: X, clusters: [{name: X, capacity: {X: 1}}], workloads: [{name: X, replicas: 2, request: {X: 1}}]}`))
	for _, command := range []string{"placements", "clusters"} {
		for _, format := range []string{"table", "json", "yaml"} {
			checkEscaped(t, command+" as "+format, s.run("", "history", command, "-o", format).Out)
		}
	}
	var reply struct{ Placements []struct{ Cluster string } }
	testkit.Must(t, yaml.Unmarshal([]byte(s.run("", "history", "placements", "-o=yaml").Out), &reply))
	if got := reply.Placements[0].Cluster; got != hostile {
		t.Errorf("the cluster reads back as %+q", got)
	}
	checkEscaped(t, "forget", s.run("", "history", "forget", hostile).Out)
	checkEscaped(t, "a second forget", s.run("", "history", "forget", hostile).Err)
}

func TestStateBadUsage(t *testing.T) {
	s := stateServer{t, testkit.Serve(t, "--history", "off")}
	for args, says := range map[string]string{
		"placements":               "--history",
		"clusters":                 "--history",
		"forget a":                 "--history",
		"placements --follow":      "--follow cannot be used with `placements`",
		"--since 1h clusters":      "--since cannot be used with `clusters`",
		"placements -f log":        "--file cannot be used with `placements`",
		"clusters --subject a":     "--subject cannot be used with `clusters`",
		"forget a --caller east":   "--caller cannot be used with `forget`",
		"forget a --dry-run":       "unknown flag: --dry-run",
		"placements --kind remedy": "must be one of split, placement, schedule",
		"clusters east":            "filters are flags",
		"forget":                   "give one subject",
		"forget a b":               "give one subject",
	} {
		got := s.run("", strings.Fields("history "+args)...)
		if got.Status != 2 || !strings.Contains(got.Err, says) {
			t.Errorf("%s: got %+v, want status 2 and %q", args, got, says)
		}
	}
}

func TestAFilterMayHaveTheNameOfACommand(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	s.decide("split", "{subject: forget, replicas: 1, targets: [{name: clusters}]}")
	if got := history(t, s.Process, "--subject", "forget", "--cluster", "clusters"); len(got) != 1 {
		t.Errorf("listed %+v", got)
	}
}

func TestExperimentsLeaveNoTrace(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	s.decide("split", webSplit)
	other := strings.Replace(webSplit, "replicas: 4", "replicas: 8", 1)
	testkit.Contains(t, s.decide("split", other, "--dry-run", "-o=yaml"), "replicas: 6", "replicas: 2")
	s.decide("split", strings.Replace(other, "{", "{dryRun: true, ", 1))
	s.decide("split", other, "--compare")
	if got := s.run("{subject: shop/web, replicas: -1}", "split", "-f", "-", "--compare"); got.Status != 2 {
		t.Errorf("a comparison that every strategy refuses: %+v", got)
	}
	commands := [][]string{{"plan", "-f", "examples/fleet"}}
	for _, kind := range decision.All {
		commands = append(commands, []string{kind.Name, "-f", "examples/" + kind.Name + ".yaml"})
	}
	for _, args := range commands {
		if local, dry := testkit.Umpire(t, "", args...), s.run("", append(args, "--dry-run")...); local != dry {
			t.Errorf("%v: locally %+v, as a dry run %+v", args, local, dry)
		}
	}
	s.wantRows("", "shop/web split east 3", "shop/web split west 1")
	if got := history(t, s.Process); len(got) != 1 {
		t.Errorf("recorded %+v", got)
	}
}
