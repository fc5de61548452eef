package planner_test

import (
	"slices"
	"testing"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestAFileFromAFolderMayBeNoManifest(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n"
	type result struct {
		warning         string
		failed, skipped bool
	}
	for name, c := range map[string]struct {
		content         string
		inFolder, named result
	}{
		"template": {head + "{{- include \"name\" . }}\n", result{warning: "TEMPLATE_SKIPPED"}, result{failed: true}},
		"values":   {"replicas: 3\n", result{skipped: true}, result{warning: "NOT_AN_OBJECT"}},
		"not YAML": {"a: [\n", result{skipped: true}, result{failed: true}},
		"broken":   {head + "  name: a\ndata: {a: \"{{ b }}\"}\nc: [\n", result{failed: true}, result{failed: true}},
		"manifest": {head + "  name: a\n", result{}, result{}},
	} {
		for inFolder, want := range map[bool]result{true: c.inFolder, false: c.named} {
			file := &umpirev1.File{Name: name, Content: c.content, InFolder: inFolder}
			req := &umpirev1.PlanRequest{Files: append(files(cluster("east", 8), dynamic, deployment("web", 2)), file)}
			reply, err := planner.Plan(t.Context(), req, options())
			testkit.Must(t, err)
			got := result{failed: reply.GetFailed(), skipped: slices.Contains(reply.GetSkippedFiles(), name)}
			for _, warning := range reply.GetWarnings() {
				got.warning += warning.GetCode()
			}
			if got != want {
				t.Errorf("%s, in a folder %t: got %+v, want %+v", name, inFolder, got, want)
			}
		}
	}
}
