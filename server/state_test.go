package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func placements(t *testing.T, s *testkit.Server, query string) *umpirev1.ListPlacementsResponse {
	t.Helper()
	return get(t, s.URL+"/v1/placements?"+query, &umpirev1.ListPlacementsResponse{})
}

func summary(t *testing.T, s *testkit.Server, query string) *umpirev1.SummarizePlacementsResponse {
	t.Helper()
	return get(t, s.URL+"/v1/placements:summary?"+query, &umpirev1.SummarizePlacementsResponse{})
}

// expectRows takes each row as "SUBJECT KIND CLUSTER REPLICAS".
func expectRows(t *testing.T, s *testkit.Server, query string, want ...string) {
	t.Helper()
	var got []string
	for _, row := range placements(t, s, query).GetPlacements() {
		got = append(got, fmt.Sprint(row.GetSubject(), " ", row.GetKind(), " ", row.GetCluster(), " ", row.GetReplicas()))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the rows of %q (-want +got):\n%s", query, diff)
	}
}

// splitOn asks for replicas on one cluster. More fields may follow.
func splitOn(subject, cluster string, current, replicas int, more ...string) string {
	return fmt.Sprintf(`{"subject": %q, "replicas": %d, "targets": [{"name": %q, "current": %d}] %s}`,
		subject, replicas, cluster, current, strings.Join(more, ""))
}

const scheduleOfTwo = `{"subject": "fleet",
	"clusters": [{"name": "east", "capacity": {"cpu": 4}}, {"name": "idle", "capacity": {"cpu": 0}}],
	"workloads": [
		{"name": "web", "replicas": 3, "request": {"cpu": 1}, "priority": 1},
		{"name": "batch", "replicas": 5, "request": {"cpu": 1}}]}`

func TestTheStateHasEachKindsLatestAnswer(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	post(t, s, decision.Split.Route, splitOn("shop/web", "west", 0, 9))
	expectRows(t, s, "", "shop/web split west 9")
	id := post(t, s, decision.Split.Route, splitOn("shop/web", "east", 0, 2))
	post(t, s, decision.Placement.Route, `{"subject": "shop/web", "render": true,
		"spec": {"template": {"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "b"}}},
		"setPlacements": [{"controller": "c", "clusters": ["east", "north"]}]}`)
	post(t, s, decision.Schedule.Route, scheduleOfTwo)
	expectRows(t, s, "", "fleet/batch schedule east 1", "fleet/web schedule east 3",
		"shop/web placement east 0", "shop/web placement north 0", "shop/web split east 2")
	expectRows(t, s, "subject=fleet/web", "fleet/web schedule east 3")
	expectRows(t, s, "subjectPrefix=shop/&cluster=north", "shop/web placement north 0")

	client := umpirev1.NewHistoryServiceClient(s.Dial(t))
	reply, err := client.ListPlacements(t.Context(), &umpirev1.ListPlacementsRequest{Kind: "split"})
	testkit.Must(t, err)
	row := reply.GetPlacements()[0]
	if row.GetDecisionId() != id || !row.GetTime().AsTime().Equal(getRecord(t, s, id).GetDecision().GetTime().AsTime()) {
		t.Errorf("the row %v is not from the record %s", row, id)
	}

	got := summary(t, s, "")
	east, waiting := got.GetClusters()[0], got.GetWaiting()[0]
	facts := fmt.Sprintln(len(got.GetClusters()), east.GetName(), east.GetSubjects(), east.GetReplicas(),
		east.GetUses()[0].GetUsed(), waiting.GetSubject(), got.GetWaitingReplicas(), waiting.GetWaitsFor(),
		got.GetRetention().AsDuration(), got.GetSince() != nil)
	if want := "4 east 3 6 map[cpu:4] fleet/batch 4 [cpu] 720h0m0s true\n"; facts != want {
		t.Errorf("the summary says %q, want %q", facts, want)
	}
}

func TestRemediesForOneClusterLeaveTheOthers(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	remedy := func(cluster, remedies string) string {
		return fmt.Sprintf(`{"remedy": {"subject": "r", "clusters": [{"name": %q}], "remedies": [%s]}}`, cluster, remedies)
	}
	const drain = `{"name": "always", "actions": ["Drain"]}`
	// In one batch, so that all of them are queued together.
	post(t, s, "/v1/decisions:batch", `{"requests": [`+remedy("a", drain)+","+remedy("b", drain)+","+remedy("a", "")+"]}")
	clusters := summary(t, s, "").GetClusters()
	if len(clusters) != 2 || len(clusters[0].GetActions()) != 0 || clusters[1].GetActions()[0].GetName() != "Drain" {
		t.Errorf("got %v", clusters)
	}
}

