package server_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func get[M proto.Message](t *testing.T, url string, into M) M {
	t.Helper()
	got := testkit.HTTP(t, "GET", url, "")
	if err := protojson.Unmarshal([]byte(got.Body), into); err != nil || got.Status != http.StatusOK {
		t.Fatalf("%s: %d %s", url, got.Status, got.Body)
	}
	return into
}

func getRecord(t *testing.T, s *testkit.Server, id string) *umpirev1.GetDecisionResponse {
	t.Helper()
	return get(t, s.URL+"/v1/decisions/"+id, &umpirev1.GetDecisionResponse{})
}

// post makes a call, and returns the id of its record.
func post(t *testing.T, s *testkit.Server, route, body string) string {
	t.Helper()
	return testkit.HTTP(t, "POST", s.URL+route, body).Header.Get("x-decision-id")
}

func list(t *testing.T, s *testkit.Server, query string) []*umpirev1.Decision {
	t.Helper()
	return get(t, s.URL+"/v1/decisions?"+query, &umpirev1.ListDecisionsResponse{}).GetDecisions()
}

func TestARecordIsFoundByTheIdThatItsCallerGot(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	client := umpirev1.NewDecisionServiceClient(s.Dial(t, grpc.WithUserAgent("scheduler/1.2")))
	var header, trailer metadata.MD
	_, err := client.SplitReplicas(t.Context(), splitRequest(), grpc.Header(&header), grpc.Trailer(&trailer))
	testkit.Must(t, err)
	if len(header.Get("x-decision-id")) > 0 {
		t.Error("a header would stop the client's retries")
	}
	got := getRecord(t, s, trailer.Get("x-decision-id")[0])
	d := got.GetDecision()
	fields := []string{d.GetKind(), d.GetSubject(), d.GetCaller(), d.GetStatus(), d.GetSummary()}
	want := []string{"split", "shop/web", "scheduler", "OK", "east 0→2"}
	if !slices.Equal(fields, want) || !d.GetChanged() || got.GetDiffers() {
		t.Errorf("got %v", got)
	}
	testkit.Contains(t, got.GetExplanation()[0].GetMessage(), "east gets 2")

	d = getRecord(t, s, post(t, s, decision.Split.Route, `{"subject":"shop/api"}`)).GetDecision()
	if d.GetStatus() != "INVALID_ARGUMENT" || len(d.GetError().GetFields()) != 2 {
		t.Errorf("got %v", d)
	}
	// The record has the time that was used. Otherwise deciding again would give another answer.
	got = getRecord(t, s, post(t, s, decision.Conditions.Route, `{"set":[{"type":"Ready","status":"True"}]}`))
	if got.GetDiffers() {
		t.Errorf("got %v", got)
	}
	for query, want := range map[string]int{
		"": 3, "subject=shop/web": 1, "subjectPrefix=shop/": 2, "kind=split": 2, "cluster=east": 1, "caller=scheduler": 1,
		"outcome=refused": 1, "until=2001-01-01T00:00:00Z": 0, "since=2001-01-01T00:00:00Z": 3, "subject=%00": 0,
	} {
		if got := len(list(t, s, query)); got != want {
			t.Errorf("%s: %d records, not %d", query, got, want)
		}
	}
}

func TestABadHistoryQueryNamesItsField(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	for path, want := range map[string][]string{
		"?subjet=a":          {"UNKNOWN_FIELD", `"subject"`},
		"?kind=spilt":        {"UNKNOWN_VALUE", `"split"`},
		"?pageToken=AQ":      {"INVALID_FIELD", `"pageToken"`},
		"?kind=a&kind=b":     {"INVALID_FIELD", `"kind"`},
		"/00":                {"NO_SUCH_DECISION"},
		":count?step=0.001s": {"INVALID_FIELD", `"step"`},
		":watch?outcome=x":   {"UNKNOWN_VALUE", `"outcome"`},
	} {
		testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/v1/decisions"+path, "").Body, want...)
	}
}

