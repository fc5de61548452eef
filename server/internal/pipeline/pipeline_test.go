package pipeline_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/metrics"
	"github.com/umpire/umpire/server/internal/pipeline"
	"github.com/umpire/umpire/service"
)

const maxBytes = 100_000

// fakeConn sends JSON requests.
type fakeConn struct {
	requests      []string
	isSizeUnknown bool
	// body is the request that was received last.
	body *strings.Reader
	// sent is the replies that were encoded.
	sent []proto.Message
}

func (*fakeConn) Transport() string             { return pipeline.REST }
func (*fakeConn) Header(string) string          { return "scheduler/1.2 grpc-go" }
func (*fakeConn) Credentials() auth.Credentials { return auth.Credentials{} }
func (*fakeConn) Peer() string                  { return "" }
func (*fakeConn) Abort()                        {}

func (*fakeConn) Decode(data []byte, into proto.Message) error { return wire.DecodeJSON(data, into) }

func (*fakeConn) Send(proto.Message) error   { return nil }
func (*fakeConn) Reply(pipeline.Reply) error { return nil }

func (c *fakeConn) Encode(m proto.Message) ([]byte, error) {
	c.sent = append(c.sent, m)
	return wire.EncodeJSON(m)
}

func (c *fakeConn) Receive(context.Context) (io.ReadCloser, int, error) {
	if len(c.requests) == 0 {
		return nil, 0, io.EOF
	}
	c.body = strings.NewReader(c.requests[0])
	c.requests = c.requests[1:]
	if c.isSizeUnknown {
		return io.NopCloser(c.body), pipeline.UnknownSize, nil
	}
	return io.NopCloser(c.body), c.body.Len(), nil
}

type fixture struct {
	*pipeline.Pipeline
	classes *admission.Controller
	logs    *observer.ObservedLogs
}

// newFixture admits one decision at a time.
func newFixture(t *testing.T) *fixture {
	core, logs := observer.New(zap.InfoLevel)
	recorder := history.NewRecorder(history.Options{DecisionLog: io.Discard, QueueBytes: 1 << 20, Logger: zap.NewNop()})
	t.Cleanup(func() { _ = recorder.Close(context.Background()) })
	p := pipeline.New(pipeline.Options{
		Logger: zap.New(core), Metrics: metrics.New(), Recorder: recorder, Draining: t.Context(),
		MaxValues: 20, BatchLimits: batch.Limits{Requests: 10, ReplyBytes: 1 << 20},
	})
	classes := admission.New(admission.Limits{
		InFlight: 1, InFlightBytes: maxBytes, Streams: 1, Schedules: 1, HeavySlots: 1,
	})
	policy := pipeline.Policy{
		Permission: auth.Decide, Class: classes.Decisions, Timeout: time.Hour, MaxBytes: maxBytes, MaxBytesFlag: "size",
	}
	p.AddDecisions(service.New(), policy, classes.Schedules)
	p.AddBatches(policy, classes.Streams)
	return &fixture{p, classes, logs}
}

func (f *fixture) serve(fullName string, conn *fakeConn) pipeline.Response {
	method := f.Methods[fullName]
	return f.Serve(context.Background(), method, conn, method.NewRequest())
}

func (f *fixture) used(quota string) int {
	for _, q := range f.classes.Queues {
		if q.Name == quota {
			return q.Used()
		}
	}
	panic("no quota " + quota)
}

// fill takes the place of the one decision, and every place in its queue.
func (f *fixture) fill(t *testing.T) {
	for range 1 + admission.SmallWaitingFactor {
		go func() { _ = f.classes.Decisions.NewTicket().Enter(t.Context()) }()
	}
	for f.classes.Queues[0].Waiting() < admission.SmallWaitingFactor {
		time.Sleep(time.Millisecond)
	}
}

