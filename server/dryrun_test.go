package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

// Each case is also sent with the flag off, to show that it would be recorded.
func TestADryRunThatCannotBeDecodedLeavesNoRecordOverREST(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{Values: 3000}})
	for name, format := range map[string]string{
		"a mistyped field":   `{"subjet": "web", "dryRun": %t}`,
		"a wrong type":       `{"subject": 7, "dry_run": %t}`,
		"a repeated field":   `{"dryRun": %t, "subject": "a", "subject": "b"}`,
		"a repeated flag":    `{"dryRun": %t, "dryRun": false}`,
		"a flag of an inner": `{"inner": {"dryRun": true}, "dryRun": %t}`,
		"deep nesting":       `{"x": ` + strings.Repeat("[", 1100) + strings.Repeat("]", 1100) + `, "dryRun": %t}`,
		"too many values":    `{"x": [` + strings.Repeat("0,", 4000) + `0], "dryRun": %t}`,
		"a syntax error":     `{"dryRun": %t, "subject": }`,
	} {
		for _, isDryRun := range []bool{false, true} {
			body := fmt.Sprintf(format, isDryRun)
			for _, kind := range decision.RecordedNames() {
				got := testkit.HTTP(t, http.MethodPost, s.URL+decision.FindRecorded(kind).Route, body)
				if id := got.Header.Get("X-Decision-Id"); got.Status == http.StatusOK || (id == "") != isDryRun {
					t.Errorf("%s with %s and dryRun %t gave %d and the id %q", kind, name, isDryRun, got.Status, id)
				}
			}
			got := testkit.HTTP(t, http.MethodPost, s.URL+"/v1/decisions:batch", `{"requests": [{"split": `+body+`}]}`)
			if got.Status == http.StatusOK && batchHasID(t, got.Body) == isDryRun {
				t.Errorf("a batch with %s and dryRun %t gave %s", name, isDryRun, got.Body)
			}
		}
	}
}

func batchHasID(t *testing.T, body string) bool {
	reply := &umpirev1.BatchDecideResponse{}
	testkit.Must(t, protojson.Unmarshal([]byte(body), reply))
	return reply.GetResults()[0].GetDecisionId() != ""
}

func TestADryRunThatCannotBeDecodedLeavesNoRecordOverGRPC(t *testing.T) {
	conn := testkit.Start(t, server.Config{}).Dial(t)
	field := func(number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
	}
	raw := func(data []byte) proto.Message {
		m := &emptypb.Empty{}
		m.ProtoReflect().SetUnknown(data)
		return m
	}
	numberOf := func(m proto.Message, name string) protowire.Number {
		return m.ProtoReflect().Descriptor().Fields().ByTextName(name).Number()
	}
	for name, bad := range map[string][]byte{
		"an unknown field":       field(99, nil),
		"a wrong type":           field(numberOf(&umpirev1.SplitReplicasRequest{}, "replicas"), []byte("x")),
		"a malformed message":    field(numberOf(&umpirev1.SplitReplicasRequest{}, "targets"), []byte{0xff}),
		"long text, not Unicode": field(1, []byte(strings.Repeat("\xff", 5000))),
	} {
		for _, isDryRun := range []bool{false, true} {
			flag, err := proto.Marshal(&umpirev1.SplitReplicasRequest{DryRun: isDryRun})
			testkit.Must(t, err)
			request := slices.Concat(bad, flag)

			var header, trailer metadata.MD
			err = conn.Invoke(t.Context(), decision.Split.Method, raw(request), &emptypb.Empty{},
				grpc.Header(&header), grpc.Trailer(&trailer))
			if ids := metadata.Join(header, trailer).Get("x-decision-id"); err == nil || (len(ids) == 0) != isDryRun {
				t.Errorf("%s with dryRun %t gave %v and the ids %q", name, isDryRun, err, ids)
			}

			batch := raw(field(1, field(numberOf(&umpirev1.DecisionRequest{}, "split"), request)))
			reply := &umpirev1.BatchDecideResponse{}
			testkit.Must(t, conn.Invoke(t.Context(), umpirev1.DecisionService_BatchDecide_FullMethodName, batch, reply))
			if result := reply.GetResults()[0]; result.GetError() == nil || (result.GetDecisionId() == "") != isDryRun {
				t.Errorf("a batch with %s and dryRun %t gave %v", name, isDryRun, result)
			}
		}
	}
}
