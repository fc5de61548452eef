package auth_test

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server/internal/auth"
)

const (
	firstToken  = "hunter-0123456789a"
	secondToken = "hunter-0123456789b"
)

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func guardWithTokens(t *testing.T, path string) *auth.Guard {
	t.Helper()
	tokens, err := auth.LoadTokens(path, zap.NewNop())
	testkit.Must(t, err)
	return &auth.Guard{Tokens: tokens}
}

func wantCheck(t *testing.T, g *auth.Guard, c auth.Credentials, need auth.Permission, name string, code codes.Code) {
	t.Helper()
	if got, err := g.Check(t.Context(), c, need); got != name || status.Code(err) != code {
		t.Errorf("%s gave %q, %v; want %q, %s", need, got, err, name, code)
	}
}

func TestATokenFileIsReadAsPeopleSaveIt(t *testing.T) {
	const clean = "# callers\nfirst " + firstToken + " history, decide\n\nsecond\t" + secondToken + " # decide\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	testkit.Must(t, err)
	for name, text := range map[string]string{
		"clean":  clean,
		"CRLF":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":     strings.ReplaceAll(clean, "\n", "\r"),
		"joined": strings.Replace(clean, "second", "\uFEFFsecond", 1),
		"UTF-16": utf16,
	} {
		t.Run(name, func(t *testing.T) {
			g := guardWithTokens(t, writeFile(t, text))
			wantCheck(t, g, auth.Credentials{Token: firstToken}, auth.Decide, "first", codes.OK)
			wantCheck(t, g, auth.Credentials{Token: firstToken}, auth.History, "first", codes.OK)
			wantCheck(t, g, auth.Credentials{Token: secondToken}, auth.Known, "second", codes.OK)
			wantCheck(t, g, auth.Credentials{Token: secondToken}, auth.Decide, "second", codes.PermissionDenied)
			wantCheck(t, g, auth.Credentials{Token: "first"}, auth.Known, "", codes.Unauthenticated)
		})
	}
}

func TestABadLineIsNamedAndNotQuoted(t *testing.T) {
	for _, line := range []string{
		secondToken,
		secondToken + " name",
		"name " + firstToken,
		"name " + secondToken + " known",
		"caf\xe9 " + secondToken,
		"n\x00 \x00" + secondToken,
	} {
		path := writeFile(t, "first "+firstToken+"\r\n"+line)
		_, err := auth.LoadTokens(path, zap.NewNop())
		if err == nil || !strings.HasPrefix(err.Error(), path+":2: ") || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestABrokenFileKeepsTheLastGoodValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := writeFile(t, "first "+firstToken)
		g := guardWithTokens(t, path)
		for _, step := range []struct {
			text, name string
			failing    bool
		}{{"broken", "first", true}, {"renamed " + firstToken, "renamed", false}} {
			testkit.Must(t, os.WriteFile(path, []byte(step.text), 0o600))
			time.Sleep(time.Second)
			wantCheck(t, g, auth.Credentials{Token: firstToken}, auth.Known, step.name, codes.OK)
			if g.Tokens.Failing() != step.failing {
				t.Errorf("after %q, Failing is not %t", step.text, step.failing)
			}
		}
	})
}

func TestClientCertificatesAndGrants(t *testing.T) {
	g := &auth.Guard{Grants: map[auth.Permission][]string{auth.Decide: {"spiffe://fleet/*"}, auth.History: {"on-call"}}}
	verified := func(name string, validFor time.Duration, uris ...*url.URL) auth.Credentials {
		leaf := &x509.Certificate{Subject: pkix.Name{CommonName: name}, URIs: uris, NotAfter: time.Now().Add(validFor)}
		return auth.Credentials{TLS: &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{leaf}}}}
	}
	spiffe := verified("on-call", time.Hour, &url.URL{Scheme: "spiffe", Host: "fleet", Path: "/a"})
	wantCheck(t, g, spiffe, auth.Decide, "spiffe://fleet/a", codes.OK)
	wantCheck(t, g, spiffe, auth.History, "spiffe://fleet/a", codes.PermissionDenied)
	wantCheck(t, g, verified("on-call", time.Hour), auth.History, "on-call", codes.OK)
	wantCheck(t, g, verified("on-call-2", time.Hour), auth.History, "on-call-2", codes.PermissionDenied)
	wantCheck(t, g, verified("on-call", -time.Hour), auth.Known, "", codes.Unauthenticated)
	wantCheck(t, g, auth.Credentials{TLS: &tls.ConnectionState{}}, auth.Known, "", codes.Unauthenticated)
	wantCheck(t, g, auth.Credentials{TLS: spiffe.TLS, Token: "bad"}, auth.Known, "", codes.Unauthenticated)

	_, err := g.Check(t.Context(), spiffe, auth.History)
	testkit.Contains(t, err.Error(), "add its name to --allow-history")

	// A method whose permission was forgotten is closed to everyone.
	wantCheck(t, g, spiffe, "", "spiffe://fleet/a", codes.PermissionDenied)
}