func TestRefusalsPlansAndDryRunsChangeNoRow(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	post(t, s, decision.Split.Route, splitOn("web", "east", 0, 2))
	post(t, s, decision.Split.Route, splitOn("web", "west", 0, -1))
	post(t, s, decision.Plan.Route, `{"subject": "web", "files": [{"name": "empty"}]}`)
	post(t, s, decision.Split.Route, splitOn("", "west", 0, 1))
	records := len(list(t, s, ""))

	dryRun := splitOn("web", "west", 0, 5, `, "dryRun": true`)
	testkit.Contains(t, testkit.HTTP(t, "POST", s.URL+decision.Split.Route, dryRun).Body, `"replicas":5`)
	post(t, s, "/v1/decisions:batch", `{"requests": [{"split": `+dryRun+`}]}`)
	for _, name := range decision.RecordedNames() {
		if id := post(t, s, decision.FindRecorded(name).Route, `{"subject": "web", "dryRun": true}`); id != "" {
			t.Errorf("a dry run of a %s has the id %s", name, id)
		}
	}
	expectRows(t, s, "", "web split east 2")
	if after := len(list(t, s, "")); after != records {
		t.Errorf("dry runs left %d records", after-records)
	}
}

func TestARowOutlivesItsRecord(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{MemoryBytes: 20_000}})
	id := post(t, s, decision.Split.Route, splitOn("quiet", "east", 0, 2))
	for range 300 {
		post(t, s, decision.Split.Route, splitOn("busy", "west", 0, 1))
	}
	if got := testkit.HTTP(t, "GET", s.URL+"/v1/decisions/"+id, ""); got.Status != http.StatusNotFound {
		t.Fatalf("the record was not evicted: %d", got.Status)
	}
	expectRows(t, s, "cluster=east", "quiet split east 2")
}

func TestAFullStateSaysSo(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{StateMemoryBytes: 2000}})
	for i := range 20 {
		post(t, s, decision.Split.Route, splitOn(fmt.Sprint(i), "east", 0, 1))
	}
	post(t, s, decision.Schedule.Route, scheduleOfTwo)
	testkit.Contains(t, fmt.Sprint(placements(t, s, "").GetWarnings()), "STATE_EVICTED", "STATE_UNKNOWN")
	testkit.Contains(t, fmt.Sprint(summary(t, s, "").GetWarnings()), "STATE_EVICTED", "STATE_UNKNOWN")
}

func TestAnAnswerThatIsNotRecordedStillCounts(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{ChangesOnly: true}})
	id := post(t, s, decision.Split.Route, splitOn("moved", "east", 0, 2))
	post(t, s, decision.Split.Route, splitOn("moved", "east", 2, 2))
	post(t, s, decision.Split.Route, splitOn("settled", "east", 3, 3))
	expectRows(t, s, "", "moved split east 2", "settled split east 3")
	if rows := placements(t, s, "").GetPlacements(); rows[0].GetDecisionId() != id || rows[1].GetDecisionId() != "" {
		t.Errorf("got %v, want the ids %q and none", rows, id)
	}
}

func TestAReplyThatIsTooLargeToRecordHasRows(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	id := post(t, s, decision.Placement.Route, `{"subject": "big",
		"setPlacements": [{"controller": "c", "clusters": ["east"]}],
		"setOverrides": [{"controller": "c", "clusters": [{"cluster": "east", "patches": [
			{"path": "/a", "value": "`+strings.Repeat("x", 3<<20)+`"}]}]}]}`)
	if d := getRecord(t, s, id).GetDecision(); d.GetReply() != nil || d.GetError() != nil {
		t.Fatalf("the record has a reply or the error %v", d.GetError())
	}
	expectRows(t, s, "", "big placement east 0")
}

