package client_test

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func connect(t *testing.T, target string, options ...client.Option) *client.Client {
	c, err := client.New(target, options...)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

var quietFallback = client.WithFallbackReport(func(client.Fallback) {})

func split(name string) *umpirev1.SplitReplicasRequest {
	return &umpirev1.SplitReplicasRequest{
		Replicas: proto.Int32(3),
		Targets:  []*umpirev1.Target{{Name: name, Capacity: proto.Int32(1)}},
	}
}

// beforeEachCall runs a function before the client sends a unary call.
func beforeEachCall(do func(ctx context.Context, method string)) client.Option {
	return client.WithDialOptions(grpc.WithUnaryInterceptor(func(
		ctx context.Context, method string, req, reply any,
		conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
	) error {
		do(ctx, method)
		return invoke(ctx, method, req, reply, conn, options...)
	}))
}

// silent accepts connections and never answers, as a frozen server does.
func silent(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func TestEveryDecisionHasAMethod(t *testing.T) {
	var called string
	c := connect(t, testkit.Start(t, server.Config{}).GRPCAddr(), beforeEachCall(func(_ context.Context, method string) {
		called = method
	}))
	for _, kind := range decision.All {
		t.Run(kind.Name, func(t *testing.T) {
			method := reflect.ValueOf(c).MethodByName(kind.RPC())
			if !method.IsValid() {
				t.Fatalf("Client has no method %s", kind.RPC())
			}
			results := method.Call([]reflect.Value{reflect.ValueOf(t.Context()), reflect.ValueOf(kind.NewRequest())})
			if got, want := results[0].Type(), reflect.TypeOf(kind.NewReply()); got != want {
				t.Errorf("it returns %s, want %s", got, want)
			}
			if called != kind.Method {
				t.Errorf("it calls %s, want %s", called, kind.Method)
			}
		})
	}
}

func TestErrorsAreTheSameInEveryMode(t *testing.T) {
	remote := connect(t, testkit.Start(t, server.Config{}).GRPCAddr(), client.WithFallback())
	down := connect(t, silent(t), quietFallback, client.WithTimeout(50*time.Millisecond))
	tooBig := split("east")
	tooBig.Strategy = &umpirev1.SplitReplicasRequest_Aggregated{}
	for req, want := range map[*umpirev1.SplitReplicasRequest]error{
		nil:                              client.ErrInvalid,
		split(""):                        client.ErrInvalid,
		split("\xff"):                    client.ErrInvalid,
		tooBig:                           client.ErrUnsatisfiable,
		split(strings.Repeat("x", 2000)): client.ErrLimit,
	} {
		_, local := client.InProcess().SplitReplicas(t.Context(), req)
		for _, c := range []*client.Client{remote, down} {
			_, err := c.SplitReplicas(t.Context(), req)
			if !errors.Is(err, want) || errors.Is(err, client.ErrUnavailable) || !cmp.Equal(local, err) {
				t.Errorf("want %v as %#v, got %#v", want, local, err)
			}
		}
	}
	if remote.Fallbacks() != 0 || down.Fallbacks() != 5 {
		t.Errorf("%d refusals and %d calls to no server fell back", remote.Fallbacks(), down.Fallbacks())
	}
}

func TestOnlyTheFirstCallWaitsForASilentServer(t *testing.T) {
	var tried atomic.Int32
	count := beforeEachCall(func(_ context.Context, method string) {
		if method == decision.Split.Method {
			tried.Add(1)
		}
	})
	c := connect(t, silent(t), client.WithFallback(), client.WithTimeout(time.Hour), count)
	// The caller's deadline comes first, and some of it must be left for the fallback.
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	for range 20 {
		_, err := c.SplitReplicas(ctx, split("east"))
		testkit.Must(t, err)
	}
	if tried.Load() != 1 || c.Fallbacks() != 20 {
		t.Errorf("%d calls tried the server, and %d fell back", tried.Load(), c.Fallbacks())
	}
}

func TestAShortDeadlineStartsNoOutage(t *testing.T) {
	stall := beforeEachCall(func(ctx context.Context, method string) {
		if method != decision.Split.Method {
			<-ctx.Done()
		}
	})
	c := connect(t, testkit.Start(t, server.Config{}).GRPCAddr(), client.WithFallback(), stall)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, _ = c.UpdateConditions(ctx, &umpirev1.UpdateConditionsRequest{})
	before := c.Fallbacks()
	must(c.SplitReplicas(t.Context(), split("east")))
	if c.Fallbacks() != before {
		t.Error("the next call did not try the server")
	}
}

func TestWithoutFallbackAnOutageIsAnError(t *testing.T) {
	c := connect(t, silent(t), client.WithTimeout(50*time.Millisecond))
	_, err := c.SplitReplicas(t.Context(), split("east"))
	if !errors.Is(err, client.ErrUnavailable) || !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []*client.Client{c, client.InProcess()} {
		if _, err := c.SplitReplicas(ctx, split("east")); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

func TestAReplySharesNoMemoryWithItsRequest(t *testing.T) {
	req := &umpirev1.UpdateConditionsRequest{Conditions: []*umpirev1.Condition{{Type: "Ready"}}}
	must(client.InProcess().UpdateConditions(t.Context(), req)).Conditions[0].Type = "changed"
	if req.GetConditions()[0].GetType() != "Ready" {
		t.Error("changing the reply changed the request")
	}
}

func TestTheTokenIsReadAgain(t *testing.T) {
	var seen atomic.Value
	spy := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		seen.Store(strings.Join(metadata.ValueFromIncomingContext(stream.Context(), "authorization"), ""))
		return status.Error(codes.Unimplemented, "this server only listens")
	}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = spy.Serve(listener) }()
	defer spy.Stop()
	file := filepath.Join(t.TempDir(), "token")
	testkit.Must(t, os.WriteFile(file, []byte("first\r\n"), 0o600))
	c := connect(t, listener.Addr().String(), client.WithTokenFile(file))
	for _, token := range []string{"first", "second"} {
		testkit.Eventually(t, "the server sees "+token, func() bool {
			_, _ = c.SplitReplicas(t.Context(), split("east"))
			return seen.Load() == "Bearer "+token
		})
		testkit.Must(t, os.WriteFile(file, []byte("second"), 0o600))
	}
}

func TestTheClientIsThin(t *testing.T) {
	deps := testkit.Run(t, exec.Command("go", "list", "-deps", "."))
	testkit.Contains(t, deps.Out, "umpire/service/replicas")
	for _, heavy := range []string{
		"client-go", "pgx", "cobra", "prometheus", "otel/metric", "grpc-gateway", "zap",
		"umpire/service/plan", "umpire/internal/planner", "umpire/server",
	} {
		if strings.Contains(deps.Out, heavy) {
			t.Errorf("the client links %s", heavy)
		}
	}
}

func TestASlowScheduleFallsBackAlone(t *testing.T) {
	var sent []string
	delaySchedules := beforeEachCall(func(ctx context.Context, method string) {
		if method == decision.Schedule.Method {
			sent = append(sent, method)
			<-ctx.Done()
		}
	})
	// No health check can succeed here, so an outage would last.
	c := connect(t, silent(t), quietFallback, client.WithTimeout(50*time.Millisecond), delaySchedules)
	req := &umpirev1.ScheduleFleetRequest{
		Clusters:  []*umpirev1.FleetCluster{{Name: "east"}},
		Workloads: []*umpirev1.Workload{{Name: "web", Replicas: proto.Int32(2)}},
	}
	for range 2 {
		reply, err := c.ScheduleFleet(t.Context(), req)
		testkit.Must(t, err)
		if got := reply.GetWorkloads()[0].GetTargets()[0].GetReplicas(); got != 2 {
			t.Errorf("got %v", reply)
		}
	}
	if len(sent) != 2 || c.Fallbacks() != 2 {
		t.Errorf("%d calls were sent, and %d fell back", len(sent), c.Fallbacks())
	}
}
