package conformance_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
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

// TestDecisions runs every case in process, over gRPC and over REST, and wants the same from each.
func TestDecisions(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	conn := s.Dial(t)
	for _, c := range load(t) {
		if c.kind == nil {
			continue
		}
		req := c.kind.NewRequest()
		unread := wire.DecodeJSON(c.Request, req)
		before := proto.Clone(req)
		local, err := c.kind.Decide(t.Context(), service.New(), req)
		if !proto.Equal(before, req) {
			t.Errorf("%s: the request was modified", c.Name)
		}
		if unread != nil {
			err = refusal.Join(unread, err)
		}
		if status.Code(err) != c.Error {
			t.Errorf("%s: want code %s, got %v", c.Name, c.Error, err)
			continue
		}
		agrees := func(transport string, reply decision.Reply, remoteErr error) {
			if err != nil || remoteErr != nil {
				if err == nil || remoteErr == nil || !cmp.Equal(refusal.From(err), refusal.From(remoteErr)) {
					t.Errorf("%s: in process %v, but over %s %v", c.Name, err, transport, remoteErr)
				}
			} else if !proto.Equal(local, reply) {
				t.Errorf("%s: in process %v, but over %s %v", c.Name, local, transport, reply)
			}
		}
		if reply := c.kind.NewReply(); unread == nil { // protobuf cannot carry a misspelt field
			agrees("gRPC", reply, conn.Invoke(t.Context(), c.kind.Method, req, reply))
		}
		res, reply := testkit.HTTP(t, "POST", s.URL+c.kind.Route, string(c.Request)), c.kind.NewReply()
		if res.Status == http.StatusBadRequest {
			var refused statuspb.Status
			testkit.Must(t, protojson.Unmarshal([]byte(res.Body), &refused))
			agrees("REST", nil, status.ErrorProto(&refused))
			continue
		}
		testkit.Must(t, protojson.Unmarshal([]byte(res.Body), reply))
		agrees("REST", reply, nil)
		if problem := mismatch(parse(c.Want), parse([]byte(res.Body)), ""); problem != "" {
			t.Errorf("%s: %s", c.Name, problem)
		}
	}
}

// TestExplainingChangesNoAnswer also wants a reason for every target of a split, the losers too.
func TestExplainingChangesNoAnswer(t *testing.T) {
	for _, c := range load(t) {
		if c.kind == nil || c.Error != codes.OK {
			continue
		}
		req := c.kind.NewRequest()
		testkit.Must(t, wire.DecodeJSON(c.Request, req))
		decision.SetExplain(req, true)
		reply, err := c.kind.Decide(t.Context(), service.New(), req)
		testkit.Must(t, err)
		text, err := wire.EncodeJSON(reply)
		testkit.Must(t, err)
		if problem := mismatch(parse(c.Want), parse(text), ""); problem != "" {
			t.Errorf("%s: %s", c.Name, problem)
		}
		if split, ok := reply.(*umpirev1.SplitReplicasResponse); ok && len(split.GetExplanation()) != len(split.GetTargets()) {
			t.Errorf("%s: %d reasons for %d targets", c.Name, len(split.GetExplanation()), len(split.GetTargets()))
		}
		for _, note := range append(reply.GetExplanation(), reply.GetWarnings()...) {
			if note.GetCode() == "" || broken.MatchString(note.GetMessage()) {
				t.Errorf("%s: malformed note %v", c.Name, note)
			}
		}
	}
}

var broken = regexp.MustCompile(`%!|NaN|Inf\b|: \.|[^.]$`)
