package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func TestReplaySkipsARecordThatIsOverALimit(t *testing.T) {
	const object = `
apiVersion: core.kubeadmiral.io/v1alpha1
kind: FederatedObject
metadata: {name: deep}
spec:
  placements: [{controller: scheduler, placement: [{cluster: east}]}]
  template: {apiVersion: v1, kind: Thing, metadata: {name: deep}, spec: [[[[[[1]]]]]]}`
	longName := "{replicas: 1, targets: [{name: " + strings.Repeat("a", 2000) + "}]}"
	sweep := []string{"plan", "-f", filepath.Join(testkit.Root(), "examples", "fleet"), "--scale=Deployment/web=1..9"}
	for _, c := range []struct {
		flag, tooLow, onServer string
		stdin                  string
		args                   []string
	}{
		{"--max-name-bytes", "1Ki", "4Ki", longName, []string{"split", "-f", "-"}},
		{"--max-sweep-steps", "5", "20", "", sweep},
		{"--max-depth", "4", "100", object, []string{"plan", "-f", "-", "--render"}},
	} {
		t.Run(c.flag, func(t *testing.T) {
			log := filepath.Join(t.TempDir(), "decisions.jsonl")
			server := testkit.Serve(t, "--decision-log", log, c.flag, c.onServer)
			run(t, c.stdin, append(c.args, "--server", server.GRPCAddr)...)
			testkit.Must(t, server.Stop())

			skipped := run(t, "", "replay", "-f", log, c.flag, c.tooLow)
			testkit.Contains(t, skipped.Out, "0 the same, 0 different, 1 skipped", c.flag)
			checked := run(t, "", "replay", "-f", log, c.flag, c.onServer)
			testkit.Contains(t, checked.Out, "1 the same, 0 different, 0 skipped")
			if skipped.Status != exitFailed || checked.Status != 0 {
				t.Errorf("exit %d with nothing checked, and %d with the server's limit", skipped.Status, checked.Status)
			}
		})
	}
}
