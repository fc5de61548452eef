package dial

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/peer"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeToken(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func startServer(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server := grpc.NewServer()
	healthpb.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestCallsGoToEveryListedServer(t *testing.T) {
	conn, err := New(startServer(t)+", "+startServer(t), Config{})
	must(t, err)
	defer conn.Close()
	reached := map[string]bool{}
	for deadline := time.Now().Add(time.Minute); len(reached) < 2; {
		var server peer.Peer
		_, err := healthpb.NewHealthClient(conn).Check(t.Context(), &healthpb.HealthCheckRequest{}, grpc.Peer(&server))
		must(t, err)
		reached[server.Addr.String()] = true
		if time.Now().After(deadline) {
			t.Fatalf("calls went only to %v", reached)
		}
	}
}

func TestMalformedTargetsAreRefused(t *testing.T) {
	address := startServer(t)
	for _, target := range []string{"", "http://" + address, "https://" + address, address + ","} {
		if conn, err := New(target, Config{}); err == nil {
			t.Errorf("%q is accepted", target)
			must(t, conn.Close())
		}
	}
}

func TestATokenNeedsTLSOrLoopback(t *testing.T) {
	const local, remote = "127.0.0.1:7600", "umpire.invalid:7600"
	for _, c := range []struct {
		config    Config
		addresses []string
		want      bool
	}{
		{Config{}, []string{local, "dns:///localhost:7600"}, true},
		{Config{}, []string{remote}, false},
		{Config{}, []string{local, remote}, false},
		{Config{TLS: &tls.Config{}}, []string{remote}, true},
		{Config{PlaintextToken: true}, []string{remote}, true},
	} {
		if got := c.config.maySendToken(c.addresses); got != c.want {
			t.Errorf("%+v to %v: got %t, want %t", c.config, c.addresses, got, c.want)
		}
	}
}

func TestATokenFileIsReadAsEditorsSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"plain":             "ab",
		"CRLF":              "ab\r\n",
		"UTF-8 with a mark": "\uFEFFab\n",
		"UTF-16LE":          "\xff\xfea\x00b\x00\r\x00\n\x00",
		"UTF-16BE":          "\xfe\xff\x00a\x00b",
	} {
		if token, err := readToken(writeToken(t, text)); token != "ab" || err != nil {
			t.Errorf("%s: got %q, %v", name, token, err)
		}
	}
}

func TestNewNeedsAToken(t *testing.T) {
	address := startServer(t)
	if _, err := New(address, Config{TokenFile: writeToken(t, "\uFEFF \n")}); err == nil {
		t.Error("an empty file is accepted")
	}
	_, err := New(address, Config{TokenFile: filepath.Join(t.TempDir(), "missing")})
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestTheLastTokenIsKeptWhileTheFileIsUnusable(t *testing.T) {
	file := &tokenFile{path: writeToken(t, "first")}
	expect := func(want string) {
		t.Helper()
		file.readAt = time.Time{} // as if a second had passed
		if token, err := file.current(); token != want || err != nil {
			t.Errorf("got %q, %v; want %q", token, err, want)
		}
	}
	expect("first")
	must(t, os.WriteFile(file.path, nil, 0o600))
	expect("first")
	must(t, os.Remove(file.path))
	expect("first")
	must(t, os.WriteFile(file.path, []byte("second"), 0o600))
	expect("second")
}
