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

func list(t *testing.T, s *testkit.Server, query string) []*umpirev1.Decision {
	t.Helper()
	return get(t, s.URL+"/v1/decisions?"+query, &umpirev1.ListDecisionsResponse{}).GetDecisions()
}

func TestARecordIsFoundByTheIdThatItsCallerGot(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	var header, trailer metadata.MD
	_, err := umpirev1.NewDecisionServiceClient(s.Dial(t, grpc.WithUserAgent("scheduler/1.2"))).SplitReplicas(t.Context(), splitRequest(), grpc.Header(&header), grpc.Trailer(&trailer))
	testkit.Must(t, err)
	if len(header.Get("x-decision-id")) > 0 {
		t.Error("a header would stop the client's retries")
	}
	got := get(t, s.URL+"/v1/decisions/"+trailer.Get("x-decision-id")[0], &umpirev1.GetDecisionResponse{})
	d := got.GetDecision()
	if d.GetKind() != "split" || d.GetSubject() != "shop/web" || d.GetCaller() != "scheduler" || d.GetStatus() != "OK" || !d.GetChanged() || d.GetSummary() != "east 0→2" || got.GetDiffers() {
		t.Errorf("got %v", got)
	}
	testkit.Contains(t, got.GetExplanation()[0].GetMessage(), "east gets 2")

	id := testkit.HTTP(t, "POST", s.URL+decision.Split.Route, `{"subject":"shop/api"}`).Header.Get("x-decision-id")
	if d := get(t, s.URL+"/v1/decisions/"+id, &umpirev1.GetDecisionResponse{}).GetDecision(); d.GetStatus() != "INVALID_ARGUMENT" || len(d.GetError().GetFields()) != 2 {
		t.Errorf("got %v", d)
	}
	// The time is recorded, or deciding again would give another.
	id = testkit.HTTP(t, "POST", s.URL+decision.Conditions.Route, `{"set":[{"type":"Ready","status":"True"}]}`).Header.Get("x-decision-id")
	if got := get(t, s.URL+"/v1/decisions/"+id, &umpirev1.GetDecisionResponse{}); got.GetDiffers() {
		t.Errorf("got %v", got)
	}
	for query, want := range map[string]int{
		"": 3, "subject=shop/web": 1, "subjectPrefix=shop/": 2, "kind=split": 2, "cluster=east": 1, "caller=scheduler": 1, "outcome=refused": 1,
		"until=2001-01-01T00:00:00Z": 0, "since=2001-01-01T00:00:00Z": 3, "subject=%00": 0,
	} {
		if got := len(list(t, s, query)); got != want {
			t.Errorf("%s: %d records, not %d", query, got, want)
		}
	}
	for path, says := range map[string]string{
		"?subjet=a": `did you mean \"subject\"`, "?kind=spilt": `did you mean \"split\"`, "?pageToken=AQ": "is not a token", "?kind=a&kind=b": "more than once",
		"/00": "there is no decision", ":count?step=0.001s": "at most 1000 buckets", ":watch?outcome=x": "unknown value",
	} {
		testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/v1/decisions"+path, "").Body, says)
	}
}

