//go:build e2e

package access_test

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	splitPath = "/v1/replicas:split"
	splitJSON = `{"subject": "deployment/shop/web", "replicas": 4, "targets": [{"name": "east"}, {"name": "west"}]}`
	// hangTimeout ends a test that hangs. It does not measure speed.
	hangTimeout = time.Minute
)

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	replace(t, path, content)
	return path
}

// replace changes a file in one step, so that the server never reads half of it.
func replace(t *testing.T, path, content string) {
	testkit.Must(t, os.WriteFile(path+".new", []byte(content), 0o600))
	testkit.Must(t, os.Rename(path+".new", path))
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(text)
}

func dial(t *testing.T, p *testkit.Process) *grpc.ClientConn {
	conn, err := grpc.NewClient(p.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// caller makes a new connection for each call. Its zero value is anonymous, in plaintext.
type caller struct {
	tls   *tls.Config
	token string
}

// decide calls over gRPC, through the client package.
func (c caller) decide(t *testing.T, p *testkit.Process, options ...client.Option) error {
	if c.tls != nil {
		options = append(options, client.WithTLS(c.tls))
	}
	if c.token != "" {
		options = append(options, client.WithTokenFile(write(t, c.token)))
	}
	umpire, err := client.New(p.GRPCAddr, append([]client.Option{client.WithTimeout(hangTimeout)}, options...)...)
	testkit.Must(t, err)
	defer umpire.Close()
	req := &umpirev1.SplitReplicasRequest{}
	testkit.Must(t, protojson.Unmarshal([]byte(splitJSON), req))
	reply, err := umpire.SplitReplicas(t.Context(), req)
	if err == nil && (len(reply.GetTargets()) != 2 || reply.GetTargets()[0].GetReplicas() != 2) {
		t.Errorf("4 replicas over 2 targets gave %v", reply)
	}
	return err
}

// open sends a POST if there is a body, and else a GET. Over TLS it offers HTTP/2.
func (c caller) open(t *testing.T, url, body string) (*http.Response, error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	testkit.Must(t, err)
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	transport := &http.Transport{TLSClientConfig: c.tls.Clone(), ForceAttemptHTTP2: true, DisableKeepAlives: true}
	return (&http.Client{Transport: transport, Timeout: hangTimeout}).Do(req)
}

func (c caller) http(t *testing.T, url, body string) testkit.Reply {
	t.Helper()
	res, err := c.open(t, url, body)
	testkit.Must(t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	testkit.Must(t, err)
	return testkit.Reply{Status: res.StatusCode, Header: res.Header, Body: string(text)}
}

// expect decides over both transports, and wants the HTTP status or its gRPC equivalent.
func (c caller) expect(t *testing.T, p *testkit.Process, want int) {
	t.Helper()
	if got := c.http(t, p.URL+splitPath, splitJSON); got.Status != want {
		t.Errorf("REST gave %d, want %d: %s", got.Status, want, got.Body)
	}
	if err := c.decide(t, p); runtime.HTTPStatusFromCode(status.Code(err)) != want {
		t.Errorf("gRPC gave %v, want the equivalent of HTTP %d", err, want)
	}
}

// expectNoConnection wants both ports to fail before any call is made.
func (c caller) expectNoConnection(t *testing.T, p *testkit.Process) {
	t.Helper()
	if res, err := c.open(t, p.URL+splitPath, splitJSON); err == nil {
		defer res.Body.Close()
		t.Errorf("REST answered %s", res.Status)
	}
	if err := c.decide(t, p, client.WithTimeout(time.Second)); !errors.Is(err, client.ErrUnavailable) {
		t.Errorf("gRPC gave %v, want no answer", err)
	}
}

// await waits until a page holds the text.
func (c caller) await(t *testing.T, url, text string) {
	t.Helper()
	testkit.Eventually(t, url+" has "+text, func() bool { return strings.Contains(c.http(t, url, "").Body, text) })
}

// awaitRecords waits until history has that many decisions under the caller's name.
func (c caller) awaitRecords(t *testing.T, p *testkit.Process, name string, want int) {
	t.Helper()
	testkit.Eventually(t, "history names "+name, func() bool {
		list := &umpirev1.ListDecisionsResponse{}
		testkit.Must(t, protojson.Unmarshal([]byte(c.http(t, p.URL+"/v1/decisions", "").Body), list))
		isOtherCaller := func(d *umpirev1.Decision) bool { return d.GetCaller() != name }
		return len(slices.DeleteFunc(list.GetDecisions(), isOtherCaller)) >= want
	})
}

// failsToStart returns what the server wrote as it exited.
func failsToStart(t *testing.T, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	args = append([]string{"serve", "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0"}, args...)
	got := testkit.Run(t, exec.CommandContext(ctx, testkit.Binary(t), args...))
	if got.Status <= 0 || got.Out != "" {
		t.Errorf("want a failure before listening, got %+v", got)
	}
	return got.Err
}

func expectNoToken(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for i, secret := range secrets {
		if strings.Contains(text, secret) || strings.Contains(text, base64.RawURLEncoding.EncodeToString([]byte(secret))) {
			t.Errorf("%s holds token %d", what, i)
		}
	}
}
