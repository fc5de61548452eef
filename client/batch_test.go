package client_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func splitOf(total int32) *umpirev1.DecisionRequest {
	return &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Split{
		Split: &umpirev1.SplitReplicasRequest{Replicas: &total, Targets: []*umpirev1.Target{{Name: "east"}}},
	}}
}

func batchOf(requests ...*umpirev1.DecisionRequest) *umpirev1.BatchDecideRequest {
	return &umpirev1.BatchDecideRequest{Requests: requests}
}

func ExampleClient_BatchDecide() {
	reply := must(client.InProcess().BatchDecide(context.Background(), &umpirev1.BatchDecideRequest{
		Requests: []*umpirev1.DecisionRequest{splitOf(3), splitOf(-1)},
	}))
	fmt.Println(reply.GetResults()[0].GetSplit().GetTargets()[0].GetReplicas())
	fmt.Println(errors.Is(client.ErrorOf(reply.GetResults()[1]), client.ErrInvalid))
	// Output:
	// 3
	// true
}

func ExampleClient_StreamDecide() {
	batches := make(chan *umpirev1.StreamDecideRequest)
	go func() {
		defer close(batches)
		for total := range int32(2) {
			batches <- &umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{splitOf(total)}}
		}
	}()
	for reply, err := range client.InProcess().StreamDecide(context.Background(), batches) {
		fmt.Println(reply.GetResults()[0].GetSplit().GetTargets()[0].GetReplicas(), err)
	}
	// Output:
	// 0 <nil>
	// 1 <nil>
}

func TestABatchHasTheErrorsOfSingleCalls(t *testing.T) {
	_, want := client.InProcess().SplitReplicas(t.Context(), splitOf(-1).GetSplit())
	for _, c := range []*client.Client{client.InProcess(), connect(t, testkit.Start(t, server.Config{}).GRPCAddr())} {
		batch := batchOf(splitOf(-1), &umpirev1.DecisionRequest{}, splitOf(1))
		results := must(c.BatchDecide(t.Context(), batch)).GetResults()
		if diff := cmp.Diff(want, client.ErrorOf(results[0])); diff != "" {
			t.Errorf("a bad request (-single +batch)\n%s", diff)
		}
		if err := client.ErrorOf(results[1]); !errors.Is(err, client.ErrInvalid) {
			t.Errorf("an empty request gives %v", err)
		}
		testkit.Must(t, client.ErrorOf(results[2]))
	}
}

func metricsOf(t *testing.T, s *testkit.Server) string {
	return testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body
}

func TestAStreamAnswersEveryBatchInOrderWhenItsServerStops(t *testing.T) {
	const count = 300
	s := testkit.Start(t, server.Config{})
	c := connect(t, s.GRPCAddr(), quietFallback)
	batches := make(chan *umpirev1.StreamDecideRequest, count)
	for total := range int32(count) {
		batches <- &umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{splitOf(total)}}
	}
	close(batches)
	var answers int32
	for reply, err := range c.StreamDecide(t.Context(), batches) {
		testkit.Must(t, err)
		if reply.GetResults()[0].GetSplit().GetTargets()[0].GetReplicas() != answers {
			t.Fatalf("answer %d is %v", answers, reply)
		}
		answers++
		if answers == count/2 {
			if !strings.Contains(metricsOf(t, s), `_count{method="BatchDecide"} 0`) {
				t.Error("the stream was not used")
			}
			testkit.Must(t, s.Stop())
		}
	}
	if answers != count || c.Fallbacks() == 0 || c.Fallbacks() > count/2 {
		t.Errorf("%d answers, %d in process", answers, c.Fallbacks())
	}
}

func TestRequestsThatAServerIsTooBusyForFallBack(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{InFlight: 1, CallTimeout: time.Hour}})
	upload := must(net.Dial("tcp", s.HTTPAddr()))
	defer upload.Close()
	fmt.Fprint(upload, "POST /v1/replicas:split HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
	testkit.Eventually(t, "the unfinished upload is in flight", func() bool {
		return strings.Contains(metricsOf(t, s), `umpire_in_flight{class="decision"} 1`)
	})

	c := connect(t, s.GRPCAddr(), client.WithFallback())
	batches := make(chan *umpirev1.StreamDecideRequest, 1)
	batches <- &umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{{}, splitOf(1)}}
	close(batches)
	for reply, err := range c.StreamDecide(t.Context(), batches) {
		if err != nil || reply.GetResults()[1].GetSplit() == nil {
			t.Errorf("got %v, %v", reply, err)
		}
	}
	testkit.Contains(t, metricsOf(t, s), `{kind="split",outcome="refused"} 0`)
	if c.Fallbacks() != 1 {
		t.Errorf("%d fallbacks", c.Fallbacks())
	}
}

func TestAStreamEndsWithItsLoopOrItsContext(t *testing.T) {
	c := connect(t, testkit.Start(t, server.Config{}).GRPCAddr())
	for _, leavesLoop := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		batches := make(chan *umpirev1.StreamDecideRequest, 1)
		batches <- &umpirev1.StreamDecideRequest{}
		var lastErr error
		for _, err := range c.StreamDecide(ctx, batches) {
			lastErr = err
			if leavesLoop {
				break
			}
			cancel()
		}
		cancel()
		if errors.Is(lastErr, context.Canceled) == leavesLoop {
			t.Errorf("ended with %v", lastErr)
		}
	}
}
