//go:build e2e

package deploy

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/testkit"
)

const (
	serverAlerts    = "deploy/prometheus/alerts.yaml"
	schedulerAlerts = "deploy/prometheus/scheduler-alerts.yaml"
)

type alert struct {
	Alert, Expr string
	Annotations struct{ Summary, Runbook string }
}

func alerts(t *testing.T, path string) (all []alert) {
	t.Helper()
	var file struct{ Groups []struct{ Rules []alert } }
	testkit.Must(t, yaml.Unmarshal([]byte(read(t, path)), &file))
	for _, group := range file.Groups {
		all = append(all, group.Rules...)
	}
	if len(all) == 0 {
		t.Fatal("there are no alerts")
	}
	return all
}

func TestAlertRules(t *testing.T) {
	succeeded(t, run(t, nil, "promtool", "check", "config", "deploy/prometheus/prometheus.yaml"))
	for _, path := range []string{serverAlerts, schedulerAlerts} {
		tests := strings.TrimSuffix(path, ".yaml") + "_test.yaml"
		succeeded(t, run(t, nil, "promtool", "test", "rules", tests))
		for _, a := range alerts(t, path) {
			// Each alert needs a case in which it fires, and one in which it does not.
			testkit.Contains(t, read(t, tests), "- alertname: "+a.Alert+"\n", "- {alertname: "+a.Alert+",")
		}
	}
}

func TestRunbookHasEachAlert(t *testing.T) {
	var names []string
	for _, a := range slices.Concat(alerts(t, serverAlerts), alerts(t, schedulerAlerts)) {
		names = append(names, a.Alert)
		if want := "docs/runbook.md#" + strings.ToLower(a.Alert); a.Annotations.Runbook != want {
			t.Errorf("%s should point to %s", a.Alert, want)
		}
	}
	runbook := read(t, "docs/runbook.md")
	entries := captures(regexp.MustCompile(`(?m)^## (Umpire\w+)\n\n[^#\n]`), runbook)
	if !slices.Equal(entries, names) {
		t.Errorf("the alerts are %v, but the runbook's entries are %v", names, entries)
	}
	help := succeeded(t, testkit.Umpire(t, "", "serve", "--help"))
	for _, flag := range captures(regexp.MustCompile("`(--[a-z-]+)"), runbook) {
		testkit.Contains(t, help, flag+" ")
	}
}

// captures returns the first group of each match.
func captures(pattern *regexp.Regexp, text string) (all []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}