func TestPagingWhileWritesGoOn(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	var want, got []string
	decide := func() string { return post(t, s, decision.Split.Route, splitBody) }
	for range 25 {
		want = append(want, decide())
	}
	for token := ""; ; decide() {
		page := get(t, s.URL+"/v1/decisions?pageSize=4&pageToken="+token, &umpirev1.ListDecisionsResponse{})
		for _, d := range page.GetDecisions() {
			got = append(got, d.GetId())
		}
		token = page.GetNextPageToken()
		if token == "" {
			break
		}
	}
	slices.Reverse(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChangesOnlyAndFlapping(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{ChangesOnly: true}})
	const (
		flapping = `{"subject":"flapping","policy":"POLICY_STEAL","holder":{"name":"%d"},"claims":[{"name":"%d"}]}`
		scaling  = `{"subject":"scaling","replicas":%d,"targets":[{"name":"a","current":%d}]}`
		idle     = `{"subject":"idle","replicas":1,"targets":[{"name":"a","current":1}]}`
	)
	for i := range 6 {
		post(t, s, decision.Ownership.Route, fmt.Sprintf(flapping, i%2, 1-i%2))
		post(t, s, decision.Split.Route, fmt.Sprintf(scaling, i%2, 1-i%2))
		post(t, s, decision.Split.Route, idle)
	}
	post(t, s, decision.Plan.Route, `{"files":[{"content":"a: b: c"}]}`)
	counts := get(t, s.URL+"/v1/decisions:count", &umpirev1.CountDecisionsResponse{})
	if f := counts.GetFlapping(); len(f) != 1 || f[0].GetSubject() != "flapping" || f[0].GetSwitches() != 5 {
		t.Errorf("got %v", f)
	}
	if records := list(t, s, ""); counts.GetWarnings()[0].GetCount() != 6 || len(records) != 13 {
		t.Errorf("got %v and %d records", counts.GetWarnings(), len(records))
	}
}

func TestWatchOverBothTransportsUntilTheServerStops(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	client := umpirev1.NewHistoryServiceClient(s.Dial(t))
	stream, err := client.WatchDecisions(t.Context(), &umpirev1.WatchDecisionsRequest{Kind: "split"})
	testkit.Must(t, err)
	_, err = stream.Recv()
	testkit.Must(t, err)
	res, err := http.Get(s.URL + "/v1/decisions:watch?kind=split")
	testkit.Must(t, err)
	defer res.Body.Close()
	lines := bufio.NewScanner(res.Body)
	lines.Scan()

	testkit.HTTP(t, "POST", s.URL+decision.Conditions.Route, "{}")
	id := post(t, s, decision.Split.Route, splitBody)
	if got, err := stream.Recv(); got.GetDecision().GetId() != id || !lines.Scan() || !strings.Contains(lines.Text(), id) {
		t.Errorf("got %v, %v and %s", got, err, lines.Text())
	}
	testkit.Must(t, s.Stop())
	_, err = stream.Recv()
	if status.Code(err) != codes.Unavailable || !lines.Scan() || !strings.Contains(lines.Text(), `{"error":`) {
		t.Errorf("got %v and %s", err, lines.Text())
	}
}

// fillingDisk is a disk that fills up in the middle of a write.
type fillingDisk struct {
	full atomic.Bool
	mu   sync.Mutex
	text bytes.Buffer
}

func (f *fillingDisk) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.full.Load() {
		n, _ := f.text.Write(p[:min(len(p), 7)])
		return n, errors.New("no space left")
	}
	return f.text.Write(p)
}

func TestEachRecordIsLoggedOnceOrCountedAsDropped(t *testing.T) {
	const calls = 100
	disk := &fillingDisk{}
	disk.full.Store(true)
	s := testkit.Start(t, server.Config{History: server.History{Store: "off", Log: disk, QueueBytes: 10_000}})
	for range calls {
		if got := testkit.HTTP(t, "POST", s.URL+decision.Split.Route, splitBody); got.Status != http.StatusOK {
			t.Fatal(got)
		}
	}
	testkit.Eventually(t, "a write has failed", func() bool {
		disk.mu.Lock()
		defer disk.mu.Unlock()
		return disk.text.Len() > 0
	})
	testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/v1/decisions", "").Body, "HISTORY_OFF")
	metrics := testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body
	disk.full.Store(false)
	testkit.Must(t, s.Stop())
	ids := map[string]bool{}
	for line := range bytes.Lines(disk.text.Bytes()) {
		var entry struct {
			Format   int
			Decision struct{ ID string }
		}
		if err := json.Unmarshal(line, &entry); err != nil || entry.Format != 1 || ids[entry.Decision.ID] {
			t.Fatalf("%s: %v", line, err)
		}
		ids[entry.Decision.ID] = true
	}
	testkit.Contains(t, metrics, fmt.Sprintf("umpire_history_dropped_total{sink=\"log\"} %d\n", calls-len(ids)))
	if len(ids) == 0 || len(ids) == calls {
		t.Errorf("%d of %d were logged", len(ids), calls)
	}
}

