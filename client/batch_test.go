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
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func splitOf(total int32) *umpirev1.DecisionRequest {
	return &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Split{
		Split: &umpirev1.SplitReplicasRequest{Replicas: proto.Int32(total), Targets: []*umpirev1.Target{{Name: "east"}}},
	}}
}

func ExampleClient_BatchDecide() {
	reply := must(client.InProcess().BatchDecide(context.Background(), &umpirev1.BatchDecideRequest{Requests: []*umpirev1.DecisionRequest{splitOf(3), splitOf(-1)}}))
	fmt.Println(reply.GetResults()[0].GetSplit().GetTargets()[0].GetReplicas())
	fmt.Println(client.ErrorOf(reply.GetResults()[1]))
	// Output:
	// 3
	// umpire: replicas: must not be negative, but is -1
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

func TestABatchsErrorsAreThoseOfSingleCalls(t *testing.T) {
	_, want := client.InProcess().SplitReplicas(t.Context(), splitOf(-1).GetSplit())
	for _, c := range []*client.Client{client.InProcess(), connect(t, testkit.Start(t, server.Config{}).GRPCAddr())} {
		results := must(c.BatchDecide(t.Context(), &umpirev1.BatchDecideRequest{Requests: []*umpirev1.DecisionRequest{splitOf(-1), {}, splitOf(1)}})).GetResults()
		if !cmp.Equal(client.ErrorOf(results[0]), want) || !errors.Is(client.ErrorOf(results[1]), client.ErrInvalid) || client.ErrorOf(results[2]) != nil {
			t.Errorf("got %v", results)
		}
		if _, err := c.BatchDecide(t.Context(), &umpirev1.BatchDecideRequest{Requests: make([]*umpirev1.DecisionRequest, 1001)}); !errors.Is(err, client.ErrLimit) {
			t.Error(err)
		}
	}
}

func TestAStreamAnswersEveryBatchInOrderThoughItsServerStops(t *testing.T) {
	const count = 300
	s := testkit.Start(t, server.Config{})
	c := connect(t, s.GRPCAddr(), client.WithFallbackReport(func(client.Fallback) {}))
	batches := make(chan *umpirev1.StreamDecideRequest, count)
	for total := range int32(count) {
		batches <- &umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{splitOf(total)}}
	}
	close(batches)
	var next int32
	for reply, err := range c.StreamDecide(t.Context(), batches) {
		if testkit.Must(t, err); reply.GetResults()[0].GetSplit().GetTargets()[0].GetReplicas() != next {
			t.Fatalf("answer %d is %v", next, reply)
		}
		if next++; next == count/2 {
			if metrics := testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body; !strings.Contains(metrics, `_count{method="BatchDecide"} 0`) {
				t.Error("the stream was not used")
			}
			testkit.Must(t, s.Stop())
		}
	}
	if next != count || c.Fallbacks() == 0 || c.Fallbacks() > count/2 {
		t.Errorf("%d answers, %d in process", next, c.Fallbacks())
	}
}

func TestWhatABusyServerShedsFallsBack(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{InFlight: 1, CallTimeout: time.Hour}})
	upload := must(net.Dial("tcp", s.HTTPAddr()))
	defer upload.Close()
	fmt.Fprint(upload, "POST /v1/replicas:split HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
	metrics := func() string { return testkit.HTTP(t, "GET", s.URL+"/metrics", "").Body }
	testkit.Eventually(t, "the upload holds the only place", func() bool { return strings.Contains(metrics(), `umpire_in_flight{class="decision"} 1`) })

	c := connect(t, s.GRPCAddr(), client.WithFallback())
	batches := make(chan *umpirev1.StreamDecideRequest, 1)
	batches <- &umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{{}, splitOf(1)}}
	close(batches)
	for reply, err := range c.StreamDecide(t.Context(), batches) {
		if err != nil || reply.GetResults()[1].GetSplit() == nil {
			t.Errorf("got %v, %v", reply, err)
		}
	}
	if testkit.Contains(t, metrics(), `{kind="split",outcome="refused"} 0`); c.Fallbacks() != 1 {
		t.Errorf("%d fallbacks", c.Fallbacks())
	}
}

func TestAStreamEndsWithItsLoopOrItsContext(t *testing.T) {
	c := connect(t, testkit.Start(t, server.Config{}).GRPCAddr())
	for _, breaks := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		batches := make(chan *umpirev1.StreamDecideRequest, 1)
		batches <- &umpirev1.StreamDecideRequest{}
		var last error
		for _, last = range c.StreamDecide(ctx, batches) {
			if cancel(); breaks {
				break
			}
		}
		if cancel(); errors.Is(last, context.Canceled) == breaks {
			t.Errorf("ended with %v", last)
		}
	}
}
