//go:build e2e

package access_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func TestTLSOnBothPorts(t *testing.T) {
	t.Parallel()
	authority := newAuthority(t)
	p := serveTLS(t, authority)
	c := trusting(authority, nil)
	c.expect(t, p, http.StatusOK)
	trusting(newAuthority(t), nil).expectNoConnection(t, p)

	for major, protocol := range map[int]func(*http.Protocols, bool){
		1: (*http.Protocols).SetHTTP1, 2: (*http.Protocols).SetHTTP2,
	} {
		transport := &http.Transport{TLSClientConfig: c.tls.Clone(), Protocols: &http.Protocols{}, DisableKeepAlives: true}
		protocol(transport.Protocols, true)
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, p.URL+splitPath, strings.NewReader(splitJSON))
		testkit.Must(t, err)
		res, err := transport.RoundTrip(req)
		testkit.Must(t, err)
		testkit.Must(t, res.Body.Close())
		if res.ProtoMajor != major || res.StatusCode != http.StatusOK {
			t.Errorf("HTTP/%d gave %s %s", major, res.Proto, res.Status)
		}
	}

	plaintextURL := strings.Replace(p.URL, "https:", "http:", 1)
	if got := testkit.HTTP(t, "GET", plaintextURL+"/healthz", ""); got.Status != http.StatusBadRequest {
		t.Errorf("plaintext HTTP gave %+v", got)
	}
	split := []string{"split", "-f", "-", "--server", p.GRPCAddr}
	caFile := write(t, authority.cert)
	testkit.Contains(t, testkit.Umpire(t, splitJSON, append(split, "--ca-file", caFile)...).Out, "east", "west")
	testkit.Contains(t, testkit.Umpire(t, splitJSON, append(split, "--timeout=1s")...).Err, "no answer")
	testkit.Contains(t, testkit.Umpire(t, splitJSON, append(split, "--timeout=2s", "--tls")...).Err, "unknown authority")
}

// awaitCertificate waits until each port presents the certificate of that name.
func (c caller) awaitCertificate(t *testing.T, p *testkit.Process, name string) {
	t.Helper()
	config := c.tls.Clone()
	config.NextProtos = []string{"h2"}
	for _, addr := range []string{p.GRPCAddr, strings.TrimPrefix(p.URL, "https://")} {
		testkit.Eventually(t, addr+" presents "+name, func() bool {
			conn, err := (&tls.Dialer{Config: config}).DialContext(t.Context(), "tcp", addr)
			testkit.Must(t, err)
			defer conn.Close()
			secured, ok := conn.(*tls.Conn)
			return ok && secured.ConnectionState().PeerCertificates[0].Subject.CommonName == name
		})
	}
}

func TestCertificatesReloadAndTheLastGoodOneStays(t *testing.T) {
	t.Parallel()
	for name, install := range map[string]func(t *testing.T, dir, cert, key string){
		"written in place": func(t *testing.T, dir, cert, key string) {
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "tls.crt"), []byte(cert), 0o600))
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "tls.key"), []byte(key), 0o600))
		},
		"swapped by symlink": mountSecret,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			authority := newAuthority(t)
			dir := t.TempDir()
			first, second, third := issue(t, authority, "first"), issue(t, authority, "second"), issue(t, authority, "third")
			install(t, dir, first.cert, first.key)
			p := testkit.Serve(t, "--tls-cert", filepath.Join(dir, "tls.crt"), "--tls-key", filepath.Join(dir, "tls.key"))
			c := trusting(authority, nil)
			c.awaitCertificate(t, p, "first")

			install(t, dir, second.cert, second.key)
			c.awaitCertificate(t, p, "second")

			install(t, dir, third.cert, second.key)
			c.await(t, p.URL+"/metrics", `umpire_reload_failing{what="tls"} 1`)
			c.awaitCertificate(t, p, "second")
			c.expect(t, p, http.StatusOK)
			testkit.Contains(t, p.Log(t), "keeping the last good")

			install(t, dir, third.cert, third.key)
			c.await(t, p.URL+"/metrics", `umpire_reload_failing{what="tls"} 0`)
			c.awaitCertificate(t, p, "third")
		})
	}
}

