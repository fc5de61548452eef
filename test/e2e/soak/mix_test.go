//go:build e2e && soak

package soak_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

type route struct{ method, path string }

var (
	splitRoute = route{umpirev1.DecisionService_SplitReplicas_FullMethodName, "/v1/replicas:split"}
	mergeRoute = route{umpirev1.DecisionService_MergePlacement_FullMethodName, "/v1/placement:merge"}
)

// request is encoded once, so that the callers leave the processors to the server.
type request struct {
	route
	name         string
	binary, json []byte
	// A request has either the answer that it must get, or the reason for which it must be refused.
	want   proto.Message
	reason notes.Code
	// checked is the last correct reply on each transport. An equal reply need not be decoded.
	checked [2]atomic.Pointer[[]byte]
}

// newMix returns 100 requests, so the count of each kind is its percentage. The first is an ordinary one.
func newMix(t *testing.T) (mix []*request) {
	add := func(share int, r *request) {
		for range share {
			mix = append(mix, r)
		}
	}
	for i := range 70 {
		add(1, answered(t, "ordinary split", splitRoute, split(3+i%20), client.InProcess().SplitReplicas))
	}
	add(14, answered(t, "ordinary placement", mergeRoute, merge(t, 1<<10), client.InProcess().MergePlacement))
	add(4, answered(t, "10,000 targets", splitRoute, split(10_000), client.InProcess().SplitReplicas))
	add(4, answered(t, "1.5 MiB template", mergeRoute, merge(t, 3<<19), client.InProcess().MergePlacement))

	for _, targets := range []int{5, 10_000} {
		r := encode(t, fmt.Sprintf("malformed, %d targets", targets), splitRoute, split(targets))
		r.binary = r.binary[:len(r.binary)-1]
		r.json = r.json[:len(r.json)-1]
		r.reason = refusal.ReasonInvalid
		add(3, r)
	}
	oversized := encode(t, "oversized", mergeRoute, merge(t, server.DefaultConfig().Limits.RequestBytes+1))
	oversized.reason = refusal.ReasonLimit
	add(2, oversized)
	return mix
}

func split(targets int) *umpirev1.SplitReplicasRequest {
	req := &umpirev1.SplitReplicasRequest{
		Subject: fmt.Sprint("deployment/shop/web-", targets), Replicas: new(int32(7*targets + 2)),
	}
	for i := range targets {
		req.Targets = append(req.Targets, &umpirev1.Target{
			Name: fmt.Sprintf("cluster-%05d", i), Current: int32(i % 9), Weight: new(int64(1 + i%4)),
		})
	}
	return req
}

// merge renders a ConfigMap of at least the given size for one cluster.
func merge(t *testing.T, size int) *umpirev1.MergePlacementRequest {
	data := map[string]string{}
	for i := range size>>10 + 1 {
		data[fmt.Sprint("file-", i)] = strings.Repeat("x", 1<<10)
	}
	text, err := json.Marshal(data)
	testkit.Must(t, err)
	req := &umpirev1.MergePlacementRequest{}
	testkit.Must(t, protojson.Unmarshal(fmt.Appendf(nil, `{"subject": "configmap/shop/files", "render": true,
		"spec": {"template": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "files"}, "data": %s}},
		"setPlacements": [{"controller": "scheduler", "clusters": ["east"]}]}`, text), req))
	return req
}

func encode(t *testing.T, name string, to route, message proto.Message) *request {
	binary, err := proto.Marshal(message)
	testkit.Must(t, err)
	text, err := protojson.Marshal(message)
	testkit.Must(t, err)
	return &request{route: to, name: name, binary: binary, json: text}
}

func answered[Req, Reply proto.Message](
	t *testing.T, name string, to route, message Req, decide func(context.Context, Req) (Reply, error),
) *request {
	r := encode(t, name, to, message)
	want, err := decide(t.Context(), message)
	testkit.Must(t, err)
	r.want = want
	return r
}

// classify names how a call ended, and says whether that is allowed.
func (r *request) classify(over transport, reply []byte, err error) (outcome string, allowed bool) {
	if err != nil {
		refused := refusal.From(err)
		if refused.Reason == "" {
			return fmt.Sprint(refused.Code, ": ", addresses.ReplaceAllString(refused.Message, "ADDRESS")), false
		}
		limit := refused.Metadata["limit"]
		named := limit != "" || refused.Reason == refusal.ReasonInvalid
		expected := refused.Reason == r.reason || refused.Reason == refusal.ReasonOverloaded
		return strings.TrimSpace(string(refused.Reason) + " " + limit), named && expected
	}
	if r.want == nil {
		return "answered, not refused", false
	}
	if checked := r.checked[over].Load(); checked == nil || !bytes.Equal(*checked, reply) {
		got := r.want.ProtoReflect().New().Interface()
		if over.decode(reply, got) != nil || !proto.Equal(got, r.want) {
			return "a wrong answer", false
		}
		r.checked[over].Store(&reply)
	}
	return correct, true
}

const correct = "correct"

var addresses = regexp.MustCompile(`127\.0\.0\.1:\d+`)
