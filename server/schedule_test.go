package server_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/server/internal/admission"
)

// fleet has room for every workload. Each runs one replica on each of up to 10 clusters.
func fleet(workloads, clusters int) *umpirev1.ScheduleFleetRequest {
	quantities := func(n int) map[string]*structpb.Value {
		return map[string]*structpb.Value{
			"cpu": structpb.NewNumberValue(float64(n)), "memory": structpb.NewStringValue(fmt.Sprint(n, "Gi")),
		}
	}
	req := &umpirev1.ScheduleFleetRequest{}
	for c := range clusters {
		req.Clusters = append(req.Clusters, &umpirev1.FleetCluster{
			Name: fmt.Sprint("cluster-", c), Capacity: quantities(workloads),
		})
	}
	replicas := min(10, clusters)
	for i := range workloads {
		w := &umpirev1.Workload{Name: fmt.Sprint("workload-", i), Replicas: new(int32(replicas)), Request: quantities(1)}
		for j := range replicas {
			name := req.GetClusters()[(i+j)%clusters].GetName()
			w.Targets = append(w.Targets, &umpirev1.WorkloadTarget{Name: name, Current: proto.Int32(1)})
		}
		req.Workloads = append(req.Workloads, w)
	}
	return req
}

func scheduleItem(req *umpirev1.ScheduleFleetRequest) *umpirev1.DecisionRequest {
	return &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Schedule{Schedule: req}}
}

func splitItem(req *umpirev1.SplitReplicasRequest) *umpirev1.DecisionRequest {
	return &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Split{Split: req}}
}

// awaitMetric returns when the server's metrics have this line.
func awaitMetric(t *testing.T, s *testkit.Server, line string) {
	t.Helper()
	awaitMetricText(t, s, line+"\n")
}

func awaitMetricText(t *testing.T, s *testkit.Server, text string) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !strings.Contains(testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body, text) {
		if time.Now().After(deadline) {
			t.Fatalf("the metrics never had %s", text)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// awaitSchedules returns when one schedule runs, and the rest of this count wait.
func awaitSchedules(t *testing.T, s *testkit.Server, count int) {
	t.Helper()
	awaitMetric(t, s, fmt.Sprint(`umpire_in_flight{class="schedule"} `, min(count, 1)))
	awaitMetric(t, s, fmt.Sprint(`umpire_queue_length{class="schedule"} `, max(count-1, 0)))
}

func TestALargeScheduleIsWithinTheDefaultSizes(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Hour}})
	req := fleet(5000, 200)
	req.Explain = true
	// The call has no option, so the reply must also fit the 4 MiB of any gRPC client.
	_, err := umpirev1.NewDecisionServiceClient(s.Dial(t)).ScheduleFleet(t.Context(), req)
	testkit.Must(t, err)
	body, err := wire.EncodeJSON(req)
	testkit.Must(t, err)
	if got := testkit.HTTP(t, "POST", s.URL+decision.Schedule.Route, string(body)); got.Status != http.StatusOK {
		t.Fatalf("%d %.200s", got.Status, got.Body)
	}
	if record := list(t, s, "")[0]; record.GetIncomplete() || record.GetReply() == nil {
		t.Error("the record is incomplete")
	}
}

