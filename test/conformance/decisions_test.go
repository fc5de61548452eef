package conformance_test

import (
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/service"
)

// outcome is a reply, or a refusal.
type outcome struct {
	reply decision.Reply
	err   error
}

func (want outcome) checkSame(t *testing.T, got outcome) {
	t.Helper()
	switch {
	case want.err == nil && got.err == nil:
		checkSame(t, want.reply, got.reply)
	case want.err == nil || got.err == nil:
		t.Errorf("want the error %v, got %v", want.err, got.err)
	default:
		if diff := cmp.Diff(refusal.From(want.err), refusal.From(got.err)); diff != "" {
			t.Errorf("the refusals differ (-want +got)\n%s", diff)
		}
	}
}

func decideInProcess(t *testing.T, kind *decision.Kind, req decision.Request) outcome {
	t.Helper()
	before := proto.Clone(req)
	reply, err := kind.Decide(t.Context(), service.New(), req)
	if !proto.Equal(before, req) {
		t.Error("the request was modified")
	}
	return outcome{reply, err}
}

// TestDecisions checks the answer to each case in process. gRPC and REST must give the same answer.
func TestDecisions(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	conn := s.Dial(t)
	forEachCase(t, testCase.isDecision, func(t *testing.T, c testCase) {
		req := c.kind.NewRequest()
		decodeErr := wire.DecodeJSON(c.Request, req)
		local := decideInProcess(t, c.kind, req)
		if decodeErr != nil {
			local.err = refusal.Join(decodeErr, local.err)
		}
		t.Run("in-process", func(t *testing.T) {
			if status.Code(local.err) != c.Error {
				t.Fatalf("want the code %s, got %v", c.Error, local.err)
			}
			if local.err == nil {
				testkit.Must(t, match(parse(t, c.Want), toJSONValue(t, local.reply), ""))
			}
		})
		// A request with a misspelt field has no protobuf form.
		if decodeErr == nil {
			t.Run("gRPC", func(t *testing.T) {
				reply := c.kind.NewReply()
				err := conn.Invoke(t.Context(), c.kind.Method, req, reply)
				local.checkSame(t, outcome{reply, err})
			})
		}
		t.Run("REST", func(t *testing.T) { local.checkSame(t, decideOverREST(t, s.URL, c)) })
	})
}

// decideOverREST also checks the text of a reply against the case.
func decideOverREST(t *testing.T, url string, c testCase) outcome {
	response := testkit.HTTP(t, "POST", url+c.kind.Route, string(c.Request))
	body := []byte(response.Body)
	if response.Status == http.StatusBadRequest {
		var refused statuspb.Status
		testkit.Must(t, protojson.Unmarshal(body, &refused))
		return outcome{err: status.ErrorProto(&refused)}
	}
	if response.Status != http.StatusOK || c.Want == nil {
		t.Fatalf("unexpected status %d: %s", response.Status, body)
	}
	testkit.Must(t, match(parse(t, c.Want), parse(t, body), ""))
	reply := c.kind.NewReply()
	testkit.Must(t, protojson.Unmarshal(body, reply))
	return outcome{reply: reply}
}

// TestExplainingChangesNoAnswer makes each decision with and without explain, and compares the whole replies.
func TestExplainingChangesNoAnswer(t *testing.T) {
	forEachCase(t, testCase.isDecision, func(t *testing.T, c testCase) {
		req := c.kind.NewRequest()
		if wire.DecodeJSON(c.Request, req) != nil {
			t.Skip("the request cannot be decoded; TestDecisions checks that it is refused")
		}
		req, _ = decision.WithDefaultTime(req, time.Now) // both calls must see the same time
		decision.SetExplain(req, false)
		plain := decideInProcess(t, c.kind, req)
		decision.SetExplain(req, true)
		explained := decideInProcess(t, c.kind, req)
		if explained.err == nil {
			checkNotes(t, explained.reply)
			message := explained.reply.ProtoReflect()
			message.Clear(message.Descriptor().Fields().ByName("explanation"))
			c.kind.ClearExplained(explained.reply)
		}
		plain.checkSame(t, explained)
	})
}

// malformedMessage matches a formatting mistake, a missing part, or a sentence with no full stop.
var malformedMessage = regexp.MustCompile(`%!|NaN|Inf\b|: \.|[^.]$`)

func checkNotes(t *testing.T, reply decision.Reply) {
	t.Helper()
	// Every target of a split has a reason, even one that gets no replicas. Notes about the whole split come after.
	split, _ := reply.(*umpirev1.SplitReplicasResponse)
	reasons := split.GetExplanation()
	for i, target := range split.GetTargets() {
		if i >= len(reasons) || reasons[i].GetTarget() != target.GetName() {
			t.Errorf("the target %s has no reason", target.GetName())
		}
	}
	for _, note := range slices.Concat(reply.GetExplanation(), reply.GetWarnings()) {
		if note.GetCode() == "" || malformedMessage.MatchString(note.GetMessage()) {
			t.Errorf("malformed note %v", note)
		}
	}
}
