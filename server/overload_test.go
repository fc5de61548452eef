package server_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
	"github.com/umpire/umpire/server/internal/admission"
)

// render asks for a copy of a template of this size for each cluster.
func render(size, clusters int) *umpirev1.MergePlacementRequest {
	placement := &umpirev1.PlacementUpdate{Controller: "c"}
	for i := range clusters {
		placement.Clusters = append(placement.Clusters, fmt.Sprint("c", i))
	}
	template := fmt.Sprintf(`{"data": {"file": %q}}`, strings.Repeat("x", size))
	return &umpirev1.MergePlacementRequest{
		Render: true, Spec: &umpirev1.FederatedSpec{TemplateJson: template},
		SetPlacements: []*umpirev1.PlacementUpdate{placement},
	}
}

// pause keeps the calls of a method in flight until resume is called.
func pause(t *testing.T, s *testkit.Server, method string) (resume func()) {
	paused, resume := context.WithCancel(t.Context())
	s.Before(method, func(context.Context) { <-paused.Done() })
	return resume
}

// awaitQueued returns when this many calls of a class run or wait.
func awaitQueued(t *testing.T, s *testkit.Server, class string, running, waiting int) {
	t.Helper()
	awaitMetric(t, s, fmt.Sprintf(`umpire_in_flight{class=%q} %d`, class, running))
	awaitMetric(t, s, fmt.Sprintf(`umpire_queue_length{class=%q} %d`, class, waiting))
}

func awaitCounted(t *testing.T, s *testkit.Server, code codes.Code, method, transport string) {
	t.Helper()
	awaitMetric(t, s, fmt.Sprintf(`umpire_requests_total{code=%q,method=%q,transport=%q} 1`, code, method, transport))
}

// startCalls makes calls that must all succeed.
func startCalls(t *testing.T, conn *grpc.ClientConn, count int, method string, req proto.Message) (wait func()) {
	var calls sync.WaitGroup
	for range count {
		calls.Go(func() {
			if err := conn.Invoke(t.Context(), method, req, &emptypb.Empty{}); err != nil {
				t.Error(err)
			}
		})
	}
	return calls.Wait
}

func TestHeavyCallsWaitAndSmallOnesPassThemOnOneConnection(t *testing.T) {
	const workers = 400
	slots := max(1, runtime.GOMAXPROCS(0)/2)
	// The request of the second is small, and only its reply is large.
	for _, req := range []proto.Message{render(20<<10, 2), render(10<<10, 20)} {
		s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Hour}})
		resume := pause(t, s, decision.Placement.Method)
		conn := s.Dial(t)
		wait := startCalls(t, conn, workers, decision.Placement.Method, req)
		awaitQueued(t, s, "heavy", slots, workers-slots)
		awaitQueued(t, s, "decision", 0, 0)
		startCalls(t, conn, 300, decision.Split.Method, splitRequest())()
		resume()
		wait()
		awaitMetric(t, s, fmt.Sprint(`umpire_queue_wait_seconds_count{class="heavy"} `, workers-slots))
		awaitQueued(t, s, "bytes", 0, 0)
		awaitQueued(t, s, "reply-bytes", 0, 0)
	}
}

func TestLightCallsPassHeavyOnes(t *testing.T) {
	slots := max(1, runtime.GOMAXPROCS(0)/2)
	s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Hour}})
	resume := pause(t, s, decision.Placement.Method)
	conn := s.Dial(t)
	splits := &umpirev1.BatchDecideRequest{}
	for range 200 {
		splits.Requests = append(splits.Requests,
			&umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Split{Split: manyTargets(30)}})
	}
	withRender := proto.CloneOf(splits)
	withRender.Requests[199].Request = &umpirev1.DecisionRequest_Placement{Placement: render(10, 1)}
	const batchMethod = umpirev1.DecisionService_BatchDecide_FullMethodName
	wait := startCalls(t, conn, slots+1, batchMethod, withRender)
	awaitQueued(t, s, "heavy", slots, 1)
	startCalls(t, conn, 3, batchMethod, splits)()
	startCalls(t, conn, 1, umpirev1.DecisionService_StreamDecide_FullMethodName, splits)()
	resume()
	wait()
}

func TestUnreadRepliesDoNotStopAnotherConnection(t *testing.T) {
	for _, call := range unreadCalls() {
		t.Run(call.name, func(t *testing.T) {
			s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Hour, InFlightBytes: 4 << 20}})
			defer call.start(t, s)()
			awaitMetricText(t, s, `umpire_in_flight{class="reply-bytes"} 2.04`) // 20 MB
			startCalls(t, s.Dial(t), 1, decision.Placement.Method, render(20<<10, 2))()
		})
	}
}

func TestPlansWaitTheirTurn(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	resume := pause(t, s, decision.Plan.Method)
	const manifest = `{apiVersion: core.kubeadmiral.io/v1alpha1, kind: FederatedObject, metadata: {name: web}, spec: {
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}}}`
	req := &umpirev1.PlanRequest{Files: []*umpirev1.File{{Content: manifest}}}
	wait := startCalls(t, s.Dial(t), 3, decision.Plan.Method, req)
	awaitQueued(t, s, "plan", 1, 2)
	resume()
	wait()
}

