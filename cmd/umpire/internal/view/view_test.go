package view

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// printed returns what the function prints on a screen of this width.
func printed(t *testing.T, width int, show func(*Printer) error) string {
	t.Helper()
	var out strings.Builder
	p := New(&out)
	p.width = width
	if err := show(p); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// wantText ignores a line break at the start of want.
func wantText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestEveryDecisionHasATable(t *testing.T) {
	table := func(reply decision.Reply) string {
		return printed(t, 100, func(p *Printer) error { return p.Decision(nil, reply, Table) })
	}
	for _, kind := range decision.All {
		if strings.Contains(table(kind.NewReply()), noView) {
			t.Errorf("add %s to decisionTable", kind.Name)
		}
	}
	type unknownReply struct{ decision.Reply }
	wantText(t, table(unknownReply{decision.Split.NewReply()}), noView+"\n")
}

func TestComparisonPrintsWarningsWholeInBothLayouts(t *testing.T) {
	targets := []*umpirev1.Target{{Name: "east", Current: 4}, {Name: "west"}}
	results := []StrategyResult{
		{Strategy: "even", Reply: &umpirev1.SplitReplicasResponse{
			Targets: []*umpirev1.Assignment{{Replicas: 3}, {Replicas: 1}}, Moves: 1,
			Warnings: []*umpirev1.Note{
				notes.Newf(split.FieldIgnored, "weight", "Not read."),
				{Message: "even moves 1; balanced would give east=4."},
			},
		}},
		{Strategy: "fill", Refusal: &refusal.Error{Message: "no room"}},
	}
	const sections = `
Warnings of even
  even moves 1; balanced would give east=4.

Strategies that refuse this request
  fill: no room
`
	compare := func(p *Printer) error { return p.Comparison(targets, results, Table) }
	wantText(t, printed(t, 100, compare), `
STRATEGY  east  west  MOVES  UNPLACED  SURPLUS  IGNORES
(now)        4     0
even         3     1      1         0        0  weight
`+sections)
	wantText(t, printed(t, 40, compare), `
TARGET      NOW  even
east          4     3
west          0     1
(moves)             1
(unplaced)          0
(surplus)           0
`+sections)
}

func TestWrapList(t *testing.T) {
	list := nameList([]string{"east", "west", "north", "south", "central"})()
	for _, c := range []struct {
		width           int
		full, shortened bool
		want            string
	}{
		{width: 35, want: "east, west, north, south, central"},
		{width: 32, shortened: true, want: "east, west, north and 2 more"},
		{width: 1, shortened: true, want: "east and 4 more"},
		{width: 18, full: true, want: "east, west, north,|south, central"},
		{width: 17, full: true, want: "east, west,|north, south,|central"},
	} {
		lines, shortened := New(nil).wrapList(list, c.width, c.full)
		if got := strings.Join(lines, "|"); got != c.want || shortened != c.shortened {
			t.Errorf("%+v: got %q, %v", c, got, shortened)
		}
	}
}

func TestEscapeMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"a|b <i> *c*": `a\|b \<i\> \*c\*`,
		"1. one":      `1\. one`,
		"- item":      `\- item`,
		"-":           "-",
		"@team":       "@&#8203;team",
	} {
		wantText(t, escapeMarkdown(text), want)
	}
}

func TestProgressIsSilentForAShortRun(t *testing.T) {
	for runTime, want := range map[time.Duration]string{
		progressDelay / 2:             "",
		progressDelay + logInterval/2: "umpire: reading, 1 of 3\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			progress := StartProgress(&out)
			progress.Report("reading", 1, 3)
			time.Sleep(runTime)
			progress.Stop()
			wantText(t, out.String(), want)
		})
	}
}
