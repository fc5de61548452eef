package grpcapi

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/metrics"
	"github.com/umpire/umpire/server/internal/pipeline"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/plan"
)

const (
	maxRequestBytes = 200_000
	maxPlanBytes    = 1_000_000
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withoutFrames is a stream as it would be in a grpc-go that lacks the methods of frameStream.
type withoutFrames struct{ grpc.ServerStream }

func (s withoutFrames) Context() context.Context {
	ctx := s.ServerStream.Context()
	hidden := struct{ grpc.ServerTransportStream }{grpc.ServerTransportStreamFromContext(ctx)}
	return grpc.NewContextWithServerTransportStream(ctx, hidden)
}

// withoutRecvMsg fails the test's calls if grpc-go has lost the methods of frameStream.
type withoutRecvMsg struct{ grpc.ServerStream }

func (withoutRecvMsg) RecvMsg(any) error {
	return status.Error(codes.Internal, "frames are not in use")
}

type fixture struct {
	*grpc.ClientConn
	classes *admission.Controller
	drain   context.CancelFunc
}

// onEveryPath runs a test on each way to read a request, with and without compression.
func onEveryPath(t *testing.T, timeout time.Duration, test func(*testing.T, fixture)) {
	for path, wrap := range map[string]func(grpc.ServerStream) grpc.ServerStream{
		"frames":  func(s grpc.ServerStream) grpc.ServerStream { return withoutRecvMsg{s} },
		"RecvMsg": func(s grpc.ServerStream) grpc.ServerStream { return withoutFrames{s} },
	} {
		for _, compressor := range []string{encoding.Identity, "gzip"} {
			t.Run(path+"/"+compressor, func(t *testing.T) { test(t, start(t, timeout, wrap, compressor)) })
		}
	}
}

func start(
	t *testing.T, timeout time.Duration, wrap func(grpc.ServerStream) grpc.ServerStream, compressor string,
) fixture {
	draining, drain := context.WithCancel(t.Context())
	p := pipeline.New(pipeline.Options{
		Logger: zap.NewNop(), Metrics: metrics.New(), Recorder: history.NewRecorder(history.Options{}), Draining: draining,
		MaxValues: 100, BatchLimits: batch.Limits{Requests: 10, ReplyBytes: 1 << 20},
	})
	classes := admission.New(admission.Limits{
		InFlight: 8, InFlightBytes: maxRequestBytes, Plans: 1, Streams: 1, HeavySlots: 1,
	})
	policy := pipeline.Policy{Class: classes.Decisions, Timeout: timeout, MaxBytes: maxRequestBytes, MaxBytesFlag: "size"}
	p.AddDecisions(service.New(), policy, classes.Schedules)
	p.AddBatches(policy, classes.Streams)
	planPolicy := pipeline.Policy{Class: classes.Plans, MaxBytes: maxPlanBytes}
	p.Add(pipeline.Unary(decision.Plan.Method, plan.New().Plan), planPolicy)

	o := Options{Pipeline: p, HandshakeTimeout: time.Minute, StreamsPerConnection: 10}
	server := grpc.NewServer(o.serverOptions()...)
	for _, description := range o.services() {
		for i, stream := range description.Streams {
			description.Streams[i].Handler = func(_ any, s grpc.ServerStream) error { return stream.Handler(nil, wrap(s)) }
		}
		server.RegisterService(description, nil)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = server.Serve(Listener{listener}) }()
	t.Cleanup(server.Stop)

	client, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.UseCompressor(compressor), grpc.ForceCodecV2(codec{encoding.GetCodecV2("proto")})))
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return fixture{client, classes, drain}
}

// request is a little larger than the given size, and compresses to a few hundred bytes.
func request(size int) *umpirev1.UpdateConditionsRequest {
	ready := &umpirev1.Condition{Type: "Ready", Status: "True", Reason: "Fine", Message: strings.Repeat("x", size)}
	return &umpirev1.UpdateConditionsRequest{Conditions: []*umpirev1.Condition{ready}}
}

func (f fixture) call(t *testing.T, req *umpirev1.UpdateConditionsRequest) error {
	reply, err := umpirev1.NewDecisionServiceClient(f).UpdateConditions(t.Context(), req)
	if err == nil && !proto.Equal(reply.GetConditions()[0], req.GetConditions()[0]) {
		t.Error("the request was not read as it was sent")
	}
	return err
}

func wantRefusal(t *testing.T, err error, code codes.Code, reason, limit string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got an answer, want %s", code)
	}
	if got := refusal.From(err); got.Code != code || string(got.Reason) != reason || got.Metadata["limit"] != limit {
		t.Errorf("got %#v, want %s %s %s", got, code, reason, limit)
	}
}