func TestNoSecretsValueIsStored(t *testing.T) {
	const secret = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s","annotations":` +
		`{"kubectl.kubernetes.io/last-applied-configuration":"hunter"}},"data":{"k":"hunter"},"stringData":{"k":"hunter"}}`
	quoted := strconv.Quote
	place := func(spec, patch string) string {
		return `{"render":true,"spec":{` + spec + `},"setPlacements":[{"controller":"c","clusters":["e"]}],
			"setOverrides":[{"controller":"c","clusters":[{"cluster":"e","patches":[` + patch + `]}]}]}`
	}
	plan := func(content string) string {
		return `{"render":true,"showSecrets":true,"files":[{"content":` + quoted(content+`
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p},
 spec: {resourceSelectors: [{apiVersion: v1, kind: "\x53ecret"}],
  placement: {clusterAffinity: {clusterNames: [e]}}}}`) + `}]}`
	}
	var log bytes.Buffer
	s := testkit.Start(t, server.Config{History: server.History{Log: &log}})
	calls := map[string]string{}
	for _, content := range []string{
		secret,
		strings.Replace(secret, "Secret", `\u0053ecret`, 1),
		"kind: Secret\ndata: {k: hunter",
		"kind: Secret\ndata:\n  p: {{ b64enc \"hunter\" }}",
	} {
		calls[plan(content)] = decision.Plan.Route
	}
	for _, body := range []string{
		place(`"template":`+secret, `{"path":"/data/k","value":"hunter2"}`),
		place(`"templateJson":`+quoted(secret), `{"op":"add","path":"/data","valueJson":"{\"n\":\"hunter3\"}"}`),
		place(`"template":`+secret, `{"op":"copy","from":"/data/k","path":"/type"}`),
		place(`"template":`+secret, `{"op":"test","path":"/data/k","value":"hunter4"}`),
		place(`"templateJson":`+quoted(secret[:len(secret)-1]), ""),
		place(`"template":{"kind":"List","items":[`+secret+`]}`, ""),
		place(`"template":{"kind":"ConfigMap","data":{"manifest":`+quoted(secret)+`}}`, ""),
		place(`"template":{"kind":"List"}`, `{"op":"add","path":"/item","value":`+secret+`}`),
		place(``, `{"path":"/stringData/k","value":"hunter"}`),
		place(``, `{"path":"data/k","value":"hunter"}`),
		place(`"template":{}`, `{"op":"add","path":"/data","value":{"k":"hunter"}}`),
		place(`"template":{"type":"Opaque","data":{"k":"hunter"}}`, ""),
		place(`"templateJson":"{\"stringData\":{\"k\":\"hunter\"}}"`, ""),
		place(`"templat":`+secret, `{"path":"/x","value":"hunter"},"hunter"`),
	} {
		calls[body] = decision.Placement.Route
	}
	for body, route := range calls {
		id := post(t, s, route, body)
		got := testkit.HTTP(t, "GET", s.URL+"/v1/decisions/"+id, "").Body
		if strings.Contains(got, "hunter") || !strings.Contains(got, "NOT_EXPLAINED") ||
			!getRecord(t, s, id).GetDecision().GetMasked() {
			t.Errorf("%s\nis recorded as\n%s", body, got)
		}
	}
	// The caller still gets its own values, and an object that only refers to a Secret is left alone.
	reply := testkit.HTTP(t, "POST", s.URL+decision.Placement.Route, place(`"template":`+secret, ""))
	testkit.Contains(t, reply.Body, "hunter")
	post(t, s, decision.Placement.Route,
		place(`"template":{"kind":"Pod","ref":{"kind":"Secret","name":"s"},"secretName":"s"}`, `{"path":"/a","value":1}`))
	if list(t, s, "")[0].GetMasked() {
		t.Error("a reference was masked")
	}
	testkit.Must(t, s.Stop())
	if strings.Contains(log.String(), "hunter") || log.Len() == 0 {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestARecordThatJSONCannotHoldFailsNoPage(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{Log: io.Discard}})
	req := splitRequest()
	req.Targets[0].Min = structpb.NewNumberValue(math.NaN())
	_, err := umpirev1.NewDecisionServiceClient(s.Dial(t)).SplitReplicas(t.Context(), req)
	if got := list(t, s, ""); err == nil || len(got) != 1 || !got[0].GetIncomplete() {
		t.Errorf("got %v after %v", got, err)
	}
}