func TestAFullQueueShedsAndSaysWhenToRetry(t *testing.T) {
	s := testkit.Start(t, server.Config{Limits: server.Limits{InFlight: 1, Values: 100, CallTimeout: time.Hour}})
	resume := pause(t, s, decision.Split.Method)
	conn := s.Dial(t)
	wait := startCalls(t, conn, 1+admission.SmallWaitingFactor, decision.Split.Method, splitRequest())
	awaitQueued(t, s, "decision", 1, admission.SmallWaitingFactor)
	call := func(req proto.Message) (refused *refusal.Error, pushback string) {
		var header, trailer metadata.MD
		err := conn.Invoke(t.Context(), decision.Split.Method, req, &emptypb.Empty{},
			grpc.Header(&header), grpc.Trailer(&trailer))
		if len(header) > 0 {
			t.Errorf("the header %v would stop a retry", header)
		}
		return refusal.From(err), strings.Join(trailer.Get("grpc-retry-pushback-ms"), ",")
	}

	shed, pushback := call(splitRequest())
	if shed.Reason != refusal.ReasonOverloaded || shed.Metadata["limit"] != "max-in-flight" ||
		shed.RetryAfter <= 0 || pushback != strconv.FormatInt(shed.RetryAfter.Milliseconds(), 10) {
		t.Errorf("got %#v with the pushback %q", shed, pushback)
	}
	got := testkit.HTTP(t, "POST", s.URL+decision.Conditions.Route, "{}")
	if got.Status != http.StatusTooManyRequests || got.Header.Get("Retry-After") != "1" {
		t.Errorf("got %+v", got)
	}
	testkit.Contains(t, got.Body, "google.rpc.RetryInfo")
	startCalls(t, conn, 1, healthpb.Health_Check_FullMethodName, &healthpb.HealthCheckRequest{})()
	awaitMetric(t, s, `umpire_shed_total{class="decision"} 2`)
	if n := len(list(t, s, "")); n != 0 {
		t.Errorf("got %d records, but no call was decided", n)
	}

	resume()
	wait()
	if limit, pushback := call(manyTargets(101)); limit.Reason != refusal.ReasonLimit || pushback != "-1" {
		t.Errorf("got %#v with the pushback %q", limit, pushback)
	}
}

func TestAnAnswerAfterTheDeadlineIsNotCountedAsOK(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	hold(t, s, decision.Conditions.Method) // this decision does not look at its context
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_ = s.Dial(t).Invoke(ctx, decision.Conditions.Method, &umpirev1.UpdateConditionsRequest{}, &emptypb.Empty{})
	awaitCounted(t, s, codes.DeadlineExceeded, "UpdateConditions", "grpc")
	awaitMetric(t, s, `umpire_decisions_total{kind="conditions",outcome="refused"} 0`)
}

// unreadCall sends a request whose reply is larger than any buffer, and does not read the reply.
type unreadCall struct {
	name, method, transport string
	// start returns a function with which the caller gives up.
	start func(t *testing.T, s *testkit.Server) (giveUp func())
}

func unreadCalls() []unreadCall {
	req := render(100<<10, 200)
	item := &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Placement{Placement: req}}
	send := func(ctx context.Context, t *testing.T, s *testkit.Server, method string, req proto.Message) *grpc.ClientConn {
		conn, err := grpc.NewClient(s.GRPCAddr(),
			grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(64<<10))
		testkit.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
		testkit.Must(t, err)
		testkit.Must(t, stream.SendMsg(req))
		return conn
	}
	return []unreadCall{
		{"a call", "MergePlacement", "grpc", func(t *testing.T, s *testkit.Server) func() {
			ctx, cancel := context.WithCancel(t.Context())
			send(ctx, t, s, decision.Placement.Method, req)
			return cancel
		}},
		{"a stream and its connection", "StreamDecide", "grpc", func(t *testing.T, s *testkit.Server) func() {
			batch := &umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{item}}
			conn := send(t.Context(), t, s, umpirev1.DecisionService_StreamDecide_FullMethodName, batch)
			return func() { _ = conn.Close() }
		}},
		{"REST", "MergePlacement", "rest", func(t *testing.T, s *testkit.Server) func() {
			body, err := wire.EncodeJSON(req)
			testkit.Must(t, err)
			post, err := http.NewRequest(http.MethodPost, s.URL+decision.Placement.Route, bytes.NewReader(body))
			testkit.Must(t, err)
			conn, err := net.Dial("tcp", s.HTTPAddr())
			testkit.Must(t, err)
			t.Cleanup(func() { _ = conn.Close() })
			testkit.Must(t, post.Write(conn))
			return func() { _ = conn.Close() }
		}},
	}
}

func TestAReplyIsCountedUntilItsCallerGivesUp(t *testing.T) {
	for _, call := range unreadCalls() {
		t.Run(call.name, func(t *testing.T) {
			s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: time.Hour}})
			giveUp := call.start(t, s)
			awaitMetricText(t, s, `umpire_in_flight{class="reply-bytes"} 2.04`) // 20 MB
			awaitQueued(t, s, "heavy", 0, 0)
			giveUp()
			awaitCounted(t, s, codes.Canceled, call.method, call.transport)
			awaitQueued(t, s, "reply-bytes", 0, 0)
		})
	}
}

func TestACallerThatDoesNotReadIsCutOff(t *testing.T) {
	for _, call := range unreadCalls() {
		t.Run(call.name, func(t *testing.T) {
			t.Parallel()
			s := testkit.Start(t, server.Config{Limits: server.Limits{CallTimeout: 2 * time.Second}})
			defer call.start(t, s)()
			awaitCounted(t, s, codes.DeadlineExceeded, call.method, call.transport)
			awaitQueued(t, s, "reply-bytes", 0, 0)
		})
	}
}