func TestAForgottenSubjectIsGoneUntilItIsDecidedAgain(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	client := umpirev1.NewStateServiceClient(s.Dial(t))
	post(t, s, decision.Schedule.Route, scheduleOfTwo)
	post(t, s, decision.Split.Route, splitOn("fleet2", "west", 0, 1))
	for _, step := range []struct {
		subject string
		want    codes.Code
	}{{"", codes.InvalidArgument}, {"fleet/web", codes.NotFound}, {"fleet", codes.OK}, {"fleet", codes.NotFound}} {
		_, err := client.ForgetSubject(t.Context(), &umpirev1.ForgetSubjectRequest{Subject: step.subject})
		if status.Code(err) != step.want {
			t.Errorf("forgetting %q: got %v, want %v", step.subject, err, step.want)
		}
	}
	expectRows(t, s, "", "fleet2 split west 1")
	if got := summary(t, s, ""); len(got.GetClusters()) != 1 || got.GetWaitingSubjects() != 0 || len(list(t, s, "")) != 2 {
		t.Errorf("the summary is %v, or a record is gone", got)
	}
	post(t, s, decision.Schedule.Route, scheduleOfTwo)
	expectRows(t, s, "subject=fleet", "fleet/batch schedule east 1", "fleet/web schedule east 3")
}

func TestPagesOfTheStateHaveEachRowOnce(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	var want []string
	for i := range 5 {
		want = append(want, fmt.Sprint(i, strings.Repeat("x", 500)))
		post(t, s, decision.Split.Route, splitOn(strings.Repeat(want[i], 2), want[i], 0, 1))
	}
	var ofRows, ofSummary []string
	var rowsToken, summaryToken string
	for range 3 {
		rows := placements(t, s, "pageSize=2&pageToken="+rowsToken)
		for _, row := range rows.GetPlacements() {
			ofRows = append(ofRows, row.GetCluster())
		}
		clusters := summary(t, s, "pageSize=2&pageToken="+summaryToken)
		for _, cluster := range clusters.GetClusters() {
			ofSummary = append(ofSummary, cluster.GetName())
		}
		rowsToken, summaryToken = rows.GetNextPageToken(), clusters.GetNextPageToken()
	}
	if !slices.Equal(ofRows, want) || !slices.Equal(ofSummary, want) || rowsToken+summaryToken != "" {
		t.Errorf("got %d rows, %d clusters and the tokens %q", len(ofRows), len(ofSummary), rowsToken+summaryToken)
	}

	token := url.QueryEscape(placements(t, s, "pageSize=1").GetNextPageToken())
	for path, field := range map[string]string{
		"?pageToken=nonsense":           "pageToken",
		"?cluster=a&pageToken=" + token: "pageToken",
		":summary?pageToken=" + token:   "pageToken",
		"?pageSize=-1":                  "pageSize",
		"?kind=remedy":                  "kind",
		"?clutser=east":                 "clutser",
	} {
		got := testkit.HTTP(t, "GET", s.URL+"/v1/placements"+path, "")
		if got.Status != http.StatusBadRequest || !strings.Contains(got.Body, field) {
			t.Errorf("%.40s: got %d %s", path, got.Status, got.Body)
		}
	}
}

func TestTheStateIsOffWithHistory(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{Store: "off"}})
	testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/v1/placements", "").Body, "HISTORY_OFF")
	testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/v1/placements:summary", "").Body, "HISTORY_OFF")
	testkit.Contains(t, testkit.HTTP(t, "POST", s.URL+"/v1/placements:forget", `{"subject": "a"}`).Body, "HISTORY_OFF")
}

func TestAnEmptiedClusterIsListedUntilItsNameIsForgotten(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	const leave = `{"split": {"subject": "web", "replicas": 2,
		"targets": [{"name": "east"}, {"name": "west", "current": 2, "capacity": 0}, {"name": "unused", "capacity": 0}]}}`
	// In one batch, so that the second answer is queued before the first is written.
	post(t, s, "/v1/decisions:batch", `{"requests": [`+leave+`, {"split": `+splitOn("web", "east", 2, 2)+`}]}`)
	clusters := summary(t, s, "").GetClusters()
	if len(clusters) != 2 || clusters[0].GetLastDeparture() != nil || clusters[1].GetSubjects() != 0 ||
		clusters[1].GetLastDeparture().GetDecisionId() != list(t, s, "cluster=west")[0].GetId() {
		t.Errorf("got %v", clusters)
	}
	post(t, s, "/v1/placements:forget", `{"subject": "west"}`)
	if clusters := summary(t, s, "").GetClusters(); len(clusters) != 1 {
		t.Errorf("got %v", clusters)
	}
}

