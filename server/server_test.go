package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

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
	targets := []*umpirev1.Target{{Name: "east"}}
	return &umpirev1.SplitReplicasRequest{Subject: "shop/web", Replicas: proto.Int32(2), Targets: targets}
}

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAFailedStartLeavesNothingRunning(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer taken.Close()
	free := testkit.ReserveAddr(t)
	before := goleak.IgnoreCurrent()
	for _, config := range []server.Config{
		{GRPCAddr: taken.Addr().String(), HTTPAddr: free},
		{GRPCAddr: free, HTTPAddr: taken.Addr().String()},
	} {
		if _, err := server.New(t.Context(), config); err == nil {
			t.Fatal("it listens on a port that is taken")
		}
	}
	goleak.VerifyNone(t, before)
	testkit.Start(t, server.Config{GRPCAddr: free}) // the port that it did open is free again
}

func TestHTTPStatuses(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{RequestBytes: 1000}})
	split := decision.Split.Route
	for _, c := range []struct {
		method, path, body string
		status             int
		contains           string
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
		{"GET", "/v1/decisions:batch", "", 405, "takes POST"},
		{"POST", "/v1/decisions", "", 405, "takes GET"},
		{"POST", "/v1/replicas:divide", splitBody, 404, "there is no route"},
	} {
		got := testkit.HTTP(t, c.method, s.URL+c.path, c.body)
		if got.Status != c.status || !strings.Contains(got.Body, c.contains) {
			t.Errorf("%s %s: got %d %.200s, want %d with %q", c.method, c.path, got.Status, got.Body, c.status, c.contains)
		}
	}
}

func TestANewerClientsFieldsAreRefused(t *testing.T) {
	client := umpirev1.NewDecisionServiceClient(testkit.Start(t, server.Config{}).Dial(t))
	req := splitRequest()
	req.Targets[0].Current = -1
	req.Targets[0].ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	_, err := client.SplitReplicas(t.Context(), req)
	got := refusal.From(err)
	if got.Code != codes.InvalidArgument || len(got.Fields) != 2 || got.Fields[0].Path.String() != "targets[0].#99" {
		t.Errorf("got %+v", got)
	}
	_, err = client.ResolveOwnership(t.Context(), &umpirev1.ResolveOwnershipRequest{Policy: 42})
	got = refusal.From(err)
	if len(got.Fields) != 1 || got.Fields[0].Path.String() != "policy" || got.Fields[0].Code != refusal.UnknownValue {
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
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		decision.Split.Route, len(splitBody))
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

func TestAStopCutsOffACallThatHangs(t *testing.T) {
	s := testkit.Start(t, server.Config{
		ShutdownTimeout: 200 * time.Millisecond, Limits: server.Limits{CallTimeout: time.Hour},
	})
	arrived := hold(t, s, decision.Split.Method)
	client := umpirev1.NewDecisionServiceClient(s.Dial(t))
	go func() { _, _ = client.SplitReplicas(t.Context(), splitRequest()) }()
	<-arrived
	if err := s.Stop(); err == nil {
		t.Error("the stop does not report the call")
	}
}