// mountSecret does as the kubelet does: the files are links through ..data, and only that link changes.
func mountSecret(t *testing.T, dir, cert, key string) {
	version := t.TempDir()
	for name, content := range map[string]string{"tls.crt": cert, "tls.key": key} {
		replace(t, filepath.Join(version, name), content)
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); !os.IsExist(err) {
			testkit.Must(t, err)
		}
	}
	testkit.Must(t, os.Symlink(version, filepath.Join(dir, "..next")))
	testkit.Must(t, os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
}

func TestABrokenCertificateStopsStartUp(t *testing.T) {
	t.Parallel()
	authority := newAuthority(t)
	good, old := issue(t, authority, "good"), issue(t, authority, "old", expired)
	cert, key, junk := write(t, good.cert), write(t, good.key), write(t, "not PEM")
	for _, c := range []struct{ cert, key, clientCA, want string }{
		{junk, key, "", junk},
		{cert + ".missing", key, "", cert + ".missing"},
		{cert, write(t, old.key), "", "does not match"},
		{write(t, old.cert), write(t, old.key), "", "expired"},
		{cert, "", "", "--tls-key"},
		{cert, key, junk, junk + " holds no PEM certificate"},
	} {
		testkit.Contains(t, failsToStart(t, "--tls-cert="+c.cert, "--tls-key="+c.key, "--tls-client-ca="+c.clientCA), c.want)
	}
}

func TestClientCertificates(t *testing.T) {
	t.Parallel()
	const spiffe = "spiffe://fleet/scheduler"
	servers, clients, others := newAuthority(t), newAuthority(t), newAuthority(t)
	clientCA := write(t, clients.cert)
	p := serveTLS(t, servers, "--tls-client-ca", clientCA,
		"--allow-decide", "scheduler,spiffe://fleet/*", "--allow-history", "on-call")
	scheduler := issue(t, clients, "scheduler")
	reader := trusting(servers, issue(t, clients, "on-call"))

	trusting(servers, scheduler).expect(t, p, http.StatusOK)
	reader.awaitRecords(t, p, "scheduler", 2)
	testkit.Contains(t, testkit.Umpire(t, splitJSON, "split", "-f", "-", "--server", p.GRPCAddr,
		"--ca-file", write(t, servers.cert),
		"--client-cert", write(t, scheduler.cert), "--client-key", write(t, scheduler.key)).Out, "east")
	reader.awaitRecords(t, p, "scheduler", 3)

	uri, err := url.Parse(spiffe)
	testkit.Must(t, err)
	withURI := issue(t, clients, "ignored", func(c *x509.Certificate) { c.URIs = []*url.URL{uri} })
	trusting(servers, withURI).expect(t, p, http.StatusOK)
	reader.awaitRecords(t, p, spiffe, 2)

	reader.expect(t, p, http.StatusForbidden)
	trusting(servers, nil).expect(t, p, http.StatusUnauthorized)
	trusting(servers, nil).await(t, p.URL+"/healthz", "ok")
	withBadToken := caller{tls: trusting(servers, scheduler).tls, token: "not-a-token-of-this-server"}
	withBadToken.expect(t, p, http.StatusUnauthorized)
	trusting(servers, issue(t, clients, "scheduler", expired)).expectNoConnection(t, p)
	stranger := trusting(servers, issue(t, others, "scheduler"))
	stranger.expectNoConnection(t, p)

	replace(t, clientCA, others.cert)
	testkit.Eventually(t, "the new authority is trusted", func() bool {
		res, err := stranger.open(t, p.URL+"/healthz", "")
		return err == nil && res.Body.Close() == nil
	})
	stranger.expect(t, p, http.StatusOK)
	trusting(servers, scheduler).expectNoConnection(t, p)
}
