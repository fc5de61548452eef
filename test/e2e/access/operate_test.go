//go:build e2e

package access_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The test holds the port, so a server that gets as far as listening fails differently, and is never exposed.
func TestNoStartBeyondLoopbackWithoutAuthentication(t *testing.T) {
	t.Parallel()
	held := listen(t).Addr().String()
	port := strings.TrimPrefix(held, "127.0.0.1")
	tokens := write(t, newTokenCaller().line("scheduler", "decide"))
	for _, beyond := range []string{"--grpc-addr=0.0.0.0" + port, "--grpc-addr=" + port, "--http-addr=0.0.0.0" + port} {
		args := []string{"--grpc-addr=" + held, "--http-addr=" + held, beyond}
		testkit.Contains(t, failsToStart(t, args...), "only on loopback", "--insecure")
		for _, allowing := range []string{"--insecure", "--token-file=" + tokens} {
			testkit.Contains(t, failsToStart(t, append(args, allowing)...), "address already in use")
		}
	}
}

func TestProfilesAreOffUnlessAskedFor(t *testing.T) {
	t.Parallel()
	decider, reader := newTokenCaller(), newTokenCaller()
	off := testkit.Serve(t)
	tokens := write(t, decider.line("scheduler", "decide")+reader.line("on-call", "history"))
	on := testkit.Serve(t, "--pprof", "--token-file", tokens)
	const heap = "/debug/pprof/heap?debug=1"
	for _, c := range []struct {
		caller
		url  string
		want int
	}{
		{caller{}, off.URL + heap, http.StatusNotFound},
		{caller{}, off.URL + "/debug/pprof/", http.StatusNotFound},
		{caller{}, on.URL + heap, http.StatusUnauthorized},
		{decider, on.URL + heap, http.StatusForbidden},
		{reader, on.URL + "/debug/pprof/cmdline", http.StatusNotFound},
	} {
		if got := c.http(t, c.url, ""); got.Status != c.want {
			t.Errorf("%s gave %d, want %d", c.url, got.Status, c.want)
		}
	}
	testkit.Contains(t, reader.http(t, on.URL+heap, "").Body, "heap profile")
}

// stall sends the text and no more, and returns what the server sends before it closes the connection.
func stall(t *testing.T, addr, text string) string {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
	testkit.Must(t, err)
	defer conn.Close()
	testkit.Must(t, conn.SetDeadline(time.Now().Add(hangTimeout)))
	_, err = io.WriteString(conn, text)
	testkit.Must(t, err)
	output, err := io.ReadAll(conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("%s still waits after %q", addr, text)
	}
	return string(output)
}

func TestSlowClientsTimeOut(t *testing.T) {
	t.Parallel()
	p := testkit.Serve(t, "--call-timeout=1s", "--max-in-flight=1")
	secure := serveTLS(t, newAuthority(t), "--call-timeout=1s")
	web := strings.TrimPrefix(p.URL, "http://")
	const head = "POST " + splitPath + " HTTP/1.1\r\nHost: localhost\r\n"
	var stalls sync.WaitGroup
	for _, addr := range []string{p.GRPCAddr, web, secure.GRPCAddr, strings.TrimPrefix(secure.URL, "https://")} {
		stalls.Go(func() { stall(t, addr, "") })
	}
	stalls.Go(func() { stall(t, web, head) })
	testkit.Contains(t, stall(t, web, head+"Content-Length: 100\r\n\r\n{"), "504", "did not arrive in time")
	stalls.Wait()

	// The call has no deadline of its own, so only the server can end it that way.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	defer time.AfterFunc(hangTimeout, cancel).Stop()
	silent, err := dial(t, p).NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, decision.Split.Method)
	testkit.Must(t, err)
	if err := silent.RecvMsg(&umpirev1.SplitReplicasResponse{}); status.Code(err) != codes.DeadlineExceeded {
		t.Errorf("a gRPC call that sends no request gave %v", err)
	}
	// Each of those calls held the only slot, so this one shows that it was released.
	caller{}.expect(t, p, http.StatusOK)
}

func TestAStopServesWhileUnready(t *testing.T) {
	t.Parallel()
	decisionLog := write(t, "")
	p := testkit.Serve(t, "--shutdown-delay=5s", "--decision-log", decisionLog)
	conn := dial(t, p)
	caller{}.await(t, p.URL+"/readyz", "ok")
	testkit.Must(t, p.Cmd.Process.Signal(syscall.SIGTERM))
	caller{}.await(t, p.URL+"/readyz", "stopping")
	testkit.Eventually(t, "gRPC is unready", func() bool {
		reply, err := healthpb.NewHealthClient(conn).Check(t.Context(), &healthpb.HealthCheckRequest{})
		testkit.Must(t, err)
		return reply.GetStatus() == healthpb.HealthCheckResponse_NOT_SERVING
	})

	caller{}.await(t, p.URL+"/healthz", "ok")
	testkit.Contains(t, caller{}.http(t, p.URL+splitPath, splitJSON).Body, "east")
	// The client package would leave an unready server, so this call is made with plain gRPC.
	req := &umpirev1.SplitReplicasRequest{Replicas: new(int32(1)), Targets: []*umpirev1.Target{{Name: "east"}}}
	_, err := umpirev1.NewDecisionServiceClient(conn).SplitReplicas(t.Context(), req)
	testkit.Must(t, err)
	testkit.Must(t, p.Cmd.Wait())
	if records := strings.Count(read(t, decisionLog), "\n"); records != 2 {
		t.Errorf("%d of the 2 decisions made while stopping were logged", records)
	}
}
