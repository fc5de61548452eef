package plan_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/plan"
)

func FuzzManifests(f *testing.F) {
	for _, seed := range fuzzSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		parsed, err := manifest.Parse(t.Context(), &umpirev1.File{Name: "fleet.yaml", Content: content})
		testkit.Must(t, err)
		for _, note := range parsed.Errors {
			if note.GetCode() == "" || !strings.Contains(note.GetMessage(), "fleet.yaml") {
				t.Errorf("the error %v lacks its code or its file", note)
			}
		}
		objects, _ := manifest.Collect(parsed.Objects, manifest.Scope{}.WithDefinitions(parsed.Objects), "default")
		for _, o := range objects.All() {
			if o.Kind == "" || o.Name == "" || objects.Get(o.Key) != o {
				t.Errorf("the object %v cannot be found by its key", o.Key)
			}
		}
	})
}

func FuzzPlan(f *testing.F) {
	seeds := fuzzSeeds(f)
	for i, seed := range seeds {
		f.Add(seed, "", "", "", "", i%2 == 0)
	}
	fleet := seeds[0]
	f.Add(fleet, seeds[1], "", "", "", false)
	f.Add(fleet, "", "west", "Deployment/web=20", "east:Ready=False", false)
	f.Add(fleet, "", "", "Deployment/web=1..5", "", false)
	// Small limits keep each run short, and let the fuzzer reach the refusals.
	planner := plan.New(plan.WithLimits(plan.Limits{ReplyBytes: 1 << 20, SweepSteps: 20}))
	f.Fuzz(func(t *testing.T, files, base, without, scale, condition string, survive bool) {
		if !utf8.ValidString(strings.Join([]string{files, base, without, scale, condition}, " ")) {
			t.Skip("no request can carry this")
		}
		req := &umpirev1.PlanRequest{
			Explain: true, Render: true, Survive: survive, Files: []*umpirev1.File{{Name: "files", Content: files}},
			Without: strings.Fields(without), Scale: strings.Fields(scale), Condition: strings.Fields(condition),
		}
		if base != "" {
			req.Base = []*umpirev1.File{{Name: "base", Content: base}}
		}
		before := proto.Clone(req)
		reply, err := planner.Plan(t.Context(), req)
		again, errAgain := planner.Plan(t.Context(), req)
		if !proto.Equal(before, req) {
			t.Fatalf("the request became %v", req)
		}
		if fmt.Sprint(err) != fmt.Sprint(errAgain) || !proto.Equal(reply, again) {
			t.Fatalf("the plan was %v (%v), then %v (%v)", reply, err, again, errAgain)
		}
		if err != nil {
			if code := refusal.From(err).Code; code != codes.InvalidArgument && code != codes.ResourceExhausted {
				t.Fatalf("the refusal is %v: %v", code, err)
			}
			return
		}
		checkReply(t, reply)
	})
}

func checkReply(t *testing.T, reply *umpirev1.PlanResponse) {
	_, errBinary := proto.Marshal(reply)
	_, errJSON := wire.EncodeJSON(reply)
	if err := cmp.Or(errBinary, errJSON); err != nil {
		t.Fatalf("the reply does not encode: %v", err)
	}
	isNegative := func(target *umpirev1.PlanTarget) bool { return target.GetReplicas() < 0 }
	for _, item := range reply.GetItems() {
		if slices.ContainsFunc(item.GetTargets(), isNegative) || item.GetError() != nil && !reply.GetFailed() {
			t.Fatalf("an item has a negative count, or an error that does not fail the plan: %v", item)
		}
		if item.GetAnswer() == umpirev1.PlanAnswer_PLAN_ANSWER_UNSPECIFIED {
			t.Fatalf("an item does not say what is decided for it: %v", item)
		}
	}
}

// fuzzSeeds is the example fleet, its change, a spread of the conformance cases, and some awkward YAML.
func fuzzSeeds(f *testing.F) (seeds []string) {
	read := func(pattern string) (contents [][]byte) {
		files, err := filepath.Glob(filepath.Join(testkit.Root(), pattern))
		if err != nil || len(files) == 0 {
			f.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, file := range files {
			content, err := os.ReadFile(file)
			testkit.Must(f, err)
			contents = append(contents, content)
		}
		return contents
	}
	for _, fleet := range []string{"fleet", "fleet-change"} {
		seeds = append(seeds, string(bytes.Join(read("examples/"+fleet+"/*.yaml"), []byte("\n---\n"))))
	}
	for _, text := range read("test/conformance/testdata/plan-*.jsonl") {
		lines := slices.Collect(bytes.Lines(text))
		for some := range slices.Chunk(lines, len(lines)/12+1) {
			var c struct{ Objects json.RawMessage }
			testkit.Must(f, json.Unmarshal(some[0], &c))
			seeds = append(seeds, string(c.Objects))
		}
	}
	return append(seeds, "", "a: &a [*a]", "\xff\xfea\x00:\x00", strings.Repeat("[", 200),
		"apiVersion: v1\nkind: List\nitems:\n"+
			"- &m {apiVersion: v1, kind: Secret, metadata: {name: a}, data: {k: !!binary dg==}}\n"+
			"- {<<: *m, kind: ConfigMap}\n...\n")
}
