//go:build e2e

package deploy

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/testkit"
)

var (
	selectors   = regexp.MustCompile(`(\w+\{[^}]*\})`)
	alternation = regexp.MustCompile(`(\w+)[=!]~"([^"]*\|[^"]*)"`)
	matched     = regexp.MustCompile(`(\w+)(?:=~|!~|!=|=)"`)
	groupings   = regexp.MustCompile(`\bby \(([^)]*)\)`)
	shown       = regexp.MustCompile(`\{\{ ?(?:\$labels\.)?(\w+) ?\}\}`)
	// Outside selectors and groupings, a word that is not a function or an operator is a metric with no job.
	calls = regexp.MustCompile(`\w+\s*\(|\b(?:and|or|unless)\b|\[\w+\]`)
	words = regexp.MustCompile(`[a-zA-Z_]\w*`)
)

// A real Prometheus scrapes a real server, and is asked everything that the alerts and Grafana ask.
func TestQueriesMatchRealMetrics(t *testing.T) {
	p := startPrometheus(t)
	for _, a := range alerts(t, serverAlerts) {
		t.Run(a.Alert, func(t *testing.T) {
			p.query(t, a.Expr)
			p.checkNames(t, a.Expr, a.Annotations.Summary)
			p.checkDecisions(t, a.Expr)
		})
	}

	var dashboard struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(read(t, "deploy/grafana/umpire.json")), &dashboard))
	if len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panels")
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			arguments := strings.TrimSuffix(strings.TrimPrefix(variable.Query, "label_values("), ")")
			selector, label, _ := strings.Cut(arguments, "}, ")
			p.checkNames(t, selector+"}", "{{"+label+"}}")
		}
	}
	variables := strings.NewReplacer("$instance", ".*", "$__rate_interval", "1m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			t.Run(panel.Title, func(t *testing.T) {
				expr := variables.Replace(target.Expr)
				p.checkNames(t, expr, target.LegendFormat)
				p.checkDecisions(t, expr)
				series := p.query(t, expr)
				if len(series) == 0 {
					t.Fatalf("%s draws nothing", expr)
				}
				requireLabels(t, series, captures(shown, target.LegendFormat))
			})
		}
	}
}

type prometheus struct{ caller }

type series struct{ Metric map[string]string }

func (p prometheus) query(t *testing.T, expr string) []series {
	t.Helper()
	var reply struct{ Data struct{ Result []series } }
	body := p.expect(t, http.StatusOK, "/api/v1/query?query="+url.QueryEscape(expr), "")
	testkit.Must(t, json.Unmarshal([]byte(body), &reply))
	return reply.Data.Result
}

// checkNames requires that each metric, label and label value of a query, and each label of its caption, was scraped.
func (p prometheus) checkNames(t *testing.T, expr, caption string) {
	t.Helper()
	rest := groupings.ReplaceAllString(selectors.ReplaceAllString(expr, ""), "")
	if bare := words.FindAllString(calls.ReplaceAllString(rest, ""), -1); len(bare) > 0 {
		t.Errorf("%v in %s should select the job", bare, expr)
	}
	labels := words.FindAllString(strings.Join(captures(groupings, expr), ","), -1)
	labels = append(labels, captures(shown, caption)...)
	for _, selector := range captures(selectors, expr) {
		each := []string{selector}
		for _, match := range alternation.FindAllStringSubmatch(selector, -1) {
			for value := range strings.SplitSeq(match[2], "|") {
				each = append(each, strings.Replace(selector, match[0], fmt.Sprintf("%s=%q", match[1], value), 1))
			}
		}
		for _, one := range each {
			found := p.query(t, one)
			if len(found) == 0 {
				t.Errorf("the server exposes no %s", one)
			}
			requireLabels(t, found, slices.Concat(labels, captures(matched, one)))
		}
	}
}

// checkDecisions requires that a selector which filters by method or kind selects either every decision or none.
// If it selects every decision, it must select nothing else.
func (p prometheus) checkDecisions(t *testing.T, expr string) {
	t.Helper()
	decisions := map[string][]string{"kind": decision.Names()}
	for _, kind := range decision.All {
		if kind != decision.Schedule { // it may take seconds, so its time is shown with that of a plan
			decisions["method"] = append(decisions["method"], kind.RPC())
		}
	}
	for _, selector := range captures(selectors, expr) {
		for _, label := range captures(matched, selector) {
			var selected []string
			for _, s := range p.query(t, fmt.Sprintf("group by (%s) (%s)", label, selector)) {
				selected = append(selected, s.Metric[label])
			}
			want := sets.Of(decisions[label])
			selected = sets.Of(selected)
			selectsADecision := len(sets.Minus(want, selected)) < len(want)
			if selectsADecision && !slices.Equal(selected, want) {
				t.Errorf("%s selects %v, but the decisions are %v", selector, selected, want)
			}
		}
	}
}

func requireLabels(t *testing.T, all []series, labels []string) {
	t.Helper()
	for _, s := range all {
		for _, label := range labels {
			if s.Metric[label] == "" {
				t.Fatalf("%v has no label %s", s.Metric, label)
			}
		}
	}
}

// startPrometheus scrapes a server that has had every kind of call that the queries look for.
func startPrometheus(t *testing.T) prometheus {
	t.Helper()
	dir := t.TempDir()
	serving := newIdentity(t, "umpire", "umpire")
	admin, idle := rand.Text(), rand.Text()
	cert := write(t, dir, "cert", serving.cert)
	brokenAPIServer := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(brokenAPIServer.Close)
	server := testkit.Serve(t, "--open-metrics", "--tls-cert", cert, "--tls-key", write(t, dir, "key", serving.key),
		"--token-file", write(t, dir, "tokens", "admin "+admin+" decide\nidle "+idle),
		"--token-review", "--token-review-kubeconfig", kubeconfig(t, brokenAPIServer.URL, nil, ""))
	anyone := caller{url: server.URL, tls: trusting(serving.cert, "umpire")}
	const splitWithWarning = `{"replicas": 2, "targets": [{"name": "east", "min": 2, "capacity": 1}, {"name": "west"}]}`
	anyone.with(admin).expect(t, http.StatusOK, splitPath, splitWithWarning)
	anyone.with(idle).expect(t, http.StatusForbidden, splitPath, split)
	anyone.with("to.be.reviewed").expect(t, http.StatusServiceUnavailable, splitPath, split)
	anyone.expect(t, http.StatusUnauthorized, splitPath, split)

	// The Prometheus operator adds the namespace.
	return launchPrometheus(t, fmt.Sprintf(`{job_name: umpire, scrape_interval: 1s, scheme: https,
     tls_config: {ca_file: %q, server_name: umpire},
     static_configs: [{targets: [%q], labels: {namespace: umpire}}]}`,
		cert, strings.TrimPrefix(server.URL, "https://")))
}

// launchPrometheus starts Prometheus with one scrape job.
func launchPrometheus(t *testing.T, job string) prometheus {
	t.Helper()
	config := write(t, t.TempDir(), "prometheus.yaml", "scrape_configs:\n  - "+job)
	addr := testkit.ReserveAddr(t)
	cmd := exec.Command(testkit.Program(t, "prometheus"), "--config.file="+config,
		"--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+addr, "--log.level=error")
	background(t, cmd)
	p := prometheus{caller{url: "http://" + addr}}
	awaitOK(t, p.url+"/-/ready")
	testkit.Eventually(t, "there are two scrapes for a rate", func() bool {
		return len(p.query(t, "sum_over_time(up[1m]) >= 2")) > 0
	})
	return p
}