func TestSchedulesWaitInTheirOwnQueueAndStarveNothing(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{InFlight: 20, CallTimeout: time.Hour}})
	proceed := make(chan struct{})
	s.Before(decision.Schedule.Method, func(ctx context.Context) {
		select {
		case <-proceed:
		case <-ctx.Done():
		}
	})
	api := umpirev1.NewDecisionServiceClient(s.Dial(t))
	large := fleet(200, 10) // large enough to count as heavy
	items := []*umpirev1.DecisionRequest{scheduleItem(large), splitItem(manyTargets(1500))}
	var calls sync.WaitGroup
	start := func(call func() ([]*umpirev1.DecisionResult, error)) {
		calls.Go(func() {
			results, err := call()
			for _, result := range results {
				err = errors.Join(err, client.ErrorOf(result))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}

	// The schedule that runs is in a batch, and the first that waits is on a stream.
	start(func() ([]*umpirev1.DecisionResult, error) {
		reply, err := api.BatchDecide(t.Context(), &umpirev1.BatchDecideRequest{Requests: items})
		return reply.GetResults(), err
	})
	awaitSchedules(t, s, 1)
	stream, err := api.StreamDecide(t.Context())
	testkit.Must(t, err)
	testkit.Must(t, stream.Send(&umpirev1.StreamDecideRequest{Requests: items}))
	start(func() ([]*umpirev1.DecisionResult, error) {
		reply, err := stream.Recv()
		return reply.GetResults(), err
	})
	for range admission.WaitingSchedules - 1 {
		start(func() ([]*umpirev1.DecisionResult, error) {
			_, err := api.ScheduleFleet(t.Context(), large)
			return nil, err
		})
	}
	awaitSchedules(t, s, 1+admission.WaitingSchedules)

	_, err = api.ScheduleFleet(t.Context(), fleet(1, 1))
	if got := refusal.From(err); got.Reason != refusal.ReasonOverloaded || got.Metadata["limit"] != "max-schedules" {
		t.Errorf("with a full queue: %+v", got)
	}
	mixed, err := api.BatchDecide(t.Context(), &umpirev1.BatchDecideRequest{
		Requests: []*umpirev1.DecisionRequest{scheduleItem(fleet(1, 1)), splitItem(splitRequest()), items[1]},
	})
	testkit.Must(t, err)
	results := mixed.GetResults()
	if results[0].GetError().GetReason() != "OVERLOADED" || results[1].GetSplit() == nil || results[2].GetSplit() == nil {
		t.Errorf("a batch beside a full queue: %.500v", results)
	}

	close(proceed)
	calls.Wait()
	awaitSchedules(t, s, 0)
	awaitMetric(t, s, `umpire_shed_total{class="schedule"} 2`)
}

func TestAScheduleStopsWithItsCaller(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Second}})
	// The hook returns when the call has ended, so the decision itself must notice that.
	arrived := hold(t, s, decision.Schedule.Method)
	api := umpirev1.NewDecisionServiceClient(s.Dial(t))
	const counter = `umpire_requests_total{code="%s",method="ScheduleFleet",transport="%s"} 1`

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-arrived
		cancel()
	}()
	if _, err := api.ScheduleFleet(ctx, fleet(3, 2)); status.Code(err) != codes.Canceled {
		t.Errorf("cancelled: %v", err)
	}
	awaitMetric(t, s, fmt.Sprintf(counter, codes.Canceled, "grpc"))

	if _, err := api.ScheduleFleet(t.Context(), fleet(3, 2)); status.Code(err) != codes.DeadlineExceeded {
		t.Errorf("over gRPC: %v", err)
	}
	awaitMetric(t, s, fmt.Sprintf(counter, codes.DeadlineExceeded, "grpc"))

	body, err := wire.EncodeJSON(fleet(3, 2))
	testkit.Must(t, err)
	got := testkit.HTTP(t, "POST", s.URL+decision.Schedule.Route, string(body))
	if got.Status != http.StatusGatewayTimeout {
		t.Errorf("over REST: %+v", got)
	}
	awaitMetric(t, s, fmt.Sprintf(counter, codes.DeadlineExceeded, "rest"))
	awaitSchedules(t, s, 0)
}

func TestAFullQueueOfSchedulesReachesHistoryAndTheFallback(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Hour}})
	var calls atomic.Int32
	s.Before(decision.Schedule.Method, func(ctx context.Context) {
		if calls.Add(1) > 1 {
			<-ctx.Done()
		}
	})
	api := umpirev1.NewDecisionServiceClient(s.Dial(t))
	var trailer metadata.MD
	want, err := api.ScheduleFleet(t.Context(), fleet(3, 2), grpc.Trailer(&trailer))
	testkit.Must(t, err)
	for range 1 + admission.WaitingSchedules {
		go func() { _, _ = api.ScheduleFleet(t.Context(), fleet(1, 1)) }()
	}
	awaitSchedules(t, s, 1+admission.WaitingSchedules)

	notes := getRecord(t, s, trailer.Get("x-decision-id")[0]).GetExplanation()
	if len(notes) != 1 || notes[0].GetCode() != "NOT_EXPLAINED" {
		t.Errorf("a record was decided again outside the quota: %v", notes)
	}

	c, err := client.New(s.GRPCAddr(), client.WithFallback())
	testkit.Must(t, err)
	defer c.Close()
	got, err := c.ScheduleFleet(t.Context(), fleet(3, 2))
	testkit.Must(t, err)
	_, err = c.SplitReplicas(t.Context(), splitRequest())
	if err != nil || !proto.Equal(got, want) || c.Fallbacks() != 1 {
		t.Errorf("got %v and %v, with %d fallbacks", got, err, c.Fallbacks())
	}
}
