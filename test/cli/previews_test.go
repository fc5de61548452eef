package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// preview is a case.json. testdata/previews/README.md describes it.
type preview struct {
	Why, Args   string
	Exit        *int
	Items       map[string]any
	Says, Never []string
}

func TestPreviews(t *testing.T) {
	files, err := filepath.Glob("testdata/previews/*/case.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			text, err := os.ReadFile(file)
			testkit.Must(t, err)
			var p preview
			testkit.Must(t, json.Unmarshal(text, &p))
			t.Log(p.Why)
			p.checkOutput(t, p.run(t, folder))
			if p.Items != nil {
				p.checkItems(t, p.run(t, folder, "-o", "json"))
			}
		})
	}
}

func (p preview) run(t *testing.T, folder string, more ...string) testkit.Result {
	cmd := exec.Command(testkit.Binary(t), append(strings.Fields("plan "+p.Args), more...)...)
	cmd.Dir = folder
	return testkit.Run(t, cmd)
}

func (p preview) checkOutput(t *testing.T, got testkit.Result) {
	if p.Exit != nil && got.Status != *p.Exit {
		t.Errorf("status %d, want %d", got.Status, *p.Exit)
	}
	text := squeeze(got.Out + got.Err)
	for want, patterns := range map[bool][]string{true: p.Says, false: p.Never} {
		for _, pattern := range patterns {
			if regexp.MustCompile("(?i)"+pattern).MatchString(text) != want {
				t.Errorf("a match of /%s/ must be %t", pattern, want)
			}
		}
	}
	if t.Failed() {
		t.Log(got.Out + got.Err)
	}
}

func (p preview) checkItems(t *testing.T, got testkit.Result) {
	reply := &umpirev1.PlanResponse{}
	testkit.Must(t, protojson.Unmarshal([]byte(got.Out), reply))
	items := map[string]any{}
	for name := range p.Items {
		items[name] = "nowhere"
	}
	for _, item := range reply.GetItems() {
		if name := item.GetKind() + "/" + item.GetName(); items[name] != nil {
			items[name] = previewOf(item)
		}
	}
	if diff := cmp.Diff(p.Items, items); diff != "" {
		t.Error(diff)
	}
}

// previewOf gives an item in the form that JSON decodes a case's item to.
func previewOf(item *umpirev1.PlanItem) any {
	switch {
	case item.GetError() != nil:
		return "error"
	case len(item.GetTargets()) == 0:
		return "nowhere"
	}
	targets := map[string]any{}
	for _, target := range item.GetTargets() {
		targets[target.GetName()] = float64(target.GetReplicas())
		if target.GetOwner() != "" {
			targets[target.GetName()] = target.GetOwner()
		}
	}
	return targets
}
