package client_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/test/bufconn"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

// connectInMemory serves without a socket, so that a test can use synctest's clock. A nil server never accepts.
func connectInMemory(t *testing.T, decider umpirev1.DecisionServiceServer, options ...client.Option) *client.Client {
	listener := bufconn.Listen(1 << 16)
	if decider != nil {
		s := grpc.NewServer()
		umpirev1.RegisterDecisionServiceServer(s, decider)
		go func() { _ = s.Serve(listener) }()
		t.Cleanup(s.Stop)
	}
	dialer := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return listener.DialContext(ctx)
	})
	return connect(t, "passthrough:///memory", append(options, client.WithDialOptions(dialer))...)
}

func oneInEachBatch(requests []*umpirev1.DecisionRequest) <-chan *umpirev1.StreamDecideRequest {
	batches := make(chan *umpirev1.StreamDecideRequest, len(requests))
	for i := range requests {
		batches <- &umpirev1.StreamDecideRequest{Requests: requests[i : i+1]}
	}
	close(batches)
	return batches
}

// countingServer counts the batches that it has read from a stream, and the replies that it has written.
type countingServer struct {
	umpirev1.UnimplementedDecisionServiceServer
	read, written atomic.Int32
}

func (s *countingServer) StreamDecide(stream umpirev1.DecisionService_StreamDecideServer) error {
	for {
		req, err := stream.Recv()
		if err != nil {
			return nil //nolint:nilerr // the client has finished
		}
		s.read.Add(1)
		reply := must(service.New().BatchDecide(stream.Context(), batchOf(req.GetRequests()...)))
		if err := stream.Send(&umpirev1.StreamDecideResponse{Results: reply.GetResults()}); err != nil {
			return err
		}
		s.written.Add(1)
	}
}

func TestASlowLoopLeavesNoReplyOnTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests []*umpirev1.DecisionRequest
		for i := range 12 {
			requests = append(requests, renderOf("large", 200_000+i))
		}
		s := &countingServer{}
		// A fixed window, so that gRPC does not buffer the replies itself.
		c := connectInMemory(t, s, client.WithDialOptions(grpc.WithStaticStreamWindowSize(1<<16)))
		var results []*umpirev1.DecisionResult
		for reply, err := range c.StreamDecide(t.Context(), oneInEachBatch(requests)) {
			testkit.Must(t, err)
			results = append(results, reply.GetResults()...)
			synctest.Wait()
			want := int32(min(len(results)+8, len(requests)))
			if s.read.Load() != want || s.written.Load() != want {
				t.Fatalf("the server has read %d and written %d, want %d", s.read.Load(), s.written.Load(), want)
			}
		}
		expectSingleAnswers(t, requests, results)
	})
}

// stuckServer answers no call.
type stuckServer struct {
	umpirev1.UnimplementedDecisionServiceServer
}

func (stuckServer) BatchDecide(
	ctx context.Context, _ *umpirev1.BatchDecideRequest,
) (*umpirev1.BatchDecideResponse, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func (stuckServer) StreamDecide(stream umpirev1.DecisionService_StreamDecideServer) error {
	<-stream.Context().Done()
	return stream.Context().Err()
}

func TestManyDecisionsLeaveTheFallbackAQuarterOfTheTime(t *testing.T) {
	ways := map[string]func(context.Context, *testing.T, *client.Client){
		"batch": func(ctx context.Context, t *testing.T, c *client.Client) {
			requests := splits(1001, 1)
			expectSingleAnswers(t, requests, must(c.BatchDecide(ctx, batchOf(requests...))).GetResults())
		},
		"stream": func(ctx context.Context, t *testing.T, c *client.Client) {
			requests := splits(20, 1)
			var results []*umpirev1.DecisionResult
			for reply, err := range c.StreamDecide(ctx, oneInEachBatch(requests)) {
				testkit.Must(t, err)
				results = append(results, reply.GetResults()...)
			}
			expectSingleAnswers(t, requests, results)
		},
	}
	for name, c := range map[string]struct {
		server            umpirev1.DecisionServiceServer
		timeout, nextCall time.Duration
	}{
		"no connection":    {nil, 3 * time.Second, 0},
		"no answer":        {stuckServer{}, 3 * time.Second, 0},
		"a short deadline": {stuckServer{}, time.Second, 5 * time.Second}, // it starts no outage
	} {
		for way, decide := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					remote := connectInMemory(t, c.server, quietFallback)
					ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
					defer cancel()
					start := time.Now()
					decide(ctx, t, remote)
					if took := time.Since(start); took != c.timeout*3/4 {
						t.Errorf("the servers had %v of %v", took, c.timeout)
					}
					start = time.Now()
					must(remote.BatchDecide(t.Context(), batchOf(splitOf(1))))
					if took := time.Since(start); took != c.nextCall {
						t.Errorf("the next call took %v, want %v", took, c.nextCall)
					}
				})
			})
		}
	}
}

// slowServer decides one request of each batch in 4 s, and sheds the others.
type slowServer struct {
	umpirev1.UnimplementedDecisionServiceServer
}

func (slowServer) BatchDecide(
	ctx context.Context, req *umpirev1.BatchDecideRequest,
) (*umpirev1.BatchDecideResponse, error) {
	select {
	case <-time.After(4 * time.Second):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	reply := must(service.New().BatchDecide(context.WithoutCancel(ctx), req))
	shed := refusal.Error{Code: codes.ResourceExhausted, Reason: refusal.ReasonOverloaded}
	for _, result := range reply.GetResults()[1:] {
		result.Result = &umpirev1.DecisionResult_Error{Error: shed.AsMessage()}
	}
	return reply, nil
}

func TestProgressRenewsTheTimeoutOfAPart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := splits(10, 1)
		expectSingleAnswers(t, requests, batchAndStream["batch"](t, connectInMemory(t, slowServer{}), requests))
	})
}
