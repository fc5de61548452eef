package live

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func idToken(expiry time.Time) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, expiry.Unix())) + ".c2ln"
}

func TestAnOIDCTokenIsSentAndRefreshed(t *testing.T) {
	valid, expired := idToken(time.Now().Add(time.Hour)), idToken(time.Unix(1, 0))
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("refresh_token") == "first" {
			fmt.Fprintf(w, `{"access_token":"a","refresh_token":"second","id_token":%q}`, valid)
		} else {
			fmt.Fprintf(w, `{"token_endpoint":"http://%s/token"}`, r.Host)
		}
	}))
	defer issuer.Close()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+valid {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"kind":"APIGroupList"}`)
	}))
	defer server.Close()

	const config = `
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
contexts: [{name: hub, context: {cluster: c, user: u}}]
users:
- name: u
  user:
    auth-provider:
      name: oidc
      config: {idp-issuer-url: %q, client-id: %s, id-token: %s, refresh-token: first}
`
	// The issuer accepts a refresh token once, so the new one must be saved, as kubectl does.
	for refreshToken, token := range map[string]string{"first": valid, "second": expired} {
		path := filepath.Join(t.TempDir(), "config")
		testkit.Must(t, os.WriteFile(path, fmt.Appendf(nil, config, server.URL, issuer.URL, refreshToken, token), 0o600))
		cluster, err := Open(path, "hub", time.Minute)
		testkit.Must(t, err)
		_, err = cluster.Read(t.Context(), &umpirev1.PlanRequest{}, func(string, int, int) {})
		testkit.Must(t, err)
		saved, err := os.ReadFile(path)
		testkit.Must(t, err)
		testkit.Contains(t, string(saved), "refresh-token: "+refreshToken)
	}
}