func TestARefusedCallIsNeitherReadNorRecorded(t *testing.T) {
	f := newFixture(t)
	f.fill(t)
	// A caller is authorized before it is admitted.
	for guard, want := range map[*auth.Guard]codes.Code{nil: codes.ResourceExhausted, {}: codes.Unauthenticated} {
		f.Guard = guard
		conn := &fakeConn{requests: []string{"{}"}}
		got := f.serve(decision.Conditions.Method, conn)
		if status.Code(got.Err) != want || conn.body != nil || got.ID != "" {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestTheLogHasWhatTheLaterStagesLearned(t *testing.T) {
	f := newFixture(t)
	got := f.serve(decision.Split.Method, &fakeConn{requests: []string{`{"subject": "shop/web"}`}})
	line := f.logs.All()[0].ContextMap()
	for key, want := range map[string]string{
		"method": "SplitReplicas", "transport": "rest", "code": "InvalidArgument", "reason": "INVALID_REQUEST",
		"caller": "scheduler", "subject": "shop/web", "id": got.ID,
	} {
		if line[key] != want {
			t.Errorf("%s is %v, want %q", key, line[key], want)
		}
	}
}

func TestACallThatIsCanceledAtItsDeadlineIsCountedAsLate(t *testing.T) {
	for early, want := range map[time.Duration]string{time.Millisecond: "DeadlineExceeded", time.Second: "Canceled"} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			split := f.Methods[decision.Split.Method]
			split.Handle = func(ctx context.Context, _ proto.Message, _ pipeline.Sender) (proto.Message, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			time.AfterFunc(time.Minute-early, cancel)
			f.Serve(ctx, split, &fakeConn{requests: []string{"{}"}}, split.NewRequest())
			page := httptest.NewRecorder()
			f.Metrics.Handler.ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
			series := `umpire_requests_total{code="` + want + `",method="SplitReplicas",transport="rest"} 1`
			if !strings.Contains(page.Body.String(), series) {
				t.Errorf("canceled %s before the deadline: the metrics lack %s", early, series)
			}
		})
	}
}

func TestAScheduleThatIsPartlyDecodedIsCheckedButNotSolved(t *testing.T) {
	f := newFixture(t)
	schedule := f.Methods[decision.Schedule.Method]
	handle := schedule.Handle
	schedule.Handle = func(ctx context.Context, req proto.Message, send pipeline.Sender) (proto.Message, error) {
		reply, err := handle(ctx, req, send)
		if err == nil {
			t.Errorf("it was solved: %v", reply)
		}
		return reply, err
	}
	for replicas, want := range map[string]int{"1": 1, "-1": 2} {
		request := `{"colour": 1, "clusters": [{"name": "a"}], "workloads": [{"name": "w", "replicas": ` + replicas + `}]}`
		err := f.serve(decision.Schedule.Method, &fakeConn{requests: []string{request}}).Err
		if err == nil || len(refusal.From(err).Fields) != want {
			t.Errorf("%s gave %v, want %d bad fields", request, err, want)
		}
	}
}

func TestAPanicFailsOneItemOfABatchAndIsRecorded(t *testing.T) {
	f := newFixture(t)
	split := f.Methods[decision.Split.Method]
	split.Handle = func(context.Context, proto.Message, pipeline.Sender) (proto.Message, error) {
		panic("a bug")
	}
	conn := &fakeConn{requests: []string{`{"requests": [{"split": {}}, {"conditions": {}}]}`}}
	got := f.serve(umpirev1.DecisionService_BatchDecide_FullMethodName, conn)
	reply, _ := conn.sent[0].(*umpirev1.BatchDecideResponse)
	results := reply.GetResults()
	if len(results) != 2 || results[0].GetError().GetCode() != int32(codes.Internal) ||
		results[0].GetDecisionId() == "" || results[1].GetConditions() == nil {
		t.Errorf("got %+v", got)
	}
}

func TestOverloadShedsAStreamsItemsAndKeepsTheStream(t *testing.T) {
	f := newFixture(t)
	f.fill(t)
	const request = `{"requests": [{"conditions": {}}]}`
	conn := &fakeConn{requests: []string{request, request}}
	if got := f.serve(umpirev1.DecisionService_StreamDecide_FullMethodName, conn); got.Err != nil || len(conn.sent) != 2 {
		t.Fatalf("got %+v and %v", got, conn.sent)
	}
	reply, _ := conn.sent[1].(*umpirev1.StreamDecideResponse)
	if result := reply.GetResults()[0]; !admission.IsShed(refusal.FromMessage(result.GetError())) {
		t.Errorf("got %v", result)
	}
}

// stalledConn announces a large request, and sends none of it until it is aborted.
type stalledConn struct {
	fakeConn
	pipe *io.PipeReader
}

func (c *stalledConn) Receive(context.Context) (io.ReadCloser, int, error) {
	return c.pipe, maxBytes, nil
}
func (c *stalledConn) Abort() { _ = c.pipe.Close() }

func TestAStreamThatStallsWithinAMessageReleasesItsBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		method := f.Methods[umpirev1.DecisionService_StreamDecide_FullMethodName]
		pipe, _ := io.Pipe()
		began := time.Now()
		got := f.Serve(t.Context(), method, &stalledConn{pipe: pipe}, method.NewRequest())
		if took := time.Since(began); got.Err == nil || took != method.Timeout || f.used("bytes") != 0 {
			t.Errorf("after %s it gave %v, and holds %d bytes", took, got.Err, f.used("bytes"))
		}
	})
}

