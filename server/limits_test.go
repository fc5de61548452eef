package server_test

import (
	"bytes"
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
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/service"
)

func manyTargets(n int) *umpirev1.SplitReplicasRequest {
	req := &umpirev1.SplitReplicasRequest{Replicas: proto.Int32(1e6)}
	for i := range n {
		req.Targets = append(req.Targets, &umpirev1.Target{
			Name: fmt.Sprint("cluster-", i), Current: 3, Weight: proto.Int64(2), Capacity: proto.Int32(500),
		})
	}
	return req
}

// runningFleet has workloads that each run one replica on some of the clusters, and stay there.
func runningFleet(workloads, clusters, replicas int) *umpirev1.ScheduleFleetRequest {
	req := &umpirev1.ScheduleFleetRequest{}
	for c := range clusters {
		req.Clusters = append(req.Clusters, &umpirev1.FleetCluster{Name: fmt.Sprint("c", c)})
	}
	for i := range workloads {
		w := &umpirev1.Workload{Name: fmt.Sprint("w", i), Replicas: new(int32(replicas))}
		for k := range replicas {
			name := req.Clusters[(i+k)%clusters].GetName()
			w.Targets = append(w.Targets, &umpirev1.WorkloadTarget{Name: name, Current: new(int32(1))})
		}
		req.Workloads = append(req.Workloads, w)
	}
	return req
}

func TestLargeFleetsAreWithinTheDefaults(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	var data []string
	for i := range 30_000 {
		data = append(data, fmt.Sprintf(`"key-%05d":%q`, i, strings.Repeat("v", 38)))
	}
	object := &umpirev1.MergePlacementRequest{}
	testkit.Must(t, wire.DecodeJSON([]byte(`{"render":true,"setPlacements":[{"controller":"c","clusters":["a","b"]}],
		"spec":{"template":{"data":{`+strings.Join(data, ",")+`}}}}`), object))
	requests := map[*decision.Kind]proto.Message{decision.Split: manyTargets(10_000), decision.Placement: object}
	requests[decision.Schedule] = runningFleet(5000, 200, 20)
	for kind, req := range requests {
		testkit.Must(t, s.Dial(t).Invoke(t.Context(), kind.Method, req, kind.NewReply(), grpc.MaxCallRecvMsgSize(1<<30)))
		body, err := protojson.Marshal(req)
		if got := testkit.HTTP(t, "POST", s.URL+kind.Route, string(body)); err != nil || got.Status != http.StatusOK {
			t.Errorf("%s: %d %.200s %v", kind.Name, got.Status, got.Body, err)
		}
	}
}

func TestALimitIsNamedOnBothTransports(t *testing.T) {
	limits := server.Limits{RequestBytes: 400 << 10, PlanRequestBytes: 1000, Values: 100}
	s := testkit.Start(t, server.Config{Limits: limits})
	conn := s.Dial(t)
	for _, c := range []struct {
		limit  string
		to     decision.Identity
		req    proto.Message
		status int
	}{
		{"max-request-bytes", decision.Split.Identity, manyTargets(19_000), 413},
		{"max-values", decision.Split.Identity, manyTargets(1500), 429},
		{"max-values", decision.Split.Identity, manyTargets(101), 429}, // a small request
		{"max-plan-request-bytes", decision.Plan.Identity, &umpirev1.PlanRequest{Subject: strings.Repeat("x", 1000)}, 413},
	} {
		for _, compressor := range []string{"identity", "gzip"} {
			err := conn.Invoke(t.Context(), c.to.Method, c.req, &emptypb.Empty{}, grpc.UseCompressor(compressor))
			if status.Code(err) != codes.ResourceExhausted || refusal.From(err).Metadata["limit"] != c.limit {
				t.Errorf("%s over gRPC with %s: %v", c.limit, compressor, err)
			}
		}
		body, err := wire.EncodeJSON(c.req)
		testkit.Must(t, err)
		// A reader of unknown length is sent in chunks.
		for _, source := range []io.Reader{bytes.NewReader(body), io.MultiReader(bytes.NewReader(body))} {
			res, err := http.Post(s.URL+c.to.Route, "application/json", source)
			testkit.Must(t, err)
			text, _ := io.ReadAll(res.Body)
			testkit.Must(t, res.Body.Close())
			if res.StatusCode != c.status || !strings.Contains(string(text), c.limit) {
				t.Errorf("%s over REST: %d %.200s", c.limit, res.StatusCode, text)
			}
		}
	}
}

// hold keeps the calls of a method in flight until they are cancelled. It signals when each arrives.
func hold(t *testing.T, s *testkit.Server, method string) <-chan struct{} {
	arrived := make(chan struct{}, 10)
	s.Before(method, func(ctx context.Context) {
		arrived <- struct{}{}
		<-ctx.Done()
	})
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	return arrived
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

func TestAPlanUsesTheServersRenderLimit(t *testing.T) {
	const manifests = `{apiVersion: core.kubeadmiral.io/v1alpha1, kind: FederatedObject, metadata: {name: web}, spec: {
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}},
  placements: [{controller: c, placement: [{cluster: east}]}]}}`
	for limit, wantCode := range map[int]string{10: "LIMIT_EXCEEDED", 1000: ""} {
		s := testkit.Start(t, server.Config{Limits: server.Limits{Decision: service.Limits{RenderBytes: limit}}})
		req := &umpirev1.PlanRequest{Files: []*umpirev1.File{{Content: manifests}}}
		reply, err := umpirev1.NewPlanServiceClient(s.Dial(t)).Plan(t.Context(), req)
		testkit.Must(t, err)
		if got := reply.GetItems()[0].GetError().GetCode(); got != wantCode {
			t.Errorf("with a limit of %d the item's error is %q, want %q", limit, got, wantCode)
		}
	}
}
