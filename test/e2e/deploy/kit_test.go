//go:build e2e

// Package deploy tests deploy/ against the real binary, with neither a kubelet nor Docker.
package deploy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
)

const (
	splitPath = "/v1/replicas:split"
	split     = `{"subject": "deployment/shop/web", "replicas": 10,
		"targets": [{"name": "east", "min": "70%"}, {"name": "west"}]}`
)

func inRepo(path string) string { return filepath.Join(testkit.Root(), path) }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(inRepo(path))
	testkit.Must(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// run gives a program only the variables named, so that it can find no real cluster or daemon.
func run(t *testing.T, env []string, program string, args ...string) testkit.Result {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testkit.Program(t, program), args...)
	cmd.Dir = testkit.Root()
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	return testkit.Run(t, cmd)
}

func succeeded(t *testing.T, r testkit.Result) string {
	t.Helper()
	if r.Status != 0 {
		t.Fatalf("exit status %d:\n%s%s", r.Status, r.Out, r.Err)
	}
	return r.Out
}

// background runs a program until the test ends.
func background(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stderr = t.Output()
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

func awaitOK(t *testing.T, url string) {
	t.Helper()
	testkit.Eventually(t, url+" answers", func() bool {
		res, err := http.Get(url)
		return err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK
	})
}

// startContainer runs the binary as a container would, but on free loopback ports and with its mounts moved.
// The mounts come in pairs: a path in the container, and the path here.
func startContainer(t *testing.T, args, env []string, mounts ...string) *testkit.Process {
	t.Helper()
	ports := []string{"-addr=:7600", "-addr=127.0.0.1:0", "-addr=:7601", "-addr=127.0.0.1:0"}
	moved := strings.NewReplacer(append(mounts, ports...)...)
	cmd := exec.Command(testkit.Binary(t))
	for _, arg := range args {
		arg = moved.Replace(arg)
		if strings.Contains(arg, "-addr=") && !strings.HasSuffix(arg, "=127.0.0.1:0") {
			t.Fatalf("%s is not on one of the container's ports", arg)
		}
		cmd.Args = append(cmd.Args, arg)
	}
	cmd.Env = append([]string{}, env...) // not nil, which would inherit
	return testkit.Launch(t, cmd)
}

// caller calls a server's HTTP port.
type caller struct {
	url, token string
	tls        *tls.Config
}

func (c caller) with(token string) caller {
	c.token = token
	return c
}

// expect posts the body, or gets if there is none, and returns the reply.
func (c caller) expect(t *testing.T, status int, path, body string) string {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(t.Context(), method, c.url+path, strings.NewReader(body))
	testkit.Must(t, err)
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	res, err := (&http.Transport{TLSClientConfig: c.tls, DisableKeepAlives: true}).RoundTrip(req)
	testkit.Must(t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	testkit.Must(t, err)
	if res.StatusCode != status {
		t.Fatalf("%s %s: want %d, got %s: %s", method, path, status, res.Status, text)
	}
	return string(text)
}

// identity is a self-signed certificate, so it is also its own certificate authority.
type identity struct{ cert, key string }

func newIdentity(t *testing.T, name string, hosts ...string) identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testkit.Must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: hosts, NotAfter: time.Now().Add(time.Hour),
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	testkit.Must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	testkit.Must(t, err)
	return identity{
		cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}
}

func trusting(cert, host string) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(cert))
	return &tls.Config{RootCAs: roots, ServerName: host}
}
