package historyfilter_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func parse[M proto.Message](t *testing.T, text string, into M) M {
	t.Helper()
	testkit.Must(t, protojson.Unmarshal([]byte(text), into))
	return into
}

func TestEachFieldOfARequestSelects(t *testing.T) {
	d := parse(t, `{"time": "2026-03-01T12:00:00Z", "subject": "shop/web", "kind": "split", "caller": "ci",
		"outcome": "changed", "warnings": ["A", "B"],
		"request": {"@type": "/umpire.v1.SplitReplicasRequest", "targets": [{"name": "east"}, {"name": "west"}]}}`,
		&umpirev1.Decision{})
	for _, c := range []struct{ field, matching, other string }{
		{"subject", "shop/web", "shop/"},
		{"subjectPrefix", "shop/", "web"},
		{"kind", "split", "plan"},
		{"cluster", "west", "wes"},
		{"caller", "ci", "CI"},
		{"outcome", "changed", "unchanged"},
		{"warning", "B", "C"},
		{"since", "2026-03-01T12:00:00Z", "2026-03-01T12:00:00.000000001Z"},
		{"until", "2026-03-01T12:00:00.000000001Z", "2026-03-01T12:00:00Z"},
		{"until", "9999-01-01T00:00:00Z", "0001-01-01T00:00:00Z"},
	} {
		for value, want := range map[string]bool{c.matching: true, c.other: false} {
			var bad refusal.Fields
			req := parse(t, fmt.Sprintf(`{%q: %q}`, c.field, value), &umpirev1.ListDecisionsRequest{})
			filter := historyfilter.FromRequest(req, &bad)
			testkit.Must(t, bad.Err())
			if got := filter.MatchesDecision(d); got != want {
				t.Errorf("%s=%s: got %t", c.field, value, got)
			}
		}
	}
}

func TestTheClustersOfADecisionComeFromItsMessages(t *testing.T) {
	const reply = `"reply": {"@type": "/umpire.v1.MergePlacementResponse", "removed": ["east"]}`
	filter := historyfilter.Filter{Cluster: "east"}
	for text, want := range map[string]bool{
		`{"kind": "placement", ` + reply + `}`: true,
		`{"kind": "placement"}`:                false,
		`{"kind": "plan", ` + reply + `}`:      false, // a log that was edited by hand
		`{"kind": "newer", ` + reply + `}`:     false,
	} {
		if got := filter.MatchesDecision(parse(t, text, &umpirev1.Decision{})); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestFromRequestReportsEachBadField(t *testing.T) {
	var bad refusal.Fields
	historyfilter.FromRequest(&umpirev1.CountDecisionsRequest{
		Kind:    "spilt",
		Outcome: "refuse",
		Since:   &timestamppb.Timestamp{Seconds: math.MaxInt64 / 2},
		Until:   timestamppb.New(time.Unix(5, 0)),
	}, &bad)
	var got []string
	for _, field := range bad.List() {
		got = append(got, fmt.Sprintf("%s %s %s", field.Path, field.Code, field.Suggestion))
	}
	want := []string{
		"kind UNKNOWN_VALUE split", "outcome UNKNOWN_VALUE refused", "since INVALID_FIELD ", "until INVALID_FIELD ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestCleanTextFitsEveryStore(t *testing.T) {
	fits := func(text string) bool {
		return len(text) <= historyfilter.MaxTextBytes && utf8.ValidString(text) && !strings.Contains(text, "\x00")
	}
	pieces := []string{"a", "é", "\x00", "\xff", strings.Repeat("x", 1020)}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")
		clean := historyfilter.CleanText(text)
		if !fits(clean) || fits(text) && clean != text {
			t.Fatalf("%q became %q", text, clean)
		}
		// The same text in a filter must find the record.
		filter := historyfilter.FromRequest(&umpirev1.WatchDecisionsRequest{Subject: text}, &refusal.Fields{})
		if !filter.Matches(historyfilter.Keys{Subject: clean}) {
			t.Fatalf("the subject %q is not found", text)
		}
	})
}

func TestClustersAreLimitedAndCleaned(t *testing.T) {
	req := &umpirev1.SplitReplicasRequest{}
	for range 20_001 {
		req.Targets = append(req.Targets, &umpirev1.Target{Name: "a\x00"})
	}
	if got := historyfilter.Clusters(&decision.Split.Recorded, req, nil); len(got) != 20_000 || got[0] != "a\uFFFD" {
		t.Errorf("got %d clusters, starting with %q", len(got), got[0])
	}
}
