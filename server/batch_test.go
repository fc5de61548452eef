package server_test

import (
	"errors"
	"io"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func TestEachDecisionOfABatchStandsAlone(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	got := testkit.HTTP(t, "POST", s.URL+"/v1/decisions:batch", `{"requests": [
		{"split": `+splitBody+`}, {"split": {"replica": 1}}, {"spilt": {}}, {"split": {}, "remedy": {}}, 7, {}, {"conditions": {}}]}`)
	var reply umpirev1.BatchDecideResponse
	testkit.Must(t, protojson.Unmarshal([]byte(got.Body), &reply))
	results := reply.GetResults()
	if len(results) != 7 || results[0].GetSplit() == nil || results[6].GetConditions() == nil {
		t.Fatal(got)
	}
	for i, says := range []string{`did you mean "replicas"?`, `did you mean "split"?`, "together with split", "needs one of", "needs one of"} {
		testkit.Contains(t, results[i+1].GetError().GetMessage(), says)
	}
	if d := get(t, s.URL+"/v1/decisions/"+results[0].GetDecisionId(), &umpirev1.GetDecisionResponse{}); d.GetDecision().GetSubject() != "shop/web" || len(list(t, s, "")) != 3 {
		t.Errorf("got %v", d)
	}
	testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body, `{kind="split",outcome="changed"} 1`, `{kind="split",outcome="refused"} 1`)
	for body, says := range map[string]string{`{"request": []}`: "did you mean", `{"requests": [], "x": 1}`: "unknown field", `{}`: `"results"`, `{"requests": [{"remedy": {}, "remedy": {}}]}`: "duplicate field", `{"requests": [`: "not valid JSON"} {
		testkit.Contains(t, testkit.HTTP(t, "POST", s.URL+"/v1/decisions:batch", body).Body, says)
	}
}

func TestAStreamCarriesEveryKind(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	stream, err := umpirev1.NewDecisionServiceClient(s.Dial(t)).StreamDecide(t.Context())
	testkit.Must(t, err)
	for _, kind := range decision.All {
		req := &umpirev1.DecisionRequest{}
		testkit.Must(t, protojson.Unmarshal([]byte(`{"`+kind.Name+`": {"subject": "s"}}`), req))
		if unwrapped, _ := batch.Unwrap(req); unwrapped != kind {
			t.Errorf("%s is unwrapped as %v", kind.Name, unwrapped)
		}
		testkit.Must(t, stream.Send(&umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{req}}))
		reply, err := stream.Recv()
		testkit.Must(t, err)
		d := get(t, s.URL+"/v1/decisions/"+reply.GetResults()[0].GetDecisionId(), &umpirev1.GetDecisionResponse{})
		if recorded, err := d.GetDecision().GetRequest().UnmarshalNew(); err != nil || proto.MessageName(recorded) != proto.MessageName(kind.NewRequest()) || d.GetDiffers() {
			t.Errorf("%s is recorded as %v", kind.Name, d)
		}
	}
	testkit.Must(t, stream.CloseSend())
	if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}