func TestPagingWhileWritesGoOn(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	var want, got []string
	decide := func() string {
		return testkit.HTTP(t, "POST", s.URL+decision.Split.Route, splitBody).Header.Get("x-decision-id")
	}
	for range 25 {
		want = append(want, decide())
	}
	for token := ""; ; decide() {
		page := get(t, s.URL+"/v1/decisions?pageSize=4&pageToken="+token, &umpirev1.ListDecisionsResponse{})
		for _, d := range page.GetDecisions() {
			got = append(got, d.GetId())
		}
		if token = page.GetNextPageToken(); token == "" {
			break
		}
	}
	if slices.Reverse(want); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChangesOnlyAndFlapping(t *testing.T) {
	s := testkit.Start(t, server.Config{History: server.History{ChangesOnly: true}})
	for i := range 6 {
		testkit.HTTP(t, "POST", s.URL+decision.Ownership.Route, fmt.Sprintf(`{"subject":"torn","policy":"POLICY_STEAL","holder":{"name":"%d"},"claims":[{"name":"%d"}]}`, i%2, 1-i%2))
		testkit.HTTP(t, "POST", s.URL+decision.Split.Route, fmt.Sprintf(`{"subject":"scaling","replicas":%d,"targets":[{"name":"a","current":%d}]}`, i%2, 1-i%2))
		testkit.HTTP(t, "POST", s.URL+decision.Split.Route, `{"subject":"idle","replicas":1,"targets":[{"name":"a","current":1}]}`)
	}
	testkit.HTTP(t, "POST", s.URL+"/v1/plan", `{"files":[{"content":"a: b: c"}]}`)
	counts := get(t, s.URL+"/v1/decisions:count", &umpirev1.CountDecisionsResponse{})
	if f := counts.GetFlapping(); len(f) != 1 || f[0].GetSubject() != "torn" || f[0].GetSwitches() != 5 || counts.GetWarnings()[0].GetCount() != 6 || len(list(t, s, "")) != 13 {
		t.Errorf("got %v and %v", f, counts.GetWarnings())
	}
}

func TestWatchOverBothTransportsUntilTheServerStops(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	stream, err := umpirev1.NewHistoryServiceClient(s.Dial(t)).WatchDecisions(t.Context(), &umpirev1.WatchDecisionsRequest{Kind: "split"})
	testkit.Must(t, err)
	_, err = stream.Recv()
	testkit.Must(t, err)
	res, err := http.Get(s.URL + "/v1/decisions:watch?kind=split")
	testkit.Must(t, err)
	defer res.Body.Close()
	lines := bufio.NewScanner(res.Body)
	lines.Scan()

	testkit.HTTP(t, "POST", s.URL+decision.Conditions.Route, "{}")
	id := testkit.HTTP(t, "POST", s.URL+decision.Split.Route, splitBody).Header.Get("x-decision-id")
	if got, err := stream.Recv(); got.GetDecision().GetId() != id || !lines.Scan() || !strings.Contains(lines.Text(), id) {
		t.Errorf("got %v, %v and %s", got, err, lines.Text())
	}
	testkit.Must(t, s.Stop())
	if _, err := stream.Recv(); status.Code(err) != codes.Unavailable || !lines.Scan() || !strings.Contains(lines.Text(), `{"error":`) {
		t.Errorf("got %v and %s", err, lines.Text())
	}
}

// flaky is a disk that fills up in the middle of a write.
type flaky struct {
	full atomic.Bool
	mu   sync.Mutex
	text bytes.Buffer
}

func (f *flaky) Write(p []byte) (int, error) {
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
	disk := &flaky{}
	disk.full.Store(true)
	s := testkit.Start(t, server.Config{History: server.History{Store: "off", Log: disk, QueueBytes: 10_000}})
	for range calls {
		if got := testkit.HTTP(t, "POST", s.URL+decision.Split.Route, splitBody); got.Status != http.StatusOK {
			t.Fatal(got)
		}
	}
	testkit.Eventually(t, "a write has failed", func() bool { disk.mu.Lock(); defer disk.mu.Unlock(); return disk.text.Len() > 0 })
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
	if testkit.Contains(t, metrics, fmt.Sprintf("umpire_history_dropped_total{sink=\"log\"} %d\n", calls-len(ids))); len(ids) == 0 || len(ids) == calls {
		t.Errorf("%d of %d were logged", len(ids), calls)
	}
}

func TestNoSecretsValueIsStored(t *testing.T) {
	const secret = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s","annotations":{"kubectl.kubernetes.io/last-applied-configuration":"hunter"}},"data":{"k":"hunter"},"stringData":{"k":"hunter"}}`
	quoted := func(s string) string { text, _ := json.Marshal(s); return string(text) }
	place := func(spec, patch string) string {
		return `{"render":true,"spec":{` + spec + `},"setPlacements":[{"controller":"c","clusters":["e"]}],"setOverrides":[{"controller":"c","clusters":[{"cluster":"e","patches":[` + patch + `]}]}]}`
	}
	plan := func(content string) string {
		return `{"render":true,"showSecrets":true,"files":[{"content":` + quoted(content+`
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, spec: {resourceSelectors: [{apiVersion: v1, kind: "\x53ecret"}], placement: {clusterAffinity: {clusterNames: [e]}}}}`) + `}]}`
	}
	var log bytes.Buffer
	s := testkit.Start(t, server.Config{History: server.History{Log: &log}})
	calls := map[string]string{plan(secret): "/v1/plan", plan(strings.Replace(secret, "Secret", `\u0053ecret`, 1)): "/v1/plan", plan("kind: Secret\ndata: {k: hunter"): "/v1/plan"}
	calls[plan("kind: Secret\ndata:\n  p: {{ b64enc \"hunter\" }}")] = "/v1/plan"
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
		id := testkit.HTTP(t, "POST", s.URL+route, body).Header.Get("x-decision-id")
		if got := testkit.HTTP(t, "GET", s.URL+"/v1/decisions/"+id, "").Body; strings.Contains(got, "hunter") || !strings.Contains(got, "NOT_EXPLAINED") ||
			!get(t, s.URL+"/v1/decisions/"+id, &umpirev1.GetDecisionResponse{}).GetDecision().GetMasked() {
			t.Errorf("%s\nis recorded as\n%s", body, got)
		}
	}
	// The caller still gets its own values, and an object that only refers to a Secret is left alone.
	testkit.Contains(t, testkit.HTTP(t, "POST", s.URL+decision.Placement.Route, place(`"template":`+secret, "")).Body, "hunter")
	testkit.HTTP(t, "POST", s.URL+decision.Placement.Route, place(`"template":{"kind":"Pod","ref":{"kind":"Secret","name":"s"},"secretName":"s"}`, `{"path":"/a","value":1}`))
	if list(t, s, "")[0].GetMasked() {
		t.Error("a reference was masked")
	}
	if testkit.Must(t, s.Stop()); strings.Contains(log.String(), "hunter") || log.Len() == 0 {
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
