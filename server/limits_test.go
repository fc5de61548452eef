package server_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func manyTargets(n int) *umpirev1.SplitReplicasRequest {
	req := &umpirev1.SplitReplicasRequest{Replicas: proto.Int32(1e6)}
	for i := range n {
		req.Targets = append(req.Targets, &umpirev1.Target{Name: fmt.Sprint("cluster-", i), Current: 3, Weight: proto.Int64(2), Capacity: proto.Int32(500)})
	}
	return req
}

func TestWhatRealFleetsBringIsWithinTheDefaults(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	var data []string
	for i := range 30_000 {
		data = append(data, fmt.Sprintf(`"key-%05d":%q`, i, strings.Repeat("v", 38)))
	}
	object := &umpirev1.MergePlacementRequest{}
	testkit.Must(t, wire.DecodeJSON([]byte(`{"render":true,"setPlacements":[{"controller":"c","clusters":["a","b"]}],"spec":{"template":{"data":{`+strings.Join(data, ",")+`}}}}`), object))
	for kind, req := range map[*decision.Kind]proto.Message{decision.Split: manyTargets(10_000), decision.Placement: object} {
		testkit.Must(t, s.Dial(t).Invoke(t.Context(), kind.Method, req, kind.NewReply(), grpc.MaxCallRecvMsgSize(1<<30)))
		body, err := wire.EncodeJSON(req)
		if got := testkit.HTTP(t, "POST", s.URL+kind.Route, string(body)); err != nil || got.Status != http.StatusOK {
			t.Errorf("%s: %d %.200s %v", kind.Name, got.Status, got.Body, err)
		}
	}
}

func TestALimitIsNamedOnBothTransports(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{RequestBytes: 400 << 10, PlanRequestBytes: 1000, Values: 1000}})
	conn := s.Dial(t)
	for _, c := range []struct {
		limit, method, route string
		req                  proto.Message
		status               int
	}{
		{"max-request-bytes", decision.Split.Method, decision.Split.Route, manyTargets(19_000), 413},
		{"max-values", decision.Split.Method, decision.Split.Route, manyTargets(1500), 429},
		{"max-plan-request-bytes", umpirev1.PlanService_Plan_FullMethodName, "/v1/plan", &umpirev1.PlanRequest{Subject: strings.Repeat("x", 1000)}, 413},
	} {
		if got := refusal.From(conn.Invoke(t.Context(), c.method, c.req, &umpirev1.Note{})); got.Code != codes.ResourceExhausted || got.Metadata["limit"] != c.limit {
			t.Errorf("%s over gRPC: %+v", c.limit, got)
		}
		body, err := wire.EncodeJSON(c.req)
		testkit.Must(t, err)
		// A reader of unknown length is sent in chunks.
		for _, source := range []io.Reader{strings.NewReader(string(body)), io.MultiReader(strings.NewReader(string(body)))} {
			res, err := http.Post(s.URL+c.route, "application/json", source)
			testkit.Must(t, err)
			text, _ := io.ReadAll(res.Body)
			if res.Body.Close(); res.StatusCode != c.status || !strings.Contains(string(text), c.limit) {
				t.Errorf("%s over REST: %d %.200s", c.limit, res.StatusCode, text)
			}
		}
	}
}

// hold keeps calls of a method in flight until the test ends, and signals as each arrives.
func hold(t *testing.T, s *testkit.Server, method string) <-chan struct{} {
	arrived := make(chan struct{}, 10)
	s.Before(method, func(ctx context.Context) {
		arrived <- struct{}{}
		<-ctx.Done()
	})
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	return arrived
}

func TestOverloadShedsEachClassAloneAndSparesHealth(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{InFlight: 2, InFlightBytes: 50 << 10, CallTimeout: time.Hour}})
	plans, splits := hold(t, s, umpirev1.PlanService_Plan_FullMethodName), hold(t, s, decision.Split.Method)
	conn := s.Dial(t)
	call := func(method string, req proto.Message) error {
		return conn.Invoke(t.Context(), method, req, &emptypb.Empty{})
	}
	sheds := func(limit string, err error) {
		t.Helper()
		if got := refusal.From(err); got.Reason != refusal.ReasonOverloaded || got.Metadata["limit"] != limit {
			t.Errorf("want %s, got %+v", limit, got)
		}
	}
	go func() { _ = call(umpirev1.PlanService_Plan_FullMethodName, &umpirev1.PlanRequest{}) }()
	<-plans
	sheds("max-plans", call(umpirev1.PlanService_Plan_FullMethodName, &umpirev1.PlanRequest{}))

	go func() { _ = call(decision.Split.Method, manyTargets(1500)) }()
	<-splits
	sheds("max-in-flight-bytes", call(decision.Split.Method, manyTargets(1500)))
	testkit.Must(t, call(decision.Conditions.Method, &umpirev1.UpdateConditionsRequest{}))

	go func() { _ = call(decision.Split.Method, splitRequest()) }()
	<-splits
	sheds("max-in-flight", call(decision.Conditions.Method, &umpirev1.UpdateConditionsRequest{}))
	if got := testkit.HTTP(t, "POST", s.URL+decision.Conditions.Route, "{}"); got.Status != http.StatusTooManyRequests || got.Header.Get("Retry-After") == "" {
		t.Errorf("got %+v", got)
	}
	testkit.Must(t, call(healthpb.Health_Check_FullMethodName, &healthpb.HealthCheckRequest{}))
	testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body, `umpire_shed_total{class="decision"} 2`)
	if n := len(list(t, s, "")); n != 1 {
		t.Errorf("%d records, where only one call was decided", n)
	}
}

func TestARequestThatNeverArrivesTimesOut(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: 300 * time.Millisecond}})
	stream, err := s.Dial(t).NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, decision.Split.Method)
	testkit.Must(t, err)
	if err := stream.RecvMsg(&umpirev1.Note{}); status.Code(err) != codes.DeadlineExceeded {
		t.Errorf("over gRPC: %v", err)
	}
	conn, err := net.Dial("tcp", s.HTTPAddr())
	testkit.Must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n{", decision.Split.Route)
	text, _ := io.ReadAll(conn)
	testkit.Contains(t, string(text), "504", "did not arrive in time")
}