func TestARefusalIsListedUntilAnAnswerAndOutlivesItsRecord(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{MemoryBytes: 20_000}})
	post(t, s, decision.Split.Route, splitOn("pay", "east", 0, 3))
	before := placements(t, s, "subject=pay")
	id := post(t, s, decision.Split.Route, `{"subject": "pay", "replicas": 3}`)
	post(t, s, decision.Split.Route, `{"subject": "trial", "replicas": 3, "dryRun": true}`)
	post(t, s, decision.Split.Route, `{"subject": "mistyped trial", "replicas": "x", "dryRun": true}`)
	post(t, s, decision.Split.Route, `{"replicas": 3}`)
	for range 300 {
		post(t, s, decision.Split.Route, splitOn("busy", "west", 0, 1))
	}
	got := summary(t, s, "cluster=west")
	if got.GetRefusedSubjects() != 1 || !proto.Equal(before, placements(t, s, "subject=pay")) {
		t.Fatalf("the rows changed, or the refusals are not one: %v", got.GetRefused())
	}
	if refused := got.GetRefused()[0]; refused.GetDecisionId() != id || refused.GetReason() != "INVALID_REQUEST" ||
		!proto.Equal(refused.GetLastAnswerTime(), before.GetPlacements()[0].GetTime()) {
		t.Errorf("got %v", refused)
	}
	post(t, s, decision.Split.Route, splitOn("pay", "east", 3, 0)) // an answer with no rows
	if got := summary(t, s, "").GetRefused(); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestEvictedRefusalsAreReported(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{StateMemoryBytes: 20_000}})
	for i := range 20 {
		post(t, s, decision.Split.Route, splitOn(fmt.Sprint(i), "east", 0, -1))
	}
	testkit.Contains(t, fmt.Sprint(summary(t, s, "").GetWarnings()), "STATE_REFUSALS_EVICTED")
}

func TestAWarningIsListedWhileTheLatestAnswerHasIt(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	const fragile = `{"subject": "web", "replicas": 9, "balanced": {"survive": {"minAvailable": "70%"}},
		"targets": [{"name": "a", "domain": "eu", "capacity": 8}, {"name": "b", "domain": "us", "capacity": 1}]}`
	id := post(t, s, decision.Split.Route, fragile)
	testkit.Contains(t, fmt.Sprint(summary(t, s, "").GetAnswerWarnings()), "CANNOT_SURVIVE", id)
	post(t, s, decision.Split.Route, splitOn("web", "a", 8, 9))
	if got := summary(t, s, "").GetAnswerWarnings(); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestOneKindOfASubjectCanBeForgotten(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	const drain = `"clusters": [{"name": "east"}, {"name": "west"}], "remedies": [{"name": "r", "actions": ["Drain"]}]}`
	post(t, s, decision.Schedule.Route, scheduleOfTwo)
	post(t, s, decision.Remedy.Route, `{"subject": "fleet", `+drain)
	post(t, s, decision.Remedy.Route,
		`{"clusters": [{"name": "gone"}], "remedies": [{"name": "r", "actions": ["Drain"]}]}`)
	post(t, s, decision.Split.Route, splitOn("web", "gone", 1, 0))
	for request, want := range map[string]string{
		`{"subject": "fleet", "kind": "remedy", "cluster": "east"}`: "{}",
		`{"subject": "gone", "kind": "departure"}`:                  "{}",
		`{"subject": "fleet", "kind": "split"}`:                     "has no split of",
		`{"subject": "fleet", "kind": "spilt"}`:                     "UNKNOWN_VALUE",
		`{"subject": "fleet", "cluster": "east"}`:                   "needs the kind remedy",
	} {
		testkit.Contains(t, testkit.HTTP(t, "POST", s.URL+"/v1/placements:forget", request).Body, want)
	}
	var got []string
	for _, c := range summary(t, s, "").GetClusters() {
		got = append(got, fmt.Sprint(c.GetName(), " ", c.GetSubjects(), len(c.GetActions()), c.GetLastDeparture() != nil))
	}
	if want := []string{"east 2 0 false", "gone 0 1 false", "idle 0 0 false", "west 0 1 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
