package server_test

import (
	"errors"
	"io"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func TestABadItemDoesNotFailItsBatch(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	got := testkit.HTTP(t, "POST", s.URL+"/v1/decisions:batch", `{"requests": [{"split": `+splitBody+`},
		{"split": {"replica": 1}}, {"spilt": {}}, {"split": {}, "remedy": {}}, 7, {}, {"conditions": {}}]}`)
	var reply umpirev1.BatchDecideResponse
	testkit.Must(t, protojson.Unmarshal([]byte(got.Body), &reply))
	results := reply.GetResults()
	if len(results) != 7 || results[0].GetSplit() == nil || results[6].GetConditions() == nil {
		t.Fatal(got)
	}
	for i, want := range []struct{ field, suggestion string }{
		{"replica", "replicas"}, {"spilt", "split"}, {"remedy", ""}, {"", ""}, {"", ""},
	} {
		fields := results[i+1].GetError().GetFields()
		if len(fields) == 0 || fields[0].GetField() != want.field || fields[0].GetSuggestion() != want.suggestion {
			t.Errorf("result %d is %v, want %+v", i+1, results[i+1], want)
		}
	}
	record := getRecord(t, s, results[0].GetDecisionId()).GetDecision()
	if record.GetSubject() != "shop/web" || len(list(t, s, "")) != 3 {
		t.Errorf("got %v", record)
	}
	testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body,
		`{kind="split",outcome="changed"} 1`, `{kind="split",outcome="refused"} 1`)
	for body, want := range map[string]string{
		`{}`:                       `"results"`,
		`{"request": []}`:          "UNKNOWN_FIELD",
		`{"requests": [], "x": 1}`: "UNKNOWN_FIELD",
		`{"requests": [`:           "INVALID_REQUEST",
		`{"requests": [{"conditions": {}, "conditions": {}}]}`: "INVALID_REQUEST",
	} {
		testkit.Contains(t, testkit.HTTP(t, "POST", s.URL+"/v1/decisions:batch", body).Body, want)
	}
}

func TestAStreamCarriesEveryKind(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	stream, err := umpirev1.NewDecisionServiceClient(s.Dial(t)).StreamDecide(t.Context())
	testkit.Must(t, err)
	for _, kind := range decision.All {
		req := &umpirev1.DecisionRequest{}
		testkit.Must(t, protojson.Unmarshal([]byte(`{"`+kind.Name+`": {"subject": "s"}}`), req))
		testkit.Must(t, stream.Send(&umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{req}}))
		reply, err := stream.Recv()
		testkit.Must(t, err)
		record := getRecord(t, s, reply.GetResults()[0].GetDecisionId())
		recorded, err := record.GetDecision().GetRequest().UnmarshalNew()
		if err != nil || proto.MessageName(recorded) != proto.MessageName(kind.NewRequest()) || record.GetDiffers() {
			t.Errorf("%s is recorded as %v", kind.Name, record)
		}
	}
	testkit.Must(t, stream.CloseSend())
	if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}
