package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

const splitBody = `{"subject":"shop/web","replicas":2,"targets":[{"name":"east"}]}`

func splitRequest() *umpirev1.SplitReplicasRequest {
	return &umpirev1.SplitReplicasRequest{Subject: "shop/web", Replicas: proto.Int32(2), Targets: []*umpirev1.Target{{Name: "east"}}}
}

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestHTTPStatuses(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{RequestBytes: 1000}})
	split := decision.Split.Route
	for _, c := range []struct {
		method, path, body string
		status             int
		says               string
	}{
		{"GET", "/healthz", "", 200, "ok"},
		{"GET", "/readyz", "", 200, "ok"},
		{"GET", "/openapi.json", "", 200, split},
		{"POST", split, splitBody, 200, `"unplaced":`},
		{"POST", split, "\uFEFF" + splitBody, 200, `"east"`},
		{"POST", split, "", 400, "the request is empty"},
		{"POST", split, "{\n,", 400, "(line 2)"},
		{"POST", split, `{"replicas":1,"replicas":2}`, 400, "replicas"},
		{"POST", split + "?explain=true", splitBody, 400, "put the fields in the body"},
		{"POST", split, strings.Repeat(" ", 1001), 413, "max-request-bytes"},
		{"GET", split, "", 405, "takes POST"},
		{"POST", "/v1/replicas:divide", splitBody, 404, "there is no route"},
	} {
		if got := testkit.HTTP(t, c.method, s.URL+c.path, c.body); got.Status != c.status || !strings.Contains(got.Body, c.says) {
			t.Errorf("%s %s: got %d %.200s, want %d with %q", c.method, c.path, got.Status, got.Body, c.status, c.says)
		}
	}
}

func TestANewerClientsFieldsAreRefused(t *testing.T) {
	client := umpirev1.NewDecisionServiceClient(testkit.Start(t, server.Config{}).Dial(t))
	req := splitRequest()
	req.Targets[0].Current = -1
	req.Targets[0].ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	_, err := client.SplitReplicas(t.Context(), req)
	if got := refusal.From(err); got.Code != codes.InvalidArgument || len(got.Fields) != 2 || got.Fields[0].Path.String() != "targets[0].#99" {
		t.Errorf("got %+v", got)
	}
	_, err = client.ResolveOwnership(t.Context(), &umpirev1.ResolveOwnershipRequest{Policy: 42})
	if got := refusal.From(err); len(got.Fields) != 1 || got.Fields[0].String() != "policy: unknown enum number 42" {
		t.Errorf("got %+v", got)
	}
}

func TestMetricsCountBothTransportsAndHoldNoCallersText(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	_, err := umpirev1.NewDecisionServiceClient(s.Dial(t)).SplitReplicas(t.Context(), splitRequest())
	testkit.Must(t, err)
	testkit.HTTP(t, "POST", s.URL+decision.Split.Route, `{"subject":"shop/web","east":1}`)
	metrics := testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body
	testkit.Contains(t, metrics,
		`umpire_requests_total{code="OK",method="SplitReplicas",transport="grpc"} 1`,
		`umpire_requests_total{code="InvalidArgument",method="SplitReplicas",transport="rest"} 1`,
		`umpire_request_duration_seconds_count{method="SplitReplicas"} 2`,
		`umpire_decisions_total{kind="split",outcome="changed"} 1`,
		`umpire_decisions_total{kind="split",outcome="refused"} 1`)
	if strings.Contains(metrics, "shop/web") || strings.Contains(metrics, `"east"`) {
		t.Error("a caller's text is in the metrics")
	}
}

func TestAStopLetsACallFinishAndEndsWatches(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	watch, err := healthpb.NewHealthClient(s.Dial(t)).Watch(t.Context(), &healthpb.HealthCheckRequest{})
	testkit.Must(t, err)
	if first, err := watch.Recv(); err != nil || first.GetStatus() != healthpb.HealthCheckResponse_SERVING {
		t.Fatal(first, err)
	}
	conn, err := net.Dial("tcp", s.HTTPAddr())
	testkit.Must(t, err)
	defer conn.Close()
	// "100 Continue" shows that the call has begun.
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", decision.Split.Route, len(splitBody))
	replies := bufio.NewReader(conn)
	status := func() int {
		res, err := http.ReadResponse(replies, nil)
		testkit.Must(t, err)
		defer res.Body.Close()
		return res.StatusCode
	}
	if got := status(); got != http.StatusContinue {
		t.Fatal(got)
	}
	stopped := make(chan error)
	go func() { stopped <- s.Stop() }()
	if next, err := watch.Recv(); err != nil || next.GetStatus() != healthpb.HealthCheckResponse_NOT_SERVING {
		t.Fatal(next, err)
	}
	_, err = io.WriteString(conn, splitBody)
	testkit.Must(t, err)
	if got := status(); got != http.StatusOK {
		t.Errorf("the call in flight got %d", got)
	}
	testkit.Must(t, <-stopped)
}
