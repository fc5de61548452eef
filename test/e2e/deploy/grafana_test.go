//go:build e2e

package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/internal/testkit"
)

type panel struct {
	Title      string
	Collapsed  bool
	Datasource struct{ UID string }
	Targets    []struct{ RawSQL string }
	Panels     []panel
}

// sqlPanels returns the SQL of each panel, by the first word of its title.
func sqlPanels(t *testing.T) map[string]string {
	var dashboard panel
	testkit.Must(t, json.Unmarshal([]byte(read(t, "deploy/grafana/umpire.json")), &dashboard))
	queries := map[string]string{}
	for _, outer := range dashboard.Panels {
		// Grafana runs no query of a collapsed row, so someone who has only Prometheus sees no failed panel.
		if outer.Datasource.UID == "${postgres}" || len(outer.Panels) > 0 && !outer.Collapsed {
			t.Errorf("%q would query PostgreSQL when the dashboard opens", outer.Title)
		}
		for _, p := range outer.Panels {
			if p.Datasource.UID != "${postgres}" || len(p.Targets) != 1 {
				t.Fatalf("%q should have one query of PostgreSQL", p.Title)
			}
			queries[strings.Trim(strings.Fields(p.Title)[0], ",")] = p.Targets[0].RawSQL
		}
	}
	return queries
}

// A real server writes a real database, and the role that the docs describe runs each panel's SQL.
func TestGrafanaShowsTheCurrentState(t *testing.T) {
	db := testkit.StartPostgres(t)
	server := testkit.Serve(t, "--history", db.URL)
	const odd = `o'"\%`
	for path, body := range map[string]string{
		splitPath: fmt.Sprintf(`{"subject": %q, "replicas": 4, "targets": [{"name": "east"}, {"name": %[1]q}]}`, odd),
		"/v1/fleet:schedule": `{"subject": "fleet", "clusters": [{"name": "east", "capacity": {"cpu": "4"}}],
			"workloads": [{"name": "db", "replicas": 3, "request": {"cpu": "1500m"}}]}`,
		"/v1/remedies:calculate": `{"remedies": [{"name": "all", "actions": ["Drain"]}], "clusters": [{"name": "east"}]}`,
	} {
		caller{url: server.URL}.expect(t, http.StatusOK, path, body)
	}
	caller{url: server.URL}.expect(t, http.StatusBadRequest, splitPath, fmt.Sprintf(`{"subject": %q}`, odd))
	// Records that are written before the state's tables exist are read in the background.
	testkit.Eventually(t, "a state that is not behind", func() bool {
		records := testkit.HTTP(t, http.MethodGet, server.URL+"/v1/decisions", "").Body
		rows := testkit.HTTP(t, http.MethodGet, server.URL+"/v1/placements", "").Body
		return strings.Count(records, `"outcome"`) == 4 && strings.Contains(rows, `"warnings":[]`)
	})
	testkit.Must(t, server.Stop())

	conn, err := pgx.Connect(t.Context(), db.URL)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	grants := regexp.MustCompile(`(?m)^GRANT .* TO grafana;$`).FindAllString(read(t, "docs/state-postgres.md"), -1)
	_, err = conn.Exec(t.Context(), "CREATE ROLE grafana;"+strings.Join(grants, "")+"SET ROLE grafana")
	testkit.Must(t, err)

	queries := sqlPanels(t)
	const db2, waits = "fleet/db schedule east 2 TIME ID", "fleet/db schedule 1 cpu TIME ID"
	oddOnEast, oddOnOdd := odd+" split east 2 TIME ID", odd+" split "+odd+" 2 TIME ID"
	for _, c := range []struct {
		panel, cluster, prefix string
		want                   []string
	}{
		{"Is", "", "", []string{"no 0"}},
		{"Clusters", "", "", []string{"east 2 4 Drain TIME", odd + " 1 2  TIME"}},
		{"Clusters", odd, "", []string{odd + " 1 2  TIME"}},
		{"Use", "east", "", []string{"east fleet cpu 3 1 0.75"}},
		{"Use", odd, "", nil},
		{"Placements", "", "", []string{db2, oddOnEast, oddOnOdd}},
		{"Placements", "east", "", []string{db2, oddOnEast}},
		{"Placements", "east", odd, []string{oddOnEast}},
		{"Placements", "", "%", nil},
		{"Replicas", odd, "fleet/", []string{waits}},
		{"Replicas", "", odd, nil},
		{"Subjects", "", odd, []string{odd + " split INVALID_REQUEST TIME TIME ID"}},
		{"Subjects", "", "fleet", nil},
		{"Warnings", "", "fleet", []string{"UNPLACED fleet schedule TIME ID"}},
		{"Warnings", "", odd, nil},
	} {
		// For a variable with one value and no format, Grafana's SQL data sources double each quote and add none.
		escape := strings.NewReplacer("'", "''").Replace
		sql := strings.NewReplacer("$cluster", escape(c.cluster), "$prefix", escape(c.prefix)).Replace(queries[c.panel])
		if got := tableOf(t, conn, sql); !slices.Equal(got, c.want) {
			t.Errorf("%s\ngave %q, want %q", sql, got, c.want)
		}
	}
	if len(queries) != 7 {
		t.Errorf("there are %d panels, so one has no case here", len(queries))
	}
}

var decisionID = regexp.MustCompile(`[0-9a-f]{24}$`)

// tableOf runs a query, and returns its rows as text, with TIME and ID for the values that vary.
func tableOf(t *testing.T, conn *pgx.Conn, sql string) []string {
	t.Helper()
	rows, err := conn.Query(t.Context(), sql)
	testkit.Must(t, err)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		values, err := row.Values()
		for i, value := range values {
			if _, isTime := value.(time.Time); isTime {
				values[i] = "TIME"
			}
		}
		return decisionID.ReplaceAllString(strings.TrimSpace(fmt.Sprintln(values...)), "ID"), err
	})
	testkit.Must(t, err)
	return lines
}
