package history_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// get records a call and reads it back.
func (f fixture) get(t *testing.T, call *history.Call) *umpirev1.GetDecisionResponse {
	t.Helper()
	reply, err := f.Get(t.Context(), &umpirev1.GetDecisionRequest{Id: f.Recorder.Record(call)})
	testkit.Must(t, err)
	return reply
}

func marshal(t *testing.T, m proto.Message) []byte {
	t.Helper()
	data, err := proto.Marshal(m)
	testkit.Must(t, err)
	return data
}

func placement(templateJSON string) *umpirev1.MergePlacementRequest {
	return &umpirev1.MergePlacementRequest{Spec: &umpirev1.FederatedSpec{TemplateJson: templateJSON}}
}

func TestNoSecretIsStored(t *testing.T) {
	const secret = `{"kind":"Secret","data":{"k":"hunter2"}}`
	refused := func(req proto.Message, err error) *history.Call {
		return &history.Call{Kind: &decision.Placement.Recorded, Request: req, Err: err}
	}
	var quoting refusal.Fields
	quoting.CheckOneOf(fieldpath.New("op"), "hunter", "hunter2")

	withUnknownField := placement(`{"kind":"ConfigMap"}`)
	field := protowire.AppendString(protowire.AppendTag(nil, 99, protowire.BytesType), secret)
	withUnknownField.GetSpec().ProtoReflect().SetUnknown(field)

	undecoded := refused(placement(""), quoting.Err())
	undecoded.Incomplete = true

	sentTwice := decide(decision.Placement, placement(`{"kind":"ConfigMap"}`))
	sentTwice.EncodedRequest = append(marshal(t, placement(secret)), marshal(t, sentTwice.Request)...)

	for name, c := range map[string]struct {
		call               *history.Call
		masked, incomplete bool
	}{
		"a Secret":                      {decide(decision.Placement, placement(secret)), true, false},
		"a cause and a suggestion":      {refused(placement(secret), quoting.Err()), true, false},
		"a request that is not decoded": {undecoded, true, true},
		"an unknown field":              {decide(decision.Placement, withUnknownField), true, true},
		"an unknown field over a limit": {refused(withUnknownField, refusal.Limit("max-items", 1, "too many")), true, true},
		"a field that is sent twice":    {sentTwice, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := start(t, history.Options{}).get(t, c.call)
			if bytes.Contains(marshal(t, got), []byte("hunter")) {
				t.Errorf("the Secret is in %v", got)
			}
			d := got.GetDecision()
			storetest.Same(t, []bool{c.masked, c.incomplete}, []bool{d.GetMasked(), d.GetIncomplete()})
			if c.masked && c.call.EncodedReply != nil {
				t.Error("the caller would get the masked reply")
			}
		})
	}
}

func TestAMessageThatIsTooLargeIsLeftOut(t *testing.T) {
	f := start(t, history.Options{})
	large := strings.Repeat("a", 2<<20)

	call := split(2)
	call.Request = &umpirev1.SplitReplicasRequest{Key: large}
	call.EncodedRequest = marshal(t, call.Request)
	if d := f.get(t, call).GetDecision(); !d.GetIncomplete() || d.GetRequest() != nil || d.GetReply() == nil {
		t.Errorf("a large request gave %.300v", d)
	}

	call = decide(decision.Placement, placement(""))
	call.Request = &umpirev1.MergePlacementRequest{Subject: "web"}
	call.Reply = &umpirev1.MergePlacementResponse{Warnings: []*umpirev1.Note{{Message: large}}}
	if d := f.get(t, call).GetDecision(); !d.GetIncomplete() || d.GetRequest() == nil || d.GetReply() != nil {
		t.Errorf("a large reply gave %.300v", d)
	}
}

// withNaN is an accepted call whose request JSON cannot hold.
func withNaN() *history.Call {
	call := split(2)
	call.Request = &umpirev1.SplitReplicasRequest{Targets: []*umpirev1.Target{{Min: structpb.NewNumberValue(math.NaN())}}}
	return call
}

func TestARequestThatJSONCannotHoldIsLeftOut(t *testing.T) {
	d := start(t, history.Options{}).get(t, withNaN()).GetDecision()
	if !d.GetIncomplete() || d.GetRequest() != nil || d.GetReply() == nil {
		t.Errorf("got %v", d)
	}
}

func TestARecordOfANewerVersionIsIncomplete(t *testing.T) {
	f := start(t, history.Options{})
	r := storetest.Record(0)
	r.Kind = "newer"
	testkit.Must(t, f.db.Write(t.Context(), []*store.Record{r}))
	got, err := f.Get(t.Context(), &umpirev1.GetDecisionRequest{Id: r.ID.String()})
	testkit.Must(t, err)
	if d := got.GetDecision(); !d.GetIncomplete() || d.GetRequest() != nil || d.GetKind() != "newer" {
		t.Errorf("got %v", d)
	}
}
