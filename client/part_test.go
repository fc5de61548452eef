package client_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/service"
)

// splits makes requests whose answers all differ.
func splits(count, targets int) []*umpirev1.DecisionRequest {
	var list []*umpirev1.Target
	for i := range targets {
		list = append(list, &umpirev1.Target{Name: fmt.Sprint("production-cluster-", i)})
	}
	requests := make([]*umpirev1.DecisionRequest, count)
	for i := range requests {
		requests[i] = splitOf(int32(i))
		requests[i].GetSplit().Targets = list
	}
	return requests
}

func renderOf(name string, bytes int) *umpirev1.DecisionRequest {
	template := fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %q}, "data": {"a": %q}}`,
		name, strings.Repeat("x", bytes))
	req := &umpirev1.MergePlacementRequest{
		Spec: &umpirev1.FederatedSpec{TemplateJson: template}, Render: true,
		SetPlacements: []*umpirev1.PlacementUpdate{{Controller: "scheduler", Clusters: []string{"east"}}},
	}
	return &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Placement{Placement: req}}
}

type decideAll func(*testing.T, *client.Client, []*umpirev1.DecisionRequest) []*umpirev1.DecisionResult

var batchAndStream = map[string]decideAll{
	"batch": func(t *testing.T, c *client.Client, requests []*umpirev1.DecisionRequest) []*umpirev1.DecisionResult {
		reply, err := c.BatchDecide(t.Context(), batchOf(requests...))
		testkit.Must(t, err)
		return reply.GetResults()
	},
	// The small batches around the large one show that the stream keeps their order.
	"stream": func(t *testing.T, c *client.Client, requests []*umpirev1.DecisionRequest) []*umpirev1.DecisionResult {
		last := len(requests) - 1
		batches := make(chan *umpirev1.StreamDecideRequest, 3)
		for _, batch := range [][]*umpirev1.DecisionRequest{requests[:1], requests[1:last], requests[last:]} {
			batches <- &umpirev1.StreamDecideRequest{Requests: batch}
		}
		close(batches)
		var results []*umpirev1.DecisionResult
		for reply, err := range c.StreamDecide(t.Context(), batches) {
			testkit.Must(t, err)
			results = append(results, reply.GetResults()...)
		}
		return results
	},
}

// expectSingleAnswers compares each result with that of a batch of one.
func expectSingleAnswers(t *testing.T, requests []*umpirev1.DecisionRequest, results []*umpirev1.DecisionResult) {
	t.Helper()
	if len(results) != len(requests) {
		t.Fatalf("%d results for %d requests", len(results), len(requests))
	}
	for i, result := range results {
		want := must(service.New().BatchDecide(t.Context(), batchOf(requests[i]))).GetResults()[0]
		result.DecisionId = ""
		if want.GetError() != nil || !proto.Equal(result, want) {
			t.Fatalf("result %d is %.300v, want %.300v", i, result, want)
		}
	}
}

func TestALargeBatchIsSplit(t *testing.T) {
	var renders []*umpirev1.DecisionRequest
	for i := range 20 {
		renders = append(renders, renderOf(fmt.Sprint("map-", i), 1000), splitOf(int32(i)))
	}
	for name, c := range map[string]struct {
		limits   server.Limits
		requests []*umpirev1.DecisionRequest
	}{
		"by size":            {server.Limits{}, splits(1000, 200)},
		"by count":           {server.Limits{}, splits(2500, 1)},
		"with a lower count": {server.Limits{Decision: service.Limits{BatchRequests: 7}}, splits(100, 1)},
		"with a lower size":  {server.Limits{RequestBytes: 1000}, splits(100, 5)},
		"with fewer values":  {server.Limits{Values: 50}, splits(100, 5)},
		"by reply size":      {server.Limits{Decision: service.Limits{RenderBytes: 4000}}, renders},
	} {
		for way, decide := range batchAndStream {
			t.Run(name+"/"+way, func(t *testing.T) {
				c.limits.CallTimeout = time.Hour
				s := testkit.Start(t, server.Config{Limits: c.limits})
				remote := connect(t, s.GRPCAddr(), client.WithTimeout(time.Hour))
				expectSingleAnswers(t, c.requests, decide(t, remote, c.requests))
			})
		}
	}
	for _, decide := range batchAndStream {
		requests := splits(2500, 1)
		expectSingleAnswers(t, requests, decide(t, client.InProcess(), requests))
	}
}

func TestAPartHoldsLittleWork(t *testing.T) {
	clusters := make([]string, 100)
	stored := &umpirev1.ControllerPlacement{Controller: "other"}
	for i := range clusters {
		clusters[i] = fmt.Sprint("cluster-", i)
		stored.Placement = append(stored.Placement, &umpirev1.ClusterReference{Cluster: clusters[i]})
	}
	// Each renders 0.8 MB, so two fit in a part.
	render := func(change func(*umpirev1.MergePlacementRequest)) *umpirev1.DecisionRequest {
		request := renderOf("map", 8000)
		change(request.GetPlacement())
		return request
	}
	schedule := &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Schedule{
		Schedule: &umpirev1.ScheduleFleetRequest{
			Clusters:  []*umpirev1.FleetCluster{{Name: "east"}},
			Workloads: []*umpirev1.Workload{{Name: "web", Replicas: proto.Int32(2)}},
		},
	}}
	address := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Hour}}).GRPCAddr()
	for name, c := range map[string]struct {
		request *umpirev1.DecisionRequest
		calls   int
	}{
		"new placements": {render(func(r *umpirev1.MergePlacementRequest) { r.SetPlacements[0].Clusters = clusters }), 2},
		"stored placements and a Struct": {render(func(r *umpirev1.MergePlacementRequest) {
			r.Spec.Placements = []*umpirev1.ControllerPlacement{stored}
			r.Spec.Template = &structpb.Struct{}
			testkit.Must(t, r.GetSpec().GetTemplate().UnmarshalJSON([]byte(r.GetSpec().GetTemplateJson())))
			r.Spec.TemplateJson = ""
		}), 2},
		"leaders": {render(func(r *umpirev1.MergePlacementRequest) {
			r.Spec.Follows = []*umpirev1.LeaderReference{{Kind: "Deployment", Name: "web"}}
			r.Follow = &umpirev1.Follow{
				Controller: "follower", Leaders: []*umpirev1.Leader{{Kind: "Deployment", Name: "web", Clusters: clusters}},
			}
		}), 2},
		"no render": {render(func(r *umpirev1.MergePlacementRequest) {
			r.SetPlacements[0].Clusters, r.Render = clusters, false
		}), 1},
		"schedules": {schedule, 4},
	} {
		calls := 0
		count := beforeEachCall(func(context.Context, string) { calls++ })
		requests := slices.Repeat([]*umpirev1.DecisionRequest{c.request}, 4)
		remote := connect(t, address, client.WithTimeout(time.Hour), count)
		expectSingleAnswers(t, requests, batchAndStream["batch"](t, remote, requests))
		if calls != c.calls {
			t.Errorf("%s: %d calls, want %d", name, calls, c.calls)
		}
	}
}

func TestARequestOverALimitFailsAlone(t *testing.T) {
	limits := server.Limits{RequestBytes: 10_000, Decision: service.Limits{RenderBytes: 4000}}
	address := testkit.Start(t, server.Config{Limits: limits}).GRPCAddr()
	for limit, c := range map[string]struct{ bytes, calls int }{
		"max-request-bytes": {20_000, 4},
		"max-render-bytes":  {5000, 1},
	} {
		calls := 0
		remote := connect(t, address, beforeEachCall(func(context.Context, string) { calls++ }))
		batch := batchOf(renderOf("small", 1), renderOf("large", c.bytes), splitOf(1))
		results := must(remote.BatchDecide(t.Context(), batch)).GetResults()
		if results[0].GetPlacement() == nil || results[2].GetSplit() == nil || calls != c.calls ||
			!errors.Is(client.ErrorOf(results[1]), client.ErrLimit) || results[1].GetError().GetMetadata()["limit"] != limit {
			t.Errorf("%s: %d calls give %v", limit, calls, results)
		}
	}
}

func TestTextThatCannotBeSentIsNamedInTheWholeBatch(t *testing.T) {
	requests := splits(1500, 1)
	requests[1200].GetSplit().Key = "\xff"
	_, err := connect(t, testkit.Start(t, server.Config{}).GRPCAddr()).BatchDecide(t.Context(), batchOf(requests...))
	if !errors.Is(err, client.ErrInvalid) {
		t.Fatal(err)
	}
	testkit.Contains(t, err.Error(), "requests[1200].split.key")
}

// busyServer sheds each split as many times as its replicas say.
type busyServer struct {
	umpirev1.UnimplementedDecisionServiceServer
	mu    sync.Mutex
	tries map[int32]int32
}

func startBusyServer(t *testing.T) (*busyServer, string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	busy, s := &busyServer{tries: map[int32]int32{}}, grpc.NewServer()
	umpirev1.RegisterDecisionServiceServer(s, busy)
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(s.Stop)
	return busy, listener.Addr().String()
}

func (s *busyServer) BatchDecide(
	ctx context.Context, req *umpirev1.BatchDecideRequest,
) (*umpirev1.BatchDecideResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply, err := service.New().BatchDecide(ctx, req)
	for i, result := range reply.GetResults() {
		replicas := req.GetRequests()[i].GetSplit().GetReplicas()
		s.tries[replicas]++
		if s.tries[replicas] <= replicas {
			shed := refusal.Error{Code: codes.ResourceExhausted, Reason: refusal.ReasonOverloaded}
			result.Result = &umpirev1.DecisionResult_Error{Error: shed.AsMessage()}
		}
	}
	return reply, err
}

func (s *busyServer) StreamDecide(stream umpirev1.DecisionService_StreamDecideServer) error {
	for {
		req, err := stream.Recv()
		if err != nil {
			return nil //nolint:nilerr // the client has finished
		}
		reply, _ := s.BatchDecide(stream.Context(), batchOf(req.GetRequests()...))
		if err := stream.Send(&umpirev1.StreamDecideResponse{Results: reply.GetResults()}); err != nil {
			return err
		}
	}
}

func TestOnlyShedRequestsAreSentAgain(t *testing.T) {
	for way, decide := range batchAndStream {
		busy, address := startBusyServer(t)
		requests := splits(5, 1)
		expectSingleAnswers(t, requests, decide(t, connect(t, address, client.WithTimeout(time.Hour)), requests))
		busy.mu.Lock()
		for replicas, tries := range busy.tries {
			if tries != replicas+1 {
				t.Errorf("%s: a request that is shed %d times was sent %d times", way, replicas, tries)
			}
		}
		busy.mu.Unlock()
	}
}

func TestARequestThatStaysShedKeepsItsErrorOrFallsBack(t *testing.T) {
	_, address := startBusyServer(t)
	requests := []*umpirev1.DecisionRequest{splitOf(0), splitOf(1000), splitOf(0)}
	for way, decide := range batchAndStream {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			timeout := client.WithTimeout(2 * time.Second)
			results := decide(t, connect(t, address, timeout), requests)
			if err := client.ErrorOf(results[1]); !errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrLimit) {
				t.Errorf("got %v", err)
			}
			c := connect(t, address, timeout, quietFallback)
			expectSingleAnswers(t, requests, decide(t, c, requests))
			if c.Fallbacks() != 1 {
				t.Errorf("%d fallbacks", c.Fallbacks())
			}
		})
	}
}
