package decision_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

func parse[M proto.Message](t *testing.T, text string, into M) M {
	t.Helper()
	testkit.Must(t, protojson.Unmarshal([]byte(text), into))
	return into
}

// recordFields is what a record takes from a descriptor.
type recordFields struct {
	Digest             int64 `json:",string"`
	Changed            bool
	Clusters, Warnings []string
	Summary            string
}

// The wanted values in released.jsonl were computed by the code of the first release. All but the summary
// are stored, so they must never change. The one exception is a refused placement, for which the release
// stored no clusters. Add lines for a new decision before it is released.
func TestRecordsAreThoseOfTheRelease(t *testing.T) {
	text, err := os.ReadFile("testdata/released.jsonl")
	testkit.Must(t, err)
	covered := map[string]bool{}
	for line := range bytes.Lines(text) {
		var c struct {
			Kind           string
			Request, Reply json.RawMessage
			Want           recordFields
		}
		testkit.Must(t, json.Unmarshal(line, &c))
		covered[c.Kind] = true
		kind := decision.FindRecorded(c.Kind)

		var got recordFields
		var reply proto.Message
		if c.Reply != nil {
			reply = parse(t, string(c.Reply), kind.NewReplyMessage())
			got.Summary = kind.Summary(reply)
		}
		got.Digest = kind.Digest(reply)
		got.Changed = kind.Changed(reply)
		got.Clusters = kind.Clusters(parse(t, string(c.Request), kind.NewRequest()), reply)
		got.Warnings = kind.WarningCodes(reply)
		if diff := cmp.Diff(c.Want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s-want +got:\n%s", line, diff)
		}
	}
	for _, name := range decision.RecordedNames() {
		if !covered[name] {
			t.Errorf("testdata/released.jsonl has no case for %s", name)
		}
	}
}

func TestExplainSetsOnlyNotesAndWhatClearExplainedClears(t *testing.T) {
	for _, kind := range decision.All {
		example, err := os.ReadFile(filepath.Join(testkit.Root(), "examples", kind.Name+".yaml"))
		testkit.Must(t, err)
		example, err = yaml.YAMLToJSON(example)
		testkit.Must(t, err)
		req, _ := decision.WithDefaultTime(parse(t, string(example), kind.NewRequest()), time.Now)
		decide := func(explain bool) decision.Reply {
			decision.SetExplain(req, explain)
			reply, err := kind.Decide(t.Context(), service.New(), req)
			testkit.Must(t, err)
			if explained := len(reply.GetExplanation()) > 0; explained != explain {
				t.Errorf("%s with explain = %t gave the explanation %v", kind.Name, explain, reply.GetExplanation())
			}
			return reply
		}
		plain := decide(false)
		explained := decide(true)
		kind.ClearExplained(explained)
		if diff := cmp.Diff(plain, explained, protocmp.Transform(), protocmp.IgnoreFields(plain, "explanation")); diff != "" {
			t.Errorf("%s: -plain +explained:\n%s", kind.Name, diff)
		}
	}
}

func TestDecideReturnsNoReplyWithAnError(t *testing.T) {
	for _, req := range []decision.Request{&umpirev1.SplitReplicasRequest{}, &umpirev1.PlanRequest{}} {
		if reply, err := decision.Split.Decide(t.Context(), service.New(), req); reply != nil || err == nil {
			t.Errorf("%T gave %#v and %v", req, reply, err)
		}
	}
}

func TestIsExpensive(t *testing.T) {
	const twoClusters = `"spec": {"placements": [{"placement": [{}]}]}, "setPlacements": [{"clusters": ["a"]}]`
	const copyPatch = `"setOverrides": [{"clusters": [{"patches": [{"op": "add"}, {"op": "copy"}]}]}]`
	list := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	for _, c := range []struct {
		kind    *decision.Kind
		request string
		bytes   int
		want    bool
	}{
		{decision.Placement, `"render": true, ` + twoClusters, 64 << 10, false},
		{decision.Placement, `"render": true, ` + twoClusters, 64<<10 + 1, true},
		{decision.Placement, `"render": true, "follow": {"leaders": [{"clusters": ["a"]}]}`, 1 << 20, true},
		{decision.Placement, `"render": true, ` + copyPatch, 1, true},
		{decision.Placement, twoClusters + "," + copyPatch, 1 << 20, false},
		{decision.Remedy, `"remedies": ` + list(10) + `, "clusters": ` + list(100), 1, false},
		{decision.Remedy, `"remedies": ` + list(10) + `, "clusters": ` + list(101), 1, true},
	} {
		req := parse(t, "{"+c.request+"}", c.kind.NewRequest())
		if got := c.kind.IsExpensive(req, c.bytes); got != c.want {
			t.Errorf("%.120s in %d bytes: got %t", c.request, c.bytes, got)
		}
	}
}

