package postgres_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// released reads a file that the release 11472f7 left. Never edit those files. Its server wrote a database:
// dump.sql is `pg_dump --inserts --no-owner` of it, and records.jsonl is what it gave for each record, newest first.
func released(t testing.TB, name string) string {
	content, err := os.ReadFile("testdata/11472f7/" + name)
	testkit.Must(t, err)
	return string(content)
}

// releasedDump is the dump without its commands for psql.
func releasedDump(t *testing.T) string {
	return regexp.MustCompile(`(?m)^\\.*$`).ReplaceAllString(released(t, "dump.sql"), "")
}

func TestADumpOfTheFirstReleaseMigratesWhole(t *testing.T) {
	d := database(testkit.StartPostgres(t).URL)
	d.run(t, releasedDump(t))
	const records = `SELECT d::text FROM umpire_decisions AS d UNION ALL SELECT t::text FROM umpire_tags AS t ORDER BY 1`
	before := d.lines(t, records)
	s := testkit.Start(t, server.Config{History: server.History{Store: string(d), Retention: forever}})
	history := umpirev1.NewHistoryServiceClient(s.Dial(t))

	var page *umpirev1.ListPlacementsResponse
	testkit.Eventually(t, "only the unknown answer is warned of", func() bool {
		var err error
		page, err = history.ListPlacements(t.Context(), &umpirev1.ListPlacementsRequest{})
		testkit.Must(t, err)
		return len(page.GetWarnings()) == 1
	})
	storetest.Same(t, "STATE_UNKNOWN", page.GetWarnings()[0].GetCode()) // configmap/shop/large-reply
	var rows []string
	for _, r := range page.GetPlacements() {
		rows = append(rows,
			fmt.Sprintf("%s %s %s %d %.16s", r.GetSubject(), r.GetKind(), r.GetCluster(), r.GetReplicas(), r.GetDecisionId()))
	}
	storetest.Same(t, []string{
		"configmap/shop/large-request placement west 0 18f648712ede4b61", // incomplete, but it has its reply
		"deployment/shop/web placement east 0 18f648712b1af751",          // a refusal came later
		"deployment/shop/web placement west 0 18f648712b1af751",
		"deployment/shop/web split east 4 18f648712ae92872",
		"deployment/shop/web split north 3 18f648712ae92872",
		"deployment/shop/web split west 5 18f648712ae92872",
		"secret/shop/token placement east 0 18f648712b57bf5d", // masked
		"secret/shop/token placement north 0 18f648712b57bf5d",
		`shop/"é'\ split a "b", {c} 1 18f648712b4c9be2`,
		"shop/cart split north 3 18f648712aafb05b", // the third of three, before a refusal and a plan
		"shop/cart split west 3 18f648712aafb05b",
		"shop/full split east 2 18f648712b26fada",
	}, rows)
	storetest.Same(t, []string{"shop/full 3"}, d.lines(t, `SELECT subject, replicas FROM umpire_waiting`))
	storetest.Same(t, []string{"east TrafficControl 18f648712f35a35f", "west TrafficControl 18f648712f40f2b9"},
		d.lines(t, `SELECT cluster, action, left(decision_id, 16) FROM umpire_actions ORDER BY 1`))

	storetest.Same(t, before, d.lines(t, records))
	storetest.Same(t, []string{"1"}, d.lines(t, `SELECT version FROM umpire_migrations`)) // the release refuses more
	expectReleasedRecords(t, history)
}

func expectReleasedRecords(t *testing.T, history umpirev1.HistoryServiceClient) {
	list, err := history.ListDecisions(t.Context(), &umpirev1.ListDecisionsRequest{})
	testkit.Must(t, err)
	lines := strings.Split(strings.TrimSpace(released(t, "records.jsonl")), "\n")
	storetest.Same(t, len(lines), len(list.GetDecisions()))
	for i, line := range lines {
		var want umpirev1.Decision
		testkit.Must(t, protojson.Unmarshal([]byte(line), &want))
		got, err := history.GetDecision(t.Context(), &umpirev1.GetDecisionRequest{Id: list.GetDecisions()[i].GetId()})
		testkit.Must(t, err)
		got.Decision.Clusters = nil // the release has no such field
		storetest.Same(t, &want, got.GetDecision())
	}
}
