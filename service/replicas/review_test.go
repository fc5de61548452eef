package replicas_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

// drawPreference draws one request, as a message and as plain values.
func drawPreference(t *rapid.T) (*request, split.Preference, split.Request) {
	count := rapid.Int32Range(0, 12)
	p := split.Preference{AvoidDisruption: rapid.IntRange(0, 3).Draw(t, "avoid") == 1}
	req := &request{
		Replicas: new(rapid.Int32Range(0, 60).Draw(t, "total")), Key: rapid.StringN(0, 3, -1).Draw(t, "key"),
		Strategy: &umpirev1.SplitReplicasRequest_Preference{
			Preference: &umpirev1.Preference{AvoidDisruption: p.AvoidDisruption},
		},
	}
	plain := split.Request{Total: int64(req.GetReplicas()), Key: req.GetKey()}
	for i := range rapid.IntRange(1, 12).Draw(t, "targets") {
		target := split.NewTarget(fmt.Sprint("c", i))
		target.Weight = rapid.Int64Range(0, 4).Draw(t, "weight")
		target.Current = int64(count.Draw(t, "current"))
		source := &umpirev1.Target{Name: target.Name, Weight: new(target.Weight), Current: int32(target.Current)}
		switch bound := count.Draw(t, "bound"); rapid.IntRange(0, 9).Draw(t, "field") {
		case 1:
			source.Min, target.Min = structpb.NewNumberValue(float64(bound)), int64(bound)
		case 2:
			source.Max, target.Max = structpb.NewNumberValue(float64(bound)), int64(bound)
		case 3:
			source.Capacity, target.Capacity = &bound, int64(bound)
		case 4:
			source.Limit, target.Limit = &bound, int64(bound)
		}
		req.Targets = append(req.Targets, source)
		plain.Targets = append(plain.Targets, target)
	}
	return req, p, plain
}

func slowDescribe(result split.Result) string {
	var parts []string
	for i, count := range result.Assigned {
		parts = append(parts, fmt.Sprintf("c%d=%d", i, count))
	}
	if len(parts) > 8 {
		parts = append(parts[:7], fmt.Sprint(len(parts)-7, " more"))
	}
	last := len(parts) - 1
	return strings.TrimPrefix(strings.Join(parts[:last], ", ")+" and "+parts[last], " and ")
}

// slowBoundWarnings lists the start of each warning about the sum or a bound.
func slowBoundWarnings(req split.Request, got split.Result) (warnings []string) {
	if got.Sum < req.Total {
		warnings = append(warnings, fmt.Sprintf("UNPLACED preference places %d of ", got.Sum))
	} else if got.Sum > req.Total {
		warnings = append(warnings, fmt.Sprintf("SURPLUS preference asks for %d ", got.Sum))
	}
	for i, t := range req.Targets {
		switch n := got.Assigned[i]; {
		case n > t.Max:
			warnings = append(warnings, fmt.Sprintf("MAX_EXCEEDED %s gets %d, above its max of %d.", t.Name, n, t.Max))
		case n > t.Capacity:
			warnings = append(warnings,
				fmt.Sprintf("CAPACITY_EXCEEDED %s gets %d, above its capacity of %d.", t.Name, n, t.Capacity))
		case n < t.Min:
			warnings = append(warnings, fmt.Sprintf("MIN_NOT_MET %s gets %d, below its min of %d.", t.Name, n, t.Min))
		}
	}
	return warnings
}

// slowWarnings always runs balanced twice: from the current replicas, and from the answer.
// It returns how each warning starts, and how they all end.
func slowWarnings(p split.Preference, req split.Request) (starts []string, end string) {
	got, _ := split.Split(p, req)
	fromCurrent, _ := split.Split(split.Balanced{}, req)
	fedBack := req
	fedBack.Targets = slices.Clone(req.Targets)
	for i, count := range got.Assigned {
		fedBack.Targets[i].Current = count
	}
	fromAnswer, _ := split.Split(split.Balanced{}, fedBack)

	starts = slowBoundWarnings(req, got)
	isAllowed := fromCurrent.Sum <= req.Total
	if isAllowed && fromCurrent.Moves < got.Moves {
		starts = append(starts, fmt.Sprintf("NEEDLESS_MOVES preference moves %d running ", got.Moves))
	} else if !p.AvoidDisruption && got.Sum == req.Total && fromAnswer.Moves > 0 {
		starts = append(starts, "UNEVEN preference gives "+slowDescribe(got)+", which ")
	}
	switch {
	case !isAllowed:
		return starts, ""
	case slices.Equal(fromCurrent.Assigned, got.Assigned):
		return starts, ". The balanced strategy would give the same."
	default:
		return starts, ". The balanced strategy would give " + slowDescribe(fromCurrent) + "."
	}
}

func TestTheWarningsOfPreferenceAgreeWithTheirSlowTwin(t *testing.T) {
	seen := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			req, p, plain := drawPreference(t)
			reply, err := replicas.Split(req)
			starts, end := slowWarnings(p, plain)
			if err != nil || len(reply.GetWarnings()) != len(starts) {
				t.Fatalf("got %v, %v; want %q", reply.GetWarnings(), err, starts)
			}
			for i, warning := range reply.GetWarnings() {
				text := warning.GetCode() + " " + warning.GetMessage()
				suggests := warning.GetSuggestion() == "balanced"
				if !strings.HasPrefix(text, starts[i]) || !strings.HasSuffix(text, end) || suggests != (end != "") {
					t.Fatalf("got %v, want %s…%s", warning, starts[i], end)
				}
				seen[warning.GetCode()] = true
			}
		}
	})
	if !seen["UNEVEN"] || !seen["NEEDLESS_MOVES"] || !seen["CAPACITY_EXCEEDED"] {
		t.Errorf("the warnings were only %v, so the test compares too little", seen)
	}
}