func TestWithDefaultTime(t *testing.T) {
	clock := func() time.Time { return time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC) }
	req := parse(t, `{"subject": "web", "remove": ["Ready"]}`, &umpirev1.UpdateConditionsRequest{})
	want := parse(t, `{"subject": "web", "remove": ["Ready"], "now": "2026-03-01T00:00:00Z"}`, proto.CloneOf(req))
	// The copy must keep an unknown field, or the request would not be refused for it.
	unknownField := []byte{15 << 3, 1}
	req.ProtoReflect().SetUnknown(unknownField)
	want.ProtoReflect().SetUnknown(unknownField)

	if got, filled := decision.WithDefaultTime(req, clock); !filled || !proto.Equal(got, want) || req.GetNow() != nil {
		t.Errorf("got %v and %t, and the original is %v", got, filled, req)
	}
	for _, unchanged := range []decision.Request{want, &umpirev1.SplitReplicasRequest{}} {
		if got, filled := decision.WithDefaultTime(unchanged, time.Now); filled || got != unchanged {
			t.Errorf("%v became %v", unchanged, got)
		}
	}
}

func TestWithStrategy(t *testing.T) {
	const original = `{"replicas": 3, "balanced": {"maxMoves": 1}}`
	req := parse(t, original, &umpirev1.SplitReplicasRequest{})
	for _, name := range decision.Strategies() {
		want := `{"replicas": 3, "` + name + `": {}}`
		if name == "balanced" {
			want = original
		}
		if got := decision.WithStrategy(req, name); !proto.Equal(got, parse(t, want, &umpirev1.SplitReplicasRequest{})) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	testkit.Contains(t, strings.Join(decision.Strategies(), " "), "balanced even", "staticWeight")
	if req.GetBalanced() == nil {
		t.Error("the original request was modified")
	}
}

func TestAScheduleFlapsOnlyByTheWorkloadsThatMove(t *testing.T) {
	digestOf := func(workloads ...string) int64 {
		text := `{"workloads": [` + strings.Join(workloads, ",") + `]}`
		return decision.Schedule.Digest(parse(t, text, decision.Schedule.NewReply()))
	}
	const (
		toEast  = `{"name": "web", "moves": 1, "targets": [{"name": "east", "replicas": 1}, {"name": "west"}]}`
		toWest  = `{"name": "web", "moves": 1, "targets": [{"name": "east"}, {"name": "west", "replicas": 1}]}`
		scaling = `{"name": "api", "targets": [{"name": "east", "replicas": 3, "delta": 1}]}`
	)
	if got := digestOf(scaling); got != 0 {
		t.Errorf("scaling has the digest %d", got)
	}
	if digestOf(toEast) != digestOf(scaling, toEast) {
		t.Error("a workload that scales hides one that flaps")
	}
	if digestOf(toEast) == digestOf(toWest) || digestOf(toEast) == digestOf(strings.Replace(toEast, "web", "db", 1)) {
		t.Error("different moves have the same digest")
	}
}

// A record's digest is compared with that of every later version, so this value must never change.
func TestTheDigestOfRenderedObjectsIsStable(t *testing.T) {
	reply := parse(t, `{"rendered": [{"objectJson": "{}"}, {"object": {"a": [1.5, true, false, null], "b": {"c": "d"}}}]}`,
		decision.Placement.NewReply())
	if _, got := decision.Placement.OmitRendered(reply, 0); got != "5e7cdf48036b821d" {
		t.Errorf("got %s", got)
	}
}
