package batch_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var limits = batch.Limits{Requests: 3, ReplyBytes: 100}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryDecisionHasItsFieldsInABatch(t *testing.T) {
	fields := new(umpirev1.DecisionRequest).ProtoReflect().Descriptor().Fields()
	if fields.Len() != len(decision.All) {
		t.Errorf("DecisionRequest has %d fields for %d decisions", fields.Len(), len(decision.All))
	}
	for _, kind := range decision.All {
		text := []byte(`{"requests": [{"` + kind.Name + `": {"subject": "s"}}]}`)
		whole := &umpirev1.BatchDecideRequest{}
		must(t, protojson.Unmarshal(text, whole))
		unwrapped, req := batch.Unwrap(whole.GetRequests()[0])
		if unwrapped != kind || proto.MessageName(req) != proto.MessageName(kind.NewRequest()) || req.GetSubject() != "s" {
			t.Fatalf("%s is unwrapped as %T %v", kind.Name, req, req)
		}

		binary, err := proto.Marshal(whole)
		must(t, err)
		reqBinary, err := proto.Marshal(req)
		must(t, err)
		wantItems(t, kind.Name, kind.Name+" "+string(reqBinary))(batch.SplitBinary(binary, limits))
		wantItems(t, kind.Name, kind.Name+` {"subject": "s"}`)(batch.SplitJSON(text, limits))

		results, err := batch.Run(t.Context(), 1, limits, func(int) batch.Outcome {
			return batch.Outcome{Kind: kind, Reply: kind.NewReply(), ID: "id"}
		})
		must(t, err)
		want := &umpirev1.DecisionResult{}
		must(t, protojson.Unmarshal([]byte(`{"`+kind.Name+`": {}, "decisionId": "id"}`), want))
		if !proto.Equal(results[0], want) {
			t.Errorf("got %v, want %v", results[0], want)
		}
	}
}

// describe gives an error as a few words of data.
func describe(err error) string {
	refused := refusal.From(err)
	switch {
	case errors.Is(err, batch.ErrNoDecision):
		return "no decision"
	case errors.Is(err, batch.ErrMalformed):
		return "malformed"
	case len(refused.Fields) == 0:
		return refused.Metadata["limit"]
	}
	field := refused.Fields[0]
	return strings.TrimSpace(fmt.Sprint(field.Path, " ", field.Code, " ", field.Suggestion))
}

func wantItems(t *testing.T, input string, want ...string) func([]batch.Item, error) {
	return func(items []batch.Item, err error) {
		t.Helper()
		var got []string
		for _, item := range items {
			if item.Err != nil {
				got = append(got, describe(item.Err))
			} else {
				got = append(got, item.Kind.Name+" "+string(item.Data))
			}
		}
		if err != nil {
			got = append(got, "batch: "+describe(err))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

func TestSplitJSON(t *testing.T) {
	for text, want := range map[string][]string{
		`{}`:                 nil,
		`{"requests": null}`: nil,
		"\uFEFF" + `{"requests": [{"split": 1}]}`: {"split 1"},

		`{"requests": [7, {}, {"split": null}]}`:        {"no decision", "no decision", "no decision"},
		`{"requests": [{"split": {}, "remedy": null}]}`: {"split {}"},
		`{"requests": [{"split": {}, "remedy": {}}]}`:   {"remedy INVALID_FIELD"},
		`{"requests": [{"split": {}, "split": {}}]}`:    {"INVALID_FIELD"},
		`{"requests": [{"split": {}, "other": null}]}`:  {"other UNKNOWN_FIELD"},
		`{"requests": [{"spilt": {}}, {"split": {}}]}`:  {"spilt UNKNOWN_FIELD split", "split {}"},
		`{"requests": [{"SplitReplicas": {}}]}`:         {"SplitReplicas UNKNOWN_FIELD split"},

		`null`:                             {"batch: INVALID_FIELD"},
		`{"requests": [`:                   {"batch: INVALID_FIELD"},
		`{"requests": {}}`:                 {"batch: requests INVALID_FIELD"},
		`{"Requests": []}`:                 {"batch: Requests UNKNOWN_FIELD requests"},
		`{"requests": [], "requests": []}`: {"batch: INVALID_FIELD"},
		`{"requests": [{}, {}, {}, {}]}`:   {"batch: max-batch"},
	} {
		wantItems(t, text, want...)(batch.SplitJSON([]byte(text), limits))
	}
}

func TestSplitBinary(t *testing.T) {
	field := func(number protowire.Number, content string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), content))
	}
	split := field(3, "")
	const splitAsANumber = "\x18\x01"
	for data, want := range map[string][]string{
		"":                                 nil,
		field(1, split) + field(1, ""):     {"split ", "no decision"},
		field(1, split+split):              {"no decision"},
		field(1, field(99, "")):            {"no decision"},
		field(1, splitAsANumber):           {"no decision"},
		field(1, split)[:3]:                {"batch: malformed"},
		field(1, split) + field(2, ""):     {"batch: malformed"},
		strings.Repeat(field(1, split), 4): {"batch: max-batch"},
	} {
		wantItems(t, data, want...)(batch.SplitBinary([]byte(data), limits))
	}
}

func TestRunStopsDecidingWhenTheRepliesAreTooLarge(t *testing.T) {
	large := &umpirev1.MergePlacementResponse{Clusters: []string{strings.Repeat("x", limits.ReplyBytes)}}
	outcomes := []batch.Outcome{{Err: batch.ErrNoDecision}, {Kind: decision.Placement, Reply: large}}
	results, err := batch.Run(t.Context(), 3, limits, func(i int) batch.Outcome { return outcomes[i] })
	must(t, err)
	if results[0].GetError().GetCode() != int32(codes.InvalidArgument) || results[1].GetPlacement() != large ||
		results[2].GetError().GetMetadata()["limit"] != "max-render-bytes" {
		t.Errorf("got %v", results)
	}
}

func TestRunRefusesAWholeBatch(t *testing.T) {
	if _, err := batch.Run(t.Context(), 4, limits, nil); err == nil || describe(err) != "max-batch" {
		t.Errorf("4 requests gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := batch.Run(ctx, 1, limits, nil); err == nil || refusal.From(err).Code != codes.Canceled {
		t.Errorf("a cancelled batch gave %v", err)
	}
}
