package service_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

func Example() {
	reply, err := service.New().SplitReplicas(context.Background(), &umpirev1.SplitReplicasRequest{
		Replicas: proto.Int32(6),
		Targets:  []*umpirev1.Target{{Name: "east", Weight: proto.Int64(2)}, {Name: "west"}},
	})
	if err != nil {
		panic(err)
	}
	for _, target := range reply.GetTargets() {
		fmt.Println(target.GetName(), target.GetReplicas())
	}
	// Output:
	// east 4
	// west 2
}

// TestWording checks the messages in testdata/wording.txt, so that a change of wording is seen in review.
// Each case is a line "DECISION YAML". The indented lines below it are its refusal or its notes.
func TestWording(t *testing.T) {
	const file = "testdata/wording.txt"
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for line := range strings.Lines(string(want)) {
		name, text, _ := strings.Cut(line, " ")
		if name == "" {
			continue
		}
		got.WriteString(line)
		if kind := decision.Find(name); kind != nil {
			for _, message := range answer(t, kind, text) {
				got.WriteString("  " + message + "\n")
			}
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("run with -update if the change is intended (-want +got):\n%s", diff)
	}
}

func answer(t *testing.T, kind *decision.Kind, text string) (lines []string) {
	var data json.RawMessage
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	req := kind.NewRequest()
	decodeErr := wire.DecodeJSON(data, req)
	small := service.Limits{Items: 6, NameBytes: 40, Depth: 5, RenderBytes: 400, RemedyTests: 200}
	reply, err := kind.Decide(t.Context(), service.New(service.WithLimits(small)), req)
	if decodeErr != nil {
		err = refusal.Join(decodeErr, err)
	}
	if err != nil {
		refused := refusal.From(err)
		for _, field := range refused.Fields {
			lines = append(lines, "bad "+field.String())
		}
		if lines == nil {
			lines = append(lines, fmt.Sprintf("%s %s", refused.Reason, refused.Message))
		}
		return lines
	}
	notes := append(reply.GetExplanation(), reply.GetWarnings()...)
	if merged, ok := reply.(*umpirev1.MergePlacementResponse); ok {
		for _, r := range merged.GetRendered() {
			if r.GetError() != nil {
				notes = append(notes, r.GetError())
			}
		}
	}
	for _, note := range notes {
		lines = append(lines, note.GetCode()+" "+note.GetMessage())
	}
	return lines
}