func TestLimitsApplyToTheDecompressedRequest(t *testing.T) {
	onEveryPath(t, time.Hour, func(t *testing.T, f fixture) {
		must(t, f.Invoke(t.Context(), decision.Conditions.Method, encodedMessage{}, new(encodedMessage)))
		must(t, f.call(t, request(10)))
		must(t, f.call(t, request(maxRequestBytes-100)))
		wantRefusal(t, f.call(t, request(maxRequestBytes)), codes.ResourceExhausted, "LIMIT_EXCEEDED", "size")
		if err := f.call(t, request(5*maxPlanBytes)); status.Code(err) != codes.ResourceExhausted {
			t.Errorf("a request over every limit gave %v", err)
		}
		many := &umpirev1.UpdateConditionsRequest{Remove: make([]string, 101)}
		wantRefusal(t, f.call(t, many), codes.ResourceExhausted, "LIMIT_EXCEEDED", "max-values")

		holder := f.classes.Decisions.NewTicket()
		must(t, holder.ReserveBytes(t.Context(), maxRequestBytes/2))
		must(t, f.call(t, request(10)))
		waiting := make(chan error)
		go func() { waiting <- f.call(t, request(maxRequestBytes/2)) }()
		for !slices.ContainsFunc(f.classes.Queues, func(q *admission.Queue) bool { return q.Waiting() > 0 }) {
			time.Sleep(time.Millisecond)
		}
		holder.Release()
		must(t, <-waiting)
	})
}

func TestAMalformedRequestIsRefusedByThePipeline(t *testing.T) {
	onEveryPath(t, time.Hour, func(t *testing.T, f fixture) {
		err := f.Invoke(t.Context(), decision.Split.Method, encodedMessage{0xff}, new(encodedMessage))
		wantRefusal(t, err, codes.InvalidArgument, "INVALID_REQUEST", "")
	})
}

func TestARequestThatNeverArrivesTimesOut(t *testing.T) {
	onEveryPath(t, 50*time.Millisecond, func(t *testing.T, f fixture) {
		stream, err := f.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, decision.Split.Method)
		must(t, err)
		wantRefusal(t, stream.RecvMsg(new(encodedMessage)), codes.DeadlineExceeded, "", "")
	})
}

func TestAStreamEndsWithItsCallerOrWithTheServer(t *testing.T) {
	onEveryPath(t, time.Hour, func(t *testing.T, f fixture) {
		open := func() umpirev1.DecisionService_StreamDecideClient {
			stream, err := umpirev1.NewDecisionServiceClient(f).StreamDecide(t.Context())
			must(t, err)
			for _, size := range []int{10, 100_000, 20} {
				entry := &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Conditions{Conditions: request(size)}}
				must(t, stream.Send(&umpirev1.StreamDecideRequest{Requests: []*umpirev1.DecisionRequest{entry}}))
				reply, err := stream.Recv()
				must(t, err)
				if got := len(reply.GetResults()[0].GetConditions().GetConditions()[0].GetMessage()); got != size {
					t.Errorf("sent %d bytes, and got %d back", size, got)
				}
			}
			return stream
		}
		closed := open()
		must(t, closed.CloseSend())
		if _, err := closed.Recv(); !errors.Is(err, io.EOF) {
			t.Errorf("a closed stream gave %v", err)
		}

		idle := open()
		f.drain()
		_, err := idle.Recv()
		wantRefusal(t, err, codes.Unavailable, "STOPPING", "")
	})
}

// cutFrame is a frame that has a header and then ends.
type cutFrame struct {
	header     string
	compressor string
}

func (f cutFrame) ReadMessageHeader(header []byte) error {
	copy(header, f.header)
	return nil
}
func (cutFrame) Read(int) (mem.BufferSlice, error) { return nil, io.EOF }
func (f cutFrame) RecvCompress() string            { return f.compressor }

func TestADamagedFrameIsNotTheEndOfAStream(t *testing.T) {
	for name, frame := range map[string]cutFrame{
		"cut short":             {"\x00\x00\x00\x00\x09", ""},
		"compressed, cut short": {"\x01\x00\x00\x00\x09", "gzip"},
		"compressed and empty":  {"\x01\x00\x00\x00\x00", "gzip"},
		"no encoding":           {"\x01\x00\x00\x00\x09", ""},
	} {
		body, _, err := openFrame(frame)
		if err == nil {
			_, err = io.ReadAll(body)
		}
		if err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