func TestARequestIsReadWithinItsLimitAndItsReservation(t *testing.T) {
	f := newFixture(t)
	var reserved int
	split := f.Methods[decision.Split.Method]
	split.Handle = func(context.Context, proto.Message, pipeline.Sender) (proto.Message, error) {
		reserved = f.used("bytes")
		return &umpirev1.SplitReplicasResponse{}, nil
	}
	const small = admission.SmallBytes
	rapid.Check(t, func(t *rapid.T) {
		near := rapid.SampledFrom([]int{4, small, 2 * small, 3 * small, maxBytes, 3 * maxBytes}).Draw(t, "near")
		size := near + rapid.IntRange(-2, 2).Draw(t, "offset")
		// Only the whole request is valid JSON.
		conn := &fakeConn{requests: []string{"{" + strings.Repeat(" ", size-2) + "}"}}
		conn.isSizeUnknown = rapid.Bool().Draw(t, "isSizeUnknown")
		err := f.serve(decision.Split.Method, conn).Err
		read := size - conn.body.Len()

		var ok bool
		switch {
		case size > maxBytes && conn.isSizeUnknown:
			ok = err != nil && refusal.From(err).TooLarge && read == maxBytes+1
		case size > maxBytes:
			ok = err != nil && refusal.From(err).TooLarge && read == 0
		case size <= small:
			ok = err == nil && reserved == 0
		default:
			ok = err == nil && reserved == size
		}
		if !ok || f.used("bytes") != 0 {
			t.Fatalf("read %d of %d bytes, reserved %d, kept %d: %v", read, size, reserved, f.used("bytes"), err)
		}
	})
}

func TestABatchKeepsItsFinishedItemsNearItsDeadline(t *testing.T) {
	for item, wantFinished := range map[string]int{
		`{"placement": {"render": true, "spec": {"templateJson": "{}"}}}`: 8,
		`{"placement": {"render": true, "spec": {"template": {}}}}`:       4,
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			f.MaxValues = 1000
			placement := f.Methods[decision.Placement.Method]
			placement.Handle = func(context.Context, proto.Message, pipeline.Sender) (proto.Message, error) {
				time.Sleep(time.Second)
				return &umpirev1.MergePlacementResponse{}, nil
			}
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			conn := &fakeConn{requests: []string{`{"requests": [` + strings.Repeat(item+",", 9) + item + `]}`}}
			method := f.Methods[umpirev1.DecisionService_BatchDecide_FullMethodName]
			if err := f.Serve(ctx, method, conn, method.NewRequest()).Err; err != nil {
				t.Fatal(err)
			}
			reply, _ := conn.sent[0].(*umpirev1.BatchDecideResponse)
			firstShed := slices.IndexFunc(reply.GetResults(), func(result *umpirev1.DecisionResult) bool {
				return result.GetError().GetReason() == string(refusal.ReasonOverloaded)
			})
			if firstShed != wantFinished {
				t.Errorf("%s: got %v", item, reply)
			}
		})
	}
}
