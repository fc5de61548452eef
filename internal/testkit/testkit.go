// Package testkit holds what the tests of several packages share.
package testkit

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/umpire/umpire/server"
)

// Server is a real server on loopback.
type Server struct {
	*server.Server
	// URL is the root of its HTTP port.
	URL string
	// Stop stops it and returns what Run returned. It is also called when the test ends.
	Stop func() error
}

// Start runs a server until the test ends. It takes reserved ports unless the config names some.
func Start(t testing.TB, config server.Config) *Server {
	t.Helper()
	for _, addr := range []*string{&config.GRPCAddr, &config.HTTPAddr} {
		if *addr == "" {
			*addr = ReserveAddr(t)
		}
	}
	s, err := server.New(t.Context(), config)
	Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- s.Run(ctx) }()
	stop := sync.OnceValue(func() error {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		return <-done
	})
	t.Cleanup(func() { _ = stop() })
	return &Server{Server: s, URL: "http://" + s.HTTPAddr(), Stop: stop}
}

// Dial connects to the server's gRPC port until the test ends.
func (s *Server) Dial(t testing.TB, options ...grpc.DialOption) *grpc.ClientConn {
	t.Helper()
	defaults := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}
	conn, err := grpc.NewClient(s.GRPCAddr(), append(defaults, options...)...)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// Reply is an HTTP response, read in full.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// HTTP makes one call. The headers come in pairs of name and value.
func HTTP(t testing.TB, method, url, body string, headers ...string) Reply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	Must(t, err)
	for i := 0; i < len(headers); i += 2 {
		name, value := headers[i], headers[i+1]
		req.Header.Set(name, value)
		if name == "Host" {
			req.Host = value // net/http ignores this header in req.Header
		}
	}
	res, err := http.DefaultClient.Do(req)
	Must(t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	Must(t, err)
	return Reply{res.StatusCode, res.Header, string(text)}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contains fails the test for each part that is not in the text.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text[:min(len(text), 4000)])
		}
	}
}

// Eventually waits for a condition. Its deadline is long, because it is only there to end a test that hangs.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !condition() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Program finds a program on PATH. Without it the test is skipped, except in CI, where it fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("UMPIRE_TEST_STRICT") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skipf("needs %s", name)
	}
	return path
}
