package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/testkit"
)

const (
	// hostile has C1 and bidirectional controls. bidiOnly has none that a YAML encoder would escape by itself.
	hostile  = "a\u0085b\u009bc\u202ed\u2066e"
	bidiOnly = "a\u202eb"
)

// checkEscaped fails if the text has a raw control, or does not show the escaped one.
func checkEscaped(t *testing.T, what, text string) {
	t.Helper()
	if strings.ContainsAny(text, "\u0085\u009b\u202e\u2066") || !strings.Contains(text, "u202e") {
		t.Errorf("%s gives %+q", what, text)
	}
}

func conditionsRequest(text string) string {
	return strings.ReplaceAll(`{"subject": X, "set": [{"type": X, "status": "odd", "message": X}]}`,
		"X", strconv.QuoteToASCII(text))
}

func TestADecisionIsEscapedAndReadsBack(t *testing.T) {
	for _, text := range []string{hostile, bidiOnly} {
		for _, format := range []string{"table", "json", "yaml"} {
			out := testkit.Umpire(t, conditionsRequest(text), "conditions", "-f", "-", "--explain", "-o", format).Out
			checkEscaped(t, format, out)
			if format == "table" {
				continue
			}
			var reply struct{ Conditions []struct{ Message string } }
			testkit.Must(t, yaml.Unmarshal([]byte(out), &reply))
			if got := reply.Conditions[0].Message; got != text {
				t.Errorf("%s reads back as %+q", format, got)
			}
		}
	}
}

func TestAPlanIsEscaped(t *testing.T) {
	fleet := func(text string) string {
		path := filepath.Join(t.TempDir(), "fleet.yaml")
		testkit.Must(t, os.WriteFile(path, []byte(`
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: all, namespace: shop}
spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}, data: {text: `+strconv.QuoteToASCII(text)+`}}
`), 0o600))
		return path
	}
	for _, text := range []string{hostile, bidiOnly} {
		for _, format := range []string{"table", "markdown", "json", "yaml"} {
			got := testkit.Umpire(t, "", "plan", "-f", fleet(text), "--base", fleet("old"), "--render", "-o", format)
			checkEscaped(t, format, got.Out+got.Err)
			if format == "table" {
				// Without the quotes, the object would not read back the same.
				testkit.Contains(t, got.Out, `+  text: "a\`)
				if quoted := strings.Count(got.Out, ` text: "a\`); quoted != 2 {
					t.Errorf("want the text in quotes in the diff and in the object:\n%s", got.Out)
				}
			}
		}
	}
}

func TestLogsAndHistoryAreEscaped(t *testing.T) {
	for _, logFormat := range []string{"json", "console"} {
		decisionLog := filepath.Join(t.TempDir(), "decisions.jsonl")
		server := testkit.Serve(t, "--log-format", logFormat, "--log-level=debug", "--decision-log", decisionLog)
		id := testkit.HTTP(t, "POST", server.URL+"/v1/conditions:update", conditionsRequest(hostile)).
			Header.Get("X-Decision-Id")
		testkit.Eventually(t, "the decision is recorded", func() bool {
			return testkit.HTTP(t, "GET", server.URL+"/v1/decisions/"+id, "").Status == http.StatusOK
		})
		for _, format := range []string{"table", "json", "yaml"} {
			for _, args := range [][]string{{"history"}, {"history", id}} {
				got := testkit.Umpire(t, "", append(args, "--server", server.GRPCAddr, "-o", format)...)
				checkEscaped(t, "history as "+format, got.Out+got.Err)
			}
		}
		testkit.Must(t, server.Stop())
		checkEscaped(t, logFormat+" log", server.Log(t))
		recorded, err := os.ReadFile(decisionLog)
		testkit.Must(t, err)
		checkEscaped(t, "the decision log", string(recorded))

		if got := testkit.Umpire(t, "", "replay", "-f", decisionLog); got.Status != 0 {
			t.Errorf("replay gives %+v", got)
		}
	}
}
